"""Builds lists of records: cards, grids, sections, flat siblings, tables and JSON."""

from html import escape

from . import embedded, facts, frame, prices, tables
from .design import element

LAYOUTS = ["cards"] * 4 + ["table"] * 3 + ["grid", "sections", "dl", "flat"]


def make_records(rng, plan, design, page, count, eventful):
    """The values of each record. On an eventful page, some lack a value or are on sale."""
    records = [plan.record(f"{page}/{number}") for number in range(count)]
    for values in records if eventful else []:
        optional = [key for key in values if key not in ("title", "url")]
        roll = rng.random()
        if roll < 0.25:
            plan.discount(rng, values)
        elif roll < 0.45 and len(optional) > 1:
            del values[rng.choice(optional)]
        elif roll < 0.55 and {"price", "stock"} <= set(values):
            plan.sell_out(design, values)
    return records


def heading(design, values, name):
    if "title" not in values:
        return ""
    title = values["title"]
    inner, full = title.html, ""
    if design.chance("truncated title", 0.15):
        full = title.text
        inner = escape(full[:14].rstrip()) + "..." if len(full) > 17 else inner
    if "url" in values:
        return design.tag(name, "title", element("a", inner, href=values["url"].text, title=full))
    return design.tag(name, "title", inner, title=full)


def details(plan, design, values):
    """Everything about one record but its title."""
    parts, pairs = [], []
    for key in design.order(plan.facts):
        if key not in values or key in ("title", "url"):
            continue
        fact, value = plan.facts[key], values[key]
        if key == "price":
            parts.append(prices.block(design, values))
        elif key == "image":
            parts.insert(0, design.tag("img", "image", "", src=value.text))
        elif key == "description":
            parts.append(design.tag("p", key, value.html))
        elif facts.can_be_bare(design, fact) and design.chance(f"bare {key}", 0.75):
            parts.append(facts.bare(design, fact, value))
        else:
            pairs.append((design.label(fact), facts.cell(design, fact, value)))
    layout = design.pick("layout", ["li", "br", "spans", "line", "text", "dl"])
    if "price" in values and design.chance("button", 0.3):
        parts.append(element("button", design.say("buy")))
    return "".join(parts) + facts.labelled(design, pairs, layout)


def card(plan, design, values, name, badge=""):
    title = heading(design, values, design.pick("tag title", ["h2", "h3", "h3", "h4", "div"]))
    rest = details(plan, design, values)
    rest = design.tag("div", "body", rest) if design.chance("card body", 0.3) else rest
    classes = f"{design.class_of('card')} {design.class_of('sponsored') if badge else ''}".strip()
    inner = rest + title if design.chance("late title", 0.1) else title + rest
    return element(name, badge + inner, **{"class": classes})


def markup(rng, plan, design, records, advert=False):
    """The records in this design's layout."""
    layout = design.pick("list layout", LAYOUTS)
    if layout in ("dl", "flat") and "title" not in plan.facts:
        layout = "cards"
    badge = design.tag("span", "badge", design.say("advert")) + " "
    pitch = badge + element("a", plan.writer.sentence(rng), href="https://ads.example/click")
    if layout == "table":
        return tables.table(plan, design, records, pitch if advert else "")
    if layout == "dl":
        rows = (heading(design, v, "dt") + element("dd", details(plan, design, v)) for v in records)
        return design.tag("dl", "results", "\n".join(rows))
    if layout == "flat":
        return "\n".join(heading(design, v, "h3") + details(plan, design, v) for v in records)
    name = design.pick("card tag", ["div", "article"] + ["li"] * (layout == "cards"))
    cards = [card(plan, design, values, name) for values in records]
    if advert:
        paid = card(plan, design, plan.record(f"advert/{rng.random()}"), name, badge)
        cards.insert(rng.randint(0, len(cards)), rng.choice([paid, design.tag(name, "ad", pitch)]))
    if layout != "cards":
        width = design.pick("columns", [2, 3, 4])
        groups = ["".join(cards[start : start + width]) for start in range(0, len(cards), width)]
        if layout == "grid":
            cards = [design.tag("div", "row", group) for group in groups]
        else:
            cards = [
                element("section", element("h2", plan.writer.text(rng, "word")) + g) for g in groups
            ]
    return design.tag("ul" if name == "li" else "div", "results", "\n".join(cards))


def labels(records):
    return [{key: value.label for key, value in values.items()} for values in records]


def build(rng, plan, design, records, eventful):
    """The page's HTML and the labels of each record."""
    if plan.design.chance("json", 0.09):
        data = [embedded.as_object(plan, design, values) for values in records]
        return embedded.document(rng, plan, design, data), labels(records)
    title = design.say("results")
    body = element("h1", title) if design.chance("heading", 0.8) else ""
    if plan.english and plan.size != "tiny" and design.chance("count", 0.4):
        body += design.tag("p", "count", f"Showing {len(records)} of {len(records) * 3}")
    body += markup(rng, plan, design, records, eventful and len(records) > 2 and rng.random() < 0.4)
    if plan.size != "tiny" and design.chance("pager", 0.5):
        links = (element("a", str(number), href=f"?page={number}") for number in range(1, 5))
        body += design.tag("div", "pagination", " ".join(links))
    return frame.page(rng, plan, design, title, body), labels(records)
