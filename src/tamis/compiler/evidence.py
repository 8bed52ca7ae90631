"""What speaks for and against a spot being a field's value. `weights.py` says how much."""

import math
from collections import Counter
from dataclasses import replace
from functools import cached_property

from tamis.compiler.calling import (
    ADDRESSES,
    Calling,
    counted_in,
    is_on_sale,
    key_names,
    lacks_qualifier,
)
from tamis.compiler.candidate import FLAWS, Candidate
from tamis.compiler.fit import TELLING, Fit, fit_of, is_a_value
from tamis.compiler.meaning import Meaning
from tamis.compiler.outline import HEADINGS, Box
from tamis.compiler.spot import Spot, key_of
from tamis.compiler.subject import Subject, heading_level, is_subtitled
from tamis.compiler.survey import Survey
from tamis.compiler.weights import Features, score_of
from tamis.extract.numbers import Unreadable, find_number, to_number
from tamis.extract.transforms import TRANSFORMS, price_in


class Witness:
    """Describes the spots of one page."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.outline = survey, survey.outline
        self._candidates: dict[Meaning, list[Candidate]] = {}
        self.subject, self._calling = Subject(survey), Calling(survey)

    @classmethod
    def of(cls, survey: Survey) -> "Witness":
        if "witness" not in survey.notes:
            survey.notes["witness"] = cls(survey)
        witness: Witness = survey.notes["witness"]
        return witness

    @cached_property
    def _amounts(self) -> set[str]:
        short = (
            s.text for s in self.survey.texts if len(s.text) < 40 and s.box and not s.box.hider
        )
        return {self.amount(text) for text in short}

    @cached_property
    def _is_shell(self) -> bool:
        """It shows nothing but its menus until its scripts have run."""
        return sum(not atom.box.chrome for atom in self.outline.atoms) < 3

    def amount(self, text: str) -> str:
        try:
            return str(to_number(text, "", whole=True)) if find_number(text) else ""
        except Unreadable:
            return ""

    def _has_own_label(self, meaning: Meaning, spot: Spot) -> bool:
        """Rows that each have another label are facts, not cards."""
        label = spot.label or self._calling.text_before(spot)
        return meaning.of_label(label) > 0.3 and self._labels[label.rstrip(" :")] < 3 - bool(
            spot.label
        )

    @cached_property
    def _labels(self) -> Counter[str]:
        shown = (atom.text for atom in self.outline.atoms if not atom.box.hider)
        return Counter(text.partition(":")[0].strip() for text in shown if len(text) < 80)

    def candidates(self, meaning: Meaning) -> list[Candidate]:
        if meaning not in self._candidates:
            found = [c for spot in self.survey.spots if (c := self.consider(meaning, spot))]
            self._compare(meaning, found)
            self._candidates[meaning] = found
        return self._candidates[meaning]

    def candidate_at(self, meaning: Meaning, spot: Spot) -> Candidate:
        """However little speaks for it."""
        known = (one for one in self.candidates(meaning) if one.spot is spot)
        found = next(known, None) or self.consider(meaning, spot, anyway=True)
        assert found
        return found

    def consider(self, meaning: Meaning, spot: Spot, anyway: bool = False) -> Candidate | None:
        if counted := counted_in(meaning, spot):
            assert spot.box
            features = {"bias": 1, "fit": 0.4, "own_words": 1.0} | self._place(
                meaning, spot, spot.box
            )
            return Candidate(spot, Fit(0.4), features, counted[0], change=counted[1])
        named = self._calling.names(meaning, spot) if spot.box else key_names(meaning, spot)
        is_named = any(value > 0 for name, value in named.items() if name not in FLAWS)
        is_borrowed = lacks_qualifier(meaning, named) and not self.subject.is_about(meaning)
        is_title = meaning.kind == "title" and spot.origin == "text"
        is_address = spot.name in ADDRESSES.get(meaning.kind, ())
        is_said = (
            spot.origin == "text"
            or spot.name == "datetime"
            or spot.text.startswith(("mailto:", "tel:"))
        )
        may_tell = is_said and (meaning.kind in TELLING or meaning.pattern)
        may_tell = may_tell and spot.end - spot.start < 6 and len(spot.text) < 160
        is_prose = meaning.kind == "prose" and spot.origin == "text" and len(spot.text) > 60
        if not (anyway or is_named or is_title or may_tell or is_address or is_prose):
            return None
        if is_title and spot.box and not is_borrowed:
            named |= self._as_title(spot, spot.box)
            if not (anyway or is_named or named["heading"] or named["h1"] or named["echo"] > 0.3):
                return None
        fit = fit_of(meaning, spot.text)
        if named.get("label") == 1 and meaning.field.type == "string" and is_a_value(spot.text):
            fit = replace(fit, degree=max(fit.degree, -0.9))
        if not anyway and (fit.degree <= -1 or (may_tell and not is_named and fit.degree < 0.6)):
            return None
        features = named | {"bias": 1, "fit": max(fit.degree, 0), "misfit": max(-fit.degree, 0)}
        features["unqualified"] = is_borrowed
        if fit.degree >= 0.6 and (meaning.kind in TELLING or meaning.pattern):
            features["telling"] = fit.degree * meaning.distinctness
        if features.get("label") and fit.degree > -1:
            features["misfit"] *= 0.3  # the page says outright what it is
        elif meaning.pattern and fit.degree < 1:
            features["off_pattern"] = 1
        if meaning.kind == "site":
            features["own_site"] = (
                self.subject.is_own_address(spot.text) and meaning.of_label("website") > 0.8
            )
            features["telling"] = features.get("telling", 0) * (spot.origin == "text")
        if meaning.kind == "code" and len(spot.text) > 4:
            features["in_address"] = (
                spot.text.lower() in (self.survey.locator.page.url or "").lower()
            )
        if "jsonld" in features and meaning.is_volatile:
            features["jsonld_volatile"] = 1
        if spot.origin == "json" and self._is_shell:
            features["only_data"] = 1 - 0.1 * spot.name.count(".")
        if meaning.field.many:
            features["data_array"] = spot.origin == "jsonld" and "jsonld" in features
        if spot.box:
            features |= self._place(meaning, spot, spot.box)
        text = spot.text.partition(fit.after)[2].strip() if fit.after else spot.text
        text = text.partition(fit.before)[0].strip() if fit.before else text
        if fit.find:
            text = TRANSFORMS[fit.find](text, self.survey.locator.page, "") or text
        return Candidate(spot, fit, features, text)

    def _compare(self, meaning: Meaning, candidates: list[Candidate]) -> None:
        """Adds what only the other candidates can tell, and scores them."""
        is_money = meaning.kind.endswith("money")
        origins: dict[str, set[str]] = {}
        for one in candidates:
            one.key = (is_money and self.amount(one.text)) or key_of(one.text).strip(":")
            one.score = score_of(one.features)
            if one.score > -3:
                origins.setdefault(one.key, set()).add(one.spot.origin)
        mentions = Counter(
            key
            for key, _ in {(c.key, c.spot.start or c.spot.name) for c in candidates if c.score > -3}
        )
        mentions.update({c.key for c in candidates} - mentions.keys())
        shown = [c for c in candidates if c.spot.origin == "text" and c.score > -1.5]
        first = next((c.key for c in shown if c.spot.start >= self._anchor), None)
        offers = [c for c in shown if c.features.get("on_sale") and not c.flaws]
        for one in candidates:
            features, is_shown = one.features, one.spot.origin == "text"
            features["agreed"] = min(len(origins.get(one.key, set()) - {one.spot.origin}), 2)
            features["repeats"] = math.log(min(mentions[one.key], 4))
            features["first"] = is_shown and one.key == first
            features["contact_link"] = one.spot.text.startswith(("mailto:", "tel:"))
            if is_shown and not features.get("on_sale"):
                features["superseded"] = any(_undercuts(offer, one) for offer in offers[:20])
            elif not is_shown and shown and is_money:
                features["unseen"] = one.key not in self._amounts
            elif not is_shown and shown and meaning.kind == "title":
                features["unprinted"] = (
                    one.key not in self._printed and self.subject.heading is not None
                )
            one.score = score_of(features)

    @cached_property
    def _printed(self) -> set[str]:
        return set(self.survey.keys[: len(self.survey.texts)])

    @cached_property
    def _anchor(self) -> int:
        return self.subject.heading.start if self.subject.heading else 0

    def _as_title(self, spot: Spot, box: Box) -> Features:
        subject, level = self.subject, heading_level(box)
        found = {"h1": level == 1, "heading": level > 1, "echo": subject.echo(spot.text)}
        if not any(found.values()):
            return found
        return found | {
            "subject": spot is subject.heading,
            "subtitled": level > 0 and is_subtitled(spot),
            "site_name": subject.is_site_name(spot),
            "leads_away": subject.leads_away(box),
        }

    def _place(self, meaning: Meaning, spot: Spot, box: Box) -> Features:
        gap = spot.start - self._anchor
        found: Features = {
            "chrome": box.chrome is not None,
            "suggested": box.chrome is not None and box.chrome.tag in HEADINGS,
            "hidden": box.hider is not None and spot.origin == "text",
            "repeated": not meaning.field.many
            and self.subject.is_in_a_card(box)
            and not self._has_own_label(meaning, spot),
            "distance": math.log1p(abs(gap)) / 3,
            "above": gap < -3,
            "pieces": math.log(max(spot.end - spot.start, 1))
            * (
                meaning.kind not in ("prose", "lines")
                and not meaning.field.many
                and spot.origin == "text"
            ),
            "fragment": spot.extract.startswith("node") and not spot.label,
        }
        if spot.label and self._labels[spot.label] > 2:
            found["common_label"] = 1
        if spot.end - spot.start > 1 and spot.origin == "text":
            inner = self.survey.starting[spot.start + 1]
            found["holds_label"] = (
                any(one.label and one.end <= spot.end for one in inner) and not meaning.field.many
            )
        elif spot.origin == "text" and not spot.label:
            parts = self.survey.starting.get(spot.start, ())
            found["holds_label"] = not meaning.field.many and any(
                part.after and meaning.of_label(part.label) > 0.3 for part in parts
            )
        if spot.is_label or spot.text.endswith(":"):
            found["is_label"] = 1
        if spot.label and 0 <= meaning.of_label(spot.label) <= 0.25:
            found["foreign_label"] = self.survey.has_formal_label(spot)
        if meaning.kind == "money":
            found["on_sale"] = is_on_sale(spot) and meaning.of_label("sale price") > 0.8
        if (
            box.struck
            and spot.origin == "text"
            and (meaning.kind.endswith("money") or price_in(spot.text))
        ):
            found["struck_wanted" if meaning.kind == "old money" else "struck"] = 1
        if spot.name in ADDRESSES.get(meaning.kind, ()) and meaning.kind == "image":
            found["picture"] = box.tag == "img" and not meaning.is_qualified
        if meaning.kind == "prose" and spot.origin == "text":
            holder = box.parent or box
            is_part = (
                len(holder.children) > 1 and max([0, *map(meaning.of_name, holder.names)]) > 0.5
            )
            found["paragraph"] = box.tag == "p" and not meaning.is_qualified and not is_part
        if (
            self.subject.heading
            and spot.start == self.subject.heading.start
            and meaning.kind != "title"
        ):
            found["is_heading"] = spot.origin == "text"
        return found


def _undercuts(offer: Candidate, other: Candidate) -> bool:
    try:
        return abs(offer.spot.start - other.spot.start) < 5 and float(offer.key) < float(other.key)
    except ValueError:
        return False
