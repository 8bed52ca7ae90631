"""A page cut down to what a model needs to write rules, within a budget of tokens."""

from collections import Counter
from html import escape

from turbohtml import Element, Text

from tamis.compiler.index.elements import ElementIndex, IndexedElement
from tamis.page.text import collapse

CHARACTERS_A_TOKEN = 3
_KEPT_ATTRIBUTES = ("id", "class", "itemprop", "data-testid", "href", "src", "datetime", "content")
_VOID = ("br", "img", "meta")
# From the fullest to the barest: the longest text, the most repeats, and whether menus stay.
_LEVELS = ((300, 3, True), (120, 3, False), (60, 2, False))
_DEEPEST = 120


def condense(elements: ElementIndex, tokens: int, every_record: bool = False) -> str:
    """No scripts, styles or hidden text; long texts cut; repeated siblings collapsed."""
    most = tokens * CHARACTERS_A_TOKEN
    markup = ""
    for longest, repeats, with_chrome in _LEVELS:
        writer = _Writer(elements, longest, 10**6 if every_record else repeats, with_chrome)
        markup = f"<title>{escape(elements.title[:200])}</title>{writer.write(elements.body)}"
        if len(markup) <= most:
            break
    return markup[:most]


class _Writer:
    def __init__(
        self, elements: ElementIndex, longest: int, repeats: int, with_chrome: bool
    ) -> None:
        self._outline, self._longest, self._repeats = elements, longest, repeats
        self._with_chrome = with_chrome

    def write(self, box: IndexedElement) -> str:
        if box.depth > _DEEPEST:
            return escape(self._outline.text(box)[: self._longest])
        parts, counts = [], Counter[str]()
        for node in box.element.children:
            if isinstance(node, Text):
                text = collapse(node.data)
                parts.append(
                    escape(text[: self._longest], False) + "…" * (len(text) > self._longest)
                )
            elif (child := self._outline.boxes.get(node)) and self._is_shown(child):
                kind = " ".join((child.tag, *child.classes))
                counts[kind] += 1
                # Rows of labels and values repeat in form only.
                is_short = child.end - child.start <= 2 and self._outline.size(child) < 80
                if counts[kind] <= max(self._repeats, 40 * is_short):
                    parts.append(self.write(child))
                else:
                    counts["more"] += 1
        more = f"<!-- {counts['more']} more like these -->" if counts["more"] else ""
        start = f"<{box.tag}{_attributes(box.element)}>"
        return (
            start
            if box.tag in _VOID
            else f"{start}{' '.join(filter(None, parts))}{more}</{box.tag}>"
        )

    def _is_shown(self, box: IndexedElement) -> bool:
        has_content = box.end > box.start or box.tag in _VOID or box.element.select_one("img")
        return bool(has_content) and not box.hider and (self._with_chrome or not box.chrome)


def _attributes(element: Element) -> str:
    given = ((name, element.attr(name)) for name in _KEPT_ATTRIBUTES)
    return "".join(f' {name}="{escape(value[:80])}"' for name, value in given if value)
