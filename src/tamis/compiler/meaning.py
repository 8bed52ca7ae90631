"""What a field's name, hint and type say that it is, and how well a page's own names match."""

import re
from functools import lru_cache

from tamis.compiler.concept import SUFFIXES, Concept, concept_in, concept_named, phrases
from tamis.compiler.index.elements import words_of
from tamis.compiler.index.vocabulary import (
    HARMLESS_WORDS,
    NARROWING_WORDS,
    OPPOSITES,
    PART_WORDS,
    SUBJECT_WORDS,
)
from tamis.compiler.spelling import Words, counted, joined, spelled, without_filler
from tamis.extract.schema import Field

_OWN, _SAME, _NEAR, BROADER = 1.0, 0.9, 0.55, 0.25
_KIND_OF_TYPE = {
    "number": "amount",
    "integer": "count",
    "date": "date",
    "datetime": "date",
    "url": "link",
}
_QUOTED = re.compile(r"""["'“‘]([^"'”’]{2,40})["'”’]""")
_LONGEST_NAME = 6


class Meaning:
    def __init__(self, name: str, field: Field) -> None:
        self.field = field
        words = words_of(name)
        hint = without_filler(tuple(w for w in words_of(field.hint) if len(w) > 1))
        self._names: dict[str, float] = {}
        self._strengths: dict[tuple[str, bool], float] = {}
        bare = without_filler(words)
        self.is_compound = len(bare) > 1
        concept = concept_named(words)
        if concept is None and "." in name and bare[-1:] not in (("name",), ("title",)):
            concept = concept_named(words_of(name.rpartition(".")[2]))
        broader = None if concept or not bare else concept_named(bare[-1:])
        if broader and SUBJECT_WORDS.issuperset(bare[:-1]):
            concept, broader = broader, None
        hinted = concept_named(hint)
        if not (hinted or concept or concept_in(hint) is broader):
            hinted = concept_in(hint)
        if hinted and (concept is None or (hinted is not concept and len(hint) > 1)):
            concept, broader = hinted, None
        # `author_url` is a link, but not just any link.
        self.is_qualified = broader is not None
        self.qualifier = bare[:-1] if broader else ()
        self.concept = concept or broader or Concept("any", "")
        self._learn_names(words, hint, not self.is_qualified)
        self._own_words = set(map(spelled, (*words, *hint)))
        # What the hint adds to the name: "excluding VAT".
        self._details = set(map(spelled, hint)) - set(map(spelled, words)) if concept else set()
        self._never = {
            n
            for n in words_of(self.concept.never)
            if not any(w.startswith(n) for w in (*words, *hint))
        }
        self.kind = self._kind()
        self.pattern = re.compile(self.concept.pattern) if self.concept.pattern else None

    def _learn_names(self, words: Words, hint: Words, is_concept: bool) -> None:
        bare = without_filler(words)
        named = [(_OWN, words), (_OWN, bare), (_SAME, bare[::-1])]
        if len(bare) > 1 and bare[-1] in SUFFIXES:
            named.append((_SAME, bare[:-1]))
        named.append((_SAME, counted(words)))
        if len(bare) > 1 and self.is_qualified:
            named.append((_SAME if bare[-1] == "name" else _NEAR, bare[:-1]))
            named += [(_SAME, bare[:-1] + phrase) for phrase in phrases(self.concept.names)]
        named += [(_SAME if is_concept else BROADER, p) for p in phrases(self.concept.names)]
        named += [(_NEAR, phrase) for phrase in phrases(self.concept.near) if is_concept]
        named += [(_OWN, words_of(text)) for text in _QUOTED.findall(self.field.hint)]
        named.append((_SAME, hint))
        if not self.concept.names or self.is_qualified:
            named += [(0.8, hint[at : at + 2]) for at in range(len(hint) - 1)]
            named += [(0.7, (word,)) for word in hint if len(word) > 3]
        for strength, phrase in named:
            if key := joined(phrase):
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
        """How much it says for a value that it appearances right."""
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

    @property
    def may_be_the_subject(self) -> bool:
        """A `cheese_name` is the title of a page about a cheese. A `user_name` never is."""
        return self.is_qualified and PART_WORDS.isdisjoint(self.qualifier)

    def heeds_hint(self, label: str) -> float:
        """How much of the hint's detail a label of this field has; -1 if it says the opposite."""
        if not self._details or self.of_label(label) <= 0:
            return 0
        said = set(map(spelled, words_of(label)))
        for pair in map(set, OPPOSITES):
            if len(pair & self._details) == len(pair & said) == 1 and pair <= said | self._details:
                return -1
        return len(said & self._details) / len(self._details)

    def is_narrowed_by(self, label: str) -> bool:
        """`Weight limit` and `Battery weight` hold the field's name, and mean something else."""
        if not 0 < self.of_label(label) <= 0.8:
            return False
        words = without_filler(words_of(label.partition("(")[0]))
        named = {
            at
            for start in range(len(words))
            for end in range(start + 1, len(words) + 1)
            if joined(words[start:end]) in self._names
            for at in range(start, end)
        }
        others = [
            word
            for at, word in enumerate(words)
            if at not in named
            and spelled(word) not in self._own_words
            and word not in HARMLESS_WORDS | SUBJECT_WORDS
            and word.isalpha()
        ]
        # Any part of a thing has a measure of its own: a `seat height`.
        is_measure = self.concept.kind in ("amount", "year")
        is_contact = self.kind in ("phone", "email", "site", "address")  # a `company website`
        return bool(named) and any(
            word in NARROWING_WORDS or is_measure or (concept_named((word,)) and not is_contact)
            for word in others
        )

    def names_another(self, name: str) -> bool:
        """Whether a class plainly says that its element is something else."""
        concept = concept_named(words_of(name)[-1:])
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
        names, bare = self._names, without_filler(words)
        if whole := names.get(joined(words)) or 0.95 * names.get(joined(bare), 0):
            return whole
        if len(bare) > 1 and bare[-1] == "name" and (whole := names.get(joined(bare[:-1]), 0)):
            return 0.95 * whole
        if self.kind in ("count", "amount", "any") and (
            whole := names.get(joined(counted(words)), 0)
        ):
            return 0.95 * whole
        known = [names.get(spelled(word), 0) for word in bare]
        if known and all(known) and self._never.isdisjoint(words):
            return 0.95 * max(known)
        if len(bare) > _LONGEST_NAME:
            return 0
        best = 0.0
        for start in range(len(bare)):
            for end in range(start + 1, min(start + 3, len(bare)) + 1):
                part = joined(bare[start:end])
                if len(part) > 2 and part in names and part != "now":
                    share = 0.3 + 0.3 * (end - start) / len(bare) + 0.15 * (end == len(bare))
                    best = max(best, names[part] * (share + 0.2 * is_code))
        if not best and is_code:
            glued = joined(bare)
            best = max((0.5 * s for n, s in names.items() if len(n) > 4 and n in glued), default=0)
        if self._never.isdisjoint(words):
            return min(best, 0.8)
        return -1 if best or not is_code else 0


@lru_cache(maxsize=400)
def _shared(name: str, field: Field) -> Meaning:
    return Meaning(name, field)


def meaning_of(name: str, field: Field) -> Meaning:
    meaning = _shared(name, field)
    if len(meaning._strengths) > 20_000:
        meaning._strengths.clear()
    return meaning
