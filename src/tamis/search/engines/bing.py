import base64
import re
import time

from tamis.search.engine import Engine, EngineFailure, Hit, Query
from tamis.search.markup import accept_language, href, judged, parameter, text_at
from tamis.search.wire import Wire

_PERIODS = {"d": "ez1", "w": "ez2", "m": "ez3"}


async def search(query: Query, wire: Wire) -> list[Hit]:
    today = int(time.time() // 86400)
    period = _PERIODS.get(query.period, f"ez5_{today - 365}_{today}")
    page = await wire.html(
        "/search",
        {
            "q": query.text,
            "setlang": query.language,
            "cc": query.country,
            "adlt": "moderate",
            "filters": f'ex1:"{period}"' if query.period else None,
        },
        headers={"accept-language": accept_language(query)},
    )
    page.remove("span.algoSlug_icon")
    hits = [
        Hit(
            _unwrapped(href(link)),
            text_at(row, "h2 a"),
            text_at(row, ".b_caption p") or text_at(row, "p"),
        )
        for row in page.select("#b_results li.b_algo")
        if (link := row.select_one("h2 a[href]"))
    ]
    if hits and not _are_about(query.text, hits):
        raise EngineFailure("its results are about something else, as when it distrusts a client")
    is_empty = page.select_one("li.b_no") or "There are no results for" in text_at(
        page, "#b_results"
    )
    return judged(hits, page, "div.captcha, #turnstile-widget", bool(is_empty))


def _unwrapped(url: str) -> str:
    target = parameter(url, "u") if "bing.com/ck/a" in url else None
    if not target or not target.startswith("a1"):
        return url
    return base64.urlsafe_b64decode(target[2:] + "==").decode(errors="replace")


def _are_about(text: str, hits: list[Hit]) -> bool:
    words = re.findall(r"\w+", re.sub(r"\b(site|filetype):\S+", "", text.casefold()))
    # A stem is enough, and scripts with no spaces are matched by two characters.
    stems = [w[:4] if w.isascii() else w[:2] for w in words if len(w) > 2 or not w.isascii()]
    found = " ".join(f"{hit.url} {hit.title} {hit.snippet}" for hit in hits).casefold()
    return not stems or any(stem in found for stem in stems)


ENGINE = Engine("bing", "https://www.bing.com", search, "web", 1.0, as_browser=True)
