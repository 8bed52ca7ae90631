"""From pieces of text placed on a sheet to paragraphs in reading order."""

from bisect import bisect
from collections import Counter
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from statistics import median

_COLUMN_TEXT = 16  # characters in a typical line; shorter ones side by side are a table's cells
_BULLETS = ("•", "◦", "▪", "●", "- ", "– ")
_SHORT_LINE = 0.5  # of the paragraph's width; such a line was ended on purpose
_MOST_SPLITS = 4


@dataclass(slots=True)
class Span:
    text: str
    left: float
    right: float
    bottom: float
    height: float
    joins: bool = False  # it goes on from the span before, with no space


def page_html(spans: list[Span]) -> str:
    if not spans:
        return ""
    heights: Counter[int] = Counter()
    for span in spans:
        heights[round(span.height)] += len(span.text)
    usual = heights.most_common(1)[0][0]
    return "".join(_region_html(_lines(region), usual) for region in _regions(spans, 0) if region)


def _regions(spans: list[Span], depth: int) -> list[list[Span]]:
    """Columns go left to right, in bands between the lines that reach across them."""
    edges = Counter(round(span.left) for span in spans).most_common(6)
    for edge in sorted(edge - 2 for edge, count in edges if count > 1 and depth < _MOST_SPLITS):
        left = [span for span in spans if span.right <= edge]
        right = [span for span in spans if span.left >= edge]
        across = [span for span in spans if span.left < edge < span.right]
        if not _are_columns(left, right):
            continue
        across.sort(key=lambda span: -span.bottom)
        cuts = [-span.bottom for span in across]
        bands: list[tuple[list[Span], list[Span]]] = [([], []) for _ in range(len(cuts) + 1)]
        for side, members in enumerate((left, right)):
            for span in members:
                bands[bisect(cuts, -span.bottom)][side].append(span)
        regions: list[list[Span]] = [[]]
        for index, band in enumerate(bands):
            if _are_columns(*band):
                regions += [*_regions(band[0], depth + 1), *_regions(band[1], depth + 1), []]
            else:
                regions[-1] += band[0] + band[1]
            regions[-1] += across[index : index + 1]
        if len(regions) > 1:
            return regions
    return [spans]


def _are_columns(left: list[Span], right: list[Span]) -> bool:
    return all(
        len(side) > 1 and median(len(span.text) for span in side) >= _COLUMN_TEXT
        for side in (left, right)
    )


def _lines(spans: list[Span]) -> list[list[Span]]:
    lines: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: -span.bottom):
        if lines and lines[-1][0].bottom - span.bottom < span.height / 2:
            lines[-1].append(span)
        else:
            lines.append([span])
    return [sorted(line, key=lambda span: span.left) for line in lines]


def _region_html(lines: list[list[Span]], usual_height: int) -> str:
    steps = [a[0].bottom - b[0].bottom for a, b in pairwise(lines)]
    usual_step = min(median(steps or [0]), 2 * usual_height)
    paragraphs = [[lines[0]]]
    for line, step in zip(lines[1:], steps, strict=True):
        first, before = line[0], paragraphs[-1][-1]
        goes_on = first.text[0].islower() or before[-1].text.endswith(",")
        if (
            step > 1.3 * max(usual_step, first.height)
            or abs(first.height - before[0].height) > (0.4 if goes_on else 0.15) * first.height
            or first.text.startswith(_BULLETS)
            or (len(line) != len(before) and max(len(line), len(before)) > 2)
        ):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return "".join(_paragraph_html(paragraph, usual_height) for paragraph in paragraphs)


def _paragraph_html(lines: list[list[Span]], usual_height: int) -> str:
    if len(lines) > 1 and len(lines[0]) > 1 and all(len(line) == len(lines[0]) for line in lines):
        rows = ("".join(f"<td>{escape(span.text)}" for span in line) for line in lines)
        return "<table><tr>" + "<tr>".join(rows).replace("\xad", "-") + "</table>"
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    text = "".join(
        escape(" ".join(span.text for span in line))
        + ("<br>" if line[-1].right - left < _SHORT_LINE * (right - left) else " ")
        for line in lines
    )
    text = text.replace("\xad ", "").replace("\xad", "-")
    size = lines[0][0].height / max(usual_height, 1)
    tag = "p" if size < 1.2 or len(text) > 150 else "h1" if size > 1.6 else "h2"
    return f"<{tag}>{text}</{tag}>"
