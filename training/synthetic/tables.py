"""Lays records out as tables."""

from . import facts, prices
from .design import each, element


def cell(plan, design, key, values):
    if key not in values:
        return design.pick("blank", ["", "", "-"])
    value = values[key]
    if key == "title" and "url" in values:
        return element("a", value.html, href=values["url"].text)
    if key == "image":
        return element("img", src=value.text)
    if key == "price" and "old_price" in values:
        return prices.sale(design, value, values["old_price"])
    return facts.cell(design, plan.facts[key], value)


def head(plan, design, keys):
    labels = ["" if key == "image" else design.label(plan.facts[key]) for key in keys]
    form = design.pick("table head", ["th", "thead", "thead", "bold", "two levels"])
    if form == "bold":
        return element("tr", each("td", (element("b", label) for label in labels)))
    if form == "two levels" and len(keys) > 2 and plan.english:
        top = "".join(element("th", label, rowspan=2) for label in labels[:-2])
        top += element("th", design.pick("group", ["Particulars", "Key facts"]), colspan=2)
        return element("thead", each("tr", [top, each("th", labels[-2:])]))
    row = element("tr", each("th", labels))
    return row if form == "th" else element("thead", row)


def table(plan, design, records, advert=""):
    """One row a record, or two if the description has a row of its own."""
    keys = [key for key in design.order(plan.facts) if key != "url"]
    if design.chance("title first", 0.7):
        keys.sort(key=lambda key: key != "title")
    second = "description" in keys and len(keys) > 2 and design.chance("two rows", 0.6)
    keys = [key for key in keys if not (second and key == "description")]
    shared = [k for k in keys if k in ("category", "location", "brand", "company", "department")]
    spanned = shared[0] if shared and not second and design.chance("rowspan", 0.4) else None
    classed, rows = design.chance("cell classes", 0.4), []
    for number, values in enumerate(records):
        row = ""
        for key in keys:
            if key == spanned and number % 2:
                values.pop(key, None)
                values |= {k: v for k, v in records[number - 1].items() if k == key}
                continue
            span = 2 if key == spanned and number + 1 < len(records) else None
            inner = cell(plan, design, key, values)
            is_head = key == keys[0] == "title" and design.chance("row heads", 0.25)
            row += element(
                "th" if is_head else "td",
                inner,
                rowspan=span,
                **{"class": classed and design.class_of(key)},
            )
        rows.append(design.tag("tr", "row", row))
        if second:
            text = values["description"].html if "description" in values else ""
            rows[-1] += element("tr", element("td", text, colspan=len(keys)))
    if advert and not spanned:
        rows.insert(len(rows) // 2, element("tr", element("td", advert, colspan=len(keys))))
    return design.tag(
        "table", "results", head(plan, design, keys) + element("tbody", "\n".join(rows))
    )
