"""Words that say what a part of a page is for. They are singular, as `words_of` makes them."""

# ruff: noqa: SIM905

CHROME_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog", "menu"})
CHROME_WORDS = frozenset(
    "nav navbar navigation menu megamenu footer sidebar breadcrumb cookie consent "
    "newsletter modal popup related recommended recommendation similar upsell "
    "crosssell also promo advert advertisement minicart pagination pager share sharing "
    "social facet filter dropdown recently trending".split()
)
SUGGESTIONS = (
    "you may also", "you might", "related", "similar", "recommended", "customer also",
    "customer who", "people also", "frequently bought", "recently viewed", "more like this",
    "more from", "ahnliche", "das konnte", "kunden kauften", "vou aimerez", "produit similaire",
    "tambien te", "producto relacionado", "potrebbe interessarti", "prodotti correlati",
)  # fmt: skip
STRUCK_WORDS = frozenset("old was strike strikethrough struck crossed rrp uvp through".split())
SALE_WORDS = frozenset("sale now special reduced discounted deal final jetzt ahora".split())
LABEL_WORDS = frozenset("label lbl key term caption".split())
STATE_WORDS = frozenset(
    "active selected odd even first last open hover focus checked disabled loaded lazy featured "
    "highlight highlighted alt".split()
)
STYLE_WORDS = frozenset(
    "col row flex grid text font bold small large left right center centre clearfix "
    "clear container wrapper wrap inner outer block inline pull float justify item "
    "align span full border rounded shadow gap relative absolute hidden visible normal "
    "medium semibold base size color white gray black spacing none mini section "
    "secondary primary muted".split()
)
# JSON-LD types that describe the site or the page, not what the page is about.
SITE_TYPES = frozenset(
    "WebSite WebPage Organization NewsMediaOrganization BreadcrumbList ImageObject Person "
    "SiteNavigationElement ItemList CollectionPage SearchAction VideoObject FAQPage Comment "
    "ItemPage AboutPage Corporation OnlineStore ListItem Review Question".split()
)
# These are what a page is about only if nothing else is: a recipe stands in an article.
SETTING_TYPES = frozenset("Article LocalBusiness Store Brand Blog Place Offer".split())
# Words that add nothing to a name: a `product_name` is a name.
FILLER_WORDS = frozenset(
    "the a an of its this our your main primary current full product item book job article movie "
    "film post listing recipe event course car vehicle property story page prod pdp info detail "
    "value text txt data field js og is has in de du la le der die das del di des el produkt "
    "produit producto prodotto produto".split()
)
# The last steps of the addresses that every site has, and that hold no record.
COMMON_PAGES = frozenset(
    "index home about about-us contact contact-us login signin sign-in register signup "
    "cart basket checkout account terms privacy privacy-policy cookies legal imprint "
    "impressum faq help support shipping returns careers press sitemap kontakt "
    "datenschutz agb ueber-uns a-propos".split()
)
NO_RESULTS = (
    "no result|0 result|no match|nothing found|nothing matche|nothing here|not find any|no product|"
    "no item|no job|no record|no entrie|none found|found nothing|is empty|keine ergebnisse|"
    "keine treffer|aucun resultat|sin resultado|nessun risultato|nenhum resultado|geen resultaten"
).split("|")
# Headings of pages that stand in a record's place.
NOTICES = (
    "not found|no longer|maintenance|back soon|went wrong|error|oop|sorry|unavailable|member only|"
    "sign in|log in|login|access denied|nicht gefunden|introuvable|no encontrado|non trovato"
).split("|")
# What a page prints in a value's place when it has none.
PLACEHOLDERS = frozenset(
    "n/a na - – — none null undefined unknown tba tbd loading… loading...".split()
)
# Text that is a control, not a value.
CONTROLS = frozenset(
    "more|read more|see more|show more|learn more|view|view all|see all|details|view details|edit|"
    "share|save|print|close|buy|buy now|add to cart|add to basket|apply|apply now|home|menu|search|"
    "login|log in|sign in|next|previous|back|select|click here|cached|download|reply|follow".split(
        "|"
    )
)
