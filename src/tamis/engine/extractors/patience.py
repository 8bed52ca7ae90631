"""Bounds the cost of looking again for what was not found, without ever giving up on it."""

from collections import OrderedDict
from collections.abc import Hashable
from zlib import crc32

from tamis.page.source import Source

_HELD = 4096
_EAGER = 4


class Patience:
    """A question is looked into on its first few pages, then on its 8th, its 16th and so on."""

    def __init__(self) -> None:
        self._seen: OrderedDict[Hashable, tuple[int, int, str | None, bool]] = OrderedDict()

    def is_due(self, question: Hashable, source: Source) -> bool:
        count, body, url, was_due = self._seen.pop(question, (0, None, None, False))
        mark = crc32(source.body)
        is_new = mark != body
        count += is_new
        is_turn = is_new and (count <= _EAGER or count.bit_count() == 1)
        # The same address again with other content may be the page as a browser renders it.
        is_rendered = is_new and was_due and url == source.url
        self._seen[question] = count, mark, source.url, is_turn
        if len(self._seen) > _HELD:
            self._seen.popitem(last=False)
        return is_turn or is_rendered

    def forget(self, question: Hashable) -> None:
        self._seen.pop(question, None)
