"""Small sites about labels: opposites, qualifiers that do or do not matter, other languages."""

from functools import cache
from pathlib import Path

from .facts import LAYOUTS, labelled
from .small_frame import field
from .small_roles import marked
from .vocabulary import Fact

GLOSSARY = Path(__file__).parents[2] / "src/tamis/compiler/words/glossary.txt"
# noun, kind of value, and the two sides' words. The first side has the lower value.
OPPOSITES = [
    ("price", "money", "Min|Minimum|Lowest", "Max|Maximum|Highest"),
    ("salary", "salary", "Min|Minimum", "Max|Maximum"),
    ("temperature", "unit 2 40 °C", "Min.|Minimum|Lowest", "Max.|Maximum|Highest"),
    ("age", "int 4 70", "Min|Minimum", "Max|Maximum"),
    ("date", "date", "Start|Starting", "End|Ending"),
    ("date", "date", "Arrival|Check-in", "Departure|Check-out"),
    ("time", "time", "Opening|Start", "Closing|End"),
    ("price", "money", "Used|Second-hand", "New"),
    ("price", "money", "Child", "Adult"),
    ("team", "company", "Home", "Away"),
    ("score", "int 0 60", "Home", "Away"),
    ("weight", "unit 2 90 kg", "Net", "Gross"),
    ("width", "unit 20 200 cm", "Inner|Internal", "Outer|External"),
    ("", "unit 20 200 cm", "Width", "Height"),
    ("", "unit 20 200 cm", "Depth", "Length"),
    ("", "town", "Origin", "Destination"),
]
UNORDERED = ("team", "score", "")
TAX_WORDS = (
    ["excl.", "ex", "ex.", "excluding", "without", "before", "exc."],
    ["incl.", "inc", "inc.", "including", "with", "after"],
)
MEASURE = "Approx. #|# (approx.)|Estimated #|Total #|Overall #|Item #"
COUNT = "No. of #|Number of #|Total #|# (total)"
# name: kind of value, labels that still mean it, labels that mean something else
QUALIFIED = {
    "weight": (
        "unit 2 120 kg,lb",
        MEASURE + "|Net #",
        "# limit|Max user #|Maximum load #|Shipping #|# capacity|Battery #|Packaging #",
    ),
    "height": ("unit 20 190 cm,in", MEASURE, "Seat #|Handle #|# limit|Max rider #|Heel #|Box #"),
    "width": ("unit 20 190 cm,mm", MEASURE, "Seat #|Strap #|Tyre #|Drawer #|Parcel #|Blade #"),
    "length": ("unit 20 300 cm,in", MEASURE, "Cable #|Sleeve #|Blade #|Cord #|Focal #"),
    "capacity": ("unit 2 80 L", MEASURE + "|Net #", "Drip tray #|Side pocket #|Recommended bin #"),
    "duration": ("unit 20 180 min", "Approx. #|Total #|Estimated #", "Interval #|Trailer #"),
    "brand": ("company", "# name|Product #", "Compatible #|Fits #|Motor #|Battery #"),
    "model": ("code", "# no.|# number", "Compatible #|Replaces #|Charger #|Previous #"),
    "colour": ("colour", "Main #|Product #", "Cable #|Lining #|Light #|Box #"),
    "year": ("int 1985 2024", "Model #|# made", "Warranty expiry #|Tax #|Last service #"),
    "pages": ("int 40 900", COUNT, "Sample #|Preview #|Blank #|# per minute"),
    "seats": ("int 2 9", COUNT, "Heated #|Child #|Folding #"),
    "rooms": ("int 2 14", COUNT, "Meeting #|Changing #|# per floor"),
    "shelves": ("int 2 9", COUNT, "Spare #|Max extra #|Door #"),
    "employees": ("count 20 9000", COUNT + "|Estimated #", "Former #|Remote #|New #"),
}
TRANSLATED = {
    "company": "brand,publisher,seller,organizer,developer,company",
    "person": "author,director,instructor,translator,agent,artist,speaker,contact person",
    "town": "city,location,birthplace,headquarters",
    "date": "deadline,release date,start date,end date,available from,updated",
    "money": "price,rent,deposit,shipping,service charge,tuition",
    "int 1 9": "rooms,bedrooms,bathrooms,doors,seats,floor,credits,servings,guests,quantity",
    "int 1950 2024": "year,year built,founded",
    "unit 10 190 cm": "height,width,length,depth,diameter",
    "unit 2 90 kg": "weight",
    "unit 9000 90000 km": "mileage",
    "code": "sku,model,case number",
    "version": "version",
}
KINDS = {name: kind for kind, names in TRANSLATED.items() for name in names.split(",")}
FILLERS = {"Code": "code", "Maker": "company", "Added": "date", "Finish": "word", "Grade": "grade"}


@cache
def translations():
    rows = (line.partition(": ") for line in GLOSSARY.read_text("utf-8").splitlines())
    return {name: words.split(", ") for name, _, words in rows if name in KINDS}


def make(site, rng, kind):
    return site.writer.make(rng, Fact("price", kind, ()))


def table(site, design, number, rows, fillers):
    """The rows, in the design's order and markup, among some that nobody asks for."""
    rows = dict(rows)
    for label in site.old.rng("fillers").sample(list(FILLERS), fillers):
        rows[label] = make(site, site.own(number, label), FILLERS[label]).html
    pairs = [(label, rows[label]) for label in design.order(rows)]
    return labelled(design, pairs, design.pick("layout", LAYOUTS))


def tax_label(design, side):
    tax = design.pick("tax", ["VAT", "VAT", "tax", "GST", "sales tax"])
    word = design.pick(f"tax word {side}", TAX_WORDS[side])
    gross = ["Net", "Gross"][side]
    shapes = [f"Price {word} {tax}", f"Price ({word} {tax})", f"{word.capitalize()} {tax}"]
    return design.pick("tax shape", [*shapes, *shapes, f"{gross} price"])


def tax_field(rng, side):
    word = rng.choice(TAX_WORDS[side])
    phrase = f"{word} {rng.choice(['VAT', 'tax', 'tax', 'GST'])}"
    if rng.random() < 0.6:
        shape = rng.choice(["the price {}", "price {}", "{}", "what it costs {}"])
        hint = rng.choice([shape.format(phrase)] * 5 + [f"the {['net', 'gross'][side]} price"])
        return field("price", "cost", hint=hint)
    return field(f"price {phrase}", f"{['net', 'gross'][side]} price")


def shown_sides(rng, at):
    return rng.choices([(0, 1), (0,), (1,)], [5, 2, 2] if at else [8, 1, 1])[0]


def tax_site(site):
    rng, side = site.rng, site.rng.choice([0, 0, 1])
    unhinted = rng.random() < 0.25
    site.ask_title(0.5)
    site.fields |= {"price": field("price")} if unhinted else {f"side{side}": tax_field(rng, side)}
    if not unhinted and rng.random() < 0.2:
        site.fields["side0"] = field("price excl tax", "net price")
        site.fields["side1"] = field("price incl tax", "gross price")
    for at, design, number in site.steps():
        net = site.writer.price(site.own(number))
        values, sides = [net, site.writer.money(net.data * 1.2)], shown_sides(rng, at)
        if design.chance("in a table", 0.6):
            rows = {tax_label(design, n): values[n].html for n in sides}
            html = table(site, design, number, rows, design.pick("more", [0, 1]))
        else:
            marks = [marked(design.rng(role), role) for role in ("net", "gross")]
            html = " ".join(marks[n].show(values[n].text) for n in design.order(sides))
        labels = {f"side{n}": values[n].label for n in sides}
        site.add(design, number, html, labels | {"price": values[sides[-1]].label})


def opposites(site):
    rng = site.rng
    if rng.random() < 0.5:
        return tax_site(site)
    noun, kind, *words = rng.choice(OPPOSITES)
    words = [one.split("|") for one in words]
    site.ask_title(0.4)
    for n in rng.choice([(0,), (1,), (0,), (1,), (0, 1)]):
        phrases = [f"{word} {noun}".strip().lower() for word in words[n]]
        hint = rng.choice(["the {}", "{}", "its {}"]).format(rng.choice(phrases))
        hinted = rng.random() < 0.45 and "side0" not in site.fields
        site.fields[f"side{n}"] = field(noun or "value", hint=hint) if hinted else field(*phrases)
    for at, design, number in site.steps():
        own, sides = site.own(number), shown_sides(rng, at)
        values = [make(site, own, kind)]
        while (other := make(site, own, kind)).text == values[0].text:
            pass
        values.append(other)
        if noun not in UNORDERED:
            values.sort(key=lambda v: v.data or (len(v.text), v.text))
        shape = design.pick("shape", ["{0} {1}", "{0} {1}", "{1} ({0})"]) if noun else "{0}"
        nth = design.pick("wording", range(6))
        names = [shape.format(one[nth % len(one)], noun).capitalize() for one in words]
        rows = {names[n]: values[n].html for n in sides}
        html = table(site, design, number, rows, design.pick("more", [0, 1, 2]))
        site.add(design, number, html, {f"side{n}": values[n].label for n in sides})
    return None


def row_state(rng, at):
    states = ["there", "both", "replaced", "gone", "blank"]
    return rng.choices(states, [4, 2, 3, 1, 1] if at else [5, 2, 2, 0, 0])[0]


def qualified_site(site):
    rng = site.rng
    names = rng.sample(list(QUALIFIED), rng.choice([1, 1, 2]))
    for name in names:
        counted = QUALIFIED[name][1].startswith(COUNT)
        site.fields[name] = field(name, *[f"number of {name}", f"no of {name}"] * counted)
    for at, design, number in site.steps():
        rows, labels = {}, {}
        for name in names:
            kind, harmless, narrowing = QUALIFIED[name]
            shapes = design.pick(f"bare {name}", ["#", harmless]).split("|")
            label = design.pick(f"label {name}", shapes).replace("#", name).capitalize()
            value, state = make(site, site.own(number, name), kind), row_state(rng, at)
            text, answer = value.html, value.label
            if kind.startswith("unit") and design.chance("unit in label", 0.2):
                text, unit = text.rsplit(" ", 1)
                label, answer = f"{label} ({unit})", [text]
            if state in ("there", "both"):
                rows[label], labels[name] = text, answer
            elif state == "blank":
                rows[label] = ""
            other = make(site, rng, kind)
            if state in ("both", "replaced") and other.text != value.text:
                rows[rng.choice(narrowing.split("|")).replace("#", name).capitalize()] = other.html
        html = table(site, design, number, rows, 0 if len(rows) > 3 else 1)
        site.add(design, number, html, labels)


def translated_site(site):
    """The glossary names no languages, but lists them in one order: one depth is about one."""
    rng, known = site.rng, translations()
    names, depth = rng.sample(sorted(known), 4), rng.random() ** 2
    words = {name: known[name][int(depth * len(known[name]))].capitalize() for name in names}
    names = list({word: name for name, word in words.items()}.values())
    site.fields |= {name: field(name) for name in names[: rng.randint(1, 3)]}
    for at, design, number in site.steps():
        shown = [name for name in names if rng.random() < (0.75 if at else 0.88)] or names[-1:]
        values = {name: make(site, site.own(number, name), KINDS[name]) for name in shown}
        html = table(site, design, number, {words[n]: v.html for n, v in values.items()}, 0)
        site.add(design, number, html, {n: v.label for n, v in values.items()}, lang="")


def labels(site):
    site.ask_title(0.6)
    (translated_site if site.rng.random() < 0.35 else qualified_site)(site)
