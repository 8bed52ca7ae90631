"""Small sites about amounts: which of them is the price, as sales and decoys come and go."""

from .design import each, element
from .small_frame import classed, field, meaningless
from .small_roles import ONE_TEXT, PLACED, ROLES, Mark, marked, placed, plain, usurping, worded

ASKED = {
    "old": ("old price", "original price", "was price", "previous price"),
    "member": ("member price", "members price"),
    "trade": ("trade price", "wholesale price"),
    "delivery": ("shipping cost", "delivery cost", "shipping", "delivery price"),
    "unit": ("unit price", "price per unit"),
    "deposit": ("deposit price", "deposit"),
    "rrp": ("rrp", "list price", "msrp"),
    "saving": ("saving", "amount saved"),
    "tax": ("tax", "tax amount"),
    "salary": ("salary", "annual salary"),
    "rent": ("rent", "rent price"),
}
DECOYS = [role for role in ROLES if role not in ("sale", "old", "gross")]
SOLD_OUT = ["Sold out", "Out of stock", "Currently unavailable", "No longer available"]
NO_PRICES = ["In stock", "Free delivery", "New", "2 year guarantee", "4.5 out of 5", "Save 15%"]
SECOND = ["trade", "member"]


def price_field():
    return field("price", "price", "current price", "cost")


def base_price(site, number):
    return site.writer.price(site.own(number, "price"))


def sale_parts(site, design, marks, pay, old):
    """A reduced price: the usual element may hold the old price, the new one, or neither."""
    rng, usual = design.rng("sale"), marks["pay"]
    way = rng.choice(["text", "text", "stays", "stays", "both", "both", "old", "old", "usurped"])
    if way == "text":
        saving = site.writer.money(old.data - pay.data)
        percent, pattern = round(100 * saving.data / old.data), rng.choice(ONE_TEXT)
        text = pattern.format(pay=pay.text, old=old.text, saving=saving.text, percent=percent)
        said = {"saving": saving.label} if "{saving}" in pattern else {}
        return [classed(usual.tag, usual.name, text)], said
    now, was = marked(rng, "sale"), marked(rng, "old")
    if way == "stays":
        was = usual
    elif way == "old":
        now = usual
    elif way == "usurped":
        now, was = rng.choice([now, plain(rng)]), usurping(rng, "old", usual)
    parts = [was.show(old.text), now.show(pay.text)]
    rng.shuffle(parts)
    if rng.random() < 0.35:
        name = rng.choice(["price", "prices", "price-box", meaningless(rng), ""])
        return [classed("div", name, " ".join(parts))], {}
    return parts, {}


def price_page(site, design, number, pay, old, decoys, usurp):
    """The page's parts, what goes before <main>, and the labels by role."""
    rng, writer = site.rng, site.writer
    usual = plain(design.rng("pay"))
    former = plain(site.old.rng("pay")) if usurp else usual
    marks, parts, tail, before = {"pay": usual}, [], "", ""
    labels = {"price": pay.label if pay else [], "old": old.label if old else []}
    if usurp:
        fresh = [mark for _ in range(9) if (mark := plain(rng)).name != former.name]
        marks["pay"] = fresh[0] if fresh else Mark("em")
    if "net" in decoys and design.chance("gross", 0.6):
        marks["pay"] = marked(design.rng("gross mark"), "gross")
    if pay and old:
        parts, said = sale_parts(site, design, marks, pay, old)
        labels |= said
    elif pay:
        parts = [marks["pay"].show(pay.text)]
    else:
        name = rng.choice(["stock", "", former.name])
        parts = [classed(former.tag, name, rng.choice(SOLD_OUT))]
    size = (pay or base_price(site, number)).data
    for role in decoys:
        value = writer.money(size * rng.uniform(*ROLES[role][0]))
        if role == "saving" and old:
            value = writer.money(old.data - size)
        if value.data == size or labels.get(role):
            continue
        if role in PLACED:
            other = site.title(f"other {number}")
            heading = site.heading(site.old, "{}").replace("h1", "h2").format
            html = placed(design.rng(role), role, former, value.text, other, heading)
            if role == "hidden":
                parts.insert(design.pick("hidden at", [0, 0, 9]), html)
            elif role == "promo" or (role == "aside" and design.chance("aside first", 0.4)):
                before += html
            else:
                tail += html
            continue
        mark = usurping(rng, role, former) if usurp else marked(design.rng(role), role)
        parts.insert(design.pick(f"{role} at", [0, 9]), mark.show(value.text))
        labels[role], usurp = value.label, False
    if design.chance("buy box", 0.08):
        name = design.pick("buy box name", ["buybox", "purchase", "product-summary"])
        parts = [classed("aside", name, " ".join(parts))]
    if usurp and pay and not decoys:
        parts.insert(0, classed(former.tag, former.name, rng.choice(NO_PRICES)))
    if design.chance("blurb", 0.25):
        parts.append(element("p", writer.sentence(site.own(number, "blurb"))))
    return " ".join(parts) + tail, before, labels


def role_site(site):
    rng = site.rng
    site.ask_title(0.7)
    extra = rng.sample(list(ASKED), rng.choice([0, 0, 1, 1, 2]))
    extra = ["old"] if rng.random() < 0.2 else extra
    if {"old", "rrp"} <= set(extra):
        extra.remove("rrp")
    if not extra or rng.random() < 0.85:
        site.fields["price"] = price_field()
    site.fields |= {role: field(*ASKED[role]) for role in extra}
    # A list price and an old price can stand for each other, so one is never the other's decoy.
    pool = [role for role in DECOYS if role != "rrp" or "old" not in extra]
    named = [role for role in extra if role in pool and rng.random() < 0.6]
    usual = named or rng.sample(pool, rng.choice([0, 0, 1, 1, 2]))
    first_sale = rng.random() < (0.55 if "old" in extra else 0.25)
    for at, design, number in site.steps():
        on_sale = (rng.random() < 0.4 if at else first_sale) and "rrp" not in extra
        decoys = [role for role in usual if not at or rng.random() < 0.65]
        if at and rng.random() < 0.45:
            decoys = list(dict.fromkeys([rng.choice(pool), *decoys]))
        pay, old = base_price(site, number), None
        if on_sale:
            pay, old = site.writer.money(pay.data * site.own(number).uniform(0.55, 0.9)), pay
        if at and rng.random() < 0.14:
            pay = old = None
            decoys = [x for x in decoys or [rng.choice(pool)] if x not in ("net", "tax", "saving")]
        usurp = bool(at) and not old and rng.random() < 0.45
        html, before, labels = price_page(site, design, number, pay, old, decoys, usurp)
        site.add(design, number, html, labels, before)


def second_price_site(site):
    """`price` was taught as another price. Only a sale price gives way to the normal one."""
    rng, role = site.rng, site.rng.choice([*SECOND, *SECOND, "sale", "sale", "rrp", "net"])
    site.ask_title(0.6)
    site.fields["price"], site.extra["taught_only"] = field("price"), True
    for at, design, number in site.steps():
        normal = base_price(site, number)
        size = (0.6, 0.9) if role == "sale" else ROLES[role][0]
        second = site.writer.money(normal.data * site.own(number).uniform(*size))
        parts, label = [plain(design.rng("pay")).show(normal.text)], []
        if not at or rng.random() < 0.5:
            mark = marked(design.rng(role), role)
            parts.insert(design.pick("second at", [0, 1, 1]), mark.show(second.text))
            label = second.label
        elif role == "sale":
            label = normal.label
        site.add(design, number, " ".join(parts), {"price": label})


def swapped_site(site):
    """The price and the code trade classes, and perhaps places."""
    rng = site.rng
    site.ask_title(0.7)
    site.fields["price"] = price_field()
    if rng.random() < 0.6:
        site.fields["sku"] = field("sku", "code", "product code")
    names = ["price", rng.choice(["sku", "code", "ref"])]
    names = names if rng.random() < 0.6 else [meaningless(rng), meaningless(rng) + "x"]
    tag, lead = rng.choice(["p", "span", "div"]), rng.choice(["", "", "SKU: ", "Code "])
    for at, design, number in site.steps():
        pay, code = base_price(site, number), site.writer.text(site.own(number), "code")
        code = code if not code.isdigit() else f"K-{code}"
        one, two = names[::-1] if at > 2 else names
        parts = [classed(tag, one, pay.text), classed(tag, two, lead + code)]
        html = " ".join(parts[:: design.pick("order", [1, -1])])
        site.add(design, number, html, {"price": pay.label, "sku": [code]})


def unclear_site(site):
    """Several amounts, and nothing to tell which is the page's."""
    rng, linked = site.rng, site.rng.random() < 0.45
    site.ask_title(0.6)
    site.fields["price"] = price_field()
    starts_clear = rng.random() < 0.4
    for at, design, number in site.steps():
        if starts_clear and at < 2:
            pay, mark = base_price(site, number), Mark("p", "price")
            mark = worded(rng, mark, "gross") if design.chance("gross", 0.1) else mark
            site.add(design, number, mark.show(pay.text), {"price": pay.label})
            continue
        values = [site.writer.price(rng) for _ in range(rng.randint(2, 4))]
        texts = [value.text for value in values]
        if linked:
            shape = design.pick("link", ['<a href="{}">{}</a> {}', '<a href="{}">{} {}</a>'])
            texts = [
                shape.format(f"/p/{n + 20}", site.title(f"{at}/{n}"), text)
                for n, text in enumerate(texts)
            ]
        tag = design.pick("bare", ["p", "div", "li"])
        html = element("ul", each(tag, texts)) if tag == "li" else each(tag, texts)
        site.add(design, number, html, {"price": [] if linked else rng.choice(values).label})


def amounts(site):
    kinds = [role_site, second_price_site, swapped_site, unclear_site]
    site.rng.choices(kinds, [76, 12, 5, 7])[0](site)
