"""Loads the word data: facts, subjects, filler words and translations."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Fact:
    """Something a page can say about its record. `near` holds facts that only look like it."""

    key: str
    kind: str
    labels: tuple
    names: tuple = ()
    near: tuple = ()


def _rows(name):
    lines = (DATA / name).read_text("utf-8").splitlines()
    return [line.split("|") for line in lines if not line.startswith("#")]


def _parts(text):
    return tuple(part for part in text.split(";") if part)


def _labelled(label, kind):
    key = label.lower().replace("-", " ").replace(" ", "_")
    if kind.startswith("count") and len(kind.split()) == 3:
        noun = label.lower()
        labels = (label, f"No. of {noun}", f"Number of {noun}")
        return Fact(key, f"{kind} {noun}", labels, (f"num {noun}", f"{noun} count"))
    return Fact(key, kind, (label,))


def _fact(key, kind, labels, names, near):
    plain = "int " + " ".join(kind.split()[1:3]) if kind.startswith("count") else kind
    pairs = (entry.partition("=") for entry in _parts(near))
    alike = tuple(_labelled(label, other or plain) for label, _, other in pairs)
    return Fact(key, kind, _parts(labels), _parts(names), alike)


def _toml(name):
    return tomllib.loads((DATA / name).read_text("utf-8"))


FACTS = {row[0]: _fact(*row) for row in _rows("facts.txt")}
ONE_OFFS = [_labelled(x, kind) for kind, labels in _rows("one_offs.txt") for x in _parts(labels)]
SUBJECTS = _toml("subjects.toml")
WORDS = {key: text.split(",") for key, text in _toml("words.toml").items()}

_TRANSLATIONS = _rows("languages.txt")
LANGUAGES = {
    code: {row[0]: _parts(row[column]) for row in _TRANSLATIONS if row[column]}
    for column, code in enumerate(_TRANSLATIONS[0][1:], 1)
}
