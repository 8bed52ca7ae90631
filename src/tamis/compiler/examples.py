"""The examples proposer: finds each given value, and offers every rule that reaches it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tamis.compiler.evidence import Witness
from tamis.compiler.meaning import Meaning
from tamis.compiler.rules import GUESSWORK, SHIFTING, array_rules_for, rules_for, unit_in, with_unit
from tamis.compiler.spot import Spot, key_of
from tamis.compiler.verify import Case, Option, choose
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
    survey = case.survey
    if case.record:
        spots = [spot for part in case.record.parts for spot in survey.spots_in(part)]
        keys = [key_of(spot.text) for spot in spots]
    else:
        spots, keys = survey.spots, survey.keys
    propose = _for_array if case.field.many else _for_value
    return list(propose(meaning, case, spots, keys))


def _for_value(
    meaning: Meaning, case: Case, spots: list[Spot], keys: list[str]
) -> Iterator[Option]:
    wanted, witness = case.wanted[0], Witness.of(case.survey)
    rated = []
    sightings = wanted.sightings(spots, keys)
    stands_alone = any(s.origin == "text" and key_of(s.text) == wanted.key for s, _ in sightings)
    facts = [spot for spot, _ in sightings if unit_in(spot)]
    for spot, cuts in sightings:
        bonus, is_named = _standing(witness, meaning, spot, bool(case.record))
        bonus -= _CHANCE_WORD * (stands_alone and _is_in_a_sentence(spot, wanted.text))
        bonus -= SHIFTING * any(_holds_more_than(spot, fact) for fact in facts)
        rated.append((cuts[0][0] - bonus, bonus, is_named, spot, cuts))
    rated.sort(key=lambda one: one[0])
    for _, bonus, is_named, spot, cuts in rated[:_MOST_SIGHTINGS]:
        reasoned = is_named or (len(wanted.key) >= _NO_ACCIDENT and cuts[0][0] < 1)
        rules = rules_for(case.survey, spot, meaning.affinity, case.record)
        if (unit := unit_in(spot)) and (wanted.numbers or meaning.affinity(unit)):
            rules = with_unit(case.survey, spot, rules, unit, case.record)
        for cost, rule in rules:
            for cut_cost, change in [c for c in cuts if _is_template(case, c[1])][:2]:
                is_spare = reasoned and cost + cut_cost < GUESSWORK
                is_doubtful = bool(rule.label) and cost >= GUESSWORK
                yield Option(
                    cost + cut_cost - bonus, replace(rule, **change), is_spare, is_doubtful
                )


def _holds_more_than(spot: Spot, fact: Spot) -> bool:
    """`3 beds 2 baths` gives its first number, whichever fact that is."""
    is_around = spot.origin == "text" and spot.start <= fact.start and fact.end < spot.end
    return is_around and any(map(str.isdigit, spot.text.replace(fact.text, "", 1)))


def _is_in_a_sentence(spot: Spot, value: str) -> bool:
    return spot.origin == "text" and spot.text.count(" ") > value.count(" ") + 4


def _is_template(case: Case, change: dict[str, Any]) -> bool:
    """In a list, words to cut by must be those of other records too."""
    literals = [
        text
        for key in ("after", "before")
        if (text := change.get(key)) and any(map(str.isalnum, text))
    ]
    return case.record is None or all(case.survey.recurs(text.strip()) for text in literals)


def _standing(
    witness: Witness, meaning: Meaning, spot: Spot, in_record: bool
) -> tuple[float, bool]:
    """How much likelier this spot is than others with the same text, and if it bears the name."""
    candidate = witness.consider(meaning, spot, anyway=True)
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
    return 0.25 * max(min(score, 4), -10) + trust_in(meaning, spot) * (score > -0.8), score > -0.8


def trust_in(meaning: Meaning, spot: Spot) -> float:
    """Linked data outlives redesigns, and says the same on every page."""
    if meaning.is_volatile:
        return -1.0 * (spot.origin in ("jsonld", "meta"))
    return 1.2 * (spot.origin == "jsonld" and not spot.rank and meaning.field.type != "url")


def _for_array(
    meaning: Meaning, case: Case, spots: list[Spot], keys: list[str]
) -> Iterator[Option]:
    survey, wanted = case.survey, case.wanted
    witness = Witness.of(survey)
    typed: dict[str, Any] = (
        {"transform": (FOR_TYPE[case.field.type],)} if case.field.type in FOR_TYPE else {}
    )
    sighted = [
        (spot, [(0.0, typed)])
        for spot in spots
        if spot.count > 1 and spot.origin in ("jsonld", "meta")
    ]
    is_listable = meaning.kind in ("name", "person") and not any("," in one.text for one in wanted)
    for one in {wanted[0], wanted[len(wanted) // 2]}:
        sighted += sorted(one.sightings(spots, keys), key=lambda found: found[1][0][0])[:10]
    for spot, key in zip(spots, keys, strict=True):
        if wanted[0].key in key and (
            spot.label or spot.end - spot.start <= 1 or key.startswith(wanted[0].key)
        ):
            marks = [m for m in _SEPARATORS if m in spot.text or m == "\n"]
            cuts = [(0.3, typed | {"split": mark, "after": spot.after}) for mark in marks]
            sighted.append((spot, [(0.0, typed), *cuts]))
    for spot, cuts in sighted[:80]:
        bonus, is_named = _standing(witness, meaning, spot, True)
        if spot.box is None and not is_named and spot.count > 1 and spot.text != wanted[0].text:
            continue
        for cost, rule in array_rules_for(survey, spot, meaning.affinity, case.record):
            for cut_cost, change in cuts[:3] + cuts[3:][-1:]:
                usual: dict[str, Any] = {"split": ","} if is_listable and rule.source else {}
                option = Option(cost + cut_cost - bonus, replace(rule, **usual | change), is_named)
                # Many rules reach one member; only those that reach the rest are worth a place.
                if (error := case.error(option.rule)) is not None and error < 8:
                    yield replace(option, reasoned=is_named and error < 2)
