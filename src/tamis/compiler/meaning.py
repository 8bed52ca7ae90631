"""What a field's name, hint and type say that it is, and how well a page's own names match."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from tamis.compiler.outline import words_of
from tamis.compiler.vocabulary import FILLER_WORDS
from tamis.extract.schema import Field

Words = tuple[str, ...]
_OWN, _SAME, _NEAR, _BROADER = 1.0, 0.9, 0.55, 0.25
_KIND_OF_TYPE = {
    "number": "amount",
    "integer": "count",
    "date": "date",
    "datetime": "date",
    "url": "link",
}
_SUFFIXES = ("name", "count", "number", "num", "nr", "no", "list", "usd", "eur", "gbp", "kg", "cm")
_QUOTED = re.compile(r"""["'“‘]([^"'”’]{2,40})["'”’]""")
_LONGEST_NAME = 6


@dataclass(frozen=True, slots=True)
class Concept:
    """An entry of `concepts.toml`."""

    kind: str
    names: str
    near: str = ""
    never: str = ""
    pattern: str = ""
    members: str = ""
    modest: bool = False


def _phrases(listed: str) -> list[Words]:
    return [words_of(phrase) for phrase in listed.split(",") if phrase.strip()]


def _bare(words: Words) -> Words:
    return tuple(word for word in words if word not in FILLER_WORDS) or words


@cache
def _concepts_by_name() -> dict[str, Concept]:
    """A name that heads one concept and is a synonym in another means the first."""
    table = tomllib.loads(Path(__file__).with_name("concepts.toml").read_text("utf-8"))
    concepts = [Concept(**entry) for entry in table["concept"]]
    found: dict[str, Concept] = {}
    for most in (1, None):
        for concept in concepts:
            for phrase in _phrases(concept.names)[:most]:
                found.setdefault("".join(phrase), concept)
    return found


def _concept_named(words: Words) -> Concept | None:
    known, bare = _concepts_by_name(), _bare(words)
    spellings = [words, bare, bare[::-1], *([bare[:-1]] if bare and bare[-1] in _SUFFIXES else [])]
    return next((known[key] for s in spellings if (key := "".join(s)) in known), None)


class Meaning:
    def __init__(self, name: str, field: Field) -> None:
        self.field = field
        words = words_of(name)
        hint = _bare(tuple(w for w in words_of(field.hint) if len(w) > 1))
        self._names: dict[str, float] = {}
        self._strengths: dict[tuple[str, bool], float] = {}
        bare = _bare(words)
        self.is_compound = len(bare) > 1
        concept = _concept_named(words)
        if concept is None and "." in name and bare[-1:] not in (("name",), ("title",)):
            concept = _concept_named(words_of(name.rpartition(".")[2]))
        hinted = _concept_named(hint) or (None if concept else _concept_in(hint))
        if hinted and (concept is None or (hinted is not concept and len(hint) > 1)):
            concept = hinted
        broader = None if concept or not bare else _concept_named(bare[-1:])
        # `author_url` is a link, but not just any link; `player_name` may well be the title.
        self.is_qualified = broader is not None and broader.kind != "title"
        self.concept = concept or broader or Concept("any", "")
        self._learn_names(words, hint, concept is not None or not self.is_qualified)
        self._never = {
            n
            for n in words_of(self.concept.never)
            if not any(w.startswith(n) for w in (*words, *hint))
        }
        self.kind = self._kind()
        self.pattern = re.compile(self.concept.pattern) if self.concept.pattern else None

    def _learn_names(self, words: Words, hint: Words, is_concept: bool) -> None:
        bare = _bare(words)
        named = [(_OWN, words), (_OWN, bare), (_SAME, bare[::-1])]
        if len(bare) > 1 and bare[-1] in _SUFFIXES:
            named.append((_SAME, bare[:-1]))
        if len(bare) > 1 and self.is_qualified:
            named.append((_NEAR, bare[:-1]))
            named += [(_SAME, bare[:-1] + phrase) for phrase in _phrases(self.concept.names)]
        named += [(_SAME if is_concept else _BROADER, p) for p in _phrases(self.concept.names)]
        named += [(_NEAR, phrase) for phrase in _phrases(self.concept.near) if is_concept]
        named += [(_OWN, words_of(text)) for text in _QUOTED.findall(self.field.hint)]
        named.append((_SAME, hint))
        if not self.concept.names or self.is_qualified:
            named += [(0.8, hint[at : at + 2]) for at in range(len(hint) - 1)]
            named += [(0.7, (word,)) for word in hint if len(word) > 3]
        for strength, phrase in named:
            if key := "".join(phrase):
                self._names[key] = max(strength, self._names.get(key, 0))

    def _kind(self) -> str:
        kind, typed = self.concept.kind, _KIND_OF_TYPE.get(self.field.type)
        if typed == "link":
            return kind if kind in ("image", "site") else "link"
        if typed == "date" or (typed and kind in ("any", "name", "prose", "title", "stock")):
            return typed
        return kind

    @property
    def is_generic(self) -> bool:
        """Any page at all has a title, a description, an address and a picture."""
        return self.kind in ("title", "prose", "link", "image") and not self.is_qualified

    @property
    def distinctness(self) -> float:
        """How much it says for a value that it looks right."""
        if self.is_qualified or self.concept.modest or not self.concept.names:
            return 0.3
        return 1.4 if self.kind in ("phone", "email") else 1

    @property
    def is_volatile(self) -> bool:
        """A shop's embedded data may lag behind the price and the stock that it shows."""
        return self.kind.endswith("money") or self.kind == "stock"

    @property
    def clues(self) -> list[str]:
        """Words that a page which has this field is likely to hold."""
        return [name for name, strength in self._names.items() if strength >= _SAME][:3]

    def of_label(self, text: str) -> float:
        """From 1, the field's very name, down to -1, the name of something else."""
        return self._cached(text, False)

    def of_name(self, text: str) -> float:
        """The same for a class, an id or a key, where words are often run together."""
        return self._cached(text, True)

    def names_another(self, name: str) -> bool:
        """Whether a class plainly says that its element is something else."""
        concept = _concept_named(words_of(name)[-1:])
        return concept is not None and concept is not self.concept and self.of_name(name) <= 0

    def affinity(self, text: str) -> float:
        return 0.7 * max(self.of_name(text), 0)

    def _cached(self, text: str, is_code: bool) -> float:
        strength = self._strengths.get((text, is_code))
        if strength is None:
            strength = self._strength(words_of(text), is_code) if len(text) < 80 else 0
            if 0 <= strength < _SAME and "(" in text and not is_code:
                parts = [part for part in re.split(r"[()]", text) if part.strip()]
                strength = max([strength, *(0.92 * self.of_label(part) for part in parts)])
            self._strengths[text, is_code] = strength
        return strength

    def _strength(self, words: Words, is_code: bool) -> float:
        names, bare = self._names, _bare(words)
        if whole := names.get("".join(words)) or 0.95 * names.get("".join(bare), 0):
            return whole
        if len(bare) > 1 and bare[-1] == "name" and (whole := names.get("".join(bare[:-1]), 0)):
            return 0.95 * whole
        if bare and all(word in names for word in bare) and self._never.isdisjoint(words):
            return 0.95 * max(names[word] for word in bare)
        if len(bare) > _LONGEST_NAME:
            return 0
        best = 0.0
        for start in range(len(bare)):
            for end in range(start + 1, min(start + 3, len(bare)) + 1):
                part = "".join(bare[start:end])
                if len(part) > 2 and part in names and part != "now":
                    share = 0.3 + 0.3 * (end - start) / len(bare) + 0.15 * (end == len(bare))
                    best = max(best, names[part] * (share + 0.2 * is_code))
        if not best and is_code:
            glued = "".join(bare)
            best = max((0.5 * s for n, s in names.items() if len(n) > 4 and n in glued), default=0)
        if self._never.isdisjoint(words):
            return min(best, 0.8)
        return -1 if best or not is_code else 0


def _concept_in(hint: Words) -> Concept | None:
    parts = [hint[at : at + size] for size in (2, 1) for at in range(len(hint) - size + 1)]
    found = list(filter(None, map(_concept_named, parts)))
    # "The name of the maker" is no title.
    return next(
        (concept for concept in found if concept.kind != "title"), found[0] if found else None
    )


@lru_cache(maxsize=400)
def _shared(name: str, field: Field) -> Meaning:
    return Meaning(name, field)


def meaning_of(name: str, field: Field) -> Meaning:
    meaning = _shared(name, field)
    if len(meaning._strengths) > 20_000:
        meaning._strengths.clear()
    return meaning
