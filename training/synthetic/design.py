"""A site's design: choices that stay the same from page to page, and its class names."""

import random
from html import escape

from .vocabulary import LANGUAGES

CLASS_WORDS = {
    "title": ["title", "name", "heading"],
    "price": ["price", "price", "amount", "current-price"],
    "old_price": ["old-price", "was", "price-old", "compare-at", "rrp"],
    "sale_price": ["sale-price", "special-price", "price-now"],
    "stock": ["stock", "availability"],
    "description": ["description", "summary", "desc"],
    "card": ["card", "item", "result", "tile", "entry"],
    "related": ["related", "recommendations", "more", "popular"],
    "facts": ["specs", "details", "attributes", "info"],
}
SWAPPED = {"title": "label", "label": "title", "price": "description", "description": "price"}
VAGUE = ["box", "col", "txt", "row", "mt", "blk", "c", "el", "text-sm px", "u"]


class Design:
    """Answers each named question in the same way for the whole life of a design."""

    def __init__(self, seed, language, old=None, change=None):
        self.seed, self.language, self.old, self.change = seed, language, old, change

    def redesign(self, rng, keys):
        """A new design: all new, one field moved, or with old class names on other things."""
        change = rng.choice(["all"] * 5 + ["swap", "decoy", "move", "move"])
        if change == "move":
            change = "move:" + rng.choice(keys)
        return Design(f"{self.seed}/new", self.language, self, change)

    def rng(self, question):
        if self.old and self.change.startswith("move:") and self.change[5:] not in question.split():
            return self.old.rng(question)
        return random.Random(f"{self.seed}/{question}")

    def pick(self, question, options):
        return self.rng(question).choice(options)

    def chance(self, question, probability):
        return self.rng(question).random() < probability

    def order(self, keys):
        return sorted(keys, key=lambda key: self.rng(f"order {key}").random())

    def say(self, key):
        return self.pick(f"say {key}", LANGUAGES[self.language][key])

    def label(self, fact):
        label = self.pick(f"label {fact.key}", LANGUAGES[self.language].get(fact.key, fact.labels))
        return self.pick("case", [str] * 8 + [str.upper, str.title])(label)

    @property
    def scheme(self):
        return self.pick("classes", ["plain"] * 3 + ["bem", "vague", "generated", "none", "none"])

    @property
    def names_things(self):
        """Whether a class name says what its element holds."""
        return self.scheme in ("plain", "bem") and self.change != "swap"

    def class_of(self, role):
        if self.change == "swap":
            return self.old.class_of(SWAPPED.get(role, role))
        rng = self.rng(f"class {role}")
        word = rng.choice(CLASS_WORDS.get(role, [role.replace("_", "-")]))
        match self.scheme:
            case "plain":
                return word
            case "bem":
                return self.pick("block", ["pdp", "c-view", "listing", "ui"]) + "__" + word
            case "vague":
                return f"{rng.choice(VAGUE)}-{rng.randint(1, 12)}"
            case "generated":
                return self.pick("prefix", ["css-", "sc-", "_"]) + f"{rng.getrandbits(24):06x}"
        return ""

    def tag(self, name, role, inner, **attributes):
        """An element with the class that this design gives to the role."""
        return element(name, inner, **{"class": self.class_of(role)}, **attributes)


def element(name, inner="", /, **attributes):
    written = "".join(f' {key}="{escape(str(text))}"' for key, text in attributes.items() if text)
    return f"<{name}{written}>" + ("" if name in ("img", "meta") else f"{inner}</{name}>")


def each(name, items):
    return "".join(element(name, item) for item in items)
