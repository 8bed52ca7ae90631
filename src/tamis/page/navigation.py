"""The link to a list's next page."""

import re
from collections.abc import Iterator

from turbohtml import Element

from tamis.page.document import Page
from tamis.page.text import collapse

_NEXT = (
    "next|older|suivante?s?|weiter|nächste|naechste|ältere|siguientes?|próxim[ao]|proxim[ao]"
    "|seguinte|successiv[ao]|avanti|prossim[ao]|volgende|nästa|næste|neste|seuraava|następn[ay]"
    "|dalej|další|ďalšia|következő|următoare|următoarea|înainte|επόμενη|επόμενο|следующая|далее"
    "|вперёд|вперед|наступна|далі|следваща|sljedeća|naslednja|sonraki|següent"
)
_PAGE = (
    "go|to|the|page|posts|entries|results|seite|beiträge|zur|página|pagina|la|sida|side|sivu"
    "|strona|strana|stránka|oldal|σελίδα|страница|сторінка|stranica|stran|sayfa|\\d+"
)
_WORDING = re.compile(rf"(?:(?:{_PAGE}) )*(?:{_NEXT})(?: (?:{_PAGE}))*|次へ|次のページ|下一页")
_WORD = re.compile(r"\w+")
_NEXT_NAME = re.compile(r"(?<![a-zA-Z])next(?![a-z])|Next(?![a-z])|nextp|pagenext")
_PAGER_NAME = re.compile(r"pagina|pager|paging|pagenav|page-?(?:nav|num|link)|pages", re.IGNORECASE)
_SLIDER_NAME = re.compile(r"carousel|slide|swiper|slick|gallery|lightbox|calendar", re.IGNORECASE)
_ARROWS = ("›", ">", "→", "❯", "⟩", "▶", "►", "»", ">>")  # the double ones may mean "last"
_CURRENT = "[aria-current], .current, .active, .selected, .is-active, .is-current, strong, b, span"


def next_page(page: Page) -> str | None:
    if not page.source.is_html:
        return None
    here = page.absolute(page.url or "").partition("#")[0]
    for link in _candidates(page):
        reference = (link.attr("href") or "").strip()
        if not reference or reference[0] == "#" or link.closest(".disabled, [aria-disabled=true]"):
            continue
        url = page.absolute(reference).partition("#")[0]
        if url != here and url.startswith(("http://", "https://")):
            return url
    return None


def _candidates(page: Page) -> Iterator[Element]:
    """The surest first."""
    yield from page.tree.select("link[rel~=next i], a[rel~=next i]")
    links = [(link, collapse(link.text[:400])) for link in page.tree.select("a[href]")]
    links = [(link, text) for link, text in links if len(text) < 40]
    named = [link for link, text in links if _says_next(link, text)]
    yield from (link for link in named if _within(link, _PAGER_NAME))
    signs = [(link, text) for link, text in links if text.isdecimal() or text in _ARROWS]
    paging = [(link, text) for link, text in signs if _within(link, _PAGER_NAME)]
    yield from (link for link in named if not _within(link, _SLIDER_NAME))
    yield from _after_current(paging)
    for arrow in _ARROWS:
        yield from (link for link, text in paging if text == arrow)


def _says_next(link: Element, text: str) -> bool:
    image = None if text else link.select_one("img[alt]")
    for label in (text, link.attr("aria-label"), link.attr("title"), image and image.attr("alt")):
        if label and _WORDING.fullmatch(" ".join(_WORD.findall(label[:80].lower()))):
            return True
    if _WORD.search(text) and not _within(link, _PAGER_NAME):
        return False
    return _within(link, _NEXT_NAME, levels=2)


def _after_current(paging: list[tuple[Element, str]]) -> Iterator[Element]:
    """In a row of page numbers, the one after that which is marked or is no link."""
    numbered = {text: link for link, text in reversed(paging) if text.isdecimal()}
    pagers = dict.fromkeys(link.closest("ul, ol, nav, div, p") for link in numbered.values())
    for pager in list(pagers)[:4]:
        for mark in pager.select(_CURRENT) if pager else ():
            number = mark.text.strip()
            is_marked = mark.tag != "span" or number not in numbered
            is_number = number.isdecimal() and len(number) < 9
            if is_marked and is_number and (link := numbered.get(str(int(number) + 1))):
                yield link


def _within(link: Element, pattern: re.Pattern[str], levels: int = 5) -> bool:
    node: object = link
    for _ in range(levels):
        if not isinstance(node, Element) or node.tag == "body":
            break
        if pattern.search(
            " ".join(node.attr(name) or "" for name in ("class", "id", "aria-label"))
        ):
            return True
        node = node.parent
    return False
