"""Chooses the fields asked of a site, and the names a developer might give them."""

import re

from .plan import words_of
from .vocabulary import FACTS, Fact

SPELLINGS = [("colour", "color"), ("flavour", "flavor"), ("odour", "odor"), ("fibre", "fiber")]
SPELLINGS += [
    ("centre", "center"),
    ("harbour", "harbor"),
    ("catalogue", "catalog"),
    ("mould", "mold"),
]
SPELLINGS += [("draught", "draft"), ("programme", "program"), ("neighbourhood", "neighborhood")]
MEANINGLESS = [
    "a",
    "b",
    "x",
    "y",
    "f1",
    "f2",
    "col3",
    "value",
    "v",
    "field_1",
    "thing",
    "data",
    "q",
]
NET_PRICE = Fact("net_price", "money", ("Price excl VAT", "Net price"), ("price before tax",))
SELLER = {"name": "company", "rating": "rating", "location": "town"}
STYLES = [
    "_".join,
    lambda words: words[0] + "".join(word.title() for word in words[1:]),
    lambda words: " ".join(words).title(),
    " ".join,
    lambda words: "_".join(words).upper(),
]


def styled(phrase, style=0):
    return STYLES[style](re.findall(r"[^\W_]+", phrase.lower()))


def names_for(rng, plan, fact):
    """Three to six names for the fact, the natural one first."""
    if "." in fact.key:
        child = fact.key.split(".")[1]
        return [fact.key, f"Seller.{child.title()}", f"vendor.{child}"]
    nouns = plan.subject["nouns"].split()
    if plan.speciality and fact.key in ("title", "price"):
        nouns = [plan.speciality.lower(), nouns[0]]
    vague = ("Where", "Open", "Type", "Plays", "Posted", "Energy", "Length", "Cook", "Section")
    phrases = [label for label in fact.labels if label not in vague] + list(fact.names)
    if fact.key == "title":
        headed = plan.subject.get("title") in ("headline", "verdict", "role")
        phrases = ["title", "heading", "headline"] if headed else ["name", "title"]
        phrases += [f"{noun} {word}" for noun in nouns for word in ("name", "title")]
        # A thing that is made in series is named by its model.
        phrases += ["model", "model"] * (plan.topic == "car" or bool(plan.speciality))
    elif fact.key == "description" and plan.topic in ("reviews", "comments"):
        phrases = ["text", "body", "content", f"{nouns[0]} text"]
    elif fact.key == "author" and plan.topic in ("reviews", "comments"):
        phrases += ["user", "reviewer name" if plan.topic == "reviews" else "commenter"]
    elif fact.key in FACTS and "_" not in fact.key:
        phrases.append(f"{rng.choice(nouns)} {fact.key}")
    first = phrases[0] if fact.key in ("title", "description") else fact.key
    phrases += [first.replace(uk, us) for uk, us in SPELLINGS if uk in first]
    rng.shuffle(phrases)
    names = [styled(first)] + [
        styled(phrase, rng.choice([0, 0, 0, 1, 1, 2, 3])) for phrase in phrases
    ]
    names = list(dict.fromkeys(names))[:6]
    spare = [styled(first, style) for style in (1, 2, 3, 4)]
    return list(dict.fromkeys(names + spare))[: max(3, len(names))]


def absent_facts(rng, plan):
    """Facts that no page of the site gives, those with a decoy first."""
    shown = list(plan.facts.values())
    decoyed = [near for fact in shown for near in fact.near if not plan.shows_label(near)]
    if plan.has_reviews or plan.topic in ("reviews", "comments", "person", "cast"):
        decoyed = [fact for fact in decoyed if fact.key not in ("reviewer_name", "contact_name")]
    unsure = {
        "colour_name": "colour",
        "seller_rating": "seller.rating",
        "series_title": "collection",
    }
    unsure |= {"isbn_10": "isbn10", "isbn_13": "isbn13"}
    decoyed = [
        f for f in decoyed if unsure.get(f.key) not in plan.facts and f.key != "delivery_cost"
    ]
    decoyed = [fact for fact in decoyed if fact.key != "gift_wrap_price"]
    missing = [
        fact for fact in plan.pool if fact.key not in plan.facts and not plan.shows_label(fact)
    ]
    missing = [fact for fact in missing if fact.key not in ("category", "review_count", "stock")]
    if "address" in plan.facts or "seller.location" in plan.facts:
        missing = [fact for fact in missing if fact.key != "location"]
    qualified = [fact for fact in missing if any(near.key in plan.facts for near in fact.near)]
    used = set().union(*map(words_of, shown))
    common = [
        FACTS[key] for key in ("isbn13", "weight", "mileage", "bedrooms", "warranty", "phone")
    ]
    strangers = [fact for fact in common if not words_of(fact) & used]
    options = rng.sample(decoyed, min(2, len(decoyed))) + rng.sample(missing, min(2, len(missing)))
    options += [plan.unrelated(rng), rng.choice(strangers or [plan.unrelated(rng)])][
        : 1 + (len(options) < 3)
    ]
    rng.shuffle(options)
    return qualified + options


def present_facts(rng, plan):
    facts = list(plan.facts.values())
    if "price" in plan.facts:
        if plan.taxed:
            facts.append(NET_PRICE)
        elif rng.random() < 0.45:
            facts.append(FACTS["old_price"])
        if not plan.listed and rng.random() < 0.2:
            facts.append(FACTS["currency"])
    lead = {"title": 0.5, "price": 0.6, "net_price": 0.4, "old_price": 0.3}
    return sorted(facts, key=lambda fact: rng.random() - lead.get(fact.key, 0))


def describe(rng, plan, fact):
    """One entry of `fields`."""
    entry = {"names": names_for(rng, plan, fact), "needs_hint": False}
    label = fact.labels[0].lower()
    if plan.taxed and fact.key == "net_price" and rng.random() < 0.6:
        hint = rng.choice(["excluding VAT", "without tax", "the price before tax", "ex VAT"])
        return {"names": ["price", "cost", "Price", "amount"], "hint": hint, "needs_hint": True}
    if plan.taxed and fact.key == "price" and rng.random() < 0.4:
        entry["hint"] = rng.choice(["including VAT", "with tax", "the price to pay"])
    elif rng.random() < 0.06 and "." not in fact.key:
        hint = rng.choice(["the {}", "{}", "its {}", "the {} shown on the page"]).format(label)
        return {"names": rng.sample(MEANINGLESS, 3), "hint": hint, "needs_hint": True}
    elif rng.random() < 0.12:
        entry["hint"] = f"the {label} of the {plan.subject['nouns'].split()[0]}"
    return entry


def choose(rng, plan):
    """The fields of a site, by the key of the fact that answers each."""
    present = present_facts(rng, plan)[: rng.randint(3, 7)]
    count = sum(rng.random() < 0.3 for _ in present)
    facts = {fact.key: fact for fact in present + absent_facts(rng, plan)[: min(3, count)]}
    while len(facts) < 3:
        fact = rng.choice(absent_facts(rng, plan))
        facts[fact.key] = fact
    return {key: describe(rng, plan, fact) for key, fact in facts.items()}


def disguise(rng, plan, fields):
    """The same fields under names that say nothing, or that name another value on the page."""
    spare, result = rng.sample(MEANINGLESS, len(fields)), {}
    misleading = {near.key: fact for fact in plan.facts.values() for near in fact.near}
    misleading |= {"net_price": FACTS["price"], "brand": FACTS["title"], "author": FACTS["title"]}
    for key, name in zip(fields, spare, strict=True):
        names = [name, name.upper(), f"{name}_2"]
        if key in misleading and key in (*plan.facts, "net_price"):
            wrong = names_for(rng, plan, misleading[key])
            if all(entry["names"][0] != wrong[0] for entry in result.values()):
                names = wrong
        result[key] = {"names": names, "needs_hint": False}
    return result
