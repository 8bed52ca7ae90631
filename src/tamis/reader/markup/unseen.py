"""Removes what nobody reads: hidden text and consent banners. Collapsed sections stay."""

import re
from collections import Counter
from collections.abc import Iterator

from turbohtml import Document, Element

_HIDING_CLASSES = frozenset({
    "hidden", "hide", "d-none", "is-hidden", "sr-only", "visually-hidden", "visuallyhidden",
    "screen-reader-text", "screen-reader-only", "show-for-sr", "element-invisible",
})  # fmt: skip
_ORNAMENTS = (
    "a.headerlink, a.hash-link, .mw-editsection, .material-icons, .material-symbols-outlined"
)
_SUSPECTS = "[hidden], [style], dialog:not([open])"
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|top)\s*:\s*-\d{4,}px)",
    re.IGNORECASE,
)
# On a wrapper these are layout tricks or the start of an animation.
_HIDING_LEAF_STYLE = re.compile(r"(?<![\w-])font-size\s*:\s*0[a-z]*\s*(?:[;!]|$)", re.IGNORECASE)
_SHOWN_WHEN_WIDE = re.compile(
    r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|contents|not-sr-only)"
)
_SIMPLE_RULE = re.compile(r"[.#][A-Za-z][\w-]*")
_SMALL_STYLESHEETS = 4000  # characters; larger ones have scripts and overrides that undo a rule
_COLLAPSED = re.compile(
    r"accordion|collaps|faq|answer|tab-?(?:pan|cont|body)|tabs|toggle|expand|spoiler|read-?more"
    r"|show-?more|disclosure",
    re.IGNORECASE,
)
_OPENERS = ("aria-controls", "data-target", "data-bs-target")
_POPUP = re.compile(r"modal|dialog|popup|menu|tooltip", re.IGNORECASE)
_STREAMED = re.compile(r"S:[0-9a-f]+")  # React sends late content hidden, then moves it in
_CONSENT_SUSPECTS = (
    "[id*=ookie], [class*=ookie], [id*=onsent], [class*=onsent], [id*=gdpr], [class*=gdpr],"
    "[id^=onetrust], [id^=didomi], [id*=cmp], .cc-window, [role$=dialog], [aria-label*=ookie]"
)
_BANNER_NAME = re.compile(
    r"banner|bar\b|popup|modal|dialog|overlay|onetrust|didomi|cookiebot|cc-window|cmp-?(?:box|cont)"
    r"|cookie.?(?:consent|notice|law|message|warning)|consent.?(?:manager|notice)",
    re.IGNORECASE,
)
_CONSENT_WORDS = re.compile(r"cookie|consent|privacy|datenschutz|partners", re.IGNORECASE)
_AGREE_WORDS = re.compile(
    r"accept|agree|allow|reject|got it|\bok\b|akzept|zustimm|acept|accett|aceit|akkoord",
    re.IGNORECASE,
)
_NOSCRIPT_NOTICE = 400  # characters; a longer `noscript` is the page, written for crawlers


def remove_unseen(tree: Document, spared: set[Element]) -> None:
    """`spared` holds the elements that the caller selected, and their ancestors."""
    styled = _hidden_by_stylesheet(tree)
    tree.remove("script, style, svg")
    tree.remove(_ORNAMENTS)
    spared = spared | _page_wrappers(tree)
    opened = {
        target.lstrip("#")
        for opener in tree.select(",".join(f"[{name}]" for name in _OPENERS))
        for name in _OPENERS
        for target in (opener.attr(name) or "").split()
    }
    for element in _hidden(tree, styled):
        if element not in spared and not _is_collapsed(element, opened):
            if element.tag in ("td", "th"):
                element.clear()
            else:
                element.extract()
    for element in tree.select(_CONSENT_SUSPECTS):
        if element not in spared and _is_consent_banner(element):
            element.clear()
    for element in tree.select("noscript"):
        if element not in spared and len(element.text.strip()) < _NOSCRIPT_NOTICE:
            element.replace_with(*element.select("img")[:1] or [Element("span")])


def _hidden(tree: Document, styled: list[str]) -> Iterator[Element]:
    for element in tree.select(_SUSPECTS):
        style = element.attr("style")
        if not style or element.attr("hidden") is not None or _HIDING_STYLE.search(style):
            if style or element.attr("hidden") is not None or element.tag == "dialog":
                yield element
        elif _HIDING_LEAF_STYLE.search(style) and not element.select_one("*"):
            yield element
    for element in tree.select(",".join([*(f".{name}" for name in _HIDING_CLASSES), *styled])):
        if not _SHOWN_WHEN_WIDE.search(element.attr("class") or ""):
            yield element


def _hidden_by_stylesheet(tree: Document) -> list[str]:
    """The lone classes and ids that the page's own short stylesheet hides and never shows."""
    sheets = tree.select("style:not([media], noscript *)")
    css = "".join(sheet.text for sheet in sheets) if len(sheets) < 4 else ""
    if len(css) > _SMALL_STYLESHEETS:
        return []
    mentions = Counter(_SIMPLE_RULE.findall(css))
    hidden, depth = [], 0
    for rule in css.split("}"):
        selectors, _, declarations = rule.partition("{")
        if not depth and "{" not in declarations and _HIDING_STYLE.search(declarations):
            hidden += [name for name in map(str.strip, selectors.split(",")) if mentions[name] == 1]
        depth += rule.count("{") - 1
    return hidden[:50]


def _page_wrappers(tree: Document) -> set[Element]:
    """Some pages hide all of themselves until a script has run."""
    wrappers = set(tree.select("html, body"))
    anchors = tree.select("main") or tree.select("h1")
    if len(anchors) == 1:
        wrappers.update(node for node in anchors[0].ancestors if isinstance(node, Element))
        wrappers.add(anchors[0])
    return wrappers


def _name(element: object) -> str:
    if not isinstance(element, Element):
        return ""
    return " ".join([element.attr(name) or "" for name in ("class", "id", "role")])


def _is_collapsed(element: Element, opened: set[str]) -> bool:
    name, identifier = _name(element), element.attr("id") or ""
    if element.attr("hidden") == "until-found" or _STREAMED.fullmatch(identifier):
        return True
    if element.tag == "dialog" or _POPUP.search(name):
        return False
    if identifier in opened or _COLLAPSED.search(name):
        return True
    if element.tag == "span":
        return False
    return bool(
        _COLLAPSED.search(_name(element.parent))
        or element.matches("[aria-expanded=false] + *, [role=region][aria-labelledby]")
    )


def _is_consent_banner(element: Element) -> bool:
    """A policy or a recipe has the word in its markup too, but asks nobody to agree."""
    if element.tag in ("main", "article", "a", "table") or not _CONSENT_WORDS.search(element.text):
        return False
    if _BANNER_NAME.search(_name(element)) and not element.closest("article"):
        return not element.select_one("main, article")
    controls = element.select("button, [role=button], a[href='#'], a:not([href])")
    return any(_AGREE_WORDS.search(control.text) for control in controls[:20])
