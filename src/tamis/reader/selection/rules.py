"""Main content on a plain page: all of it, but for what the markup calls something else."""

from itertools import accumulate

from tamis.reader.content import HEADINGS, Outline
from tamis.reader.selection.vocabulary import BITS, LAYOUT_WORDS, WORD, WORD_BITS, bits

_AROUND_CONTENT = bits("header", "footer", "aside", "popup")
_CLUTTER = bits("related", "promotion", "sharing")
_CONTENT = bits("main", "article")
_PARTS = bits("card", "content", "product", "thread", "faq", "article")
_ENDS = bits("header", "footer")
_TEXT_TAGS = HEADINGS | {"pre", "table", "tr", "td", "th", "li", "dd", "dt", "main", "body"}


def keep_by_rules(outline: Outline) -> None:
    blocks = outline.blocks
    sizes = [0, *accumulate(len(block.text) for block in blocks)]
    prose = [0, *accumulate(max(len(block.text) - block.linked, 0) for block in blocks)]
    kinds = {name: _kinds(name) for name in set(outline.names)}
    tags = [name.partition(" ")[0] for name in outline.names]
    title = next((outline.starts[box] for box, tag in enumerate(tags) if tag == "h1"), -1)
    inside, dropped = [False], [False]
    for box in range(1, len(tags)):
        parent, tag, kind = outline.parents[box], tags[box], kinds[outline.names[box]]
        start, end = outline.starts[box], outline.ends[box]
        size, unlinked = sizes[end] - sizes[start], prose[end] - prose[start]
        in_content, is_links = inside[parent], unlinked < size / 2
        is_most = unlinked > 0.6 * prose[-1]
        if tag in _TEXT_TAGS or (start <= title < end and (is_most or tag != "nav")):
            drop = False
        elif kind & BITS["navigation"]:
            drop = is_links or (tag == "nav" and not is_most)
        elif in_content:
            is_beside = kind & BITS["aside"] and is_links
            is_clutter = kind & _CLUTTER and (is_links or (size < 300 and tag != "section"))
            drop = not is_most and bool(is_beside or is_clutter)
        else:
            is_landmark = tag in ("header", "footer", "aside") and tags[parent] == "body"
            is_menu = end <= title and unlinked < size / 5
            is_named = kind & (_AROUND_CONTENT | _CLUTTER) and (is_landmark or not is_most)
            drop = bool(is_named or is_menu)
        inside.append(in_content or tag in ("article", "section") or bool(kind & _CONTENT))
        dropped.append(dropped[parent] or drop)
    for block in blocks:
        block.kept = not dropped[block.box]
    _drop_comments(outline, [kinds[name] for name in outline.names], tags, prose)


def _drop_comments(outline: Outline, kinds: list[int], tags: list[str], prose: list[int]) -> None:
    """Under an article they are beside the point; in a thread they are the content."""
    if any(kind & BITS["thread"] for kind in kinds) or "article" not in tags:
        return
    for box, name in enumerate(outline.names):
        start, end = outline.starts[box], outline.ends[box]
        if "comments" in name.split() and prose[start] > max(400, prose[end] - prose[start]):
            for block in outline.blocks[start:end]:
                block.kept = False


def _kinds(name: str) -> int:
    kinds = 0
    for part in name.split():
        words = [word.lower() for word in WORD.findall(part)]
        if LAYOUT_WORDS.isdisjoint(words):
            found = 0
            for word in words:
                found |= WORD_BITS.get(word, 0)
            if found & _PARTS:
                found &= ~_ENDS  # "card-header" is the card's, not the site's
            if found & ~_CONTENT:
                found &= ~_CONTENT  # "main-menu"
            kinds |= found
    return kinds
