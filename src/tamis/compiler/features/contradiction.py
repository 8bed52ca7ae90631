"""The few cases in which a page plainly says that a value is something other than the field.

The scorer finds `Weight limit` close to `weight`, as it is. Only these words tell that it is not.
"""

# ruff: noqa: SIM905

import re
from collections.abc import Iterable

from tamis.compiler.candidates.candidate import Value
from tamis.compiler.features.context import SLOTS
from tamis.compiler.features.query import FieldQuery, Words, in_english, phrases_in
from tamis.compiler.index.elements import words_of

# With one of these, a name is the name of another measure or another amount.
_NARROWING = frozenset(
    "limit max maximum minimum load compatible suitable shipping delivery postage deposit member "
    "trade wholesale installment instalment tolerance".split()
)
_DIGIT = re.compile(r"\d")
_MEASURES = frozenset("price cost weight height width depth length size brand".split())


def lead_of(value: Value) -> Words:
    """The few words of its own text just before its first number: `was`, or `delivery from`."""
    digit = _DIGIT.search(value.text)
    lead = value.location.text[: value.offset + digit.start()] if digit else ""
    return in_english(words_of(_DIGIT.split(lead)[-1])[-3:])


def is_contradicted(query: FieldQuery, value: Value, texts: tuple[str, ...]) -> bool:
    """`texts` are those around the value, one for each of `SLOTS`."""
    own = {*query.name, *query.hint}
    label = in_english(words_of(texts[SLOTS.index("label")])) or lead_of(value)
    synonyms = query.concept.same if query.concept else frozenset()
    if "".join(label) in synonyms and not query.hint:
        return False
    if query.opposites.intersection(label) and not own.issuperset(label) and own & set(label):
        return not query.sides.intersection(label)
    if _MEASURES.isdisjoint(query.name[-1:]):
        return False
    if _NARROWING.isdisjoint(own):
        return not _NARROWING.isdisjoint(label)
    said = [word for text in texts for word in in_english(words_of(text))]
    is_named = not synonyms.isdisjoint(phrases_in(tuple(said)))
    return not is_named and _NARROWING.isdisjoint(said)


def is_anothers(name: str, names: Iterable[str], section: str) -> bool:
    """Whether it stands under the heading of another object: `billing`, for `shipping.city`."""
    heading = set(words_of(section))
    objects = {one.rpartition(".")[0] for one in names} - {""}
    named = {one for one in objects if heading.issuperset(words_of(one))}
    return bool(named) and name.rpartition(".")[0] not in named
