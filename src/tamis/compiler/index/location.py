"""A place on a page where a value could stand."""

from dataclasses import dataclass

from tamis.compiler.index.elements import IndexedElement
from tamis.extract.spec import Rule
from tamis.extract.wording import fold
from tamis.page.text import collapse

_TYPEWRITER = str.maketrans("‘’“”–—", "''\"\"--", " \u200b\u200e\u200f\xad")


def key_of(text: str) -> str:
    """Equal for texts that differ only as a person's typing of them might."""
    return fold(collapse(text)).translate(_TYPEWRITER)


@dataclass(slots=True, eq=False)
class Location:
    text: str
    box: IndexedElement | None = None
    start: int = 0  # in text_nodes
    end: int = 0
    extract: str = "text"
    rule: Rule | None = None  # for what no selector reaches
    name: str = ""  # an attribute's name, or a key in embedded data
    label: str = ""
    label_extract: str = "text"  # what to take from the label's cell to get this text
    after: str | None = None
    before: str | None = None
    anchor: IndexedElement | None = (
        None  # the element that it follows, if it is a run of text after one
    )
    is_label: bool = False
    count: int = 1  # how many values stand at an embedded path
    rank: int = 0  # of a JSON-LD item: 0 is what the page is about, 2 is the site itself

    @property
    def origin(self) -> str:
        if self.rule and self.rule.source:
            return self.rule.source
        return "attribute" if self.extract.startswith("attr:") else "text"
