"""Where a job's results go: JSON Lines or CSV, to a file or to standard output."""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any, Protocol, TextIO

from tamis.cli.jobs.file_names import digest, page_address
from tamis.cli.tables import records, write_csv
from tamis.contract.errors import InvalidRequest

Json = dict[str, Any]
_FORMATS = ("markdown", "chunks", "text", "html", "rawHtml", "links", "images", "structured")


class Sink(Protocol):
    def add(self, result: Json) -> None: ...

    def close(self, job: Json | None) -> None:
        """`job` is None if the command was interrupted."""


def opened(path: Path | None) -> AbstractContextManager[TextIO]:
    return path.open("w", encoding="utf-8", newline="") if path else nullcontext(sys.stdout)


class JsonLines:
    def __init__(self, path: Path | None) -> None:
        self._files = ExitStack()
        self._file = self._files.enter_context(opened(path))

    def add(self, result: Json) -> None:
        line = json.dumps(result, ensure_ascii=False)
        # Many readers would take these for the end of a line.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        print(line, file=self._file, flush=True)

    def close(self, job: Json | None) -> None:
        self._files.close()


class ChunkLines(JsonLines):
    """A line a chunk. Its id stays while its page, headings and text do, wherever it moves."""

    def __init__(self, path: Path | None) -> None:
        super().__init__(path)
        self._written: set[str] = set()

    def add(self, result: Json) -> None:
        if "error" in result:
            return
        if "chunks" not in result:
            raise InvalidRequest("This job has no chunks. Start it with --format chunks.")
        url, address = result["url"], page_address(result["url"])
        if address in self._written:
            return
        self._written.add(address)
        copies: Counter[str] = Counter()
        page = {"url": url, "title": result["metadata"].get("title")}
        for position, chunk in enumerate(result["chunks"]):
            content = json.dumps([address, chunk["headings"], chunk["text"]])
            copies[content] += 1
            identity = digest(f"{content}{copies[content]}")[:32]
            super().add({"id": identity, **page, "position": position, **chunk})


class Csv:
    """Written at the end, when every column is known, and in the order of a batch's input."""

    def __init__(self, path: Path | None, inputs: list[dict[str, str]]) -> None:
        self._path = path
        self._inputs = inputs
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 - closed in `close`
        self._places: list[tuple[int, int]] = []  # each result's input, and offset in the spool
        self._columns: dict[str, None] = {}

    def add(self, result: Json) -> None:
        shared = {"url": result["url"], "fetchedAt": result.get("meta", {}).get("fetchedAt")}
        if error := result.get("error"):
            shared["error"] = f"{error['code']}: {error['message']}"
        content = {name: result[name] for name in _FORMATS if name in result}
        if content and "data" not in result:
            content = {"title": result["metadata"].get("title"), **content}
        rows = [content | record for record in records(result.get("data"))]
        self._columns |= dict.fromkeys(name for row in rows for name in row)
        self._places += [(index, self._spool.tell()) for index in result.get("inputs", [0])]
        self._spool.write(json.dumps([row | shared for row in rows]).encode() + b"\n")

    def close(self, job: Json | None) -> None:
        taken = {"url", "fetchedAt", "error", *self._columns}
        given = {
            name: f"input.{name}" if name in taken else name for c in self._inputs for name in c
        }
        columns = ["url", *given.values(), *self._columns, "fetchedAt", "error"]
        with self._spool:
            if job or self._path:
                with opened(self._path) as file:
                    write_csv(file, columns, self._rows(given))

    def _rows(self, given: dict[str, str]) -> Iterator[Json]:
        for index, offset in sorted(self._places):
            self._spool.seek(offset)
            cells = self._inputs[index] if self._inputs else {}
            for row in json.loads(self._spool.readline()):
                yield {given[name]: value for name, value in cells.items()} | row
