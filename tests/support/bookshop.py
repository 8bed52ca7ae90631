"""A paginated list of books, each with a page of its own."""

from support.shop import document

WORDS = ["Amber", "Birch", "Cedar", "Dune", "Ember", "Fern", "Gorse", "Heath", "Ivy", "Juniper"]
LISTED = {"title": "string", "price": "number"}
DETAILED = {"isbn": "string", "pages": "integer"}
REQUEST = {
    "paginate": True,
    "scrape": {"list": True, "fields": LISTED, "maxAgeMs": 0},
    "detail": {"fields": DETAILED},
}


def book(n):
    title = f"The {WORDS[n % 10]} and the {WORDS[n // 10 % 10]}"
    return {"title": title, "price": n + 5.25, "isbn": str(9780000000100 + n), "pages": 120 + n}


def card(n):
    return (
        f"<li class=book><a class=author href=/authors/{n}>A. {WORDS[n % 7]}</a>"
        f"<h3><a href=/books/{n}>{book(n)['title']}</a></h3><p class=price>£{n + 5.25}</p>"
        f"<a href='/basket/add?id={n}'>Add to basket</a></li>"
    )


def item(n):
    one = book(n)
    return document(
        f"<article class=product><h1>{one['title']}</h1><p class=price>£{one['price']}</p>"
        f"<table><tr><th>ISBN</th><td>{one['isbn']}</td></tr>"
        f"<tr><th>Pages</th><td>{one['pages']}</td></tr></table></article>"
    )


def plant_books(site, count, a_page=6):
    """The list starts at `/books`."""
    for start in range(0, count, a_page):
        number = start // a_page + 1
        cards = "".join(map(card, range(start, min(start + a_page, count))))
        more = f"<a rel=next href='/books?page={number + 1}'>Next</a>" * (start + a_page < count)
        path = f"/books?page={number}" if start else "/books"
        site[path] = document(f"<h1>Books</h1><ol class=books>{cards}</ol>{more}")
    for n in range(count):
        site[f"/books/{n}"] = item(n)


def in_order(results):
    return sorted(results, key=lambda result: result["position"])
