"""Pages labelled with their type: real ones, real ones altered, and generated ones.

A page has `url`, `html`, `source`, `fold` and `types`, any of which is right. The shared sets have
almost no empty lists and notices, so those are made from real pages.
"""

import json
import lzma
import random
from urllib.parse import urlsplit

import synthetic
import turbohtml
from folds import FOLDS, fold_of

from examples import index_of
from tamis.compiler.index.records import main_groups
from tamis.compiler.index.vocabulary import word_lists

LIST_SETS = ("listings", "asked-lists", "lists")
RECORD_SETS = ("records", "swde", "products", "recipes", "redesigns-plain")
MIXED_TYPES = {
    "product": ["record"],
    "article": ["record"],
    "documentation": ["record"],
    "service": ["record", "other"],
    "forum": ["record", "list"],
    "listing": ["list"],
    "collection": ["list"],
}
SITES, OTHERS, TINY = 700, 700, 2400


def options(text):
    return text.split("|")


NONE_FOUND = options(
    "No results found.|Sorry, no products matched your selection.|Nothing found|0 results|"
    "Your search did not match any documents.|There are no items to show.|No records to display.|"
    "We couldn't find any jobs.|This collection is empty|No matches. Try other words.|"
    "Keine Treffer|Aucun résultat|No se encontraron productos|There are currently no openings."
)
UNSAID = options("Check again next week.|Try another filter.|More soon.|That was the last one.")
SIDE_NOTES = options(
    "<header><p>Your cart is empty</p></header>|<aside>No items yet</aside>|"
    '<div class="basket"><p>Nothing here</p></div>|<div><span>Your bag is empty.</span></div>'
)
NOTICES = {
    "about-us": ("About|About the company|Who we are", "We have made boots since 1952."),
    "history": ("Our history|Our story|Our mission", "Two sisters opened the first shop."),
    "privacy": ("Privacy notice|Terms and conditions|Returns", "These rules apply to all orders."),
    "login": ("Log in|Sign in to continue|Access denied", "An account is needed for this."),
    "404": ("Not found|Error 404|This page is no longer here", "The link may be out of date."),
    "status": ("Closed for maintenance|Back soon|Something went wrong", "It will not take long."),
}
THINGS = options(
    "Oak stool|Widget|Trail shoe 2|Senior welder|Maria Okafor|The long winter|Flat in Leeds|Lamp|"
    "Lentil soup|Red scarf|Harbour lights|Model X200|Wool socks|Night train to Porto"
)
VALUES = options(
    "£12.50|$1,299|49,90 €|AB-2210|4.5|2021-03-04|3 May 2020|Leeds|Ana Ruiz|In stock|green|250 g|"
    "Price: $8|Colour: red|by Tom Reed|12|Full time|Sold out"
)
WELCOMES = options("Welcome|The firm|Good things for the home|Willkommen|Made to last|Home")
INTRODUCTIONS = options(
    "<p>All that you need for the season, chosen by us.</p>|<p>12 products</p>|"
    "<p>Free delivery over £50.</p>|<p>Sort by: <a href='?sort=1'>Price</a></p>"
)
CATEGORIES = options("Garden|Shoes|Results|Jobs|News|Search|All products|Outdoor|Events|Catalogue")


def read(path, most=None):
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for number, line in enumerate(lines):
            if number == most:
                return
            yield json.loads(line)


def real_pages(shared, rng):
    """Each page once, though it may be in several sets."""
    seen = set()

    def typed(page, types):
        seen.add(page["url"])
        labels = {"types": types, "source": "real", "fold": fold_of(page["url"])}
        return {"url": page["url"], "html": page["html"], **labels}

    for kind in LIST_SETS + RECORD_SETS:
        for path in sorted((shared / "data/extraction" / kind).glob("*.jsonl.xz")):
            types = ["list"] if kind in LIST_SETS else ["record"]
            if path.name.startswith(("forum", "box_score", "covid", "cycling_race")):
                types = ["record", "list"]
            elif path.name.startswith(("business_contact", "branches")):
                types = [*types, "other"]
            for page in read(path, 1 if kind == "recipes" else 2):
                rows = len(page["expected"]) if kind in LIST_SETS else 0
                found = typed(page, types) | {"rows": rows}
                # These sets give a site's root where the page's own address is not known.
                is_root = urlsplit(page["url"])[2:4] in (("", ""), ("/", ""))
                yield found | ({"url": None} if is_root else {})
    for page in read(shared / "data/reading/mixed.jsonl.xz"):
        path, types = urlsplit(page["url"]).path.strip("/"), MIXED_TYPES[page["type"]]
        if path.rpartition("/")[2].replace("-", " ") in word_lists("pages")["address common"]:
            types = ["other"]
        is_spare = page["type"] == "article" and types == ["record"] and rng.random() < 0.6
        if page["url"] not in seen and not is_spare and (path or types == ["list"]):
            yield typed(page, types)


def emptied(page, rng):
    """The list page without its records, or None if they are not found with certainty."""
    index = index_of(page)
    groups = main_groups(index, 1)
    count = len(groups[0].records) if groups else 0
    if count < 3 or (abs(count - page["rows"]) > 2 if page.get("rows") else count < 8):
        return None
    parts = [part for record in groups[0].records for part in record.parts]
    content = sum(len(node.text) for node in index.elements.text_nodes if not node.box.chrome)
    share = sum(map(index.elements.size, parts)) / (content or 1)
    if share < 0.25:
        return None
    # Where much else remains, only a message makes the page an empty list.
    if share < 0.6 or rng.random() < 0.6:
        parts[0].element.insert_adjacent_html("beforebegin", message(rng, parts[0].tag))
    for part in parts:
        part.element.extract()
    return page | {"html": without_linked_data(index.locator.tree), "types": ["empty"]}


def distracted(page, rng):
    """The page with a "nothing found" that is about something else, such as a search box."""
    tree = turbohtml.parse(page["html"])
    for body in tree.select("body"):
        body.insert_adjacent_html(rng.choice(["afterbegin", "beforeend"]), message(rng))
    return page | {"html": tree.serialize()}


def message(rng, tag="p"):
    said = rng.choice(NONE_FOUND)
    return f"<tr><td>{said}</td></tr>" if tag == "tr" else f"<p>{said}</p>"


def without_linked_data(tree):
    for element in tree.select('script[type="application/ld+json"], meta[property], [rel="next"]'):
        element.extract()
    return tree.serialize()


def refilled(page, rng):
    """The page's own menus and footer round other content, of any type, so they tell nothing."""
    tree = turbohtml.parse(page["html"])
    main = tree.select_one('main, [role="main"], #main, #content')
    if main is None or not main.select_one("h1"):
        return None
    kind = rng.choice(["other", "other", "other", "empty", "record", "list"])
    path, title, body = tiny_content(rng, kind)
    main.set_inner_html(body)
    for element in tree.select("title"):
        element.set_text(title)
    for element in tree.select("body[class]"):
        del element.attrs["class"]
    url = f"https://firm.example{path}"
    return {"url": url, "html": without_linked_data(tree), "types": [kind]}


def tiny_content(rng, kind):
    """A path, a title and the least markup that makes a page of this type."""
    number = rng.randint(0, 300)
    record_path = rng.choice(["/p/{}", "/item/{}", "/{}", "/shop/oak-{}.html", "/a", "/oak-stool"])
    record_path = record_path.format(number)
    paged = rng.choice(["/garden?page={}", "/search?q=x{}", "/jobs/page/{}", "/list?page={}"])
    paged = paged.format(number)
    list_path = rng.choice([paged, paged, "/garden", "/category/shoes", "/", "/jobs"])
    if kind == "record":
        path, title, body = record_path, rng.choice(THINGS), tiny_values(rng)
    elif kind == "list":
        path, title, body = list_path, rng.choice(CATEGORIES), tiny_list(rng)
        if path == "/" and rng.random() < 0.7:
            title, body = rng.choice(WELCOMES), f"<h2>{rng.choice(CATEGORIES)}</h2>{body}"
        if rng.random() < 0.4:
            body = rng.choice(INTRODUCTIONS) + body
    elif kind == "empty":
        holder = rng.choice(
            options('<ul></ul>|<ul class="items"></ul>|<div class="results"></div>|'
                    "<table><tr><th>Name</th><th>Date</th><th>Size</th></tr></table>")
        )  # fmt: skip
        unsaid = f"<p>{rng.choice(UNSAID)}</p>"
        body = rng.choice([message(rng), message(rng), message(rng) + holder, holder, unsaid])
        path, title = paged if body == unsaid else list_path, rng.choice(CATEGORIES)
        if body != unsaid and rng.random() < 0.25:
            body += f"<h2>{rng.choice(['Popular', 'Best sellers'])}</h2>{tiny_list(rng, 3)}"
    else:
        name = rng.choice(list(NOTICES))
        title = rng.choice(options(NOTICES[name][0]))
        lines = [NOTICES[name][1], *(line for _, line in rng.sample(list(NOTICES.values()), 3))]
        body = "".join(f"<p>{line}</p>" for line in lines[: rng.choice([0, 1, 1, 1, 2, 4])])
        if name in ("about-us", "history", "privacy") and rng.random() < 0.4:
            body += f"<p>{' '.join(lines)}</p>" * rng.randint(1, 12)
        if name == "login" and rng.random() < 0.7:
            body += '<form><input name="user"><input type="password"></form>'
        path = rng.choice([f"/{name}", f"/{name}", f"/pages/{name}", record_path, list_path])
    tag = rng.choice(["h1", "h1", "h1", "h1", "h2", "div" if kind in ("record", "list") else "h1"])
    return path, title, f"<{tag}>{title}</{tag}>{body}"


def tiny_values(rng):
    values = rng.sample(VALUES, rng.choice([1, 1, 1, 2, 2, 3, 5]))
    labels = rng.sample(["Code", "Weight", "Place", "Maker", "Date", "Size"], len(values))
    around, each = rng.choice(
        [
            ("{}", "<p>{1}</p>"),
            ("{}", '<div class="v">{1}</div>'),
            ("<div>{}</div>", "<span>{1}</span> "),
            ("<ul>{}</ul>", "<li>{1}</li>"),
            ("{}", "<p><b>{0}:</b> {1}</p>"),
            ("<dl>{}</dl>", "<dt>{0}</dt><dd>{1}</dd>"),
            ("<table>{}</table>", "<tr><th>{0}</th><td>{1}</td></tr>"),
            ("<table>{}</table>", "<tr><td>{0}</td><td>{1}</td></tr>"),
        ]
    )
    body = around.format("".join(map(each.format, labels, values)))
    extras = ["<p>Made by hand, and built to last.</p>", "<p>No reviews yet.</p>", "<b>£9.00</b>"]
    body = "".join(rng.sample([body, rng.choice([*extras, "", "", ""])], 2))
    return body + (f"<h2>See also</h2>{tiny_list(rng, 3)}" if rng.random() < 0.1 else "")


def tiny_list(rng, most=8):
    heads = "<tr><th>Name</th><th>Code</th><th>Price</th></tr>"
    around, each = rng.choice(
        [
            ("<ul>{}</ul>", '<li><a href="/p/{2}">{0}</a> <span>{1}</span></li>'),
            ("<ul>{}</ul>", '<li><a href="/files/{2}.pdf">{0}</a></li>'),
            ("{}", '<div class="c"><h3><a href="/p/{2}">{0}</a></h3><b>{1}</b><i>N{2}</i></div>'),
            ("<div>{}</div>", '<div class="c"><b>{1}</b><a href="/p/{2}">{0}</a></div>'),
            ("{}", "<article><h2>{0}</h2><p>{1}</p></article>"),
            ("{}", "<h3>{0}</h3><p>Code: N{2}</p><p>Price: {1}</p>"),
            ("<dl>{}</dl>", "<dt>{0}</dt><dd><b>{1}</b> <i>N{2}</i></dd>"),
            (f"<table>{heads}{{}}</table>", "<tr><td>{0}</td><td>N{2}</td><td>{1}</td></tr>"),
        ]
    )
    value = rng.choice(["£{}.50", "${}", "{} May 2024", "{} kg"])
    names = rng.sample(THINGS, rng.randint(2, most))
    rows = (each.format(n, value.format(rng.randint(1, 28)), rng.randint(1, 999)) for n in names)
    return around.format("".join(rows))


def tiny_page(rng):
    kind = rng.choice(["record", "record", "list", "empty", "other"])
    path, title, body = tiny_content(rng, kind)
    body = rng.choice(["<main>{}</main>", "<div>{}</div>", "{}"]).format(body)
    menu = '<nav><a href="/">Home</a> <a href="/help">Help</a></nav>' * (rng.random() < 0.6)
    footer = "<footer>© 2024 The firm. Returns are free.</footer>" * (rng.random() < 0.5)
    side = rng.choice(SIDE_NOTES) * (rng.random() < 0.2)
    head = f"<title>{rng.choice([title, 'The firm', ''])}</title>"
    url = None if rng.random() < 0.1 and kind != "empty" else f"https://firm.example{path}"
    return {"url": url, "html": f"{head}<body>{side}{menu}{body}{footer}", "types": [kind]}


def generated_pages(rng):
    for seed in range(SITES):
        site = synthetic.site(seed)
        is_list = site["is_list"] and not site["parent"]
        for page in rng.sample(site["pages"], 2):
            rows = len(page["expected"]) if is_list else 0
            types = ["list"] if rows > 1 else ["list", "record"] if rows else ["record"]
            yield page | {"types": types, "source": "synthetic", "fold": seed % FOLDS}
    for seed in range(OTHERS):
        page = synthetic.other_page(seed)
        yield page | {"types": [page["type"]], "source": "synthetic", "fold": seed % FOLDS}
    for number in range(TINY):
        yield tiny_page(rng) | {"source": "tiny", "fold": number % FOLDS}


def typed_pages(shared):
    rng = random.Random(0)
    for page in real_pages(shared, rng):
        fold = {"fold": page["fold"]}
        yield page
        if rng.random() < (0.4 if page["types"] == ["list"] else 0.1):
            yield distracted(page, rng) | {"source": "distracted"}
        if page["types"] == ["list"] and (empty := emptied(page, rng)):
            yield empty | fold | {"source": "emptied"}
        if rng.random() < 0.6 and (other := refilled(page, rng)):
            yield other | fold | {"source": "refilled"}
    yield from generated_pages(rng)
