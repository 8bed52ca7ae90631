"""Tells a field that is absent from one that has moved, when its own rule finds nothing."""

from functools import cached_property

from tamis.compiler.candidate import Candidate
from tamis.compiler.evidence import Witness
from tamis.compiler.health import Trial
from tamis.compiler.meaning import meaning_of
from tamis.compiler.outline import words_of
from tamis.compiler.study import rival_place
from tamis.compiler.survey import Survey
from tamis.compiler.variant import Trait
from tamis.extract.labels import cells_labelled, plain_label
from tamis.extract.locate import unit_of
from tamis.extract.skeleton import path_of
from tamis.extract.transforms import price_in

_SAME_NAME = 0.8
_ASIDES = frozenset({"s", "range", "item", "product", "approx", "approximate", "estimated", "our"})
_NAMING = ("label", "after_word", "class", "itemprop", "joined", "data_attribute")


class Absence:
    def __init__(self, survey: Survey, trial: Trial, name: str) -> None:
        self.survey, self.trial, self.name = survey, trial, name
        self.meaning = meaning_of(name, trial.leaves[name])
        self.rule = trial.spec.fields.get(name)
        self.trait = trial.layout.memory.traits.get(name, Trait())
        self.is_taught = name in trial.layout.variant.taught
        values = trial.given.get(name)
        self.is_found = bool(values)
        self.is_in_question = bool(self.rule and self.trait.seen) and not (
            values and (values[0][0].rule is self.rule or trial.is_familiar(name))
        )

    @property
    def is_plain(self) -> bool:
        """Its label stands by a blank, or the facts that it stood among are there without it."""
        rule, locator = self.rule, self.survey.locator
        if rule is None or rule.label is None:
            return False
        if unit_of(rule):
            facts = locator.elements(locator.tree, rule)
            is_named = any(
                candidate.features.get("own_words") and candidate.score > 0
                for candidate in Witness.of(self.survey).candidates(self.meaning)
            )
            return not is_named and any(path_of(fact) in self.trait.paths for fact in facts)
        label, atoms = plain_label(rule.label), self.survey.outline.atoms
        return (
            (self._are_others_in_place or len(self.trial.leaves) == 1)
            and self.trait.formal
            and any(plain_label(a.text) == label and not a.box.chrome for a in atoms)
            and not any(cell.text for cell in cells_labelled(locator.tree, rule.label))
        )

    def excludes(self, candidate: Candidate, is_recalled: bool) -> bool:
        """Whether the candidate is something else, which merely outlasted the value."""
        if not self.is_in_question or candidate.spot.box is None:
            return False
        if "struck" in self.trait.flaws and self._is_the_price_to_pay(candidate, is_recalled):
            return True
        return not is_recalled and (self._was_a_rival(candidate) or self._lacks_the_name(candidate))

    def _was_a_rival(self, candidate: Candidate) -> bool:
        """A user saw both, and chose the other. Only a sale's price gives way to the usual one."""
        return (
            self.is_taught
            and not self.is_found
            and {"on_sale", "struck"}.isdisjoint(self.trait.flaws)
            and rival_place(candidate) in self.trait.rivals
        )

    def _lacks_the_name(self, candidate: Candidate) -> bool:
        """Where the label is gone and all else stands, `Weight limit` is not `Weight`."""
        spot, features, old = candidate.spot, candidate.features, self.rule and self.rule.label
        if not (old and spot.box and self.is_taught):
            return False
        if not (self.trait.formal or self.meaning.of_label(old) > _SAME_NAME):
            return False
        if _is_reworded(old, spot.label or self.survey.outline.atoms[spot.start - 1].text):
            return False
        if any(features.get(name, 0) > _SAME_NAME for name in _NAMING) or (
            self.rule and unit_of(self.rule) and features.get("own_words")
        ):
            return False
        paths = (path_of(box.element) for box in spot.box.inside(6))
        return self._are_others_in_place or any(path in self.trait.paths for path in paths)

    def _is_the_price_to_pay(self, candidate: Candidate, is_recalled: bool) -> bool:
        """What was struck out is not an amount that nothing marks as the old one."""
        spot = candidate.spot
        if spot.box is None or spot.box.struck or self.meaning.of_label("sale price") > _SAME_NAME:
            return False
        names = [spot.label, *(name for box in spot.box.wrappers() for name in box.names)]
        if any(self.meaning.of_label(name) > _SAME_NAME for name in names):
            return False
        near = self.survey.outline.atoms[max(spot.start - 3, 0) : spot.end + 3]
        return not is_recalled or len({a.text for a in near if price_in(a.text) == a.text}) < 2

    @cached_property
    def _are_others_in_place(self) -> bool:
        trial, traits = self.trial, self.trial.layout.memory.traits
        others = (name for name in trial.looks if name != self.name and name in traits)
        shown = [name for name in others if not trial.given[name][0][0].rule.source]
        return bool(shown) and all(trial.looks[n][0].path in traits[n].paths for n in shown)


def _is_reworded(old: str, new: str) -> bool:
    """`Director` may be `Directors`, and `Price` `Price range`. Other words mean another thing."""
    return set(words_of(old)) - _ASIDES == set(words_of(new)) - _ASIDES != set()
