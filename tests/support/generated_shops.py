"""Whole shops made from a seed, with the right answer for each page.

A value is wanted only where the page prints it. Embedded data never has one that the page lacks.
"""

import json
import random
from dataclasses import dataclass
from datetime import date, timedelta
from html import escape

from support.shop_words import LANGUAGES, NAMES

GOODS = {"title": "string", "price": "number", "sku": "string", "brand": "string"}
BOOKS = {
    "title": "string",
    "price": "number",
    "sku": "string",
    "author": "string",
    "publication_date": "date",
}
ROWS = {
    "table": ('<table class="{}"><tbody>{}</tbody></table>', "<tr><th>{}</th><td>{}</td></tr>"),
    "cells": ('<table class="{}">{}</table>', "<tr><td>{}:</td><td>{}</td></tr>"),
    "definitions": ('<dl class="{}">{}</dl>', "<dt>{}</dt><dd>{}</dd>"),
    "items": ('<ul class="{}">{}</ul>', "<li><strong>{}:</strong> {}</li>"),
    "spans": ('<div class="{}">{}</div>', "<div><span>{}</span> <span>{}</span></div>"),
    "lines": ('<p class="{}">{}</p>', "<b>{}:</b> {}<br>"),
}
SALES = [
    '<p class="{price}"><del>{old}</del> <ins>{new}</ins></p>',
    '<p class="{price}"><span>{new}</span> <s>{old}</s></p>',
    '<p class="{price}"><span class="old-price">{old}</span> '
    '<span class="special-price">{new}</span></p>',
    '<p class="{price}"><span>{was} {old}</span> <strong>{now} {new}</strong></p>',
    '<p class="{price}" style="text-decoration: line-through">{old}</p><p class="offer">{new}</p>',
    '<p class="{price} on-sale">{new}</p><p class="saving">{was} <s>{old}</s>. {save} {less}</p>',
]
CLASSES = {
    "product": ["product", "product-detail", "pdp", "item-view", "single"],
    "title": ["product-title", "product__name", "page-title", "heading", "entry-title"],
    "price": ["price", "product-price", "price-box", "amount", "pdp__price"],
    "rows": ["specs", "product-attributes", "details", "data-sheet", "meta"],
    "box": ["summary", "purchase", "product-info", "buy"],
    "card": ["card", "product-card", "tile", "grid-item"],
    "related": ["related", "upsells", "recommendations", "carousel"],
}


@dataclass(frozen=True)
class ShopPage:
    path: str
    html: str
    kind: str  # home, about, category, or a product's layout and what is special about it
    data: dict | None = None  # None: the page is no product's


@dataclass(frozen=True)
class GeneratedShop:
    seed: int
    fields: dict
    pages: list[ShopPage]
    example: ShopPage  # a product with every field, at its regular price


@dataclass
class Product:
    title: str
    path: str
    layout: int
    category: int
    cents: int | None  # None: sold out
    facts: dict
    old_cents: int | None = None
    lacks: str | None = None


def generate(seed, products=20):
    """Up to 96 products, three categories, a home page and an about page."""
    return _Generator(seed, products).shop()


class _Generator:
    def __init__(self, seed, count):
        self.seed = seed
        self.random = rng = random.Random(seed)
        self.lang = rng.choice(["en-GB", "en-GB", "en-US", "en-US", "de", "fr", "es"])
        self.words = words = LANGUAGES[self.lang]
        self.name = rng.choice(NAMES["shops"])
        self.trade = rng.choice(["goods", "books"])
        self.fields = BOOKS if self.trade == "books" else GOODS
        self.categories = words["categories"][self.trade]
        self.date_format = rng.choice(words["dates"])
        self.embedded = rng.choice([None, None, "current", "lagging"])
        self.has_created = rng.random() < 0.6
        self.has_open_graph = rng.random() < 0.5
        self.basket_cents = rng.choice([0, 0, 0, 3498])
        self.main = rng.choice(["<main>{}</main>", '<div id="content">{}</div>'])
        self.classes = self._classes()
        self.sales = rng.sample(SALES, 2)
        self.layouts = [self._layout(aside=False), self._layout(aside=rng.random() < 0.6)]
        rng.shuffle(self.layouts)
        pattern = rng.choice(["/products/{slug}", "/p/{number}", "/{slug}-{number}.html"])
        self.patterns = [pattern, rng.choice([pattern, pattern, "/shop/item/{number}"])]
        self.category_pattern = rng.choice(["/collections/{}", "/category/{}/", "/{}.html"])
        titles = [form.format(noun) for form, noun in self._title_parts()]
        self.products = [self._product(*one) for one in enumerate(rng.sample(titles, count))]

    def shop(self):
        pages = [self._product_page(product) for product in self.products]
        others = [self._home(), self._about(), *map(self._category, range(3))]
        return GeneratedShop(self.seed, self.fields, pages + others, pages[0])

    def _title_parts(self):
        forms, nouns = self.words["titles"][self.trade]
        return [(form, noun) for form in forms for noun in nouns]

    def _classes(self):
        if self.random.random() < 0.25:  # as a build tool names them
            return {part: f"css-{self.random.getrandbits(24):06x}" for part in CLASSES}
        return {part: self.random.choice(names) for part, names in CLASSES.items()}

    def _layout(self, aside):
        rng = self.random
        order = ["sku", "weight"]
        order += ["author", "publication_date", "pages"] if self.trade == "books" else ["brand"]
        return {
            "aside": aside,
            "classes": self._classes(),
            "rows": ROWS[rng.choice(list(ROWS))],
            "labels": {name: rng.choice(self.words["labels"][name]) for name in order},
            "order": rng.sample(order, len(order)),
            "related": rng.choice([0, 3, 4]),
            "breadcrumbs": rng.random() < 0.7,
            "tag": rng.choice(["article", "section", "div"]),
        }

    def _product(self, at, title):
        rng, number = self.random, 1000 + 37 * at + self.random.randrange(37)
        layout = 0 if at == 0 else int(at == 1 or rng.random() < 0.4)
        facts = {
            "sku": f"{''.join(rng.choices('BDHKMRTW', k=2))}-{rng.randrange(10000, 99999)}",
            "brand": rng.choice(NAMES["brands"]),
            "author": f"{rng.choice(NAMES['first'])} {rng.choice(NAMES['last'])}",
            "publication_date": date(1995, 1, 1) + timedelta(rng.randrange(10000)),
            "weight": f"{rng.randrange(120, 990)} g",
            "pages": str(rng.randrange(96, 720)),
        }
        path = self.patterns[layout].format(slug=_slug(title), number=number)
        cents = rng.randrange(6, 180) * 100 + rng.choice([0, 50, 95, 99])
        product = Product(title, path, layout, at % 3, cents, facts)
        if at == 0:
            return product
        state = rng.random()
        if state < 0.25:
            product.old_cents, product.cents = cents, cents * rng.choice([60, 75, 80]) // 100
        elif state < 0.4:
            product.cents = None
        if rng.random() < 0.3:
            product.lacks = rng.choice(self.layouts[layout]["order"])
        return product

    def _money(self, cents):
        amount = f"{cents // 100}{self.words['decimal']}{cents % 100:02}"
        return self.words["money"].format(amount)

    def _printed(self, value):
        if isinstance(value, date):
            return self.date_format.format(d=value, month=self.words["months"][value.month - 1])
        return escape(value)

    def _price(self, product, name, sale):
        words = self.words
        if product.cents is None:
            return f'<p class="stock unavailable">{words["sold_out"]}</p>'
        if product.old_cents is None:
            return f'<p class="{name}">{self._money(product.cents)}</p>'
        return sale.format(
            price=name,
            old=self._money(product.old_cents),
            new=self._money(product.cents),
            less=self._money(product.old_cents - product.cents),
            **{word: words[word] for word in ("was", "now", "save")},
        )

    def _cards(self, products):
        cards = "".join(
            f'<li class="{self.classes["card"]}"><a href="{one.path}">'
            f'<img src="/img/{_slug(one.title)}.jpg" alt=""><h3>{escape(one.title)}</h3></a>'
            f"{self._price(one, self.classes['price'], SALES[0])}</li>"
            for one in products
        )
        return f"<ul>{cards}</ul>"

    def _product_page(self, product):
        rng, words, layout = self.random, self.words, self.layouts[product.layout]
        classes, title = layout["classes"], escape(product.title)
        facts = {name: product.facts[name] for name in layout["order"] if name != product.lacks}
        around, row = layout["rows"]
        rows = "".join(row.format(layout["labels"][n], self._printed(v)) for n, v in facts.items())
        buy = self._price(product, classes["price"], rng.choice(self.sales))
        if product.cents:
            buy += (
                f'<p class="stock">{words["in_stock"]}</p><form action="/cart" method="post">'
                f'<input type="number" name="qty" value="1"><button>{words["add"]}</button></form>'
            )
        box = f'<div class="{classes["box"]}">{buy}</div>'
        body = (
            f'<{layout["tag"]} class="{classes["product"]}">'
            f'<img src="/img/{_slug(product.title)}.jpg" alt="{title}">'
            f'<h1 class="{classes["title"]}">{title}</h1>{"" if layout["aside"] else box}'
            f"<p>{' '.join(rng.sample(words['prose'], 2))}</p><h2>{words['details']}</h2>"
            f"{around.format(classes['rows'], rows)}</{layout['tag']}>"
        )
        if layout["breadcrumbs"]:
            category = self._category_link(product.category)
            trail = f'<a href="/">{words["home"]}</a> › {category} › <span>{title}</span>'
            body = f'<nav class="breadcrumb">{trail}</nav>{body}'
        if layout["aside"]:
            body += f'<aside class="buybox">{buy}</aside>'
        if layout["related"]:
            others = rng.sample([p for p in self.products if p is not product], layout["related"])
            heading = f"<h2>{words['related']}</h2>"
            body += (
                f'<section class="{classes["related"]}">{heading}{self._cards(others)}</section>'
            )

        known = facts | {"title": product.title, "price": product.cents and product.cents / 100}
        data = {name: known.get(name) for name in self.fields}
        data = {name: v.isoformat() if isinstance(v, date) else v for name, v in data.items()}
        notes = [
            f"layout {'AB'[product.layout]}",
            layout["aside"] and "aside",
            product.old_cents and "sale",
            product.cents is None and "sold out",
            product.lacks and f"no {product.lacks}",
        ]
        html = self._document(product.title, body, self._json_ld(product, data), "product")
        return ShopPage(product.path, html, ", ".join(filter(None, notes)), data)

    def _json_ld(self, product, data):
        if not self.embedded:
            return ""
        cents = (self.embedded == "lagging" and product.old_cents) or product.cents
        offer = {"@type": "Offer", "availability": "https://schema.org/OutOfStock"}
        if cents:
            offer["availability"] = "https://schema.org/InStock"
            offer |= {"price": f"{cents / 100:.2f}", "priceCurrency": self.words["currency"]}
        thing = {
            "@context": "https://schema.org",
            "@type": ["Product", "Book"] if self.trade == "books" else "Product",
            "name": product.title,
            "sku": data["sku"],
            "brand": data.get("brand") and {"@type": "Brand", "name": data["brand"]},
            "author": data.get("author") and {"@type": "Person", "name": data["author"]},
            "offers": offer,
        }
        text = json.dumps({key: value for key, value in thing.items() if value})
        return f'<script type="application/ld+json">{text}</script>'

    def _category_path(self, at):
        return self.category_pattern.format(_slug(self.categories[at]))

    def _category_link(self, at):
        return f'<a href="{self._category_path(at)}">{self.categories[at]}</a>'

    def _category(self, at):
        products = [product for product in self.products if product.category == at]
        name, count = self.categories[at], self.words["count"].format(len(products))
        body = f'<h1 class="{self.classes["title"]}">{name}</h1><p>{count}</p>'
        html = self._document(name, body + self._cards(products))
        return ShopPage(self._category_path(at), html, "category")

    def _home(self):
        words = self.words
        body = (
            f"<section><h1>{words['welcome']} {escape(self.name)}</h1><p>{words['story']}</p>"
            f"</section><section><h2>{words['featured']}</h2>"
            f"{self._cards(self.random.sample(self.products, 4))}</section>"
        )
        return ShopPage("/", self._document(words["home"], body), "home")

    def _about(self):
        words = self.words
        body = (
            f'<h1 class="{self.classes["title"]}">{words["about"]}</h1><p>{words["story"]}</p>'
            f"<p>{words['delivery'].format(self._money(5000))}.</p>"
        )
        return ShopPage("/about", self._document(words["about"], body), "about")

    def _document(self, title, body, head="", kind="website"):
        words, name, title = self.words, escape(self.name), escape(title)
        if self.has_created:
            head += '<meta name="created" content="2024-06-24T09:29:00">'
        if self.has_open_graph:
            tags = {"title": title, "type": kind, "site_name": name}
            head += "".join(f'<meta property="og:{k}" content="{v}">' for k, v in tags.items())
        menu = "".join(f"<li>{self._category_link(at)}</li>" for at in range(3))
        empty = "" if self.basket_cents else f"<p>{words['empty']}</p>"
        return (
            f'<!doctype html><html lang="{self.lang}"><head><meta charset="utf-8">'
            f"<title>{title} | {name}</title>{head}</head><body>"
            f'<header><a class="brand" href="/">{name}</a><nav><ul>{menu}'
            f'<li><a href="/about">{words["about"]}</a></li></ul></nav>'
            f'<div class="mini-cart">{empty}<span>{words["total"]}</span> '
            f'<span class="price">{self._money(self.basket_cents)}</span></div></header>'
            f"{self.main.format(body)}<footer><p>{words['delivery'].format(self._money(5000))}</p>"
            f"<p>© 2024 {name}</p></footer></body></html>"
        )


def _slug(text):
    return "-".join(
        "".join(c if c.isascii() and c.isalnum() else " " for c in text).split()
    ).lower()
