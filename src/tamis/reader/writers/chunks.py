"""Markdown cut into chunks for retrieval, each with the headings that it stands under.

A chunk is a stretch of the Markdown, less the white space at its ends. Only a code block or a table
that is too long gains anything: its fences, or its header row, in each part.
"""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

_BLOCKS = MarkdownIt().enable(["table", "strikethrough"]).disable(["inline", "text_join"])
_INLINES = MarkdownIt().enable("strikethrough")
_MARKERS = re.compile(r"[^>\s]")
_LINE_END = re.compile(r"\n")
_BLANK = re.compile(r"(?:[ \t]*\n)*")
# Within a block, the best kind of cut first.
_CUTS = tuple(map(re.compile, (r"\n", r"[.!?]\s+|[。！？]", r"\s+")))
_UNBROKEN = re.compile(r"!?\[(?:\\.|[^\]\\\n]){0,300}\]\([^\s)]{0,2000}\)|`[^`\n]{1,300}`")
_LONGEST_HEADING = 300


@dataclass(slots=True)
class _Whole:
    """A code block or a table. It may be cut only from `first` to `last`, and only if too long."""

    start: int
    end: int
    first: int
    last: int
    opening: str
    closing: str


def chunks_of(markdown: str, title: str | None, most: int) -> list[dict[str, Any]]:
    """Each has `text`, of at most `most` characters, and `headings`, from the title down."""
    document = _Document(markdown, most)
    chunks: list[dict[str, Any]] = []
    for start, end, headings in document.sections(title):
        chunks += [{"text": text, "headings": headings} for text in document.cut(start, end)]
    return chunks


class _Document:
    def __init__(self, markdown: str, most: int) -> None:
        self._text, self._most = markdown, most
        self._lines = [0, *(end.end() for end in _LINE_END.finditer(markdown)), len(markdown) + 1]
        self._headings: list[tuple[int, int, int, str]] = []  # start, end, level, words
        self._wholes: list[_Whole] = []
        self._depths: dict[int, int] = {}  # where blocks start, and how deeply each is nested
        self._after_headings: set[int] = set()
        self._read(_BLOCKS.parse(markdown.replace("\r", " ")))
        self._starts = sorted(self._depths)
        self._whole_starts = [whole.start for whole in self._wholes]

    def _read(self, tokens: list[Token]) -> None:
        follows_heading = False
        for place, token in enumerate(tokens):
            if not token.map or token.type in ("inline", "thead_open", "tbody_open", "tr_open"):
                continue
            start, end = (self._lines[line] for line in token.map)
            self._depths.setdefault(start, token.level)
            if follows_heading:
                self._after_headings.add(start)
            follows_heading = token.type == "heading_open"
            if follows_heading and not token.level:
                words = _plain(tokens[place + 1].content)
                self._headings.append((start, end, int(token.tag[1]), words))
            elif token.type in ("fence", "table_open", "code_block"):
                self._wholes.append(self._whole(token, *token.map))

    def _whole(self, token: Token, top: int, bottom: int) -> _Whole:
        text, lines = self._text, self._lines
        start, end = lines[top], min(lines[bottom] - 1, len(text))
        head = {"fence": 1, "table_open": 2}.get(token.type, 0)
        opening, closing, last = text[start : lines[top + head]], "", end
        if head:
            # In a list it may open on the item's own line, whose marker is not repeated.
            margin = opening.find(token.markup or "|", 0, opening.find("\n"))
            indent = _MARKERS.sub(" ", opening[: max(margin, 0)])
            opening = indent + opening[len(indent) :]
            if token.type == "fence":
                closing, last = f"\n{indent}{token.markup}", lines[bottom - 1] - 2
        if len(opening) + len(closing) > 0.75 * self._most:
            opening = closing = ""  # there would be no room for anything else
        return _Whole(start, end, lines[top + head] + 1, last, opening, closing)

    def sections(self, title: str | None) -> list[tuple[int, int, list[str]]]:
        """Where each starts and ends, and its headings. A bare heading joins the one below it."""
        first = self._headings[0][3] if self._headings else ""
        title = (title or "")[:_LONGEST_HEADING]
        # A title is often the first heading and the site's name; the heading is then enough.
        root = first if first and _says(title, first) else title
        sections, opened = [], 0
        path: list[tuple[int, str]] = []
        body = 0  # where the last heading ended

        def names() -> list[str]:
            below = [words for _, words in path if words]
            return below if not root or below[:1] == [root] else [root, *below]

        for start, end, level, words in self._headings:
            is_bare = not self._text[body:start].strip() and (not path or level > path[-1][0])
            if not is_bare:
                sections.append((opened, start, names()))
                opened = start
            path = [*(step for step in path if step[0] < level), (level, words)]
            body = end
        return [*sections, (opened, len(self._text), names())]

    def cut(self, start: int, end: int) -> list[str]:
        text, parts = self._text, []
        while end > start and text[end - 1].isspace():
            end -= 1
        while start < end:
            inside = self._inside(start)
            if not inside and (blank := _BLANK.match(text, start, end)):
                start = blank.end()
            opening = inside.opening if inside and start >= inside.first - 1 else ""
            limit = start + self._most - len(opening)
            stop = end if end <= limit else self._best_cut(start, limit)
            if stop < end and (broken := self._inside(stop)) and stop >= broken.first:
                part = text[start:stop].removesuffix("\n") + broken.closing
            else:
                part = text[start:stop].rstrip()
            if part.strip():
                parts.append(opening + part)
            start = stop
        return parts

    def _inside(self, position: int) -> _Whole | None:
        place = bisect_left(self._whole_starts, position) - 1
        return self._wholes[place] if place >= 0 and position < self._wholes[place].end else None

    def _best_cut(self, start: int, limit: int) -> int:
        """Before the least nested block that leaves a chunk of fair size, or else within one."""
        reach = self._starts[
            bisect_right(self._starts, start) : bisect_right(self._starts, limit + 2)
        ]
        fitting = [at for at in reach if at <= limit or self._text[limit:at].isspace()]
        cuts = [at for at in fitting if at not in self._after_headings]
        fair = start + self._most // 3
        if cuts:
            return max(cuts, key=lambda at: (at > fair, -self._depths[at] * (at > fair), at))
        whole = self._inside(limit)
        if whole and whole.start > start and whole.end - whole.start <= self._most:
            return whole.start  # it fits, though not with its heading
        if whole:
            room = min(limit - len(whole.closing), whole.last)
            if room >= max(whole.first, start + 1):
                return self._cut_within(max(start, whole.first - 1), room, in_prose=False)
            if whole.start > start:
                return whole.start
            return limit - len(whole.closing)
        return self._cut_within(max([start, *fitting]), limit, in_prose=True)

    def _cut_within(self, start: int, limit: int, in_prose: bool) -> int:
        """After a line, a sentence or a word, and not in a link if that can be helped."""
        text = self._text
        spans = (
            [m.span() for m in _UNBROKEN.finditer(text, start, limit + 2400)] if in_prose else []
        )
        for pattern in _CUTS:
            for found in reversed([*pattern.finditer(text, start, limit)]):
                at = found.end()
                if text[start:at].strip() and not any(left < at < right for left, right in spans):
                    return at
        return limit


def _plain(heading: str) -> str:
    tokens = _INLINES.parseInline(heading[: 10 * _LONGEST_HEADING])[0].children or []
    words = "".join(token.content for token in tokens if token.type != "html_inline")
    return " ".join(words.split())[:_LONGEST_HEADING]


def _says(title: str, heading: str) -> bool:
    return " ".join(heading.casefold().split()) in " ".join(title.casefold().split())
