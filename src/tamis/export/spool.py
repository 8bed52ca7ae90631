"""Keeps results on disk until a job ends, to give them back in order."""

import json
import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def places_of(result: Json) -> list[float]:
    """Where it goes: at each of a batch's inputs, at its place in a list, or else last."""
    return result.get("inputs") or [result.get("position", math.inf)]


class Spool:
    """`folder` holds the temporary file. The system's own folder for those may be in memory."""

    def __init__(self, folder: Path | None = None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - closed in `close`
        self._offsets: list[tuple[float, int]] = []
        self._size = 0

    def add(self, item: Any, places: Iterable[float]) -> None:
        self._offsets += [(place, self._size) for place in places]
        self._size += self._file.write(json.dumps(item).encode() + b"\n")

    def __iter__(self) -> Iterator[tuple[float, Any]]:
        """Each place and its item. Items of one place are in the order that they came."""
        self._offsets.sort()
        for place, offset in self._offsets:
            self._file.seek(offset)
            yield place, json.loads(self._file.readline())

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, it would fail to write what nobody will read
            self._file.close()
