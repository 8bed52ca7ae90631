"""Marks up facts: behind labels, in tables, or bare and known only by shape or class."""

from .design import each, element

LAYOUTS = ["th", "th", "td", "dl", "li", "li_bold", "br", "divs", "spans", "line", "text", "head"]
STARS = ["One", "Two", "Three", "Four", "Five"]


def labelled(design, pairs, layout):
    """One block of (label, value markup) pairs."""
    if not pairs:
        return ""
    tag, colon = design.tag, design.pick("colon", ["", "", ":"])
    mark = "：" if design.language in ("zh", "ja") else ": "
    bold = design.pick("bold", ["b", "strong", "span"])
    plain = [f"{label}{mark}{value}" for label, value in pairs]
    strong = [f"{element(bold, label + mark.strip())} {value}" for label, value in pairs]
    match layout:
        case "th" | "td":
            rows = (element(layout, label + colon) + element("td", value) for label, value in pairs)
            return tag("table", "facts", each("tr", rows))
        case "dl":
            rows = (element("dt", label + colon) + element("dd", value) for label, value in pairs)
            return tag(
                "dl", "facts", each("div", rows) if design.chance("wrap", 0.3) else "".join(rows)
            )
        case "li" | "li_bold":
            return tag("ul", "facts", each("li", plain if layout == "li" else strong))
        case "br":
            return tag("p", "facts", "<br>".join(strong))
        case "line":
            return tag("p", "facts", design.pick("separator", [" | ", " · ", " • "]).join(plain))
        case "text":
            return (
                each("p", plain)
                if design.chance("paragraphs", 0.5)
                else element("p", "<br>\n".join(plain))
            )
        case "head":
            labels, values = zip(*pairs, strict=True)
            return tag("table", "facts", each("tr", [each("th", labels), each("td", values)]))
    name = layout[:-1]
    rows = (
        f"{tag(name, 'label', label + colon)} {tag(name, 'value', value)}" for label, value in pairs
    )
    return tag("div", "facts", "".join(tag("div", "row", row) for row in rows))


def cell(design, fact, value):
    """The markup of a value that stands behind a label or under a column heading."""
    if value.items and design.chance(f"links {fact.key}", 0.6):
        links = (element("a", item, href=f"/t/{n}") for n, item in enumerate(value.items))
        return design.pick("between", [", ", " "]).join(links)
    if fact.kind == "date" and design.chance("time", 0.4):
        value.also.append(value.data)
        return element("time", value.html, datetime=value.data)
    if fact.kind == "email" and design.chance("mailto", 0.6):
        return element("a", value.html, href=f"mailto:{value.text}")
    if fact.kind in ("company", "person", "word") and design.chance(f"linked {fact.key}", 0.25):
        return element("a", value.html, href=f"/browse/{sum(map(ord, value.text))}")
    return value.html


def array(design, fact, value):
    """An array under its own heading."""
    heading = element(design.pick("subheading", ["h2", "h3", "h4"]), design.label(fact))
    name = design.pick(f"array {fact.key}", ["ul", "ul", "ol"])
    block = heading + design.tag(name, fact.key, each("li", value.items))
    return element("section", block) if design.chance("sections", 0.5) else block


def rating(design, value, count=None):
    """A rating, with the number of reviews if there is one."""
    form = design.pick("form rating", ["of", "of", "slash", "star", "class", "attribute"])
    after = ""
    if count:
        count.also.append(f"{count.text} reviews")
        after = f"({count.text} reviews)"
        after = " " + (
            design.tag("span", "review_count", after) if design.chance("split", 0.5) else after
        )
    if form == "class":
        value.data = round(value.data)
        value.text = STARS[value.data - 1]
        value.also = [f"star-rating {value.text}"]
        return element("p", "<i></i>" * 5, **{"class": value.also[0]}) + after
    if form == "attribute":
        value.text = str(value.data)
        return design.tag("div", "rating", "<i></i>" * 5, **{"data-rating": value.text}) + after
    text = (
        f"{value.text} out of 5" if form == "of" and design.language == "en" else f"{value.text}/5"
    )
    text = f"★ {value.text}" if form == "star" else text
    value.also.append(text)
    return design.tag("div", "rating", text + after)


def can_be_bare(design, fact):
    """Whether a reader could tell this fact with no label before it."""
    counted = fact.kind.startswith("count") and design.language == "en"
    shaped = fact.key in ("author", "date", "phone", "email", "stock", "rating", "address")
    return counted or shaped or design.names_things


def bare(design, fact, value):
    """A value with no label before it."""
    key, english = fact.key, design.language == "en"
    name = design.pick(f"tag {key}", ["p", "div", "span"])
    if key == "rating":
        return rating(design, value)
    if key == "email" and english and design.chance("hidden address", 0.2):
        value.also.append(f"mailto:{value.text}")
        return element("a", "Send a message", href=value.also[-1])
    inner = cell(design, fact, value)
    if fact.kind.startswith("count") and english:
        value.also.append(f"{value.text} {fact.kind.split(' ', 3)[3]}")
        inner = value.also[-1]
    elif key == "author" and not (design.names_things and design.chance("no by", 0.4)):
        inner = f"{design.say('by')} {inner}"
    elif key in ("phone", "email") and english and design.chance("sentence", 0.6):
        verb = "Call" if key == "phone" else "Write to"
        inner = design.pick("ask", ["{} {} to find out more.", "Questions? {} {} today."]).format(
            verb, inner
        )
    elif key == "date" and english:
        inner = design.pick("dated", ["", "", "Posted ", "Published on "]) + inner
    return design.tag(name, key, inner) + " "
