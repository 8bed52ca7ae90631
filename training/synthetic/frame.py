"""Wraps a page's content in a head, menus, banners, side lists and a footer."""

from html import escape

from .design import each, element
from .vocabulary import FACTS, WORDS


def menu(plan, design, where):
    rng = design.rng(f"menu {where}")
    words = plan.writer.words.get("menu", WORDS["menu"])
    words = rng.sample(words, min(len(words), rng.randint(2, 3 if plan.size == "tiny" else 9)))
    links = [element("a", word, href=f"/{where}/{n}") for n, word in enumerate(words)]
    inner = element("ul", each("li", links)) if rng.random() < 0.6 else " ".join(links)
    return design.tag(rng.choice(["nav", "nav", "div"]), "menu", inner)


def related(rng, plan, design):
    """Other records, each with its own price or date."""
    writer, cards = plan.writer, []
    for _ in range(rng.randint(2, 4)):
        link = element("a", escape(writer.title(rng)), href=plan.path(rng.randint(100, 999)))
        card = design.tag(design.pick("related heading", ["h3", "h4", "div"]), "title", link)
        if FACTS["price"] in plan.pool and not (plan.listed and design.chance("links only", 0.5)):
            card += design.tag("span", "price", writer.price(rng).html)
        elif not plan.listed:
            card += design.tag("span", "date", writer.date(rng).html)
        if not plan.listed and design.chance("thumbnails", 0.5):
            card = element("img", src=f"/thumbs/{rng.randint(100, 999)}.jpg") + card
        cards.append(design.tag("li", "teaser" if plan.listed else "card", card))
    heading = design.say("related")
    name = design.pick("related tag", ["aside", "aside", "section", "div"])
    return design.tag(name, "related", element("h2", heading) + element("ul", "".join(cards)))


def banner(rng, plan, design):
    writer = plan.writer
    heading = rng.choice(["Deal of the week", "Summer sale", "Join the club", "Gift boxes"])
    heading = heading if plan.english else design.say("advert")
    inner = element(design.pick("banner heading", ["h2", "h2", "h3", "strong"]), heading)
    inner += element(
        "p", f"{writer.name(rng)} {design.tag('span', 'price', writer.price(rng).html)}"
    )
    return design.tag("div", design.pick("banner role", ["promo", "banner"]), inner)


def header(plan, design):
    logo = element("a", escape(plan.name), href="/")
    if plan.size != "tiny" and design.chance("logo image", 0.4):
        logo = element("a", element("img", src="/static/logo.png", alt=plan.name), href="/")
    inner = design.tag("h1" if design.chance("logo heading", 0.08) else "div", "logo", logo)
    if design.chance("brand link", 0.25):
        name = design.pick("brand class", ["brand", "navbar-brand", "site-brand"])
        inner = element("a", escape(plan.name), href="/", **{"class": name})
    inner += menu(plan, design, "c")
    if plan.english and design.chance("cart", 0.3):
        carts = [
            "Your cart is empty",
            "No items in your basket",
            f"Basket: {plan.writer.money(1).html}",
        ]
        inner += design.tag("div", "cart", design.pick("cart text", carts))
    if plan.size == "full" and design.chance("search", 0.5):
        inner += '<form action="/search"><input name="q"><button>→</button></form>'
    return design.tag(design.pick("header tag", ["header", "header", "div"]), "header", inner)


def footer(plan, design):
    inner = element("p", f"© {design.pick('year', range(2019, 2027))} {escape(plan.name)}")
    if design.chance("free delivery", 0.5):
        inner += element("p", f"{design.say('free')} {plan.writer.money(50).html}")
    if plan.size != "tiny":
        inner = menu(plan, design, "info") + inner
    return design.tag(design.pick("footer tag", ["footer", "footer", "div"]), "footer", inner)


def page(rng, plan, design, title, content, head="", promoted=False, side_list=True):
    """The whole document."""
    tiny, full, title = plan.size == "tiny", plan.size == "full", escape(title)
    before = after = ""
    if not tiny and design.chance("breadcrumbs", 0.5):
        home = plan.writer.words.get("menu", WORDS["menu"])[0]
        before = design.tag(
            "div", "breadcrumbs", f"{element('a', home, href='/')} › {element('span', title)}"
        )
    if promoted or (full and design.chance("banner", 0.3)):
        before = banner(rng, plan, design) + before
    if side_list and design.chance("related", 0.8 if full else 0.05 if tiny else 0.3):
        if design.chance("related first", 0.25):
            before += related(rng, plan, design)
        else:
            after = related(rng, plan, design)
    name = design.pick("main tag", ["main", "main", "div", "article", ""])
    if design.chance("all in main", 0.3) and name:
        before, content, after = "", before + design.tag("div", "detail", content) + after, ""
    body = before + (design.tag(name, "content", content) if name else content) + after
    for depth in range(0 if tiny else design.pick("depth", [0, 1, 2, 3])):
        body = design.tag("div", ["container", "wrapper", "page"][depth], body)
    if not tiny or design.chance("header", 0.4):
        body = header(plan, design) + body
    if not tiny or design.chance("footer", 0.4):
        body += footer(plan, design)
    site = escape(plan.name)
    titles = ["", site, title, f"{title} | {site}", f"{title} - {site}", f"{site}: {title}"]
    text = design.pick("title element", titles + [""] * 3 * tiny)
    head = (element("title", text) if text else "") + head
    if plan.design.chance("built on", 0.15):
        # When the site was built, which is no fact of the record.
        name = plan.design.pick("built", ["created", "generated", "build-date", "revised"])
        head += element("meta", name=name, content=plan.writer.date(plan.design.rng("built")).text)
    language = plan.design.pick("lang", ["en", "en-GB", "en-US"]) if plan.english else plan.language
    language = language if plan.design.chance("has lang", 0.7) else ""
    direction = "rtl" if plan.language in ("ar", "he") else ""
    inner = element("head", head) + element("body", body)
    return "<!doctype html>" + element("html", inner, lang=language, dir=direction)
