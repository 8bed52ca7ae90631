"""The memory proposer for one record. The old rule, its fallbacks, remembered values, the
remembered neighbourhood and a fresh guess all vote on where each field now stands."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from turbohtml import Element

from tamis.compiler.absence import Absence
from tamis.compiler.candidate import Candidate
from tamis.compiler.evidence import Witness
from tamis.compiler.fit import sale_lead
from tamis.compiler.index.elements import HEADINGS
from tamis.compiler.index.location import Location, key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle.check import (
    PROBATION,
    VariantRun,
    appearance_of,
    has_its_label,
    printed,
)
from tamis.compiler.lifecycle.profile import (
    label_key,
    names_around,
    neighbours,
    rival_place,
    spot_of,
)
from tamis.compiler.meaning import meaning_of
from tamis.compiler.rules.examples import learn
from tamis.compiler.rules.matching import ExpectedValue
from tamis.compiler.rules.verify import Case, is_positional
from tamis.compiler.structure import is_one_of_many, read_as, settle
from tamis.compiler.variant import FieldProfile, Sample
from tamis.compiler.verdict import Verdict, apply_cuts, cuts_in
from tamis.compiler.weights import score_of
from tamis.extract.run import Found, run_alone
from tamis.extract.shape import are_akin, mask_of, shape_of
from tamis.extract.skeleton import digest, path_of
from tamis.extract.spec import Rule

_NEIGHBOUR_VOTES = {"-1": 3.5, "1": 2.0, "-2": 0.8, "2": 0.8, "-3": 0.5, "3": 0.5}
_NEVER_ALIKE = ("title", "code", "gtin", "prose", "phone", "address", "site", "link", "lines")


class Ballot:
    """The vote on one field."""

    def __init__(self, index: PageIndex, run: VariantRun, name: str, samples: list[Sample]) -> None:
        self.index, self.run, self.name = index, run, name
        self.field = run.leaves[name]
        self.meaning = meaning_of(name, self.field)
        self.witness = Witness.of(index)
        self.rule = run.spec.fields.get(name)
        self.profile = run.layout.memory.traits.get(name, FieldProfile())
        self.is_taught = name in run.layout.variant.taught
        values = run.given.get(name)
        self.found = values[0][0] if values else None
        self.absence = Absence(index, run, name)
        url = index.locator.page.url
        known = [(s.url == url and url is not None, s.rows[0].get(name)) for s in samples if s.rows]
        self.remembered = next((value for is_here, value in known[::-1] if is_here), None)
        elsewhere = [value for is_here, value in known if value and url and not is_here]
        self.previous = key_of(str(_first(elsewhere[-1]))) if elsewhere else None

    def decide(self) -> Verdict:
        rule, found = self.rule, self.found
        standing = Verdict(
            rule, False, found is not None, found is not None and _speaks(found.rule)
        )
        if self.field.type == "object" or (rule and not self.profile.seen and found):
            return standing
        if found and self._is_beyond_doubt(found):
            return standing
        if not found and self.absence.is_plain:
            return standing
        if found and (reduced := self._at_the_sale_price(found)):
            return standing if reduced is rule else Verdict(reduced, True, True, True)
        if self.field.many and self.remembered:
            if found and found.value == self.remembered:
                return standing
            case = Case(self.index, self.field, self.remembered)
            if not (found and self._is_in_place) and (new := learn(self.meaning, [case])):
                return Verdict(new, True, True, True)
        candidates, incumbent = self._candidates()
        best = max(candidates, key=lambda candidate: candidate.score, default=None)
        if incumbent and best:
            held = max(c.score for c in candidates if c.key == incumbent.key)
            if best.score < held + 1 and held > -0.5:
                is_evident = standing.evident or score_of(incumbent.features) > 0
                return replace(standing, evident=is_evident)
        guess = settle(self.index, self.meaning, candidates, rule)
        # On a page that is otherwise as ever, a field is more likely absent than moved.
        if guess and not (
            rule
            and not found
            and self._is_same_layout
            and guess.candidate.score < 2 - self.meaning.is_volatile
        ):
            is_sure = self.is_taught and rule is not None
            new = replace(guess.rule, confidence=None if is_sure else guess.confidence)
            return Verdict(new, True, True, score_of(guess.candidate.features) > 0)
        if rule and found and incumbent and self.absence.excludes(incumbent, False):
            # A fallback has strayed onto something else; the rule itself is as good as ever.
            spares = tuple(spare for spare in rule.fallbacks if spare is not found.rule)
            return Verdict(replace(rule, fallbacks=spares), True)
        # "Sold out", where the price stood, is what the page prints for it.
        is_printed = incumbent and self.field.type == "string" and not self._new_flaws(incumbent)
        return Verdict(None, True) if found and not (is_printed and self._is_in_place) else standing

    def _is_beyond_doubt(self, found: Found) -> bool:
        """Linked data says what it is, though a shop's may be out of date."""
        return found.rule.source == "jsonld" and not (
            cuts_in(found.rule) or self.meaning.is_volatile
        )

    def _at_the_sale_price(self, found: Found) -> Rule | None:
        """The price's own element now tells of a sale, in words."""
        rule, is_price = found.rule, self.meaning.of_label("sale price") > 0.8
        is_plain = is_price and self._is_in_place and not (rule.after or self.profile.flaws)
        lead = sale_lead(found.raw or "") if is_plain and not self.field.many else None
        if lead is None or self.rule is None:
            return None
        cut = replace(rule, after=lead, transform=rule.transform or ("findPrice",), fallbacks=())
        value = run_alone(self.index.locator, self.run.rows[0].scope, cut, self.field).value
        if value is None:
            return None
        spares = (replace(self.rule, fallbacks=(), confidence=None), *self.rule.fallbacks)
        return self.rule if value == found.value else replace(cut, fallbacks=spares)

    @cached_property
    def _is_same_layout(self) -> bool:
        traits, appearances = self.run.layout.memory.traits, self.run.appearances
        shown = [n for n in appearances if n in traits and not self.run.given[n][0][0].rule.source]
        return bool(shown) and all(
            appearances[name][0].path in traits[name].paths for name in shown
        )

    @cached_property
    def _is_in_place(self) -> bool:
        return self.run.appearances[self.name][0].path in self.profile.paths

    def _candidates(self) -> tuple[list[Candidate], Candidate | None]:
        by_spot = {c.location: replace(c) for c in self.witness.candidates(self.meaning)}

        def candidate_at(location: Location) -> Candidate:
            if location not in by_spot:
                by_spot[location] = replace(self.witness.candidate_at(self.meaning, location))
            return by_spot[location]

        near = {
            location: votes
            for location in self.index.texts
            if (votes := self._neighbourhood(location))
        }
        for location in [location for location, votes in near.items() if votes >= 1.4][:300]:
            candidate_at(location)
        for candidate in by_spot.values():
            self._cut_as_before(candidate)
        recalled = self._recall(candidate_at)
        backing = self._old_rules(candidate_at)
        for candidate in by_spot.values():
            candidate.key = self._key(candidate)
        recalled = {candidate for candidate in recalled if not self._is_ruled_out(candidate, True)}
        # The value that this very page had is still there, and the old rule now gives another.
        has_moved = bool(recalled and self.found and not self.run.is_familiar(self.name))
        backed: dict[str, float] = {}
        for candidate, votes in backing:
            if has_moved and all(candidate.key != other.key for other in recalled):
                votes = min(votes, 1)
            if not self._new_flaws(candidate) and not self._is_odd(candidate):
                backed[candidate.key] = backed.get(candidate.key, 0) + votes
        for location, candidate in by_spot.items():
            votes = (
                near.get(location, 0) * (0.3 if self._new_flaws(candidate) else 1)
                + backed.get(candidate.key, 0)
                + self._likeness(candidate)
            )
            votes += (6 if len(candidate.key) > 6 else 5) * (candidate in recalled)
            candidate.score = self._own_score(candidate) + votes
            is_recalled = candidate in recalled
            is_other = self.absence.excludes(candidate, is_recalled)
            if is_other or self._is_ruled_out(candidate, is_recalled):
                candidate.score = min(candidate.score, -2)
        return list(by_spot.values()), backing[0][0] if backing and self.found else None

    def _new_flaws(self, candidate: Candidate) -> set[str]:
        return candidate.flaws - set(self.profile.flaws) if self.profile.seen else set()

    def _is_ruled_out(self, candidate: Candidate, is_recalled: bool) -> bool:
        """Pages are full of other prices, and the one that was right may now be the old one."""
        flaws, chrome = (
            self._new_flaws(candidate),
            candidate.location.box and candidate.location.box.chrome,
        )
        is_in_doubt = "repeated" in flaws and not is_recalled and candidate.score > -1
        candidate = replace(candidate, score=score_of(candidate.features))
        if is_in_doubt and is_one_of_many(
            self.meaning, candidate, self.witness.candidates(self.meaning)
        ):
            return True
        # A class name is weaker than the page's own remembered value; a tag is not.
        if is_recalled and chrome and chrome.tag not in ("aside", "nav", "footer", *HEADINGS):
            flaws -= {"chrome"}
        is_amount = self.meaning.is_volatile or self.profile.shapes == ["money"]
        return is_amount and bool(flaws - {"repeated"})

    def _is_odd(self, candidate: Candidate) -> bool:
        """It has neither a shape that the field has had, nor its old place."""
        is_whole_array = self.field.many and candidate.location.end - candidate.location.start > 1
        if is_whole_array or not self.profile.shapes:
            return False
        shape = shape_of(candidate.text)
        if any(are_akin(shape, known) for known in self.profile.shapes):
            return False
        box, found = candidate.location.box, self.found
        is_incumbent = found and (box.element if box else None) == found.element
        return not (
            found
            and is_incumbent
            and (_speaks(found.rule) or self._is_undisturbed)
            and candidate.fit.degree > -1
        )

    @cached_property
    def _is_undisturbed(self) -> bool:
        look = self.run.appearances[self.name][0]
        return look.place in self.profile.places and has_its_label(self.profile, look)

    def _own_score(self, candidate: Candidate) -> float:
        features = candidate.features
        if self.is_taught:
            features = features | dict.fromkeys(self.profile.flaws, 0)
            if shape_of(candidate.text) in self.profile.shapes:
                features["misfit"] = 0
        score = score_of(features) - 4 * bool(self._new_flaws(candidate))
        # A user's name for a field need not be the page's.
        return 0.6 * score if self.is_taught and self.profile.seen and score > 0 else score

    def _key(self, candidate: Candidate) -> str:
        if self.field.type != "string":
            location = candidate.location
            read = read_as(
                self.index, candidate.text, location.rule or self.rule or Rule(), self.field
            )
            return key_of(candidate.text) if read.value is None else str(read.value)
        is_money = self.meaning.kind.endswith("money")
        return (is_money and self.witness.amount(candidate.text)) or key_of(candidate.text).strip(
            ":"
        )

    def _cut_as_before(self, candidate: Candidate) -> None:
        rule = self.rule
        if rule is None or self.field.many or not self.is_taught:
            return
        change = cuts_in(rule)
        text = apply_cuts(self.index, candidate.location.text, change)
        if (
            text
            and shape_of(text) == "money"
            and "money" not in self.profile.shapes
            and self.profile.shapes
        ):
            change |= {"transform": ("findNumber",)}  # it was taught without its currency
            text = apply_cuts(self.index, candidate.location.text, change)
        if text and (text != candidate.location.text or shape_of(text) in self.profile.shapes):
            candidate.text, candidate.change = text, change

    def _recall(self, candidate_at: Any) -> set[Candidate]:
        if self.remembered is None or self.field.many:
            return set()
        index, recalled = self.index, set()
        wanted = ExpectedValue(self.remembered, self.field, index.locator)
        for location, cuts in wanted.occurrences(index.locations, index.keys)[:40]:
            cost, change = cuts[0]
            change = cuts_in(replace(Rule(), **change))
            if cost < 1.7 and (text := apply_cuts(index, location.text, change)):
                candidate = candidate_at(location)
                candidate.text, candidate.change = text, change
                candidate.features = candidate.features | {"fragment": 2 * cost}
                recalled.add(candidate)
        return recalled

    def _old_rules(self, candidate_at: Any) -> list[tuple[Candidate, float]]:
        """The one that gave the value comes first."""
        if self.rule is None or self.found is None:
            return []
        row, backing = self.run.rows[0], list[tuple[Candidate, float]]()
        for rule in (self.rule, *self.rule.fallbacks):
            found = run_alone(self.index.locator, row.scope, rule, self.field)
            if found.value is None:
                continue
            candidate = candidate_at(spot_of(self.index, found))
            candidate.text, candidate.change = printed(found), cuts_in(rule)
            votes = self._standing(found, candidate.location)
            backing.append(
                (
                    candidate,
                    votes
                    if rule is self.rule
                    else min(votes, 6 if not backing else 3 if self.is_taught else 1),
                )
            )
        return backing

    def _standing(self, found: Found, location: Location) -> float:
        """How much an old rule's word is worth here."""
        look, profile = appearance_of(found, self.run.rows[0], False), self.profile
        if _speaks(found.rule) and (
            found.count == 1 or self.field.many or look.path in profile.paths
        ):
            return 8 if self.is_taught or self.run.layout.memory.studied >= PROBATION else 6
        if not has_its_label(profile, look) and (
            profile.formal or self.index.has_formal_label(location)
        ):
            return 0 if is_positional(found.rule) or not profile.formal else 3
        if look.place in profile.places:
            return 10 if self.is_taught else 5
        if look.path in profile.paths:
            return (
                (8 if self.is_taught else 4.5)
                - 2 * is_positional(found.rule)
                - 2 * (found.count > 1)
            )
        is_bare = (found.rule.selector or "").isalnum()  # `h1` says little once it has moved
        return 1 if is_positional(found.rule) or is_bare else 3

    def _neighbourhood(self, location: Location) -> float:
        profile = self.profile
        if not profile.seen or location.box is None or location.end - location.start > 40:
            return 0
        votes = 0.0
        if self.found or not self._is_same_layout or profile.formal:
            for mark in neighbours(self.index, location) if profile.around else ():
                if count := profile.around.get(mark):
                    step = mark.partition(" ")[0]
                    sure = (
                        1.5 if profile.formal and step == "-1" else 0.8 if profile.seen == 1 else 1
                    )
                    votes += _NEIGHBOUR_VOTES[step] * sure * min(count / profile.seen + 0.15, 1)
        if profile.names and location.box.names and profile.names[0] in location.box.names:
            votes += 0.5 + 3 * len(set(profile.names) & set(names_around(location.box))) / len(
                profile.names
            )
        return votes

    def _likeness(self, candidate: Candidate) -> float:
        profile, location, votes = self.profile, candidate.location, 0.0
        has_sale_ended = "on_sale" in profile.flaws and not self.found and self._is_same_layout
        if (
            profile.rivals
            and not has_sale_ended
            and (self.is_taught or not profile.seen or location.origin != "jsonld")
        ):
            was_rival = rival_place(candidate) in profile.rivals and not self._is_own_path(location)
            is_refuted = not profile.seen or (self.is_taught and location.origin == "jsonld")
            votes -= (14 if is_refuted else 6) * was_rival
            votes -= 3 * (digest(key_of(location.text)) in profile.rivals)
        if not profile.seen:
            return votes
        votes += (
            -4.5
            if self._is_odd(candidate)
            else 1
            if shape_of(candidate.text) in profile.shapes
            else -0.5
        )
        mask = mask_of(candidate.text)
        votes += (2.5 if len(mask) > 5 else 0.8) * bool(mask and mask in profile.masks)
        if profile.echoed:
            votes += (
                2 if self.witness.subject.echo(candidate.text) > 0.3 else -2 * (profile.seen > 1)
            )
        votes -= 8 * bool(location.box and location.box.element in self._passed_over)
        votes -= 3 * (digest(label_key(location.text)) in self._template)
        if self.previous == key_of(candidate.text):
            is_subject = self.witness.subject.echo(candidate.text) > 0.7
            is_its_home = self.is_taught and (
                not location.box or path_of(location.box.element) in profile.paths[:1]
            )
            votes -= (2 if is_subject or is_its_home else 12 if self.is_taught else 8) * (
                self.meaning.kind in _NEVER_ALIKE
            )
        return votes + 0.5 * bool(location.box and location.box.tag == profile.tag)

    @cached_property
    def _passed_over(self) -> set[Element | None]:
        """The elements that an old rule still finds, but which lack the words that it cuts at."""
        rules = (self.rule, *self.rule.fallbacks) if self.rule and self._is_same_layout else ()
        scope, locator = self.run.rows[0].scope, self.index.locator
        tried = [run_alone(locator, scope, rule, self.field) for rule in rules if rule.after]
        return {found.element for found in tried if found.value is None}

    @cached_property
    def _template(self) -> set[int]:
        """The texts that have stood near the value."""
        return {int(mark.partition(" ")[2]) for mark in self.profile.around}

    def _is_own_path(self, location: Location) -> bool:
        return bool(
            self.found
            and location.box
            and location.box.element == self.found.element
            and self._is_in_place
        )


def _speaks(rule: Rule) -> bool:
    """It finds its value by a name, so that a redesign cannot leave it on something else."""
    is_data = rule.source and not (rule.after and rule.before)
    return bool(rule.label or rule.column or is_data or "itemprop" in (rule.selector or ""))


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) else value
