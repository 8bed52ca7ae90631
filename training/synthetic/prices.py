"""Marks up a price: plain, on sale, with and without tax, and beside other sums."""

from .design import element
from .vocabulary import FACTS

SALES = ["del", "del", "s", "class", "words", "words", "save", "unmarked", "style"]


def plain(design, price):
    inner = price.html
    if design.chance("split price", 0.15):
        inner = inner.replace(price.also[0], element("span", price.also[0]))
    name = design.pick("tag price", ["p", "div", "span", "strong"])
    if design.chance("labelled price", 0.2):
        return element("p", f"{design.label(FACTS['price'])}: {design.tag('span', 'price', inner)}")
    return design.tag(name, "price", inner) + " "


def sale(design, price, old):
    tag, form = design.tag, design.pick("sale price", SALES)
    if form in ("class", "unmarked") and not design.names_things:
        form = "del"
    if form == "unmarked":
        return plain(design, old) + tag("span", "sale_price", price.html) + " "
    now = tag("span", "price", price.html)
    match form:
        case "del":
            parts = [element("del", old.html), element("ins", price.html)]
        case "s":
            parts = [element("s", old.html), now]
        case "class":
            parts = [tag("span", "old_price", old.html), now]
        case "style":
            parts = [element("span", old.html, style="text-decoration: line-through"), now]
        case "save" if design.language == "en":
            saved = f"Save {round(100 - 100 * price.data / old.data)}%"
            parts = [f"{saved} {price.html}", element("small", f"{design.say('was')} {old.html}")]
        case _:
            parts = [f"{design.say('was')} {old.html}", f"{design.say('now')} {price.html}"]
            if design.chance("sale spans", 0.5):
                parts = [element("span", part) for part in parts]
    if design.chance("new first", 0.35):
        parts.reverse()
    return tag("div", "price" if form in ("del", "words") else "pricing", " ".join(parts))


def taxed(design, price, net):
    parts, form = [], design.pick("tax form", ["after", "small", "label"])
    for value, word in ((price, design.say("incl")), (net, design.say("excl"))):
        if form == "label":
            text = f"{design.label(FACTS['price'])} ({word}): {element('span', value.html)}"
        else:
            text = f"{value.html} {element('small', word) if form == 'small' else word}"
        parts.append(design.tag("p", "price", text))
    return "".join(reversed(parts) if design.chance("net first", 0.5) else parts)


def decoy(design, writer, rng, price):
    """A sum near the price that is not the price."""
    small, third = writer.money(rng.uniform(2, 9)).html, writer.money(price.data / 3).html
    hidden = rng.choice([{"hidden": "hidden"}, {"style": "display:none"}])
    options = [
        design.tag("p", "delivery", f"{design.say('delivery')}: {small}"),
        design.tag("span", "unit_price", f"({small} / {rng.choice(['kg', '100 ml', 'm'])})"),
        design.tag("span", "price", writer.money(price.data * 1.4).html, **hidden),
    ]
    if design.language == "en":
        options += [
            design.tag("p", "finance", f"or 3 payments of {third}"),
            design.tag("p", "finance", f"Spread the cost from {small} a month"),
            design.tag("p", "note", f"Add gift wrap for {small}"),
        ]
    return rng.choice(options) + " "


def block(design, values):
    """The price of a record, in whichever form its values call for."""
    if "old_price" in values:
        return sale(design, values["price"], values["old_price"])
    if "net_price" in values:
        return taxed(design, values["price"], values["net_price"])
    return plain(design, values["price"])
