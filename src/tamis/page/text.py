"""The text that a person sees. turbohtml's `.text` also holds styles and hidden text."""

import re

from turbohtml import Element, Node, Text

UNSEEN_TAGS = frozenset({"script", "style", "template", "noscript", "head", "svg", "iframe"})
BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6",
    "header", "hr", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "table",
    "td", "th", "tr", "ul",
})  # fmt: skip
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def is_hidden(element: Element) -> bool:
    if element.tag in UNSEEN_TAGS or element.attr("hidden") is not None:
        return True
    style = element.attr("style")
    return bool(style and _HIDING_STYLE.search(style))


def collapse(text: str) -> str:
    return " ".join(text.split())


def visible_text(node: Node) -> str:
    if isinstance(node, Text):
        return collapse(node.data)
    parts: list[str] = []
    pending: list[Node | str] = list(reversed(node.children))
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif isinstance(item, Text):
            parts.append(item.data)
        elif isinstance(item, Element) and not is_hidden(item):
            if item.tag in BLOCK_TAGS or item.tag == "sup":
                parts.append(" ")
                pending.append(" ")
            pending.extend(reversed(item.children))
    return collapse("".join(parts))
