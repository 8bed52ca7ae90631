"""Small sites about bare values, known only by their form or by an attribute."""

import datetime

from .design import element
from .small_frame import classed, field, meaningless

NAMES = {
    "date": ("date", "published", "date posted"),
    "email": ("email", "contact email", "email address"),
    "phone": ("phone", "telephone", "phone number"),
    "stock": ("availability", "stock", "stock status"),
    "author": ("author", "writer", "author name"),
    "rating": ("rating", "average rating", "stars"),
    "count": ("review count", "number of reviews"),
    "currency": ("currency", "price currency"),
}
RELATIVE = ["Yesterday", "Today", "Last week", "3 days ago", "an hour ago", "Just now"]
STOCK = ["In stock", "Out of stock", "Sold out", "Only 3 left", "Available now", "Pre-order"]
STOCK += ["Low stock", "On back order", "Currently unavailable", "12 in stock"]
RATINGS = ["{} out of 5 ({} reviews)", "Rated {} by {} customers", "{}/5 from {} ratings"]
RATINGS += ["★ {} ({})", "{} stars, {} reviews", "<b>{}</b> / 5 <span>({} reviews)</span>"]


def shown(site, design, rng, key):
    """The markup of one value, and the labels that it gives."""
    writer = site.writer
    match key:
        case "date":
            iso = writer.date(rng).data
            weekday = datetime.date.fromisoformat(iso).strftime("%A")
            stamp = iso + design.pick("clock", ["", "", f"T{rng.randint(10, 22)}:30:00Z"])
            time = element("time", rng.choice([weekday, rng.choice(RELATIVE)]), datetime=stamp)
            return design.pick("posted", ["", "", "Posted "]) + time, {key: [stamp]}
        case "email":
            text = writer.text(rng, key)
            verb = design.pick("write", ["Write to us", "Get in touch", "Send a message", "Email"])
            return element("a", verb, href=f"mailto:{text}"), {key: [text]}
        case "phone":
            text = "".join(x for x in writer.text(rng, key) if x in "+0123456789")
            verb = design.pick("ring", ["Call", "Ring us", "Call now", "Talk to us"])
            return element("a", verb, href=f"tel:{text}"), {key: [text]}
        case "stock":
            text = rng.choice(STOCK)
            return text, {key: [text]}
        case "author":
            name = writer.text(rng, "person")
            lead = design.pick("by", ["By", "by", "Written by", "Words by", "Posted by"])
            shape = design.pick("by-line", ["{}", "<b>{}</b>", '<a href="/people/7">{}</a>'])
            return f"{lead} {shape.format(name)}", {key: [name]}
        case "rating":
            score, count = str(rng.randint(21, 49) / 10), str(rng.randint(6, 900))
            html = design.pick("rating", RATINGS).format(score, count)
            return html, {key: [score], "count": [count]}
    code = site.old.pick("currency", ["EUR", "USD", "GBP", "CHF", "CAD", "€", "£", "$"])
    amount = f"{rng.randint(5, 400)}.{rng.choice(['00', '50', '99'])}"
    shape = design.pick("code", ["{0} {1}", "{1} {0}"]) if code.isalpha() else "{0}{1}"
    return shape.format(code, amount), {key: [code]}


def bare_values(site):
    rng = site.rng
    keys = rng.sample([key for key in NAMES if key != "count"], rng.randint(2, 4))
    asked = keys[: rng.randint(1, 2)]
    asked += ["count"] * ("rating" in asked and rng.random() < 0.6)
    site.ask_title(0.5)
    site.fields |= {key: field(*NAMES[key]) for key in asked}
    for at, design, number in site.steps():
        parts, labels = [], {}
        for key in design.order(keys):
            if rng.random() < (0.8 if at else 0.92):
                html, label = shown(site, design, site.own(number, key), key)
                name = design.pick("classed", ["", meaningless(design.rng(key))])
                parts.append(classed(design.pick("tag", ["p", "p", "div", "span"]), name, html))
                labels |= label
        site.add(design, number, " ".join(parts), labels)
