"""Small pages of an imaginary shop, in several designs."""

import secrets

PRODUCTS = [
    ("Blue kettle", "47.82", "KT-1040"),
    ("Stoneware teapot", "23.50", "TP-2211"),
    ("Walnut tray", "31.00", "TR-7302"),
    ("Copper whisk", "9.95", "WK-5518"),
    ("Linen apron", "18.40", "AP-9034"),
    ("Glass carafe", "26.75", "CF-3127"),
    ("Iron skillet", "54.10", "SK-6645"),
]
FIELDS = {"title": "string", "price": "number", "sku": "string"}


def document(body, title="Shop", head="", lang="en-GB"):
    language = f' lang="{lang}"' if lang else ""
    return (
        f"<!doctype html><html{language}><head><title>{title}</title>{head}</head><body>"
        '<header><nav><a href="/">Home</a> <a href="/about">About</a></nav></header>'
        f"<main>{body}</main><footer>Free delivery over £50.00</footer></body></html>"
    )


def values(n):
    title, price, sku = PRODUCTS[n]
    return {"title": title, "price": float(price), "sku": sku}


def design(markup):
    """From a template with {title}, {price} and {sku} to a function of a product's number."""

    def page(n, **changed):
        facts = dict(zip(("title", "price", "sku"), PRODUCTS[n], strict=True)) | changed
        return document(markup.format(**facts))

    return page


classic = design(
    '<article class="product"><h1>{title}</h1><p class="price">£{price}</p>'
    "<table><tr><th>Weight</th><td>1 kg</td></tr><tr><th>SKU</th><td>{sku}</td></tr></table>"
    "</article>"
)
modern = design(
    '<section class="pdp"><h2 class="pdp-name">{title}</h2><div class="buy"><b>£{price}</b></div>'
    "<dl><dt>Item code</dt><dd>{sku}</dd><dt>Weight</dt><dd>1 kg</dd></dl></section>"
)


def listing(numbers, card=None, around='<ul class="results">{}</ul>'):
    card = card or (
        '<li class="card"><h3><a href="/p/{n}">{title}</a></h3><span class="price">£{price}</span>'
        '<span class="sku">{sku}</span></li>'
    )
    cards = [card.format(n=n, **values(n) | {"price": PRODUCTS[n][1]}) for n in numbers]
    return document("<h1>Kitchen</h1>" + around.format("".join(cards)))


class Shop:
    """One site of its own on a shared server. Its pages are given, never fetched."""

    def __init__(self, service, fields=FIELDS, **options):
        self.service, self.url = service, f"https://{secrets.token_hex(6)}.example"
        self.options = {"fields": fields, **options}

    def scrape(self, path, html, **options):
        return self.service.scrape(self.url + path, html=html, **self.options | options)

    def product(self, n, page=classic, **changed):
        return self.scrape(f"/p/{n}", page(n, **changed))

    def teach(self, *pages, **options):
        """Each page is `(path, html, data)`."""
        pages = [{"url": self.url + path, "html": html, "data": data} for path, html, data in pages]
        asked = {name: v for name, v in self.options.items() if name != "compiler"}
        return self.service.post("/v1/extractors", pages=pages, **asked | options).json()

    def taught(self):
        """The id of an extractor for the classic design."""
        return self.teach(("/p/0", classic(0), values(0)))["id"]

    def extractor(self, id):
        return self.service.http.get(f"/v1/extractors/{id}").json()
