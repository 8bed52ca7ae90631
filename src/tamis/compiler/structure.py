"""The structure proposer: from a field's name, hint and type alone to a rule, or to nothing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from tamis.compiler.arrays import array_rule
from tamis.compiler.candidate import Candidate, Reading
from tamis.compiler.evidence import Witness
from tamis.compiler.index.page import PageIndex
from tamis.compiler.meaning import Meaning, meaning_of
from tamis.compiler.rules.examples import trust_in
from tamis.compiler.rules.options import GUESSWORK, rules_for
from tamis.compiler.rules.verify import Case, Option, choose, is_positional
from tamis.extract.run import Found, run_alone
from tamis.extract.schema import Field
from tamis.extract.spec import Rule
from tamis.extract.transforms import FOR_TYPE, price_in

SURE_ENOUGH = 0.5
_ARRAYS_TRIED = 4


@dataclass(frozen=True, slots=True)
class Guess:
    rule: Rule
    confidence: float
    candidate: Candidate


def guess_record(index: PageIndex, leaves: dict[str, Field]) -> dict[str, Guess]:
    witness, guesses = Witness.of(index), {}
    for name, field in leaves.items():
        meaning = meaning_of(name, field)
        if guess := settle(index, meaning, witness.candidates(meaning)):
            guesses[name] = guess
    return {name: guess for name, guess in guesses.items() if not _is_taken(guess, guesses)}


def _is_taken(guess: Guess, guesses: dict[str, Guess]) -> bool:
    """A text is not two things, unless it is plainly both."""
    mine = guess.candidate
    return mine.score < 3 and any(
        other.candidate.location is mine.location
        and other.candidate.text == mine.text
        and other.candidate.score > mine.score + 1
        for other in guesses.values()
    )


def likeliest(candidates: list[Candidate]) -> Reading | None:
    """A softmax over the different values and "none of these", whose score is 0."""
    groups: dict[str, list[Candidate]] = {}
    for candidate in sorted(candidates, key=lambda one: -one.score):
        groups.setdefault(candidate.key, []).append(candidate)
    if not groups:
        return None
    odds = {key: math.exp(min(group[0].score, 40)) for key, group in groups.items()}
    best = next(iter(groups))
    # To say more or less of the same text is not to disagree.
    alike = sum(odd for key, odd in odds.items() if key == best or _overlap(key, best))
    return Reading(groups[best], alike / (1 + sum(odds.values())))


def _overlap(key: str, other: str) -> bool:
    short, long = sorted((key, other), key=len)
    return len(short) >= 4 and short in long and not short.replace(".", "").isdigit()


def settle(
    index: PageIndex, meaning: Meaning, candidates: list[Candidate], like: Rule | None = None
) -> Guess | None:
    """`like` is the rule that is being replaced, whose language still applies."""
    usable = [
        c
        for c in candidates
        if c.score > -6 and meaning.field.type != "object" and _conforms(index, meaning, c)
    ]
    # What looked like an array's first member may turn out to head no such array.
    for _ in range(_ARRAYS_TRIED if meaning.field.many else 1):
        reading = likeliest(usable)
        if reading is None or is_one_of_many(meaning, best := reading.candidates[0], usable):
            return None
        # Several values with the right name are a choice, but any of them is no blunder.
        confidence = max(reading.probability, min(0.6, _odds_alone(best.score - 3)))
        # A page is full of numbers that identify something.
        if confidence < SURE_ENOUGH or (meaning.kind == "code" and reading.probability < 0.65):
            return None
        if rule := rule_for(index, meaning, reading, like):
            return Guess(rule, round(min(confidence, 0.99), 2), best)
        usable = [candidate for candidate in usable if candidate.key != best.key]
    return None


def is_one_of_many(meaning: Meaning, best: Candidate, candidates: list[Candidate]) -> bool:
    """The first price of several cards, or of several bare prices, is not the page's."""
    box, in_card = best.location.box, best.features.get("repeated")
    is_bare = meaning.kind == "money" and best.score < 2 and not best.location.label
    if box is None or not (in_card or is_bare):
        return False
    return any(
        other.location.box
        and (other.location.box.signature, other.location.box.depth) == (box.signature, box.depth)
        and other.key != best.key
        and other.flaws == best.flaws
        and other.score > best.score - (5 if in_card else 2)
        for other in candidates
    )


def _odds_alone(score: float) -> float:
    return 1 / (1 + math.exp(-max(min(score, 40), -40)))


def _conforms(index: PageIndex, meaning: Meaning, candidate: Candidate) -> bool:
    """An ambiguous date still is one: its rule is kept, and gives null with a warning."""
    field = meaning.field
    if field.type == "string" and not field.choices:
        return True
    location = candidate.location
    found = read_as(index, candidate.text, location.rule or Rule(extract=location.extract), field)
    return found.value is not None or "ambiguous" in (found.fault or "")


def read_as(index: PageIndex, text: str, rule: Rule, field: Field) -> Found:
    bare = Rule(
        path="text",
        language=rule.language or (None if rule.path else index.locator.language or None),
    )
    return run_alone(index.locator, {"text": text}, bare, replace(field, many=False))


def _cuts_of(candidate: Candidate) -> dict[str, Any]:
    fit, change = candidate.fit, dict[str, Any]()
    if candidate.change is not None:
        return candidate.change
    if fit.after:
        change["after"] = fit.after
    if fit.before:
        change["before"] = fit.before
    if fit.find:
        change["transform"] = (fit.find,)
    return change


def rule_for(
    index: PageIndex, meaning: Meaning, reading: Reading, like: Rule | None
) -> Rule | None:
    field, best = meaning.field, reading.candidates[0]
    if field.many:
        rule = array_rule(index, meaning, reading)
    else:
        as_text = replace(field, type="string", choices=(), bounds=None)
        backers = [
            c for c in reading.candidates[:6] if c is best or c.score > max(best.score - 5, -1)
        ]
        chosen = []
        for text in dict.fromkeys(candidate.text for candidate in backers):
            options = [
                o for c in backers if c.text == text for o in _options(index, meaning, c, best)
            ]
            if rule := choose(options, [Case(index, as_text, text)]):
                cost = min(option.cost for option in options)
                chosen.append((cost, rule))
        chosen.sort(key=lambda one: one[0])
        chain = [replace(r, fallbacks=()) for _, rule in chosen for r in (rule, *rule.fallbacks)]
        spares = (
            r
            for r in chain[1:]
            if not is_positional(r) and (not r.label or meaning.of_label(r.label) > 0)
        )
        rule = replace(chain[0], fallbacks=tuple(spares)[:2]) if chain else None
    return typed(rule, field, like.language if like else None) if rule else None


def typed(rule: Rule, field: Field, language: str | None = None) -> Rule:
    """The rule, with the transform for this field's type in place of any other type's."""
    kept = [name for name in rule.transform if name not in FOR_TYPE.values()]
    is_link = field.type == "string" and rule.extract in ("attr:href", "attr:src", "attr:data-src")
    if field.type in FOR_TYPE:
        kept.append(FOR_TYPE[field.type])
    elif is_link and not (rule.after or rule.before or rule.split or kept):
        kept.append("absoluteUrl")
    fallbacks = tuple(typed(fallback, field, language) for fallback in rule.fallbacks)
    language = rule.language or (None if rule.source else language)
    return replace(rule, transform=tuple(kept), fallbacks=fallbacks, language=language)


def _options(
    index: PageIndex, meaning: Meaning, candidate: Candidate, best: Candidate
) -> Iterator[Option]:
    change = _cuts_of(candidate)
    lag = 0.3 * (best.score - candidate.score) - 2 * trust_in(meaning, candidate.location)
    for cost, rule in rules_for(index, candidate.location, meaning.affinity):
        if (
            not change
            and meaning.kind == "money"
            and meaning.field.type == "string"
            and price_in(candidate.text) == candidate.text
        ):
            rule = replace(rule, transform=("findPrice",))  # a price's cell often says more
        yield Option(cost + lag + 0.3 * bool(change), replace(rule, **change), cost < GUESSWORK)
