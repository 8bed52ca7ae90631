"""Small lists whose classes say nothing, and category pages where one record was asked."""

from .design import each, element
from .small_frame import classed, field, meaningless
from .small_roles import ONE_TEXT, marked, plain

HEADS = {"name": ["Product", "Item", "Name"], "price": ["Price", "Cost"], "sku": ["Code", "Ref"]}
HEADS["brand"] = ["Brand", "Maker"]
CATEGORIES = ["All products", "New arrivals", "Best sellers", "Our range", "Home and garden"]


def record(site, number, on_sale):
    """One record's markup and labels, by field."""
    rng, writer = site.own(number, "record"), site.writer
    name, pay = site.title(number), writer.price(rng)
    code = f"{rng.choice('ABDKMT')}{rng.choice('CLRX')}-{rng.randint(100, 9999)}"
    price = pay.text
    if on_sale:
        old = writer.money(pay.data * 1.25)
        parts = [marked(rng, "old").show(old.text), marked(rng, "sale").show(pay.text)]
        text = rng.choice(ONE_TEXT[:8]).format(old=old.text, pay=pay.text)
        price = rng.choice([text, " ".join(parts), " ".join(parts), " ".join(parts[::-1])])
    link = element("a", name, href=f"/{site.path}/{rng.randint(100, 9999)}")
    cells = {"name": link, "price": price, "sku": code}
    return cells, {"name": [name], "price": pay.label, "sku": [code]}


def cards(design, rows, keys):
    outer, inner = design.pick("card", [("ul", "li"), ("div", "div"), ("section", "article")])
    tags = {key: design.pick(f"tag {key}", ["div", "span", "b", "p"]) for key in keys}
    tags["name"] = design.pick("name tag", ["h3", "h2", "div", "span"])

    def cell(key, html):
        tag = "div" if "<p" in html or "<div" in html else tags[key]
        return classed(tag, meaningless(design.rng(f"class {key}")), html)

    name = meaningless(design.rng("card class"))
    made = (classed(inner, name, " ".join(cell(key, row[key]) for key in keys)) for row in rows)
    return element(outer, "".join(made))


def table(site, design, rows, labels, keys):
    """A table; if brands are asked, each spans the rows of its records."""
    lines, left = [], 0
    for at, (row, label) in enumerate(zip(rows, labels, strict=True)):
        cells = [element("td", row[key]) for key in keys]
        if "brand" in site.fields:
            if not left:
                left = min(site.rng.randint(1, 3), len(rows) - at)
                brand = site.writer.name(site.rng)
                cells.insert(0, element("td", brand, rowspan=left if left > 1 else ""))
            label["brand"], left = [brand], left - 1
        lines.append("".join(cells))
    if "brand" in site.fields or design.chance("heads", 0.6):
        keys = ["brand"] * ("brand" in site.fields) + keys
        lines.insert(0, each("th", [design.pick(f"head {key}", HEADS[key]) for key in keys]))
    return element("table", each("tr", lines))


def category_site(site):
    rng = site.rng
    site.ask_title(1)
    site.fields["price"] = field("price", "cost")
    if has_code := rng.random() < 0.5:
        site.fields["sku"] = field("sku", "product code")
    for at, design, number in site.steps():
        mark = plain(design.rng("pay"))
        if at in (1, 4) or (at == 2 and number and rng.random() < 0.3):
            rows = [record(site, f"{at}/{n}", False)[0] for n in range(rng.randint(3, 6))]
            rows = [row | {"price": mark.show(row["price"])} for row in rows]
            html = cards(design, rows, ["name", "price"])
            site.add(design, number, html, {"title": []}, title=rng.choice(CATEGORIES))
        else:
            cells, label = record(site, number, False)
            html = mark.show(cells["price"]) + element("p", f"SKU: {cells['sku']}") * has_code
            site.add(design, number, html, label)


def lists(site):
    rng = site.rng
    if rng.random() < 0.25:
        category_site(site)
        return
    site.extra["is_list"] = True
    site.fields = {"name": field("name", "title"), "price": field("price", "cost")}
    keys = ["name", "price", "sku"][: rng.choice([2, 3, 3])]
    if "sku" in keys and rng.random() < 0.6:
        site.fields["sku"] = field("sku", "code", "product code")
    if rng.random() < 0.18:
        site.fields["brand"] = field("brand", "maker")
    title = rng.choice(CATEGORIES)
    for at, design, number in site.steps():
        count, start = rng.randint(2, 6), rng.choice([0, 0, 9]) if at else 0
        sale = rng.randrange(count) if rng.random() < (0.45 if at else 0.15) else None
        made = [record(site, f"{number}/{start + n}", n == sale) for n in range(count)]
        rows, labels = map(list, zip(*made, strict=True))
        if "brand" in site.fields or design.chance("table", 0.3):
            html = table(site, design, rows, labels, design.order(keys))
        else:
            html = cards(design, rows, design.order(keys))
        site.add(design, number, html, labels, title=title)
