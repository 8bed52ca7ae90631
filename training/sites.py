"""The labelled sites that the compiler learns from, all in one form.

A site has `fields` (for each key, its `names` and perhaps a `hint`), `is_list`, and `pages`, each
with `url`, `html` and `expected`. They come from the shared sets, from `model_labels/`, and from
`synthetic/`.

`model_labels/` holds labels that a language model wrote for more of the shared pages. They carry no
page text: a value is its start and length in `flat_text`. A list has only a few of its rows
labelled, and `records` is its length, or 0 if that is not known. `more_names` are further names for
the fields that the shared labels have.
"""

import json
import lzma
import sys
import zlib
from pathlib import Path

import turbohtml
from folds import FOLDS, fold_of

from tamis.page.text import visible_text

SETS = (
    "asked", "asked-lists", "records", "listings", "lists", "swde", "products", "recipes",
    "redesigns", "redesigns-plain",
)  # fmt: skip
SYNTHETIC_SITES, SMALL_SITES = 1200, 2000


def use_scorer(shared):
    """Makes the shared scorer, which says what counts as right, importable as `extraction`."""
    sys.path.append(str(shared / "checks"))


def read_pages(path):
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def flat_text(html):
    from extraction import plain

    return plain(visible_text(turbohtml.parse(html).select_one("body")))


def pages_by_id(shared, ids):
    """An id is a file under `data/`, less its suffix, and a line's number."""
    found = {}
    for name in sorted({one.partition(":")[0] for one in ids}):
        if (path := shared / "data" / f"{name}.jsonl.xz").exists():
            numbered = ((f"{name}:{at}", page) for at, page in enumerate(read_pages(path)))
            found |= {one: page for one, page in numbered if one in ids}
    return found


def rows_of(page):
    return page["expected"] if isinstance(page["expected"], list) else [page["expected"]]


def shared_sites(shared):
    for kind in SETS:
        for path in sorted((shared / "data/extraction" / kind).glob("*.jsonl.xz")):
            pages = read_pages(path)
            keys = dict.fromkeys(key for page in pages for row in rows_of(page) for key in row)
            other = pages[0].get("other", {})
            yield {
                "set": kind,
                "name": path.name.removesuffix(".jsonl.xz"),
                "fold": fold_of(pages[0]["url"]),
                "fields": {
                    key: {"names": [key, other[key]] if key in other else [key]} for key in keys
                },
                "is_list": isinstance(pages[0]["expected"], list),
                "pages": pages,
            }


def model_labelled_sites(shared):
    files = sorted(Path(__file__).with_name("model_labels").glob("*.jsonl"))
    entries = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    pages = pages_by_id(shared, {entry["page"] for entry in entries})
    for entry in entries:
        page, is_list = pages[entry["page"]], "records" in entry
        flat = flat_text(page["html"])
        if zlib.crc32(flat.encode()) != entry["checksum"]:
            raise SystemExit(f"The text of {entry['page']} is not what was labelled.")
        keys = [names[0] for names in entry["names"]]
        rows = [
            dict(zip(keys, (_label(one, flat) for one in row), strict=True))
            for row in entry["rows"]
        ]
        labelled = {
            "url": page["url"],
            "html": page["html"],
            "expected": rows if is_list else rows[0],
        }
        yield {
            "set": "more-lists" if is_list else "more",
            "name": entry["page"],
            "fold": fold_of(page["url"]),
            "fields": {names[0]: {"names": names} for names in entry["names"]},
            "is_list": is_list,
            "more_names": entry.get("more_names", {}),
            "pages": [labelled | ({"records": entry["records"]} if is_list else {})],
        }


def _label(spans, flat):
    if isinstance(spans, dict):
        return {"all": _label(spans["all"], flat)}
    return [flat[start : start + length] for start, length in spans]


def synthetic_sites():
    import synthetic

    for seed in range(SYNTHETIC_SITES + SMALL_SITES):
        site = (synthetic.site if seed < SYNTHETIC_SITES else synthetic.small_site)(seed)
        yield site | {"set": "synthetic", "name": str(seed), "fold": seed % FOLDS}


def all_sites(shared):
    use_scorer(shared)
    sites = {f"extraction/{s['set']}/{s['name']}:0": s for s in shared_sites(shared)}
    others = []
    for site in model_labelled_sites(shared):
        if site["name"].startswith("extraction/asked/"):
            _extend(sites[site["name"]], site)
        else:
            others.append(site)
    return [*sites.values(), *others, *synthetic_sites()]


def _extend(site, more):
    """Gives a site of one page further names for its fields, and further fields."""
    for key in site["fields"].keys() & more["more_names"].keys():
        site["fields"][key]["names"] += more["more_names"][key]
    for key, label in more["pages"][0]["expected"].items():
        if key not in site["fields"]:
            site["fields"][key] = more["fields"][key] | {"is_added": True}
            site["pages"][0]["expected"][key] = label


def is_array(site, key):
    return any(isinstance(row.get(key), dict) for page in site["pages"] for row in rows_of(page))
