"""The next page of a JSON list, by its links, its cursor or its counters.

Each way ends: a link or a cursor must be the server's own and new, and a counter needs a bound.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit, urlunsplit

_DEEPEST = 5
# Names are compared in lower case and without punctuation: `next_url` and `nextUrl` are one.
_LINK = re.compile(r"(?:odata|hydra)?next(?:page|records|results)?(?:url|uri|link|href|path)?")
_CURSOR = re.compile(
    r"next(?:page)?(?:cursor|token|marker|key)|nextcursor(?:mark|str)|next(?:max|since)id|endcursor"
    r"|(?:next)?continuation(?:token)?|next(?:page)?|after|aftercursor|continue|cursor|pagetoken"
    r"|offset|bookmark|scrollid"
)
_MORE = re.compile(r"has(?:more|next)(?:pages?|results|items|data)?|more(?:results|available)?")
_LAST = re.compile(r"(?:is)?last(?:page)?|done|endofstream")
_CURSOR_PARAMETERS = (
    "cursor", "after", "page_token", "pageToken", "start_cursor", "starting_after", "next",
    "next_cursor", "next_token", "pagination_token", "continuation", "page[after]", "page[cursor]",
)  # fmt: skip
_LAST_ID_PARAMETERS = ("starting_after", "after", "after_id", "since_id", "cursor")
_PAGE = ("page", "currentpage", "pagenumber", "pagenum", "pageno", "pageindex", "number", "p")
_PAGES = ("totalpages", "pages", "pagecount", "lastpage", "nbpages", "numpages", "wptotalpages")
_OFFSET = (
    "offset",
    "skip",
    "start",
    "startat",
    "startindex",
    "from",
    "pageoffset",
    "paginationstart",
)
_SIZE = ("perpage", "pagesize", "limit", "size", "hitsperpage", "maxresults", "itemsperpage")
_TOTAL = (
    "total", "totalcount", "totalitems", "totalresults", "totalrecords", "totalelements",
    "totalentries", "totalhits", "totalsize", "numfound", "nbhits", "odatacount", "count",
)  # fmt: skip


def next_references(document: Any, url: str, headers: Mapping[str, str]) -> Iterator[str]:
    """Addresses, perhaps relative, of the page after this one. The surest comes first."""
    page = _Page(document, url, headers)
    if page.has_more is False:
        return
    links = [(name, value) for name, value in page.members if _LINK.fullmatch(_plain(name))]
    yield from filter(None, (_address(value) for _, value in links))
    yield from _related(page)
    if by_cursor := list(_by_cursor(page)):
        yield from filter(page.may_follow, by_cursor[:1])
    elif page.records and (page.has_more or not any(value in (None, "") for _, value in links)):
        yield from [*_by_page(page), *_by_offset(page), *_by_last_id(page)][:1]


class _Page:
    def __init__(self, document: Any, url: str, headers: Mapping[str, str]) -> None:
        self.url = url
        self.query = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
        self.members = list(_members(document))
        lists = [
            value
            for name, value in [("", document), *self.members]
            if isinstance(value, list) and _plain(name) not in ("links", "link", "columns")
        ]
        self.records: list[Any] = max(
            lists, key=lambda rows: (bool(rows) and isinstance(rows[0], dict | list), len(rows)),
            default=[],
        )  # fmt: skip
        self.members += [
            (re.sub(r"^x-(?:pagination-)?", "", name), value)
            for name, value in headers.items()
            if name.startswith("x-")
        ]
        self.has_more = self._says_more()

    def number(self, names: Iterable[str]) -> tuple[str, int] | None:
        """The name and value of the first of these counters that the reply has."""
        return _first_number(self.members, names)

    def asked(self, names: Iterable[str]) -> tuple[str, int] | None:
        """The same, for the address."""
        return _first_number(list(self.query.items()), names)

    def with_query(self, values: Mapping[str, object], without: str | None = None) -> str:
        """The address with these parameters set. All others stay as they were written."""
        parts = urlsplit(self.url)
        written = {name: f"{quote(name, '[]$')}={quote(str(v), '')}" for name, v in values.items()}
        pairs = []
        for pair in filter(None, parts.query.split("&")):
            if (name := unquote_plus(pair.partition("=")[0])) != without:
                pairs.append(written.pop(name, pair))
        return urlunsplit(parts._replace(query="&".join([*pairs, *written.values()])))

    def may_follow(self, reference: str) -> bool:
        """Some servers count on for ever, so only a real cursor leads on from an empty page."""
        if self.records or self.has_more:
            return True
        changed = [v for n, v in parse_qsl(urlsplit(reference).query) if self.query.get(n) != v]
        return not all(value.isdecimal() for value in changed)

    def _says_more(self) -> bool | None:
        for name, value in self.members:
            if isinstance(value, bool) and _MORE.fullmatch(_plain(name)):
                return value
            if isinstance(value, bool) and _LAST.fullmatch(_plain(name)):
                return not value
        return None


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _members(document: Any) -> Iterator[tuple[str, Any]]:
    """What stands around the records, the outermost first. Arrays are not entered."""
    level = [document]
    for _ in range(_DEEPEST):
        members = [pair for value in level if isinstance(value, dict) for pair in value.items()]
        yield from members
        level = [value for name, value in members if not _plain(name).startswith("prev")]


def _first_number(members: list[tuple[str, Any]], names: Iterable[str]) -> tuple[str, int] | None:
    numbers = {
        _plain(name): (name, int(value))
        for name, value in reversed(members)
        if isinstance(value, int | str) and re.fullmatch(r"[0-9]{1,15}", str(value))
    }
    return next((numbers[name] for name in names if name in numbers), None)


def _address(value: Any) -> str | None:
    if isinstance(value, dict):
        names = ("href", "url", "uri", "link", "@id")
        value = next((value[name] for name in names if name in value), None)
    if not isinstance(value, str):
        return None
    # A cursor in base64 may start with a slash.
    is_cursor = re.fullmatch(r"/[A-Za-z0-9+/]{15,}={0,2}", value) and re.search("[A-Z]", value)
    if is_cursor or not re.match(r"https?://|\.{0,2}/|[\w./()$-]*\?[^=\s]+=", value):
        return None
    return re.sub(r"\{[?&][\w,*]+\}", "", value)  # HAL's optional parameters


def _related(page: _Page) -> Iterator[str]:
    """From a list of links that each name their relation."""
    for name, value in page.members:
        if _plain(name) in ("links", "link") and isinstance(value, list):
            for link in value:
                is_next = isinstance(link, dict) and link.get("rel", link.get("relation")) == "next"
                if is_next and (address := _address(link)):
                    yield address


def _by_cursor(page: _Page) -> Iterator[str]:
    # Where a reply has both, `cursor` is this page's and `next_cursor` the next one's.
    found = [(name, value) for name, value in page.members if _CURSOR.fullmatch(_plain(name))]
    ahead = [(name, value) for name, value in found if _plain(name).startswith(("next", "end"))]
    for name, value in ahead or found:
        plain = _plain(name)
        if plain == "continue" and isinstance(value, dict):  # MediaWiki names the parameters
            yield page.with_query(value)
        elif type(value) not in (str, int) or value in ("", 0, "0", -1) or _address(value):
            continue
        elif (plain in ("offset", "nextpage") and str(value).isdecimal()) or (
            plain == "next" and isinstance(value, int) and page.number(_PAGE + _OFFSET)
        ):
            continue  # a counter
        else:
            yield _with_cursor(page, _parameters(page, name), str(value))


def _parameters(page: _Page, member: str) -> list[str]:
    """The query parameters that may take this member's cursor, the likeliest first."""
    plain, members = _plain(member), dict(reversed(page.members))
    if plain == "next" and ("_next" in page.query or members.keys() >= {"rows", "truncated"}):
        return ["_next"]  # Datasette
    bare = re.sub(r"^next[_-]?(.)", lambda found: found[1].lower(), member.removesuffix("_str"))
    if plain in ("nextcursormark", "continue", "offset", "bookmark"):
        return [bare]
    likeliest = {"endcursor": "after", "next": "cursor", "nexttoken": member}.get(plain, bare)
    if plain == "nextcursor" and members.get("object") == "list":
        likeliest = "start_cursor"  # Notion
    # The address of a page that was reached by a cursor, such as `self` or `prev`, names it.
    addresses = filter(None, (_address(value) for _, value in page.members))
    shown = [name for address in addresses for name, _ in parse_qsl(urlsplit(address).query)]
    guesses = list(dict.fromkeys([likeliest, *_CURSOR_PARAMETERS, member]))
    return sorted(guesses, key=lambda name: name not in shown)


def _with_cursor(page: _Page, parameters: list[str], cursor: str) -> str:
    """A parameter that brought the same cursor back was ignored, so the next one is tried."""
    spelled = {_plain(name): name for name in page.query}
    used = next((name for name in parameters if name in page.query), None)
    if used is None:
        name = next((spelled[p] for p in map(_plain, parameters) if p in spelled), parameters[0])
        return page.with_query({name: cursor})
    untried = parameters[parameters.index(used) + 1 :]
    if page.query[used] == cursor and page.records and untried:
        return page.with_query({untried[0]: cursor}, without=used)
    return page.with_query({used: cursor})


def _by_page(page: _Page) -> Iterator[str]:
    shown, asked, pages = page.number(_PAGE), page.asked(_PAGE), page.number(_PAGES)
    if not (shown or asked or pages or page.number(["nextpage"])):
        return
    name = asked[0] if asked else "page"
    if shown and not asked and _plain(shown[0]) not in ("currentpage", "number"):
        name = shown[0]
    if told := page.number(["nextpage", "next"]):
        if told[1] > (asked or shown or ("", 0))[1]:
            yield page.with_query({name: told[1]})
        return
    counter = shown or asked or ("page", 1)
    # Spring and Algolia count from 0.
    from_zero = counter[1] == 0 or _plain(counter[0]) == "number" or page.number(["nbpages"])
    read = counter[1] + bool(from_zero)
    size, total = page.number(_SIZE) or page.asked(_SIZE), page.number(_TOTAL)
    if pages:
        is_left = read < pages[1]
    elif total and total[1] > len(page.records):
        is_left = read * (size[1] if size and size[1] else len(page.records)) < total[1]
    else:
        is_left = bool(page.has_more and shown)
    if is_left and (asked is None or counter[1] >= asked[1]):
        yield page.with_query({name: counter[1] + 1})


def _by_offset(page: _Page) -> Iterator[str]:
    shown, asked = page.number(_OFFSET), page.asked(_OFFSET)
    told, total = page.number(["nextoffset", "next"]), page.number(_TOTAL)
    if not (counter := shown or asked or (told and ("offset", 0))):
        return
    after = told[1] if told else counter[1] + len(page.records)
    is_left = told or (total and after < total[1]) or (page.has_more and shown)
    if is_left and after > (asked or counter)[1]:
        yield page.with_query({(asked or counter)[0]: after})


def _by_last_id(page: _Page) -> Iterator[str]:
    last, members = page.records[-1], dict(page.members)
    key = members.get("last_id") or (last.get("id") if isinstance(last, dict) else None)
    if page.has_more and isinstance(key, str | int):
        names = list(_LAST_ID_PARAMETERS)
        if "last_id" in members:
            names.sort(key=lambda name: name == "starting_after")
        yield _with_cursor(page, names, str(key))
