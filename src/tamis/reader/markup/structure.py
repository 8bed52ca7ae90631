"""Structure that a page states in roles or styles, restated as the tags that mean it."""

import re

from turbohtml import Document, Element, Text

from tamis.reader.content import HEADINGS

_LOOK = re.compile(r"white-space: ?(pre[\w-]*)|display: ?(block|flex|grid)(?!.*white-space)")
_TABLE_ROLES = {
    "row": "tr", "cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip
_RESTATED = frozenset({"table", "grid", "heading", *_TABLE_ROLES})


def tidy_structure(tree: Document) -> list[Element]:
    """Returns the elements that have a role, which are costly to find again."""
    place_streamed_parts(tree)  # first, while the tree's index of tags still stands
    tree.remove("svg")
    with_roles = tree.select("[role]")
    for element in with_roles:
        if element.attr("role") in _RESTATED and element.tag in ("div", "span", "p"):
            _retag_by_role(element)
    for element in tree.select("[style]"):
        style = element.attr("style") or ""
        if ("display" in style or "white-space" in style) and (look := _LOOK.search(style)):
            _retag_by_style(element, look[1] or look[2])
    for span in {code.parent for code in tree.select("span[id] > code")}:
        if isinstance(span, Element) and _is_an_entry(span):
            span.tag = "div"
    return with_roles


def _is_an_entry(span: Element) -> bool:
    """A signature with an anchor of its own and no sentence around it, as a struct's field is."""
    parent = span.parent
    if not isinstance(parent, Element) or parent.tag not in ("div", "section", "main"):
        return False
    beside = (span.previous_sibling, span.next_sibling)
    return not any(isinstance(node, Text) and node.data.strip() for node in beside)


def place_streamed_parts(tree: Document) -> None:
    """React sends late content at the page's end, and a script moves it to its placeholder."""
    places = {(place.attr("id") or "")[2:]: place for place in tree.select("template[id*=':']")}
    for part in tree.select("div[hidden][id^='S:']")[:200] if places else ():
        place = places.pop((part.attr("id") or "")[2:], None)
        # Only a shallow place, so that the tree stays within a depth that can be walked.
        above = list(place.ancestors) if place else []
        if place and part not in above and len(above) < 100:
            place.replace_with(part)


def _retag_by_role(element: Element) -> None:
    role = element.attr("role") or ""
    if role in ("table", "grid"):
        if element.select_one("div[role=row]"):
            element.tag = "table"
    elif role in _TABLE_ROLES:
        if element.closest("table"):
            element.tag = _TABLE_ROLES[role]
    elif role == "heading" and not element.closest("h1, h2, h3, h4, h5, h6"):
        tag = f"h{element.attr('aria-level')}"
        element.tag = tag if tag in HEADINGS else "h2"


def _retag_by_style(element: Element, look: str) -> None:
    if element.closest("pre, code"):
        return
    if look == "block":
        if element.tag == "span":
            element.tag = "div"
    elif look in ("flex", "grid"):
        for child in list(element):
            if isinstance(child, Element) and child.tag == "span":
                child.insert_after(Text(" "))
    elif look == "pre" and element.tag in ("div", "p") and "\n" in element.text.strip():
        element.tag = "pre"
    else:
        _keep_line_breaks(element)


def _keep_line_breaks(element: Element) -> None:
    for child in list(element):
        if isinstance(child, Text) and "\n" in child.data.strip():
            lines = child.data.split("\n")
            child.replace_with(
                *[node for line in lines for node in (Element("br"), Text(line))][1:]
            )
