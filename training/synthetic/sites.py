"""Puts a site together: its fields, and five pages over two designs."""

import random

from . import fields, list_page, record_page
from .design import Design, element
from .plan import Plan, pick_language
from .values import Writer
from .vocabulary import FACTS, Fact

SECTIONS = {
    "reviews": ["Reviews", "Customer reviews", "What people say"],
    "comments": ["Comments", "Discussion", "Reader comments"],
    "variants": ["Variants", "Options", "Available versions"],
    "offers": ["Offers", "Other sellers", "Compare offers"],
    "cast": ["Cast", "Starring", "Cast list"],
    "episodes": ["Episodes", "Episode guide", "All episodes"],
}
HOSTS = {"comments": "article", "cast": "event", "episodes": "event"}
NEIGHBOURS = {"reviews": "offers", "comments": "episodes", "cast": "episodes", "episodes": "cast"}


def schedule(rng, plan, keys):
    """For each page: its design, the number of its record, and whether things happen on it."""
    old, new = plan.design, plan.design.redesign(rng, keys)
    first = rng.random() < 0.2
    later = [(old, 1, not first or rng.random() < 0.5), (old, 2, True)]
    return [(old, 0, first), *later, (new, 0, first), (new, 3, rng.random() < 0.4)]


def entry(url, html, design, expected):
    return {"url": url, "html": html, "expected": expected, "design": int(bool(design.old))}


def answers(asked, labels):
    return {key: labels.get(key, []) for key in asked}


def record_url(plan, number):
    return plan.host + plan.path(plan.writer.text(random.Random(f"{plan.seed}/{number}"), "link"))


def record_pages(rng, plan, asked):
    for design, number, eventful in schedule(rng, plan, list(asked)):
        own = random.Random(f"page/{plan.seed}/{number}")
        events = own.sample(record_page.EVENTS, own.randint(1, 3)) if eventful else []
        values = plan.record(number)
        if design.old and number == 0 and "price" in values and rng.random() < 0.35:
            values["price"] = plan.writer.money(values["price"].data * 1.1)
        html, labels = record_page.build(own, plan, design, values, events)
        yield entry(record_url(plan, number), html, design, answers(asked, labels))


def list_records(plan, design, number, eventful, most):
    own = random.Random(f"page/{plan.seed}/{number}")
    count = 1 if number and own.random() < 0.12 else own.randint(2, most)
    return list_page.make_records(own, plan, design, number, count, eventful)


def list_pages(rng, plan, asked):
    path = rng.choice(["/search?q=all&page={}", "/browse/page-{}.html", "/list/{}", "/?p={}"])
    for design, number, eventful in schedule(rng, plan, list(asked)):
        records = list_records(plan, design, number, eventful, 5 if plan.size == "tiny" else 12)
        html, labels = list_page.build(rng, plan, design, records, eventful)
        expected = [answers(asked, record) for record in labels]
        yield entry(plan.host + path.format(number + 1), html, design, expected)


def section(rng, plan, design, records):
    heading = element("h2", design.pick("section heading", SECTIONS[plan.topic]))
    inner = heading + list_page.markup(rng, plan, design, records)
    return design.tag(design.pick("section tag", ["section", "div"]), plan.topic, inner)


def nested_pages(rng, plan, asked):
    host = Plan(plan.seed, "en", HOSTS.get(plan.topic, "product"))
    host.has_reviews = False
    beside = Plan(f"{plan.seed}/beside", "en", NEIGHBOURS.get(plan.topic, "reviews"), listed=True)
    beside.writer = Writer(plan.design, beside.subject)
    has_neighbour = rng.random() < 0.5
    for design, number, eventful in schedule(rng, plan, list(asked)):
        absent = number and rng.random() < 0.2
        records = [] if absent else list_records(plan, design, number, eventful, 6)
        parts = [section(rng, plan, design, records)] if records else ["\n"]
        if has_neighbour:
            other = (
                Design(f"{design.seed}/beside", "en") if design.chance("unlike", 0.5) else design
            )
            markup = section(rng, beside, other, list_records(beside, other, number, False, 5))
            parts.insert(design.pick("neighbour place", [0, 1]), markup)
        html, _ = record_page.build(rng, host, design, host.record(number), (), "".join(parts))
        expected = [answers(asked, record) for record in list_page.labels(records)]
        yield entry(record_url(host, number), html, design, expected)


def listless_pages(rng, plan, asked):
    """Record pages, of which a list is asked in vain."""
    plan.size, plan.has_reviews = "tiny", False
    for design, number, _ in schedule(rng, plan, list(asked)):
        html, _ = record_page.build(rng, plan, design, plan.record(number), (), "\n", alone=True)
        yield entry(record_url(plan, number), html, design, [])


def add_record_facts(rng, plan, taught_only):
    """Sometimes adds a seller, or a second price for a misleading name to point at."""
    if not plan.english or "price" not in plan.facts:
        return
    if taught_only and rng.random() < 0.6:
        plan.facts |= {fact.key: fact for fact in FACTS["price"].near if fact.key == "trade_price"}
    elif plan.topic in ("product", "car", "oddity") and rng.random() < 0.15:
        for child, kind in fields.SELLER.items():
            if f"seller_{child}" not in plan.facts and (child, plan.topic) != ("location", "car"):
                plan.facts[f"seller.{child}"] = Fact(f"seller.{child}", kind, (f"Seller {child}",))


def site(seed):
    """A labelled site: `fields`, `is_list`, `parent`, five `pages`, and perhaps `taught_only`.

    A label is a list of strings of which any is right, `[]` for a value that the page lacks, or
    `{"all": [...]}` for an array. Pages 3 and 4 are a redesign; page 3 has page 0's URL.
    """
    rng = random.Random(f"site/{seed}")
    language, roll, taught_only, parent = pick_language(rng), rng.random(), rng.random() < 0.1, None
    if roll < 0.05:
        parent = rng.choice(list(SECTIONS))
        plan, pages = Plan(seed, "en", parent, listed=True), nested_pages
    elif roll < 0.065:
        plan, pages, taught_only = Plan(seed, language, "product"), listless_pages, False
    elif roll < 0.38:
        plan, pages = Plan(seed, language, listed=True), list_pages
    else:
        plan, pages = Plan(seed, language), record_pages
        add_record_facts(rng, plan, taught_only)
    asked = fields.choose(rng, plan)
    if taught_only:
        asked = fields.disguise(rng, plan, asked)
    result = {"fields": asked, "is_list": pages is not record_pages, "parent": parent}
    result["pages"] = list(pages(rng, plan, asked))
    return result | ({"taught_only": True} if taught_only else {})
