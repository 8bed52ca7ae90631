"""The things that people ask for, as the tables in `concepts/` list them, found by any name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tamis.compiler.index.elements import words_of
from tamis.compiler.spelling import Words, counted, joined, without_filler

SUFFIXES = ("name", "count", "number", "num", "nr", "no", "list", "usd", "eur", "gbp", "kg", "cm")


@dataclass(frozen=True, slots=True)
class Concept:
    kind: str
    names: str
    near: str = ""
    never: str = ""
    pattern: str = ""
    members: str = ""
    modest: bool = False


def phrases(listed: str) -> list[Words]:
    return [words_of(phrase) for phrase in listed.split(",") if phrase.strip()]


@cache
def _concepts_by_name() -> dict[str, Concept]:
    """A name that heads one concept and is a synonym in another means the first."""
    files = Path(__file__).with_name("concepts").glob("*.toml")
    concepts = [
        Concept(**entry)
        for file in sorted(files, key=lambda file: (file.stem != "common", file.stem))
        for entry in tomllib.loads(file.read_text("utf-8"))["concept"]
    ]
    found: dict[str, Concept] = {}
    for most in (1, None):
        for concept in concepts:
            for phrase in phrases(concept.names)[:most]:
                found.setdefault(joined(phrase), concept)
    return found


def concept_named(words: Words) -> Concept | None:
    known, bare = _concepts_by_name(), without_filler(words)
    spellings = [words, bare, bare[::-1], *([bare[:-1]] if bare and bare[-1] in SUFFIXES else [])]
    concept = next((known[key] for s in spellings if (key := joined(s)) in known), None)
    if concept is None and (things := counted(words)):
        concept = known.get(joined(things))
        return concept if concept and concept.kind in ("count", "amount") else Concept("count", "")
    return concept


def concept_in(hint: Words) -> Concept | None:
    parts = [hint[at : at + size] for size in (2, 1) for at in range(len(hint) - size + 1)]
    found = list(filter(None, map(concept_named, parts)))
    # "The name of the maker" is no title.
    return next(
        (concept for concept in found if concept.kind != "title"), found[0] if found else None
    )
