"""What generated shops print, in each of their languages. Commas part the items of a list."""


def _list(text):
    return text.split(", ")


def _titles(forms, nouns):
    return _list(forms), _list(nouns)


NAMES = {
    "shops": _list("Marlow & Finch, Casa Oliva, Nordlicht, The Corner Store, Maison Perrin"),
    "brands": _list("Halden, Brightwell, Okuda, Ferro & Sons, Lindqvist, Morandi, Vesta Home"),
    "first": _list("Ada, Tomas, Ines, Ruth, Karim, Elena, Hugo, Miriam"),
    "last": _list("Okafor, Lindgren, Moreau, Whitlock, Baumann, Serrano, Novak"),
}
_BRITISH = {
    "money": "£{}",
    "currency": "GBP",
    "decimal": ".",
    "dates": ["{d.day} {month} {d.year}", "{d:%d/%m/%Y}", "{d:%Y-%m-%d}"],
    "months": _list(
        "January, February, March, April, May, June, July, August, September, October, "
        "November, December"
    ),
    "labels": {
        "sku": _list("SKU, Product code, Item number, Item code"),
        "brand": _list("Brand, Brand, Manufacturer"),
        "author": _list("Author, Written by"),
        "publication_date": _list("Publication date, Published, Date published"),
        "weight": _list("Weight, Shipping weight"),
        "pages": _list("Pages, Number of pages"),
    },
    "categories": {
        "goods": _list("Kitchen, Dining, Gifts"),
        "books": _list("Fiction, History, Travel"),
    },
    "titles": {
        "goods": _titles(
            "Enamel {}, Copper {}, Stoneware {}, Large steel {}, Classic {}, Hand-painted {}, "
            "Small blue {}, Farmhouse {}",
            "kettle, teapot, jug, bowl, tray, colander, mug, ladle, saucepan, butter dish, vase, "
            "bread bin",
        ),
        "books": _titles(
            "The Last {}, A Quiet {}, Beyond the {}, The Winter {}, Letters from the {}, "
            "Return to the {}, The Hidden {}, Notes on a {}",
            "Harbour, Garden, River, Lighthouse, Valley, Station, Forest, Bridge, Tower, Coast, "
            "Village, Meadow",
        ),
    },
    "prose": [
        "One of our customers' favourites, year after year.",
        "It makes a fine present, and we are glad to wrap it.",
        "Chosen by our staff and packed with care.",
        "Order before noon and it leaves us the same day.",
        "You may return it within 30 days.",
    ],
    "story": "We opened our doors in 1987, and still choose everything that we sell ourselves.",
    "delivery": "Free delivery over {}",
    "count": "{} products",
    "home": "Home",
    "about": "About us",
    "welcome": "Welcome to",
    "featured": "New this week",
    "related": "You may also like",
    "details": "Details",
    "empty": "Your cart is empty",
    "total": "Basket total",
    "add": "Add to basket",
    "in_stock": "In stock",
    "sold_out": "Sold out",
    "was": "Was",
    "now": "Now",
    "save": "You save",
}
_AMERICAN = _BRITISH | {
    "money": "${}",
    "currency": "USD",
    "dates": ["{month} {d.day}, {d.year}", "{d:%m/%d/%Y}"],
    "delivery": "Free shipping on orders over {}",
    "related": "Related products",
    "total": "Subtotal",
    "add": "Add to cart",
    "sold_out": "Out of stock",
}
_EURO = {"money": "{}\N{NO-BREAK SPACE}€", "currency": "EUR", "decimal": ","}
_GERMAN = _EURO | {
    "dates": ["{d.day}. {month} {d.year}", "{d:%d.%m.%Y}"],
    "months": _list(
        "Januar, Februar, März, April, Mai, Juni, Juli, August, September, Oktober, November, "
        "Dezember"
    ),
    "labels": {
        "sku": _list("Artikelnummer, Art.-Nr."),
        "brand": _list("Marke, Hersteller"),
        "author": ["Autor"],
        "publication_date": _list("Erscheinungsdatum, Erschienen am"),
        "weight": ["Gewicht"],
        "pages": _list("Seiten, Seitenzahl"),
    },
    "categories": {
        "goods": _list("Kochen, Tisch, Geschenke"),
        "books": _list("Romane, Geschichte, Reisen"),
    },
    "titles": {
        "goods": _titles(
            "{} aus Emaille, {} aus Kupfer, {} aus Steingut, {} aus Edelstahl, {} in Blau, "
            "{} mit Dekor, {} im Landhausstil, {} aus Glas",
            "Kessel, Teekanne, Krug, Schale, Tablett, Sieb, Becher, Kelle, Topf, Butterdose, "
            "Vase, Brotkasten",
        ),
        "books": _titles(
            "Der letzte {}, Ein stiller {}, Hinter dem {}, Winter am {}, Briefe vom {}, "
            "Der Weg zum {}, Der verborgene {}, Ein Jahr am {}",
            "Hafen, Garten, Fluss, Leuchtturm, Berg, Bahnhof, Wald, Steg, Turm, Strand, See, Deich",
        ),
    },
    "prose": [
        "Seit Jahren bei unseren Kunden beliebt.",
        "Ein schönes Geschenk, das wir gern für Sie einpacken.",
        "Von uns ausgewählt und sorgfältig verpackt.",
        "Sie haben 30 Tage Rückgaberecht.",
    ],
    "story": "Unseren Laden gibt es seit 1987, und wir suchen noch immer alles selbst aus.",
    "delivery": "Versandkostenfrei ab {}",
    "count": "{} Artikel",
    "home": "Startseite",
    "about": "Über uns",
    "welcome": "Willkommen bei",
    "featured": "Neu eingetroffen",
    "related": "Das könnte Ihnen auch gefallen",
    "details": "Produktdetails",
    "empty": "Ihr Warenkorb ist leer",
    "total": "Zwischensumme",
    "add": "In den Warenkorb",
    "in_stock": "Auf Lager",
    "sold_out": "Ausverkauft",
    "was": "Statt",
    "now": "Jetzt",
    "save": "Sie sparen",
}
_FRENCH = _EURO | {
    "dates": ["{d.day} {month} {d.year}", "{d:%d/%m/%Y}"],
    "months": _list(
        "janvier, février, mars, avril, mai, juin, juillet, août, septembre, octobre, novembre, "
        "décembre"
    ),
    "labels": {
        "sku": _list("Référence, Code article"),
        "brand": ["Marque"],
        "author": ["Auteur"],
        "publication_date": _list("Date de parution, Date de publication"),
        "weight": ["Poids"],
        "pages": ["Nombre de pages"],
    },
    "categories": {
        "goods": _list("Cuisine, Table, Cadeaux"),
        "books": _list("Romans, Histoire, Voyages"),
    },
    "titles": {
        "goods": _titles(
            "{} en émail, {} en cuivre, {} en grès, {} en inox, {} en verre, {} à fleurs, "
            "{} de campagne, {} classique",
            "Bouilloire, Théière, Pichet, Bol, Plateau, Passoire, Tasse, Louche, Casserole, "
            "Beurrier, Vase, Saladier",
        ),
        "books": _titles(
            "Le Dernier {}, Un {} tranquille, Derrière le {}, Un hiver au {}, Lettres du {}, "
            "Retour au {}, Le {} caché, Les Gens du {}",
            "port, jardin, fleuve, phare, vallon, quai, bois, pont, moulin, rivage, village, lac",
        ),
    },
    "prose": [
        "Nos clients l'apprécient depuis des années.",
        "Un beau cadeau, que nous emballons volontiers.",
        "Choisi par notre équipe et expédié avec soin.",
        "Les retours sont acceptés pendant 30 jours.",
    ],
    "story": "Notre boutique a ouvert en 1987, et nous choisissons toujours tout nous-mêmes.",
    "delivery": "Livraison offerte dès {}",
    "count": "{} produits",
    "home": "Accueil",
    "about": "Qui sommes-nous",
    "welcome": "Bienvenue chez",
    "featured": "Nouveautés",
    "related": "Vous aimerez aussi",
    "details": "Caractéristiques",
    "empty": "Votre panier est vide",
    "total": "Sous-total",
    "add": "Ajouter au panier",
    "in_stock": "En stock",
    "sold_out": "Épuisé",
    "was": "Ancien prix",
    "now": "Prix soldé",
    "save": "Vous économisez",
}
_SPANISH = _EURO | {
    "dates": ["{d.day} de {month} de {d.year}", "{d:%d/%m/%Y}"],
    "months": _list(
        "enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, "
        "noviembre, diciembre"
    ),
    "labels": {
        "sku": _list("Referencia, SKU"),
        "brand": ["Marca"],
        "author": ["Autor"],
        "publication_date": ["Fecha de publicación"],
        "weight": ["Peso"],
        "pages": ["Páginas"],
    },
    "categories": {
        "goods": _list("Cocina, Mesa, Regalos"),
        "books": _list("Novela, Historia, Viajes"),
    },
    "titles": {
        "goods": _titles(
            "{} de esmalte, {} de cobre, {} de gres, {} de acero, {} de vidrio, {} con flores, "
            "{} azul, {} grande",
            "Hervidor, Tetera, Jarra, Cuenco, Bandeja, Colador, Taza, Cucharón, Cazo, "
            "Mantequera, Florero, Panera",
        ),
        "books": _titles(
            "El último {}, Un {} tranquilo, Detrás del {}, Invierno en el {}, Cartas desde el {}, "
            "Regreso al {}, El {} escondido, La gente del {}",
            "puerto, jardín, río, faro, valle, muelle, bosque, puente, molino, monte, pueblo, lago",
        ),
    },
    "prose": [
        "Uno de los favoritos de nuestros clientes.",
        "Un buen regalo, que envolvemos con gusto.",
        "Elegido por nuestro equipo y enviado con cuidado.",
        "Puede devolverlo en un plazo de 30 días.",
    ],
    "story": "Abrimos la tienda en 1987, y seguimos eligiendo todo lo que vendemos.",
    "delivery": "Envío gratis a partir de {}",
    "count": "{} productos",
    "home": "Inicio",
    "about": "Quiénes somos",
    "welcome": "Bienvenido a",
    "featured": "Novedades",
    "related": "Productos relacionados",
    "details": "Detalles",
    "empty": "Tu carrito está vacío",
    "total": "Subtotal",
    "add": "Añadir al carrito",
    "in_stock": "Disponible",
    "sold_out": "Agotado",
    "was": "Antes",
    "now": "Ahora",
    "save": "Ahorras",
}
LANGUAGES = {"en-GB": _BRITISH, "en-US": _AMERICAN, "de": _GERMAN, "fr": _FRENCH, "es": _SPANISH}
