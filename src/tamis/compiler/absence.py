"""Tells a field that is absent from one that has moved, when its own rule finds nothing."""

from functools import cached_property

from tamis.compiler.candidate import Candidate
from tamis.compiler.evidence import Witness
from tamis.compiler.index.elements import words_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle.check import VariantRun
from tamis.compiler.lifecycle.profile import rival_place
from tamis.compiler.meaning import meaning_of
from tamis.compiler.variant import FieldProfile
from tamis.extract.labels import cells_labelled, plain_label
from tamis.extract.locate import unit_of
from tamis.extract.skeleton import path_of
from tamis.extract.transforms import price_in

_SAME_NAME = 0.8
_ASIDES = frozenset({"s", "range", "item", "product", "approx", "approximate", "estimated", "our"})
_NAMING = ("label", "after_word", "class", "itemprop", "joined", "data_attribute")


class Absence:
    def __init__(self, index: PageIndex, run: VariantRun, name: str) -> None:
        self.index, self.run, self.name = index, run, name
        self.meaning = meaning_of(name, run.leaves[name])
        self.rule = run.spec.fields.get(name)
        self.profile = run.layout.memory.traits.get(name, FieldProfile())
        self.is_taught = name in run.layout.variant.taught
        values = run.given.get(name)
        self.is_found = bool(values)
        self.is_in_question = bool(self.rule and self.profile.seen) and not (
            values and (values[0][0].rule is self.rule or run.is_familiar(name))
        )

    @property
    def is_plain(self) -> bool:
        """Its label stands by a blank, or the facts that it stood among are there without it."""
        rule, locator = self.rule, self.index.locator
        if rule is None or rule.label is None:
            return False
        if unit_of(rule):
            facts = locator.elements(locator.tree, rule)
            is_named = any(
                candidate.features.get("own_words") and candidate.score > 0
                for candidate in Witness.of(self.index).candidates(self.meaning)
            )
            return not is_named and any(path_of(fact) in self.profile.paths for fact in facts)
        label, text_nodes = plain_label(rule.label), self.index.elements.text_nodes
        return (
            (self._are_others_in_place or len(self.run.leaves) == 1)
            and self.profile.formal
            and any(plain_label(a.text) == label and not a.box.chrome for a in text_nodes)
            and not any(cell.text for cell in cells_labelled(locator.tree, rule.label))
        )

    def excludes(self, candidate: Candidate, is_recalled: bool) -> bool:
        """Whether the candidate is something else, which merely outlasted the value."""
        if not self.is_in_question or candidate.location.box is None:
            return False
        if "struck" in self.profile.flaws and self._is_the_price_to_pay(candidate, is_recalled):
            return True
        return not is_recalled and (self._was_a_rival(candidate) or self._lacks_the_name(candidate))

    def _was_a_rival(self, candidate: Candidate) -> bool:
        """A user saw both, and chose the other. Only a sale's price gives way to the usual one."""
        return (
            self.is_taught
            and not self.is_found
            and {"on_sale", "struck"}.isdisjoint(self.profile.flaws)
            and rival_place(candidate) in self.profile.rivals
        )

    def _lacks_the_name(self, candidate: Candidate) -> bool:
        """Where the label is gone and all else stands, `Weight limit` is not `Weight`."""
        location, features, old = (
            candidate.location,
            candidate.features,
            self.rule and self.rule.label,
        )
        if not (old and location.box and self.is_taught):
            return False
        if not (self.profile.formal or self.meaning.of_label(old) > _SAME_NAME):
            return False
        if _is_reworded(
            old, location.label or self.index.elements.text_nodes[location.start - 1].text
        ):
            return False
        if any(features.get(name, 0) > _SAME_NAME for name in _NAMING) or (
            self.rule and unit_of(self.rule) and features.get("own_words")
        ):
            return False
        paths = (path_of(box.element) for box in location.box.inside(6))
        return self._are_others_in_place or any(path in self.profile.paths for path in paths)

    def _is_the_price_to_pay(self, candidate: Candidate, is_recalled: bool) -> bool:
        """What was struck out is not an amount that nothing marks as the old one."""
        location = candidate.location
        if (
            location.box is None
            or location.box.struck
            or self.meaning.of_label("sale price") > _SAME_NAME
        ):
            return False
        names = [location.label, *(name for box in location.box.wrappers() for name in box.names)]
        if any(self.meaning.of_label(name) > _SAME_NAME for name in names):
            return False
        near = self.index.elements.text_nodes[max(location.start - 3, 0) : location.end + 3]
        return not is_recalled or len({a.text for a in near if price_in(a.text) == a.text}) < 2

    @cached_property
    def _are_others_in_place(self) -> bool:
        run, traits = self.run, self.run.layout.memory.traits
        others = (name for name in run.appearances if name != self.name and name in traits)
        shown = [name for name in others if not run.given[name][0][0].rule.source]
        return bool(shown) and all(run.appearances[n][0].path in traits[n].paths for n in shown)


def _is_reworded(old: str, new: str) -> bool:
    """`Director` may be `Directors`, and `Price` `Price range`. Other words mean another thing."""
    return set(words_of(old)) - _ASIDES == set(words_of(new)) - _ASIDES != set()
