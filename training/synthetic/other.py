"""Pages that hold no record: empty lists, and notices of several kinds."""

import random

from . import frame, tables
from .design import element
from .plan import Plan, pick_language

LOGIN = (
    '<form method="post"><label>Email <input name="user"></label>'
    '<label>Password <input type="password" name="pass"></label><button>Sign in</button></form>'
)
CONTACT = (
    '<form><input name="name"><textarea name="message"></textarea><button>Send</button></form>'
)
# path: headings, opening lines, most paragraphs of filler, form
NOTICES = {
    "about": (["About us", "Who we are"], ["We began in a shed with two benches."], 4, ""),
    "story": (["Our story", "How it started"], ["Nothing came easily in the first year."], 6, ""),
    "contact": (["Contact us", "Get in touch"], ["Call 01632 960123 on weekdays."], 1, CONTACT),
    "terms": (
        ["Terms of use", "Privacy policy"],
        ["By using this site you accept these terms."],
        6,
        "",
    ),
    "login": (["Sign in", "Members only", "Log in"], ["Please sign in to continue."], 0, LOGIN),
    "missing": (
        ["Page not found", "404", "Oops"],
        ["We could not find that page.", "This address leads nowhere."],
        0,
        "",
    ),
    "status": (
        ["Back soon", "Down for maintenance", "Service unavailable"],
        ["We are making some repairs.", "Please try again in 30 minutes."],
        0,
        "",
    ),
}


def empty_list(rng, plan, design):
    title = design.say("results")
    holders = [design.tag(name, "results", "") for name in ("ul", "div")]
    holder = rng.choice([*holders, tables.table(plan, design, [])])
    message = design.tag(
        rng.choice(["p", "div", "h2"]), rng.choice(["empty", "notice"]), design.say("nothing")
    )
    body = element("h1", title) + rng.choice([message, message, message + holder, holder])
    return rng.choice(["/search?q=zzz", "/list/99", "/browse?page=40"]), title, body


def notice(rng, plan):
    path = rng.choice(list(NOTICES))
    headings, openings, most, form = NOTICES[path]
    title, lines = rng.choice(headings), [rng.choice(openings)]
    if not plan.english and most:
        title, lines, form = rng.choice(plan.writer.words["menu"][1:]), [], ""
    lines += [plan.writer.text(rng, "text") for _ in range(rng.randint(min(1, most), most))]
    body = element(rng.choice(["h1", "h1", "h2"]), title) + "".join(element("p", x) for x in lines)
    return (
        rng.choice([f"/{path}", f"/pages/{path}.html", plan.path(rng.randint(1, 999))]),
        title,
        body + form,
    )


def other_page(seed):
    """A page's `url`, `html` and `type`: "empty" for a list with no records, or else "other"."""
    rng = random.Random(f"other/{seed}")
    empty = rng.random() < 0.45
    language = pick_language(rng)
    language = pick_language(rng) if language == "en" and empty else language
    plan = Plan(f"other/{seed}", language, listed=True)
    path, title, body = empty_list(rng, plan, plan.design) if empty else notice(rng, plan)
    html = frame.page(rng, plan, plan.design, title, body, side_list=rng.random() < 0.3)
    return {"url": plan.host + path, "html": html, "type": "empty" if empty else "other"}
