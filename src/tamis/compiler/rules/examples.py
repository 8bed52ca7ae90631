"""The examples proposer: finds each given value, and offers every rule that reaches it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tamis.compiler.evidence import Witness
from tamis.compiler.index.location import Location, key_of
from tamis.compiler.meaning import Meaning
from tamis.compiler.rules.options import (
    GUESSWORK,
    SHIFTING,
    array_rules_for,
    rules_for,
    unit_in,
    with_unit,
)
from tamis.compiler.rules.verify import Case, Option, choose
from tamis.compiler.weights import score_of
from tamis.extract.spec import Rule
from tamis.extract.transforms import FOR_TYPE

_MOST_SIGHTINGS = 14
_SEPARATORS = (",", ";", "|", "/", "·", "•", " and ", " & ", "\n")
_CHANCE_WORD = 4.0  # the cost of a mention in a sentence, when the value also stands alone
_NO_ACCIDENT = 16  # a text this long is not found twice by chance


def learn(meaning: Meaning, cases: Sequence[Case], samples: Sequence[Case] = ()) -> Rule | None:
    """The first cases count most: a later one that cannot be squared with them is left out."""
    shown = [case for case in cases if case.wanted]
    options = [option for case in shown[:4] for option in options_for(meaning, case)]
    best: tuple[int, Rule | None] = 0, None
    for count in range(len(cases), 0, -1):
        rule = choose(options, cases[:count], samples)
        served = sum(serves(rule, case) for case in shown) if rule else 0
        if rule and shown and serves(rule, shown[0]):
            for case in shown[4:count]:
                if not serves(rule, case) and len(options) < 2000:
                    options += options_for(meaning, case)
                    rule = choose(options, cases[:count], samples) or rule
            return rule
        if served > best[0]:
            best = served, rule
    return best[1]


def serves(rule: Rule, case: Case) -> bool:
    errors = (case.error(one) for one in (rule, *rule.fallbacks))
    first = next((error for error in errors if error is not None), None)
    return first < float("inf") if first is not None else not case.wanted


def options_for(meaning: Meaning, case: Case) -> list[Option]:
    index = case.index
    if case.record:
        locations = [
            location for part in case.record.parts for location in index.locations_in(part)
        ]
        keys = [key_of(location.text) for location in locations]
    else:
        locations, keys = index.locations, index.keys
    propose = _for_array if case.field.many else _for_value
    return list(propose(meaning, case, locations, keys))


def _for_value(
    meaning: Meaning, case: Case, locations: list[Location], keys: list[str]
) -> Iterator[Option]:
    wanted, witness = case.wanted[0], Witness.of(case.index)
    rated = []
    occurrences = wanted.occurrences(locations, keys)
    stands_alone = any(s.origin == "text" and key_of(s.text) == wanted.key for s, _ in occurrences)
    facts = [location for location, _ in occurrences if unit_in(location)]
    for location, cuts in occurrences:
        bonus, is_named = _standing(witness, meaning, location, bool(case.record))
        bonus -= _CHANCE_WORD * (stands_alone and _is_in_a_sentence(location, wanted.text))
        bonus -= SHIFTING * any(_holds_more_than(location, fact) for fact in facts)
        rated.append((cuts[0][0] - bonus, bonus, is_named, location, cuts))
    rated.sort(key=lambda one: one[0])
    for _, bonus, is_named, location, cuts in rated[:_MOST_SIGHTINGS]:
        reasoned = is_named or (len(wanted.key) >= _NO_ACCIDENT and cuts[0][0] < 1)
        rules = rules_for(case.index, location, meaning.affinity, case.record)
        if (unit := unit_in(location)) and (wanted.numbers or meaning.affinity(unit)):
            rules = with_unit(case.index, location, rules, unit, case.record)
        for cost, rule in rules:
            for cut_cost, change in [c for c in cuts if _is_template(case, c[1])][:2]:
                is_spare = reasoned and cost + cut_cost < GUESSWORK
                is_doubtful = bool(rule.label) and cost >= GUESSWORK
                yield Option(
                    cost + cut_cost - bonus, replace(rule, **change), is_spare, is_doubtful
                )


def _holds_more_than(location: Location, fact: Location) -> bool:
    """`3 beds 2 baths` gives its first number, whichever fact that is."""
    is_around = (
        location.origin == "text" and location.start <= fact.start and fact.end < location.end
    )
    return is_around and any(map(str.isdigit, location.text.replace(fact.text, "", 1)))


def _is_in_a_sentence(location: Location, value: str) -> bool:
    return location.origin == "text" and location.text.count(" ") > value.count(" ") + 4


def _is_template(case: Case, change: dict[str, Any]) -> bool:
    """In a list, words to cut by must be those of other records too."""
    literals = [
        text
        for key in ("after", "before")
        if (text := change.get(key)) and any(map(str.isalnum, text))
    ]
    return case.record is None or all(case.index.recurs(text.strip()) for text in literals)


def _standing(
    witness: Witness, meaning: Meaning, location: Location, in_record: bool
) -> tuple[float, bool]:
    """How much likelier this location is than others, and whether it bears the name."""
    candidate = witness.consider(meaning, location, anyway=True)
    assert candidate
    ignored = (
        "fit",
        "misfit",
        "telling",
        "is_label",
        *(("repeated", "distance") if in_record else ()),
    )
    features = {name: value for name, value in candidate.features.items() if name not in ignored}
    score = score_of(features)
    return 0.25 * max(min(score, 4), -10) + trust_in(meaning, location) * (
        score > -0.8
    ), score > -0.8


def trust_in(meaning: Meaning, location: Location) -> float:
    """Linked data outlives redesigns, and says the same on every page."""
    if meaning.is_volatile:
        return -1.0 * (location.origin in ("jsonld", "meta"))
    return 1.2 * (location.origin == "jsonld" and not location.rank and meaning.field.type != "url")


def _for_array(
    meaning: Meaning, case: Case, locations: list[Location], keys: list[str]
) -> Iterator[Option]:
    index, wanted = case.index, case.wanted
    witness = Witness.of(index)
    typed: dict[str, Any] = (
        {"transform": (FOR_TYPE[case.field.type],)} if case.field.type in FOR_TYPE else {}
    )
    sighted = [
        (location, [(0.0, typed)])
        for location in locations
        if location.count > 1 and location.origin in ("jsonld", "meta")
    ]
    is_listable = meaning.kind in ("name", "person") and not any("," in one.text for one in wanted)
    for one in {wanted[0], wanted[len(wanted) // 2]}:
        sighted += sorted(one.occurrences(locations, keys), key=lambda found: found[1][0][0])[:10]
    for location, key in zip(locations, keys, strict=True):
        if wanted[0].key in key and (
            location.label or location.end - location.start <= 1 or key.startswith(wanted[0].key)
        ):
            marks = [m for m in _SEPARATORS if m in location.text or m == "\n"]
            cuts = [(0.3, typed | {"split": mark, "after": location.after}) for mark in marks]
            sighted.append((location, [(0.0, typed), *cuts]))
    for location, cuts in sighted[:80]:
        bonus, is_named = _standing(witness, meaning, location, True)
        if (
            location.box is None
            and not is_named
            and location.count > 1
            and location.text != wanted[0].text
        ):
            continue
        for cost, rule in array_rules_for(index, location, meaning.affinity, case.record):
            for cut_cost, change in cuts[:3] + cuts[3:][-1:]:
                usual: dict[str, Any] = {"split": ","} if is_listable and rule.source else {}
                option = Option(cost + cut_cost - bonus, replace(rule, **usual | change), is_named)
                # Many rules reach one member; only those that reach the rest are worth a place.
                if (error := case.error(option.rule)) is not None and error < 8:
                    yield replace(option, reasoned=is_named and error < 2)
