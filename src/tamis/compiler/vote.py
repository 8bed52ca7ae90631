"""The memory proposer for one record. The old rule, its fallbacks, remembered values, the
remembered neighbourhood and a fresh guess all vote on where each field now stands."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from turbohtml import Element

from tamis.compiler.absence import Absence
from tamis.compiler.candidate import Candidate
from tamis.compiler.evidence import Witness
from tamis.compiler.examples import learn
from tamis.compiler.fit import sale_lead
from tamis.compiler.health import PROBATION, Trial, has_its_label, look_of, printed
from tamis.compiler.matching import Wanted
from tamis.compiler.meaning import meaning_of
from tamis.compiler.outline import HEADINGS
from tamis.compiler.spot import Spot, key_of
from tamis.compiler.structure import is_one_of_many, read_as, settle
from tamis.compiler.study import label_key, names_around, neighbours, rival_place, spot_of
from tamis.compiler.survey import Survey
from tamis.compiler.variant import Sample, Trait
from tamis.compiler.verdict import Verdict, apply_cuts, cuts_in
from tamis.compiler.verify import Case, is_positional
from tamis.compiler.weights import score_of
from tamis.extract.run import Found, run_alone
from tamis.extract.shape import are_akin, mask_of, shape_of
from tamis.extract.skeleton import digest, path_of
from tamis.extract.spec import Rule

_NEIGHBOUR_VOTES = {"-1": 3.5, "1": 2.0, "-2": 0.8, "2": 0.8, "-3": 0.5, "3": 0.5}
_NEVER_ALIKE = ("title", "code", "gtin", "prose", "phone", "address", "site", "link", "lines")


class Ballot:
    """The vote on one field."""

    def __init__(self, survey: Survey, trial: Trial, name: str, samples: list[Sample]) -> None:
        self.survey, self.trial, self.name = survey, trial, name
        self.field = trial.leaves[name]
        self.meaning = meaning_of(name, self.field)
        self.witness = Witness.of(survey)
        self.rule = trial.spec.fields.get(name)
        self.trait = trial.layout.memory.traits.get(name, Trait())
        self.is_taught = name in trial.layout.variant.taught
        values = trial.given.get(name)
        self.found = values[0][0] if values else None
        self.absence = Absence(survey, trial, name)
        url = survey.locator.page.url
        known = [(s.url == url and url is not None, s.rows[0].get(name)) for s in samples if s.rows]
        self.remembered = next((value for is_here, value in known[::-1] if is_here), None)
        elsewhere = [value for is_here, value in known if value and url and not is_here]
        self.previous = key_of(str(_first(elsewhere[-1]))) if elsewhere else None

    def decide(self) -> Verdict:
        rule, found = self.rule, self.found
        standing = Verdict(
            rule, False, found is not None, found is not None and _speaks(found.rule)
        )
        if self.field.type == "object" or (rule and not self.trait.seen and found):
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
            case = Case(self.survey, self.field, self.remembered)
            if not (found and self._is_in_place) and (new := learn(self.meaning, [case])):
                return Verdict(new, True, True, True)
        candidates, incumbent = self._candidates()
        best = max(candidates, key=lambda candidate: candidate.score, default=None)
        if incumbent and best:
            held = max(c.score for c in candidates if c.key == incumbent.key)
            if best.score < held + 1 and held > -0.5:
                is_evident = standing.evident or score_of(incumbent.features) > 0
                return replace(standing, evident=is_evident)
        guess = settle(self.survey, self.meaning, candidates, rule)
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
        is_plain = is_price and self._is_in_place and not (rule.after or self.trait.flaws)
        lead = sale_lead(found.raw or "") if is_plain and not self.field.many else None
        if lead is None or self.rule is None:
            return None
        cut = replace(rule, after=lead, transform=rule.transform or ("findPrice",), fallbacks=())
        value = run_alone(self.survey.locator, self.trial.rows[0].scope, cut, self.field).value
        if value is None:
            return None
        spares = (replace(self.rule, fallbacks=(), confidence=None), *self.rule.fallbacks)
        return self.rule if value == found.value else replace(cut, fallbacks=spares)

    @cached_property
    def _is_same_layout(self) -> bool:
        traits, looks = self.trial.layout.memory.traits, self.trial.looks
        shown = [n for n in looks if n in traits and not self.trial.given[n][0][0].rule.source]
        return bool(shown) and all(looks[name][0].path in traits[name].paths for name in shown)

    @cached_property
    def _is_in_place(self) -> bool:
        return self.trial.looks[self.name][0].path in self.trait.paths

    def _candidates(self) -> tuple[list[Candidate], Candidate | None]:
        by_spot = {c.spot: replace(c) for c in self.witness.candidates(self.meaning)}

        def candidate_at(spot: Spot) -> Candidate:
            if spot not in by_spot:
                by_spot[spot] = replace(self.witness.candidate_at(self.meaning, spot))
            return by_spot[spot]

        near = {spot: votes for spot in self.survey.texts if (votes := self._neighbourhood(spot))}
        for spot in [spot for spot, votes in near.items() if votes >= 1.4][:300]:
            candidate_at(spot)
        for candidate in by_spot.values():
            self._cut_as_before(candidate)
        recalled = self._recall(candidate_at)
        backing = self._old_rules(candidate_at)
        for candidate in by_spot.values():
            candidate.key = self._key(candidate)
        recalled = {candidate for candidate in recalled if not self._is_ruled_out(candidate, True)}
        # The value that this very page had is still there, and the old rule now gives another.
        has_moved = bool(recalled and self.found and not self.trial.is_familiar(self.name))
        backed: dict[str, float] = {}
        for candidate, votes in backing:
            if has_moved and all(candidate.key != other.key for other in recalled):
                votes = min(votes, 1)
            if not self._new_flaws(candidate) and not self._is_odd(candidate):
                backed[candidate.key] = backed.get(candidate.key, 0) + votes
        for spot, candidate in by_spot.items():
            votes = (
                near.get(spot, 0) * (0.3 if self._new_flaws(candidate) else 1)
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
        return candidate.flaws - set(self.trait.flaws) if self.trait.seen else set()

    def _is_ruled_out(self, candidate: Candidate, is_recalled: bool) -> bool:
        """Pages are full of other prices, and the one that was right may now be the old one."""
        flaws, chrome = self._new_flaws(candidate), candidate.spot.box and candidate.spot.box.chrome
        is_in_doubt = "repeated" in flaws and not is_recalled and candidate.score > -1
        candidate = replace(candidate, score=score_of(candidate.features))
        if is_in_doubt and is_one_of_many(
            self.meaning, candidate, self.witness.candidates(self.meaning)
        ):
            return True
        # A class name is weaker than the page's own remembered value; a tag is not.
        if is_recalled and chrome and chrome.tag not in ("aside", "nav", "footer", *HEADINGS):
            flaws -= {"chrome"}
        is_amount = self.meaning.is_volatile or self.trait.shapes == ["money"]
        return is_amount and bool(flaws - {"repeated"})

    def _is_odd(self, candidate: Candidate) -> bool:
        """It has neither a shape that the field has had, nor its old place."""
        is_whole_array = self.field.many and candidate.spot.end - candidate.spot.start > 1
        if is_whole_array or not self.trait.shapes:
            return False
        shape = shape_of(candidate.text)
        if any(are_akin(shape, known) for known in self.trait.shapes):
            return False
        box, found = candidate.spot.box, self.found
        is_incumbent = found and (box.element if box else None) == found.element
        return not (
            found
            and is_incumbent
            and (_speaks(found.rule) or self._is_undisturbed)
            and candidate.fit.degree > -1
        )

    @cached_property
    def _is_undisturbed(self) -> bool:
        look = self.trial.looks[self.name][0]
        return look.place in self.trait.places and has_its_label(self.trait, look)

    def _own_score(self, candidate: Candidate) -> float:
        features = candidate.features
        if self.is_taught:
            features = features | dict.fromkeys(self.trait.flaws, 0)
            if shape_of(candidate.text) in self.trait.shapes:
                features["misfit"] = 0
        score = score_of(features) - 4 * bool(self._new_flaws(candidate))
        # A user's name for a field need not be the page's.
        return 0.6 * score if self.is_taught and self.trait.seen and score > 0 else score

    def _key(self, candidate: Candidate) -> str:
        if self.field.type != "string":
            spot = candidate.spot
            read = read_as(
                self.survey, candidate.text, spot.rule or self.rule or Rule(), self.field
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
        text = apply_cuts(self.survey, candidate.spot.text, change)
        if (
            text
            and shape_of(text) == "money"
            and "money" not in self.trait.shapes
            and self.trait.shapes
        ):
            change |= {"transform": ("findNumber",)}  # it was taught without its currency
            text = apply_cuts(self.survey, candidate.spot.text, change)
        if text and (text != candidate.spot.text or shape_of(text) in self.trait.shapes):
            candidate.text, candidate.change = text, change

    def _recall(self, candidate_at: Any) -> set[Candidate]:
        if self.remembered is None or self.field.many:
            return set()
        survey, recalled = self.survey, set()
        wanted = Wanted(self.remembered, self.field, survey.locator)
        for spot, cuts in wanted.sightings(survey.spots, survey.keys)[:40]:
            cost, change = cuts[0]
            change = cuts_in(replace(Rule(), **change))
            if cost < 1.7 and (text := apply_cuts(survey, spot.text, change)):
                candidate = candidate_at(spot)
                candidate.text, candidate.change = text, change
                candidate.features = candidate.features | {"fragment": 2 * cost}
                recalled.add(candidate)
        return recalled

    def _old_rules(self, candidate_at: Any) -> list[tuple[Candidate, float]]:
        """The one that gave the value comes first."""
        if self.rule is None or self.found is None:
            return []
        row, backing = self.trial.rows[0], list[tuple[Candidate, float]]()
        for rule in (self.rule, *self.rule.fallbacks):
            found = run_alone(self.survey.locator, row.scope, rule, self.field)
            if found.value is None:
                continue
            candidate = candidate_at(spot_of(self.survey, found))
            candidate.text, candidate.change = printed(found), cuts_in(rule)
            votes = self._standing(found, candidate.spot)
            backing.append(
                (
                    candidate,
                    votes
                    if rule is self.rule
                    else min(votes, 6 if not backing else 3 if self.is_taught else 1),
                )
            )
        return backing

    def _standing(self, found: Found, spot: Spot) -> float:
        """How much an old rule's word is worth here."""
        look, trait = look_of(found, self.trial.rows[0], False), self.trait
        if _speaks(found.rule) and (
            found.count == 1 or self.field.many or look.path in trait.paths
        ):
            return 8 if self.is_taught or self.trial.layout.memory.studied >= PROBATION else 6
        if not has_its_label(trait, look) and (trait.formal or self.survey.has_formal_label(spot)):
            return 0 if is_positional(found.rule) or not trait.formal else 3
        if look.place in trait.places:
            return 10 if self.is_taught else 5
        if look.path in trait.paths:
            return (
                (8 if self.is_taught else 4.5)
                - 2 * is_positional(found.rule)
                - 2 * (found.count > 1)
            )
        is_bare = (found.rule.selector or "").isalnum()  # `h1` says little once it has moved
        return 1 if is_positional(found.rule) or is_bare else 3

    def _neighbourhood(self, spot: Spot) -> float:
        trait = self.trait
        if not trait.seen or spot.box is None or spot.end - spot.start > 40:
            return 0
        votes = 0.0
        if self.found or not self._is_same_layout or trait.formal:
            for mark in neighbours(self.survey, spot) if trait.around else ():
                if count := trait.around.get(mark):
                    step = mark.partition(" ")[0]
                    sure = 1.5 if trait.formal and step == "-1" else 0.8 if trait.seen == 1 else 1
                    votes += _NEIGHBOUR_VOTES[step] * sure * min(count / trait.seen + 0.15, 1)
        if trait.names and spot.box.names and trait.names[0] in spot.box.names:
            votes += 0.5 + 3 * len(set(trait.names) & set(names_around(spot.box))) / len(
                trait.names
            )
        return votes

    def _likeness(self, candidate: Candidate) -> float:
        trait, spot, votes = self.trait, candidate.spot, 0.0
        has_sale_ended = "on_sale" in trait.flaws and not self.found and self._is_same_layout
        if (
            trait.rivals
            and not has_sale_ended
            and (self.is_taught or not trait.seen or spot.origin != "jsonld")
        ):
            was_rival = rival_place(candidate) in trait.rivals and not self._is_own_path(spot)
            is_refuted = not trait.seen or (self.is_taught and spot.origin == "jsonld")
            votes -= (14 if is_refuted else 6) * was_rival
            votes -= 3 * (digest(key_of(spot.text)) in trait.rivals)
        if not trait.seen:
            return votes
        votes += (
            -4.5
            if self._is_odd(candidate)
            else 1
            if shape_of(candidate.text) in trait.shapes
            else -0.5
        )
        mask = mask_of(candidate.text)
        votes += (2.5 if len(mask) > 5 else 0.8) * bool(mask and mask in trait.masks)
        if trait.echoed:
            votes += 2 if self.witness.subject.echo(candidate.text) > 0.3 else -2 * (trait.seen > 1)
        votes -= 8 * bool(spot.box and spot.box.element in self._passed_over)
        votes -= 3 * (digest(label_key(spot.text)) in self._template)
        if self.previous == key_of(candidate.text):
            is_subject = self.witness.subject.echo(candidate.text) > 0.7
            is_its_home = self.is_taught and (
                not spot.box or path_of(spot.box.element) in trait.paths[:1]
            )
            votes -= (2 if is_subject or is_its_home else 12 if self.is_taught else 8) * (
                self.meaning.kind in _NEVER_ALIKE
            )
        return votes + 0.5 * bool(spot.box and spot.box.tag == trait.tag)

    @cached_property
    def _passed_over(self) -> set[Element | None]:
        """The elements that an old rule still finds, but which lack the words that it cuts at."""
        rules = (self.rule, *self.rule.fallbacks) if self.rule and self._is_same_layout else ()
        scope, locator = self.trial.rows[0].scope, self.survey.locator
        tried = [run_alone(locator, scope, rule, self.field) for rule in rules if rule.after]
        return {found.element for found in tried if found.value is None}

    @cached_property
    def _template(self) -> set[int]:
        """The texts that have stood near the value."""
        return {int(mark.partition(" ")[2]) for mark in self.trait.around}

    def _is_own_path(self, spot: Spot) -> bool:
        return bool(
            self.found and spot.box and spot.box.element == self.found.element and self._is_in_place
        )


def _speaks(rule: Rule) -> bool:
    """It finds its value by a name, so that a redesign cannot leave it on something else."""
    is_data = rule.source and not (rule.after and rule.before)
    return bool(rule.label or rule.column or is_data or "itemprop" in (rule.selector or ""))


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) else value
