"""Facts about a whole page, from which its type is told: its address, heading, text and lists."""

# ruff: noqa: SIM905

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

from tamis.compiler.index.elements import HEADINGS, IndexedElement, TextNode, words_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import Group, main_groups
from tamis.compiler.index.vocabulary import COMMON_PAGES, NO_RESULTS, NOTICES
from tamis.page.embedded import types_of

Facts = dict[str, float]

_NEAR = 15  # text nodes after the heading
_MOST_READ = 1500
_PRICE = re.compile(r"[$£€¥₹₽₩] ?\d|\d ?(?:[$£€₽円元]|zł|kr\b|Kč|USD|EUR|CHF)")
_SENTENCE = re.compile(r"(?:\S+ ){2}\S*[^\W\d][.!?]$|[。！]$")
_COUNT = re.compile(r"(?i)(?<![\d.,])[1-9][\d.,]* (?:result|item|product|match|job|ergebnis|treff)")
_NONE_FOUND = re.compile(
    r"(?i)\b(?:no|0|zero) (?:\w+ ){0,2}(?:found|available|match\w*|to (?:show|display)|listed)\b|"
    r"\b(?:there (?:are|were)|returned|have) (?:currently )?no\b|\b(?:did not|didn.t) (?:match|"
    r"return)|n.t find any|\bnothing to\b|\bkeine \w+ gefunden|\baucune? (?:produit|offre|article)|"
    r"\bno (?:se (?:han )?encontr|hay result)|\bbrak wynik|\bing(?:a|en) (?:resultat|tr[äe]ff)|"
    r"ничего не найдено|нет результатов|sonuç bulunamadı|見つかりません|該当する.*ありません|"
    r"没有找到|未找到|暂无|결과가 없|لا توجد نتائج|לא נמצאו"
)
_ADDRESS_WORDS = {
    "searching": "search result find suche recherche buscar query",
    "browsing": "category categorie collection tag list browse shop catalog archive page c all",
    "detail": "product p item itm detail dp article recipe job post view profile listing id",
    "notice": "about story term privacy policy login signin error 404 maintenance contact legal",
}
_NAME_WORDS = {
    "results": "result listing grid list catalog collection archive search",
    "none": "empty noresult nothing none",
    "paging": "pagination pager paging",
    "sorting": "sort sorting filter facet",
    "detail": "detail pdp single sku product recipe profile",
    "byline": "author byline published",
}
_LINKED_TYPES = {
    "thing": "Product ProductGroup Recipe JobPosting Event Book Movie Course SoftwareApplication",
    "article": "Article NewsArticle BlogPosting TechArticle Report",
    "thread": "DiscussionForumPosting QAPage",
    "list": "ItemList CollectionPage SearchResultsPage OfferCatalog",
    "site": "AboutPage ContactPage",
}
_SITE_HEADINGS = (
    "about|our story|our history|our mission|our value|who we are|how it started|contact|"
    "get in touch|term|privacy|cookie|legal|imprint|impressum|faq|help|shipping|return|welcome|"
    "thank you|register|create an account|coming soon|under construction|404|403|500|503|forbidden|"
    "uber un|a propo|quiene somo|chi siamo|kontakt|datenschutz|anmelden|connexion|wartung"
).split("|")
# An empty cart, or a lack of reviews, says nothing of the page's own list.
_SIDE_WORDS = frozenset(
    {"cart", "basket", "bag", "wishlist", "minicart", "warenkorb", "panier", "review", "comment"}
)


def page_features(index: PageIndex) -> Facts:
    """Named numbers, none far from 0 to 1. Every page has the same names, in the same order."""
    text_nodes = index.elements.text_nodes
    shown = [at for at, node in enumerate(text_nodes) if not node.box.hider]
    # The main list is content even where a name round it, such as `with-filters`, says otherwise.
    listed = _main_span(index)
    content = [at for at in shown if not text_nodes[at].box.chrome or at in listed]
    heading = _heading(index)
    start = heading.end if heading else 0
    near = [text_nodes[at] for at in content if at >= start][:_NEAR]
    nodes = [text_nodes[at] for at in content]
    parts = {
        "address": _address(index.locator.page.url),
        "heading": _heading_facts(index, heading),
        "content": _text_facts(nodes),
        "near": _text_facts(near),
        "markup": _markup(index, start),
        "embedded": _embedded(index),
        **_list_facts(index, listed, start, _size(nodes)),
        "page": {"text": _scaled(_size(text_nodes[at] for at in shown))},
    }
    return {
        f"{part} {name}": float(x) for part, facts in parts.items() for name, x in facts.items()
    }


def _main_span(index: PageIndex) -> range:
    """The text nodes of the weightiest list, unless it is a menu."""
    for group in main_groups(index, 1):
        span = range(group.records[0].box.start, group.records[-1].end)
        chrome = group.records[0].box.chrome
        is_menu = chrome is not None and chrome.tag in ("nav", "aside", "header", "footer")
        if not is_menu and len(span) > 2 * len(group.records):
            return span
    return range(0)


def _scaled(count: float) -> float:
    return math.log1p(count) / 5


def _size(nodes: Iterable[TextNode]) -> int:
    return sum(len(node.text) for node in nodes)


def _says(text: str, phrases: Iterable[str]) -> bool:
    line = f" {' '.join(words_of(text[:160]))} "
    return any(f" {phrase} " in line for phrase in phrases)


def _link(box: IndexedElement) -> IndexedElement | None:
    return next((above for above in box.lineage(most=4) if above.tag == "a"), None)


def _address(url: str | None) -> Facts:
    parts = urlsplit(url or "")
    steps = [step.partition(".")[0].lower() for step in parts.path.split("/") if step]
    last, keys = steps[-1] if steps else "", {key.lower() for key in parse_qs(parts.query)}
    words = set(words_of(" ".join(steps)[:300]))
    return {
        "unknown": url is None,
        "root": url is not None and not steps,
        "depth": min(len(steps), 4) / 4,
        "common": last in COMMON_PAGES - {"index"},
        "numbered": any(map(str.isdigit, last)),
        "words": min(len(words_of(last[:200])), 8) / 8,
        "paged": bool(keys & {"page", "pg", "start", "offset", "sort"}) or "page" in words,
        "queried": bool(keys & {"q", "s", "query", "search", "keyword", "keywords", "term"}),
        "identified": any(key.endswith("id") for key in keys - {"srsltid", "gclid", "fbclid"}),
        **{name: not words.isdisjoint(some.split()) for name, some in _ADDRESS_WORDS.items()},
    }


def _heading(index: PageIndex) -> IndexedElement | None:
    """The highest heading that is not the site's logo, in the content if there is one there."""

    def rank(box: IndexedElement) -> tuple[bool, str]:
        link = _link(index.elements.text_nodes[box.start].box)
        is_logo = link is not None and link.element.attr("href") == "/"
        return is_logo or (box.chrome is not None and box.tag != "h1"), box.tag

    boxes = index.elements.boxes.values()
    headings = (b for b in boxes if b.tag in HEADINGS[:3] and b.end > b.start and not b.hider)
    return min(headings, key=rank, default=None)


def _heading_facts(index: PageIndex, box: IndexedElement | None) -> Facts:
    text, title = index.elements.text(box)[:200] if box else "", index.elements.title[:200]
    words = words_of(text)
    return {
        "present": box is not None,
        "first level": box is not None and box.tag == "h1",
        "linked": box is not None and _link(index.elements.text_nodes[box.start].box) is not None,
        "words": min(len(words), 12) / 12,
        "digits": any(map(str.isdigit, text)),
        "plural": text.lower().endswith("s") and not text.lower().endswith("ss"),
        "in title": bool(text) and text.lower() in title.lower(),
        "notice": _says(text, NOTICES),
        "of the site": len(words) < 6 and _says(text, _SITE_HEADINGS),
        "searching": _says(f"{text} {title}", _ADDRESS_WORDS["searching"].split()),
        "title is a notice": _says(title, NOTICES),
        "title is of the site": _says(" ".join(title.split()[:3]), _SITE_HEADINGS),
    }


def _says_none(node: TextNode) -> bool:
    text = node.text
    if len(text) > 160 or not (_NONE_FOUND.search(text) or _says(text, NO_RESULTS)):
        return False
    names = (name for box in node.box.lineage(most=4) if box.parent for name in box.names)
    return all(_SIDE_WORDS.isdisjoint(words_of(said)) for said in (text, *names))


def _text_facts(nodes: Sequence[TextNode]) -> Facts:
    some = nodes[:_MOST_READ]
    size, count = _size(some) or 1, len(some) or 1
    plain = [node for node in some if not _link(node.box)]
    body = [node for node in plain if node.box.tag not in HEADINGS]
    short = [node for node in body if len(node.text) < 60 and not _SENTENCE.search(node.text)]
    labels = sum(n.box.tag in ("th", "dt") or ":" in n.text[:30] for n in short)
    prose = " ".join(node.text[:300] for node in body[:40] if len(node.text) > 15).lower().split()
    return {
        "size": _scaled(_size(nodes)),
        "pieces": _scaled(len(nodes)),
        "linked": 1 - _size(plain) / size,
        "prose": _size(node for node in some if len(node.text) > 120) / size,
        "sentences": sum(bool(_SENTENCE.search(node.text[-60:])) for node in body) / count,
        "values": len(short) / count,
        "any value": bool(short),
        "numbers": _scaled(sum(any(map(str.isdigit, node.text)) for node in short)),
        "prices": _scaled(sum(bool(_PRICE.search(node.text[:40])) for node in some)),
        "labels": _scaled(labels),
        "headings": _scaled(sum(node.box.tag in HEADINGS for node in some)),
        "we": min(
            20 * sum(w in ("we", "our", "us", "please") for w in prose) / (len(prose) + 1), 1
        ),
        "says none": any(map(_says_none, some[:400])),
        "says a count": any(_COUNT.search(node.text[:80]) for node in some[:400]),
        "says a notice": any(len(n.text) < 120 and _says(n.text, NOTICES) for n in plain[:20]),
    }


def _markup(index: PageIndex, start: int) -> Facts:
    boxes = [box for box in index.elements.boxes.values() if not box.hider]
    content = [box for box in boxes if not box.chrome]
    tags = Counter(box.tag for box in content)
    names = dict.fromkeys(name for box in boxes for name in box.names)
    named = {word for name in names for word in words_of(name)}
    body = {word for name in index.elements.body.names for word in words_of(name)}
    bare = [box for box in content if box.end == box.start and not box.children]
    words = {*_NAME_WORDS["results"].split(), "item"}
    holders = [
        box
        for box in bare
        if box.tag in ("ul", "ol", "div", "section")
        and (box.tag == "ul" or any(words.intersection(words_of(name)) for name in box.names))
    ]
    return {
        **{tag: _scaled(tags[tag]) for tag in ("h1", "img", "p", "tr", "li", "time", "input")},
        "password": any(b.tag == "input" and b.element.attr("type") == "password" for b in content),
        "bare list": any(box.tag in ("ul", "ol", "tbody", "dl") for box in bare),
        "bare holder": bool(holders),
        "bare holder under the heading": any(0 <= box.start - start < 2 for box in holders),
        "only headers": any(_has_only_headers(box) for box in content if box.tag == "table"),
        "next page": index.locator.tree.select_one('[rel~="next"]') is not None,
        "body of a list": bool(body & {"archive", "category", "collection", "search", "home"}),
        "body of one": bool(body & {"single", "product", "article", "detail"}),
        **{name: not named.isdisjoint(some.split()) for name, some in _NAME_WORDS.items()},
    }


def _has_only_headers(table: IndexedElement) -> bool:
    cells = [box for box in table.inside(60) if box.tag in ("td", "th") and box.end > box.start]
    return len(cells) > 1 and sum(cell.tag == "td" for cell in cells) <= (len(cells) > 2)


def _embedded(index: PageIndex) -> Facts:
    tree = index.locator.tree
    types = [kind for item in index.locator.embedded.items[:60] for kind in types_of(item)]
    types += [(e.attr("itemtype") or "").rpartition("/")[2] for e in tree.select("[itemtype]")[:60]]
    counts = {name: sum(map(types.count, some.split())) for name, some in _LINKED_TYPES.items()}
    tag = tree.select_one('meta[property="og:type"]')
    declared = ((tag and tag.attr("content")) or "").lower()
    return {
        **{name: count > 0 for name, count in counts.items()},
        "many": counts["thing"] + counts["article"] > 3,
        "declared article": declared == "article",
        "declared thing": declared not in ("", "article", "website", "product.group"),
        "declared site": declared in ("website", "product.group"),
    }


def _list_facts(index: PageIndex, listed: range, start: int, size: int) -> dict[str, Facts]:
    """Of the weightiest list in the content, and of the weightiest whose records are links."""
    firsts = ((group, group.records[0].box) for group in main_groups(index, 8))
    groups = [group for group, box in firsts if not box.chrome or box.start == listed.start > 0]
    rated = [_group_facts(index, group, start, size) for group in groups]
    absent = _group_facts(index, None, start, size)
    return {
        "list": rated[0] if rated else absent,
        "cards": next((f for f in rated if f["led by a link"] > 0.5 and f["rich"] > 0.5), absent),
        "lists": {
            "count": len(rated) / 8,
            "largest share": max((facts["share"] for facts in rated), default=0),
            "linked share": min(sum(f["share"] * f["led by a link"] for f in rated), 1.5),
        },
    }


def _group_facts(index: PageIndex, group: Group | None, start: int, size: int) -> Facts:
    elements = index.elements
    records, some = (group.records, group.sample[:10]) if group else ([], [])
    texts = [elements.text_nodes[r.box.start : min(r.end, r.box.start + 30)] for r in some]
    own = sum(elements.lengths[r.end] - elements.lengths[r.box.start] for r in records)
    first = records[0].box.start if records else start

    def share(facts: Iterable[object]) -> float:
        return sum(map(bool, facts)) / (len(some) or 1)

    return {
        "records": _scaled(len(records)),
        "likeness": group.likeness if group else 0,
        "share": min(own / (size or 1), 1),
        "rest": _scaled(max(size - own, 0)),
        "record size": _scaled(own / (len(records) or 1)),
        "after the heading": _scaled(max(elements.lengths[first] - elements.lengths[start], 0)),
        "before the heading": first < start,
        "in chrome": share(r.box.chrome for r in some),
        "rich": share(len(nodes) > 1 for nodes in texts),
        "pairs": share(len(nodes) == 2 for nodes in texts),
        "led by a link": share(any(_link(n.box) for n in nodes[:3]) for nodes in texts),
        "led by a label": share(
            ":" in nodes[0].text[:30] or nodes[0].box.tag in ("th", "dt") for nodes in texts
        ),
        "same wording": share(
            [n.text[:4] for n in a[1:4]] == [n.text[:4] for n in b[1:4]] != []
            for a, b in pairwise(texts)
        ),
        "priced": share(any(_PRICE.search(n.text[:40]) for n in nodes) for nodes in texts),
        "numbered": share(any(c.isdigit() for n in nodes for c in n.text[:30]) for nodes in texts),
        "pictured": share(r.box.element.select_one("img") for r in some),
        "headed": share(r.box.element.select_one("h2, h3, h4, h5") for r in some),
        "rows": share(r.box.tag == "tr" for r in some),
        "paragraphs": share(r.box.tag == "p" for r in some),
        "sections": share(r.box.tag in HEADINGS for r in some),
    }
