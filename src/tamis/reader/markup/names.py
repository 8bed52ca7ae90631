"""The classes and ids that a page uses. A selector costs a pass over the tree for each of its
parts, so the reader asks only for those that can match."""

from typing import cast

from turbohtml import Document, Element


class Names:
    def __init__(self, tree: Document) -> None:
        self._texts = {
            attribute: " ".join(set(cast("list[str]", tree.xpath(f"//@{attribute}"))))
            for attribute in ("class", "id")
        }
        self._classes = set(self._texts["class"].split())

    def selectors(self, classes: frozenset[str]) -> list[str]:
        return [f".{name}" for name in classes & self._classes]

    def containing(self, parts: tuple[str, ...]) -> list[str]:
        return [
            f"[{attribute}*={part}]"
            for attribute, text in self._texts.items()
            for part in parts
            if part in text
        ]


def select_any(tree: Document, selectors: list[str]) -> list[Element]:
    return tree.select(",".join(selectors)) if selectors else []
