"""The sites whose extractors are stored in `tests/store/released/`, and their right answers.

The stored extractors were made from these very pages, so the pages must not change.
"""

from collections.abc import Callable
from dataclasses import dataclass

from support.shop import FIELDS, PRODUCTS, Shop, classic, design, listing, modern, values

COLOURS = ["Blue", "Cream", "Brown", "Copper", "Sand", "Clear", "Black", "Green", "White"]
SELLERS = ["Ann Reed", "Bo Lind", "Cy Marsh", "Di Frost", "Ed Vale", "Flo Hart", "Gus Pike"]


@dataclass(frozen=True)
class StoredSite:
    host: str
    fields: dict
    page: Callable[[int], str]
    answer: Callable[[int], object]
    is_list: bool = False

    def shop(self, service):
        shop = Shop(service, self.fields, list=self.is_list)
        shop.url = f"https://{self.host}.example"
        return shop

    def lesson(self, n):
        answer = self.answer(n)
        return f"/p/{n}", self.page(n), answer[:2] if self.is_list else answer


_two_prices = design(
    '<article><h1>{title}</h1><p class="price">£{price}</p><p class="trade">£{trade}</p>'
    "<table><tr><th>SKU</th><td>{sku}</td></tr></table></article>"
)
_in_colours = design('<h1>{title}</h1><h2>Colours</h2><ul class="colours">{colours}</ul>')
_with_offers = design(
    '<h1>{title}</h1><div class="seller"><b>{seller}</b> <i>{sku}</i></div>'
    '<ul class="offers">{offers}</ul>'
)
redesigned = design(
    '<div id="item"><h1 class="name">{title}</h1><ul class="facts"><li><b>SKU:</b> <span>{sku}'
    '</span></li><li><b>Weight:</b> <span>1 kg</span></li></ul><strong class="cost">£{price}'
    "</strong></div>"
)


def two_prices(n, trade=None):
    """No guess would take the second price, so only a kept lesson can give it."""
    return _two_prices(n, trade=trade or f"1{PRODUCTS[n][1]}")


def at_trade_price(n):
    return values(n) | {"price": float(f"1{PRODUCTS[n][1]}")}


def _shelf(n):
    return [(n + step) % len(PRODUCTS) for step in range(4 + n % 2)]


def _list_page(n):
    return listing(_shelf(n))


def relisted(n):
    card = '<div class="tile"><i>{sku}</i><a href="/p/{n}">{title}</a><b>£{price}</b></div>'
    return listing(_shelf(n), card, '<section class="grid">{}</section>')


def _list_answer(n):
    return [values(number) for number in _shelf(n)]


def _array_answer(n):
    return {"title": PRODUCTS[n][0], "colours": COLOURS[n : n + 3 - n % 2]}


def _array_page(n):
    return _in_colours(n, colours="".join(f"<li>{c}</li>" for c in _array_answer(n)["colours"]))


def _nested_answer(n):
    offers = [{"colour": COLOURS[n + k], "price": 10.5 + n + 3 * k} for k in range(3 - n % 2)]
    seller = {"name": SELLERS[n], "code": PRODUCTS[n][2]}
    return {"title": PRODUCTS[n][0], "seller": seller, "offers": offers}


def _nested_page(n):
    offer = '<li><span class="colour">{colour}</span> <span class="cost">£{price:.2f}</span></li>'
    offers = "".join(offer.format(**one) for one in _nested_answer(n)["offers"])
    return _with_offers(n, seller=SELLERS[n], offers=offers)


def _object(**types):
    return {"type": "object", "properties": {name: {"type": t} for name, t in types.items()}}


_NESTED = {
    "title": "string",
    "seller": _object(name="string", code="string"),
    "offers": {"type": "array", "items": _object(colour="string", price="number")},
}

SITES = {
    "guessed": StoredSite("guessed", FIELDS, classic, values),
    "taught": StoredSite("taught", FIELDS, two_prices, at_trade_price),
    "twice-first": StoredSite("twice", FIELDS, classic, values),
    "twice-second": StoredSite("twice", FIELDS, modern, values),
    "healed-before": StoredSite("healed", FIELDS, classic, values),
    "healed-after": StoredSite("healed", FIELDS, modern, values),
    "guessed-list": StoredSite("guessed-list", FIELDS, _list_page, _list_answer, is_list=True),
    "list": StoredSite("list", FIELDS, _list_page, _list_answer, is_list=True),
    "array": StoredSite(
        "array", {"title": "string", "colours": "string[]"}, _array_page, _array_answer
    ),
    "nested": StoredSite("nested", _NESTED, _nested_page, _nested_answer),
    "written": StoredSite("written", FIELDS, two_prices, at_trade_price),
    "lender": StoredSite(
        "lent", {"price": "number"}, two_prices, lambda n: {"price": at_trade_price(n)["price"]}
    ),
    "borrower": StoredSite("lent", FIELDS, two_prices, at_trade_price),
}
# The page that each was taught, if any.
TAUGHT = {
    "taught": 0,
    "twice-first": 0,
    "twice-second": 1,
    "healed-before": 0,
    "list": 0,
    "array": 0,
    "nested": 0,
    "lender": 0,
}
KNOWN_PAGES, NEW_PAGES = range(4), range(4, 7)


# For `whole.*`: a hosted server's database, with some of everything in it.
KEY, ORIGIN = "the key of a release", "http://site.example"
SETTINGS = {"TAMIS_ACCOUNTS": "true", "TAMIS_JOB_KEEP_DAYS": "100000"}


def everything(user, but_for_job=None):
    """What the API shows an account, by path."""
    paths = ["/v1/account", "/v1/account/ledger", "/v1/account/keys", "/v1/account/requests"]
    parts = {
        "extractors": ["", "/versions"],
        "jobs": ["", "/results", "/deliveries"],
        "watches": ["", "/readings", "/changes", "/deliveries"],
    }
    for kind, ends in parts.items():
        ids = [one["id"] for one in user.get(f"/v1/{kind}")[kind] if one["id"] != but_for_job]
        paths += [f"/v1/{kind}/{one}{end}" for one in ids for end in ends]
    return {path: user.http.get(path).raise_for_status().json() for path in paths}
