"""Structure that a page states in roles or styles, restated as the tags that mean it."""

from turbohtml import Document, Element, Text

_TABLE_ROLES = {
    "row": "tr", "cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip


def tidy_structure(tree: Document) -> None:
    for icon in tree.select("svg[aria-label]"):
        if icon.closest("td"):  # a tick or a cross is the cell's whole value
            icon.replace_with(Text(icon.attr("aria-label") or ""))
    tree.remove("svg, select")
    _place_streamed_parts(tree)
    for image in tree.select("amp-img"):
        image.tag = "img"
    if tree.select_one("div[role=row]"):
        _retag_tables(tree)
    for element in tree.select("[style*=pre-]"):
        if "white-space" in (element.attr("style") or "") and not element.closest("pre, code"):
            _keep_line_breaks(element)


def _place_streamed_parts(tree: Document) -> None:
    """React sends late content at the page's end, and a script moves it to its placeholder."""
    places = {(place.attr("id") or "")[2:]: place for place in tree.select("template[id*=':']")}
    for part in tree.select("div[hidden][id^='S:']")[:200] if places else ():
        place = places.pop((part.attr("id") or "")[2:], None)
        # Only a shallow place, so that the tree stays within a depth that can be walked.
        above = list(place.ancestors) if place else []
        if place and part not in above and len(above) < 100:
            place.replace_with(part)


def _retag_tables(tree: Document) -> None:
    for element in tree.select("div[role], span[role]"):
        role = element.attr("role") or ""
        if role in ("table", "grid"):
            element.tag = "table"
        elif role in _TABLE_ROLES and element.closest("table"):
            element.tag = _TABLE_ROLES[role]


def _keep_line_breaks(element: Element) -> None:
    for child in list(element):
        if isinstance(child, Text) and "\n" in child.data.strip():
            lines = child.data.split("\n")
            child.replace_with(
                *[node for line in lines for node in (Element("br"), Text(line))][1:]
            )
