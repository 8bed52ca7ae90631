"""What all small sites share: five steps over two designs, a tiny page, and field entries."""

import random

from .design import VAGUE, Design, element
from .fields import styled
from .sites import answers, entry
from .values import Writer, slug
from .vocabulary import SUBJECTS

LINKS = ["Home", "Shop", "About", "Contact", "Basket", "Help", "Catalogue", "News", "Account"]
FOOTERS = ["© {0}", "{0}. All rights reserved.", "© 2024 {0}", "Thanks for visiting {0}"]
FOOTERS += ["Free delivery over {1}", "{0} · Gift cards from {1}", "Join {0} and get {1} off"]


def field(*phrases, hint=""):
    """An entry of `fields`, with the phrases in several styles."""
    names = dict.fromkeys(styled(phrase, style) for style in (0, 2, 4) for phrase in phrases)
    return {"names": list(names)[:6], "needs_hint": bool(hint)} | ({"hint": hint} if hint else {})


def classed(tag, name, inner):
    return element(tag, inner, **{"class": name})


def meaningless(rng):
    letters = "".join(rng.sample("bcdfgkmqvxz", rng.randint(1, 2)))
    vague = f"{rng.choice(VAGUE)}-{rng.randint(1, 9)}"
    hashed = f"css-{rng.getrandbits(20):05x}"
    return rng.choice([letters, f"{letters}{rng.randint(1, 9)}", vague, hashed])


class Small:
    """A small site in the making."""

    def __init__(self, seed):
        self.seed, self.rng = seed, random.Random(f"small/{seed}")
        self.old = Design(f"small/{seed}", "en")
        self.new = Design(f"small/{seed}/new", "en", self.old, "all")
        self.writer = Writer(self.old, SUBJECTS["product"])
        self.name = self.writer.text(self.rng, "company").replace("&", "and")
        self.path = self.rng.choice(["p", "item", "products", "view", "shop"])
        self.revisit = self.rng.random() < 0.3
        self.fields, self.pages, self.extra = {}, [], {}

    def steps(self):
        """Each page's place, design and record number. Record 0 comes back at its own URL."""
        numbers = [0, 1, 0 if self.revisit else 2, 0, 3]
        return [(at, self.new if at > 2 else self.old, n) for at, n in enumerate(numbers)]

    def own(self, number, about=""):
        return random.Random(f"small/{self.seed}/{number}/{about}")

    def title(self, number):
        return self.writer.title(self.own(number, "title"))

    def heading(self, design, text):
        tag = design.pick("heading", ["h1"] * 7 + ["h2"])
        name = design.pick("heading class", ["", "", design.class_of("title")])
        return classed(tag, name, text)

    def ask_title(self, probability):
        if self.rng.random() < probability:
            self.fields["title"] = field(*self.rng.sample(["title", "name"], 2), "product name")

    def frame(self, design, title, content, before, lang):
        if box := design.pick("box", ["", "", "div", "article", "section"]):
            content = design.tag(box, "product", content)
        if self.old.chance("fragment", 0.15):
            return before + content
        links = self.old.rng("links").sample(LINKS, 2)
        nav = element("nav", " ".join(element("a", x, href=f"/{slug(x)}") for x in links))
        logo = element(
            "a", self.name, href="/", **{"class": design.pick("logo", ["brand", "logo"])}
        )
        nav = design.pick(
            "nav", [nav, nav, element("header", logo + nav), element("header", nav), ""]
        )
        amount = self.writer.money(self.old.pick("threshold", [10, 25, 40, 50, 75])).text
        footer = element("footer", self.old.pick("footer", FOOTERS).format(self.name, amount))
        main = element("main", content) if design.chance("main", 0.85) else content
        head = self.old.pick("head", [self.name] * 5 + [f"{title} | {self.name}"])
        body = element("body", nav + before + main + footer * design.chance("has footer", 0.85))
        inner = element("head", element("title", head)) + body
        return "<!doctype html>" + element("html", inner, lang=lang)

    def add(self, design, number, content, labels, before="", lang="en", title=None):
        """Adds a page: a heading, then the content. A list of labels makes it a list page."""
        title = title or self.title(number)
        html = self.frame(design, title, self.heading(design, title) + content, before, lang)
        if isinstance(labels, list):
            expected = [answers(self.fields, record) for record in labels]
        else:
            expected = answers(self.fields, {"title": [title]} | labels)
        url = f"https://{slug(self.name)}.example/{self.path}/{number + 1}"
        self.pages.append(entry(url, html, design, expected))
