"""A first, cheap look at the tree: how much template it has, and the menus that need no model."""

from itertools import islice

from turbohtml import Document, Element

_FEW_CLASSES, _SOME_CLASSES, _FEW_LINKS = 10, 30, 24
_ANYWHERE = "nav, [role]:is([role=navigation], [role=menu], [role=menubar], [role=contentinfo])"
_OUTSIDE_CONTENT = (
    "header, footer, [id]:is(#header, #footer, #masthead), .site-header, .site-footer, .navbar, "
    "ul:is([class*=menu], [class*=nav], [id*=menu], [id*=nav])"
)
_CONTENT = "main, article, section, blockquote, [role=main]"
_MENU_TEXT = 60  # characters for each link


def is_plain(tree: Document) -> bool:
    """A page with few kinds of element has no template to see through."""
    classes = set()
    for element in tree.iter_elements(("div", "section", "ul", "li", "a", "td", "p")):
        classes.add(element.attr("class"))
        if len(classes) > _SOME_CLASSES:
            return False
    return len(classes) <= _FEW_CLASSES or len(tree.select("a[href]")) <= _FEW_LINKS


def remove_menus(tree: Document) -> list[Element]:
    """They are a third of a typical page's elements, and walking them is most of its cost."""
    titles = islice(tree.iter_elements(("main", "h1")), 20)
    spared = {node for title in titles for node in title.ancestors}
    menus = [element.extract() for element in tree.select(_ANYWHERE) if element not in spared]
    for element in tree.select(_OUTSIDE_CONTENT):
        is_outside = element.closest("body") and not element.closest(_CONTENT)
        if is_outside and element not in spared and _is_links(element):
            menus.append(element.extract())
    return menus


def _is_links(element: Element) -> bool:
    allowed = _MENU_TEXT * len(element.select("a"))
    return len(element.text) < allowed or sum(map(len, element.stripped_strings)) < allowed
