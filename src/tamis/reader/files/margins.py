"""A PDF's running heads and page numbers: what stands apart at the top or the foot of page after
page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tamis.reader.files.layout import Span, lines_of, usual_height

_NUMBER = re.compile(r"\d{1,5}|^[ivxl]{1,7}$")
_PAGE_LABEL = re.compile(
    r"(?:page|p\.|seite|p[áa]gina|pag\.?|strona|sida|side) ?\d+(?: ?(?:of|/|von|sur|de|di|van|z|av"
    r"|af) ?\d+)?"
)
_SET_APART = re.compile(
    r"(?:^|[|•·–—(\[]|(?:^| )[-/]|page|seite|p[áa]gina|\bp\.) ?# ?"
    r"(?:$|[|•·–—)\]/]|-(?: |$)|of|von|de)"
)
_AMOUNT_OR_SENTENCE = re.compile(r"(?:\d[.,]\d\d|[a-z]\.)$|[$£€¥]")
_TITLE, _LONGEST_HEAD = 1.6, 80  # in heights of the body's text; characters
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_MARGIN = 0.2  # of the page's height
_MOST_LINES, _GAP = 3, 1.7  # the gap to the body is in heights of a line
_NEAR = 4  # pages; a chapter's head comes again this soon


class Sheet(NamedTuple):
    spans: list[Span]
    bottom: float
    top: float


class _Mark(NamedTuple):
    page: int
    is_head: bool
    level: int  # how far from the edge of the sheet
    span: Span

    @property
    def line(self) -> tuple[bool, int, int]:
        return self.is_head, self.level, round(self.span.height)


def without_margins(sheets: list[Sheet]) -> list[list[Span]]:
    """Each page's spans. A letterhead stays on the first page, and its foot on the last."""
    usual = usual_height([span for sheet in sheets for span in sheet.spans])
    marks = [mark for page, sheet in enumerate(sheets) for mark in _in_margins(page, sheet)]
    alike: dict[tuple[bool, int, str, int | None], list[_Mark]] = defaultdict(list)
    for mark in marks:
        for words, offset in _forms(mark):
            alike[mark.is_head, mark.level, words, offset].append(mark)
    gone = {id(mark.span) for mark in marks if _PAGE_LABEL.fullmatch(mark.span.text.lower())}
    spared: set[int] = set()
    running: list[_Mark] = []
    for (is_head, _, words, offset), same in alike.items():
        pages = sorted({mark.page for mark in same})
        is_on_most = len(pages) > max(0.7 * len(sheets), 1)
        is_close = any(later - page <= _NEAR for page, later in pairwise(pages))
        if offset is not None:
            is_own_number = offset == 1 and words == "#" and not is_head and len(sheets) > 1
            running += same if is_close or is_own_number else []
        elif is_on_most or (is_close and len(pages) > 2 and same[0].span.height < _TITLE * usual):
            running += same
            if is_on_most and pages[0] == 0:
                spared.add(id(same[0 if is_head else -1].span))
    # Where most pages have a running head, so is one that names a section of a single page.
    lines: dict[tuple[bool, int, int], set[int]] = defaultdict(set)
    for mark in running:
        lines[mark.line].add(mark.page)
    often = max(0.4 * len(sheets), 3)
    gone |= {id(mark.span) for mark in running}
    gone |= {id(m.span) for m in marks if len(lines[m.line]) > often and _is_a_name(m.span.text)}
    gone -= spared
    return [[span for span in sheet.spans if id(span) not in gone] for sheet in sheets]


def _in_margins(page: int, sheet: Sheet) -> Iterator[_Mark]:
    """The outermost lines at each end, if a gap parts them from the rest."""
    lines, depth = lines_of(sheet.spans), _MARGIN * (sheet.top - sheet.bottom)
    for is_head, inward in ((True, lines), (False, lines[::-1])):
        edge, waiting = sheet.top if is_head else sheet.bottom, []
        for line, inner in pairwise(inward[: _MOST_LINES + 1]):
            if (distance := abs(edge - line[0].bottom)) > depth:
                break
            waiting += [_Mark(page, is_head, round(distance / 6), span) for span in line]
            if abs(line[0].bottom - inner[0].bottom) > _GAP * line[0].height:
                yield from waiting
                waiting = []


def _forms(mark: _Mark) -> Iterator[tuple[str, int | None]]:
    """Its words as they are; then with each number taken out, and how far that is from the page's.

    So "Page 3" is like "Page 4" on the next page, and one total is not like another.
    """
    text = mark.span.text.lower()
    yield text, None
    for found in list(_NUMBER.finditer(text))[:6]:
        words = f"{text[: found.start()]}#{text[found.end() :]}"
        offset = _value(found[0]) - mark.page
        # "Question 3" and "Invoice 1043" count up too, and are content.
        is_at_an_end = "#" in (words[0], words[-1]) and words.count(" ") > 2 and offset <= 1
        if is_at_an_end or _SET_APART.search(words):
            yield words, offset


def _is_a_name(text: str) -> bool:
    """Not a footnote, nor a total that is carried over."""
    return not _AMOUNT_OR_SENTENCE.search(text) and len(text) < _LONGEST_HEAD


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_ROMAN[letter] for letter in number]
    return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
