"""A folder of Markdown files that a later crawl brings up to date."""

import hashlib
import json
import re
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tamis.cli.inputs import read_json
from tamis.cli.jobs.sinks import Json
from tamis.cli.output import note, warn

MANIFEST = ".tamis.json"
_PLAIN = re.compile(r"[a-z0-9_][a-z0-9_.-]{0,79}")
_LONGEST_PATH = 180
_NAMED = 20
_GONE = (404, 410)


def file_name(url: str) -> str:
    """The same for a URL in every crawl, and no other URL's, even where names ignore case."""
    parts = urlsplit(url)
    *folders, last = unquote(parts.path or "/").split("/")[1:]
    names = [parts.netloc.replace(":", "_"), *folders, last or "index"]
    is_exact = not parts.query and last != "index" and "%" not in parts.path
    is_exact &= all(_PLAIN.fullmatch(name) and not name.endswith((".", ".md")) for name in names)
    if is_exact and len(path := "/".join(names)) <= _LONGEST_PATH:
        return f"{path}.md"
    slugs = [re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:40] or "_" for name in names[1:]]
    site = names[0] if _PLAIN.fullmatch(names[0]) else "_"
    identity = _digest(url.partition("://")[2])[:10]
    return f"{'/'.join([site, *slugs[:-1][:4], slugs[-1]])}~{identity}.md"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _without_time(document: str) -> str:
    return re.sub(r"(?m)^fetchedAt: .*\n", "", document, count=1)


def _document(result: Json) -> str:
    front = {"url": result["url"], "title": result["metadata"].get("title")}
    front |= {"fetchedAt": result["meta"]["fetchedAt"], "data": result.get("data")}
    lines = [f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in front.items() if v is not None]
    # JSON is YAML, but for the characters that YAML reads as line ends or forbids.
    head = re.sub("[\x7f-\x9f\u2028\u2029]", lambda c: f"\\u{ord(c[0]):04x}", "\n".join(lines))
    return f"---\n{head}\n---\n\n{result['markdown']}\n"


class Folder:
    """`origin` names the crawl and its filters. Only its own pages can count as removed."""

    def __init__(self, path: Path, origin: str) -> None:
        path.mkdir(parents=True, exist_ok=True)
        self._path, self._origin = path, origin
        self._before: dict[str, Json] = (
            read_json(path / MANIFEST) if (path / MANIFEST).exists() else {}
        )
        self._now: dict[str, Json] = {}
        self._linked_from: dict[str, str] = {}
        self._failed: set[str] = set()
        self._gone: set[str] = set()

    def add(self, result: Json) -> None:
        url = result["url"]
        if error := result.get("error"):
            (self._gone if error["details"].get("status") in _GONE else self._failed).add(url)
            return
        is_blank = url in self._before and not result["markdown"].strip()
        if is_blank or (url in self._before and result["meta"].get("pageClass")):
            note(f"failed: {url}: it came back empty, or as an error or a login page")
            self._failed.add(url)
            return
        document, name = _document(result), file_name(url)
        digest = _digest(_without_time(document))
        self._now[url] = {"file": name, "digest": digest, "origin": self._origin}
        self._now[url]["via"] = self._linked_from.get(url)
        for link in result.get("links", []):
            self._linked_from.setdefault(link.partition("#")[0], url)
        on_disk, ours = self._digest_on_disk(url), self._before.get(url, {}).get("digest")
        if on_disk is None or digest not in (on_disk, ours):
            self._write(self._path / name, document, is_edited=on_disk not in (None, ours))

    def _write(self, file: Path, document: str, is_edited: bool) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(".draft")
        draft.write_bytes(document.encode(errors="replace"))
        if is_edited:
            names = (file.with_name(f"{file.name}.edited-{number}") for number in count(1))
            kept = file.rename(next(name for name in names if not name.exists()))
            warn([f"{file} was not as Tamis left it, so that copy is now {kept.name}"])
        draft.replace(file)

    def close(self, job: Json | None) -> None:
        if job is None:
            return  # the manifest stands, so that the resumed run reports on the whole crawl
        before, now = self._before, self._now
        unlinked = sum(page["via"] is None for page in now.values())  # the start page is one
        read_sitemaps = unlinked > 1 and not job["warnings"]
        removed = [
            url for url in before if url not in now and self._is_removed(url, job, read_sitemaps)
        ]
        report = {
            "new": [url for url in now if url not in before],
            "changed": [u for u in now if u in before and before[u]["digest"] != now[u]["digest"]],
            "removed": removed,
        }
        files_now = {page["file"] for page in now.values()}
        for url in removed:
            # A file that someone has edited is theirs.
            if (
                self._digest_on_disk(url) == before.pop(url)["digest"]
                and file_name(url) not in files_now
            ):
                (self._path / file_name(url)).unlink()
        draft = self._path / ".draft"
        draft.write_text(json.dumps(before | now, indent=0))
        draft.replace(self._path / MANIFEST)
        for kind, urls in report.items() if before or removed else ():
            for url in urls[:_NAMED]:
                note(f"{kind}: {url}")
        counts = [f"{len(urls)} {kind}" for kind, urls in report.items()]
        same = len(now) - len(report["new"]) - len(report["changed"])
        note(f"{', '.join(counts)}, {same} unchanged, in {self._path}")

    def _digest_on_disk(self, url: str) -> str | None:
        file = self._path / file_name(url)
        if not file.is_file():
            return None
        return _digest(_without_time(file.read_bytes().decode(errors="replace")))

    def _is_removed(self, url: str, job: Json, read_sitemaps: bool) -> bool:
        """Not if the crawl was cut short, or if the page or the way to it failed."""
        if url in self._gone:
            return True
        saw_everything = job["kind"] == "crawl" and job["stopReason"] == "finished" and self._now
        if not saw_everything or self._before[url]["origin"] != self._origin:
            return False
        way: list[str] = []
        step: str | None = url
        while step and step not in way and step not in self._now:
            way.append(step)
            step = self._before.get(step, {}).get("via")
        # A page that no other led to came from a sitemap, which must have been read this time too.
        return not self._failed.intersection(way) and (step is not None or read_sitemaps)
