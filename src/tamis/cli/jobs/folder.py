"""A folder of Markdown files that a later crawl brings up to date."""

import hashlib
import json
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from tamis.cli.inputs import read_json
from tamis.cli.jobs import llms
from tamis.cli.jobs.file_names import digest, file_name, literal_file_name, page_address
from tamis.cli.jobs.sinks import Json
from tamis.cli.output import note, show_json, warn

MANIFEST = ".tamis.json"
_SUMMARIES = ".tamis-summaries.json"  # the digests of the files that are about the whole folder
_NAMED = 20
_GONE = (404, 410)


def _without_time(document: str) -> str:
    return re.sub(r"(?m)^fetchedAt: .*\n", "", document, count=1)


def _document(result: Json) -> str:
    front = {"url": result["url"], "title": result["metadata"].get("title")}
    front |= {"fetchedAt": result["meta"]["fetchedAt"], "data": result.get("data")}
    lines = [f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in front.items() if v is not None]
    # JSON is YAML, but for the characters that YAML reads as line ends or forbids.
    head = re.sub("[\x7f-\x9f\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", "\n".join(lines))
    return f"---\n{head}\n---\n\n{result['markdown']}\n"


def _digest_of_page(file: Path) -> str | None:
    if not file.is_file():
        return None
    return digest(_without_time(file.read_bytes().decode(errors="replace")))


def _digest_of_file(file: Path) -> str | None:
    if not file.is_file():
        return None
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _drafted(file: Path, parts: Iterable[str]) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(".draft")
    with draft.open("wb") as content:
        content.writelines(part.encode(errors="replace") for part in parts)
    return draft


def _put_in_place(draft: Path, file: Path, is_edited: bool) -> None:
    if is_edited:
        names = (file.with_name(f"{file.name}.edited-{number}") for number in count(1))
        kept = file.rename(next(name for name in names if not name.exists()))
        warn([f"{file} was not as Tamis left it, so that copy is now {kept.name}"])
    draft.replace(file)


class Folder:
    """`origin` names the crawl and its filters. Only its own pages can count as removed.

    Pages are known by `page_address`, and an entry's `url` is how the site spelt that.
    """

    def __init__(self, path: Path, origin: str) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path, self._origin = path, origin
        self._before = self._read_manifest()
        self._now: dict[str, Json] = {}
        self._respelt: dict[str, Json] = {}  # results that wait for the spelling of last time
        self._linked_from: dict[str, str] = {}
        self._failed: set[str] = set()
        self._gone: set[str] = set()

    def _read_manifest(self) -> dict[str, Json]:
        """An older folder has a file of its own for `index.html`, which is moved or merged."""
        stored = read_json(self._path / MANIFEST) if (self._path / MANIFEST).exists() else {}
        pages: dict[str, Json] = {}
        for url, entry in stored.items():
            address, name = page_address(url), file_name(url)
            old, new = self._path / literal_file_name(url), self._path / name
            if address != url and old.is_file() and not new.exists():
                new.parent.mkdir(parents=True, exist_ok=True)
                old.rename(new)
            elif address != url and _digest_of_page(old) == entry["digest"]:
                old.unlink()
            if address == url or address not in stored:
                via = entry.get("via") and page_address(entry["via"])
                pages[address] = {"url": url} | entry | {"file": name, "via": via}
        return pages

    def add(self, result: Json) -> None:
        url, address = result["url"], page_address(result["url"])
        if error := result.get("error"):
            (self._gone if error["details"].get("status") in _GONE else self._failed).add(address)
            return
        is_known = address in self._before
        if is_known and (not result["markdown"].strip() or result["meta"].get("pageClass")):
            note(f"failed: {url}: it came back empty, or as an error or a login page")
            self._failed.add(address)
            return
        for link in result.get("links", []):
            if (linked := page_address(link.partition("#")[0])) != address:
                self._linked_from.setdefault(linked, address)
        if is_known and self._before[address]["url"] != url:
            self._respelt[address] = result
        elif self._now.get(address, {"url": url})["url"] == url:
            self._write(address, result)

    def _write(self, address: str, result: Json) -> None:
        document, name = _document(result), file_name(address)
        ours = (self._now.get(address) or self._before.get(address, {})).get("digest")
        self._now[address] = entry = {
            "url": result["url"],
            "file": name,
            "digest": digest(_without_time(document)),
            "origin": self._origin,
            "via": self._linked_from.get(address),
            "description": result["metadata"].get("description"),
        }
        file = self._path / name
        on_disk = _digest_of_page(file)
        if on_disk is None or entry["digest"] not in (on_disk, ours):
            _put_in_place(_drafted(file, [document]), file, on_disk not in (None, ours))

    def close(self, job: Json | None) -> None:
        if job is None:
            return  # the manifest stands, so that the resumed run reports on the whole crawl
        before, now = self._before, self._now
        for address, result in self._respelt.items():
            if address not in now:
                self._write(address, result)
        unlinked = sum(page["via"] is None for page in now.values())  # the start page is one
        read_sitemaps = unlinked > 1 and not job["warnings"]
        removed = [a for a in before if a not in now and self._is_removed(a, job, read_sitemaps)]
        changed = [a for a in now if a in before and before[a]["digest"] != now[a]["digest"]]
        report = {
            "new": [now[address] for address in now if address not in before],
            "changed": [now[address] for address in changed],
            "removed": [before.pop(address) for address in removed],
        }
        files_now = {page["file"] for page in now.values()}
        for page in report["removed"]:
            # A file that someone has edited is theirs.
            file = self._path / page["file"]
            if _digest_of_page(file) == page["digest"] and page["file"] not in files_now:
                file.unlink()
        manifest = self._path / MANIFEST
        _drafted(manifest, [json.dumps(before | now, indent=0)]).replace(manifest)
        self._report(report, is_first=not before and not removed)

    def _report(self, report: dict[str, list[Json]], is_first: bool) -> None:
        changes: Json = {}
        for kind, pages in report.items():
            pages.sort(key=lambda page: page["url"])
            changes[kind] = [{"url": page["url"], "file": page["file"]} for page in pages]
            for page in [] if is_first else pages[:_NAMED]:
                note(f"{kind}: {page['url']}")
        changes["unchanged"] = same = len(self._now) - len(report["new"]) - len(report["changed"])
        self._write_summaries(changes)
        show_json(changes)
        counts = [f"{len(pages)} {kind}" for kind, pages in report.items()]
        note(f"{', '.join(counts)}, {same} unchanged, in {self._path}")

    def _write_summaries(self, changes: Json) -> None:
        folder, record = self._path, self._path / _SUMMARIES
        listed = [
            llms.Listed(page["url"], page["file"], page.get("description") or "")
            for page in (self._before | self._now).values()
            if (folder / page["file"]).is_file()
        ]
        pages = llms.in_order(listed)
        summaries: dict[str, Iterable[str]] = {
            "llms.txt": llms.index_text(folder, pages),
            "llms-full.txt": llms.full_text(folder, pages),
            "changes.json": [json.dumps(changes, ensure_ascii=False, indent=2), "\n"],
        }
        ours = read_json(record) if record.exists() else {}
        for name, parts in summaries.items():
            draft, on_disk = _drafted(folder / name, parts), _digest_of_file(folder / name)
            is_edited = on_disk not in (None, ours.get(name))
            ours[name] = _digest_of_file(draft)
            if ours[name] == on_disk:
                draft.unlink()
            else:
                _put_in_place(draft, folder / name, is_edited)
        _drafted(record, [json.dumps(ours)]).replace(record)

    def _is_removed(self, address: str, job: Json, read_sitemaps: bool) -> bool:
        """Not if the crawl was cut short, or if the page or the way to it failed."""
        if address in self._gone and address not in self._failed:
            return True
        saw_everything = job["kind"] == "crawl" and job["stopReason"] == "finished" and self._now
        if not saw_everything or self._before[address]["origin"] != self._origin:
            return False
        way: list[str] = []
        step: str | None = address
        while step and step not in way and step not in self._now:
            way.append(step)
            step = self._before.get(step, {}).get("via")
        # A page that no other led to came from a sitemap, which must have been read this time too.
        return not self._failed.intersection(way) and (step is not None or read_sitemaps)
