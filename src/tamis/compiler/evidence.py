"""What speaks for and against a location being a field's value. `weights.py` says how much."""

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
from tamis.compiler.index.elements import HEADINGS, IndexedElement
from tamis.compiler.index.location import Location, key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.subject import Subject, heading_level, is_subtitled
from tamis.compiler.meaning import Meaning
from tamis.compiler.weights import Features, score_of
from tamis.extract.numbers import Unreadable, find_number, to_number
from tamis.extract.transforms import TRANSFORMS, price_in


class Witness:
    """Describes the locations of one page."""

    def __init__(self, index: PageIndex) -> None:
        self.index, self.elements = index, index.elements
        self._candidates: dict[Meaning, list[Candidate]] = {}
        self.subject, self._calling = Subject(index), Calling(index)

    @classmethod
    def of(cls, index: PageIndex) -> "Witness":
        if "witness" not in index.notes:
            index.notes["witness"] = cls(index)
        witness: Witness = index.notes["witness"]
        return witness

    @cached_property
    def _amounts(self) -> set[str]:
        short = (s.text for s in self.index.texts if len(s.text) < 40 and s.box and not s.box.hider)
        return {self.amount(text) for text in short}

    @cached_property
    def _is_shell(self) -> bool:
        """It shows nothing but its menus until its scripts have run."""
        return sum(not text_node.box.chrome for text_node in self.elements.text_nodes) < 3

    def amount(self, text: str) -> str:
        try:
            return str(to_number(text, "", whole=True)) if find_number(text) else ""
        except Unreadable:
            return ""

    def _has_own_label(self, meaning: Meaning, location: Location) -> bool:
        """Rows that each have another label are facts, not cards."""
        label = location.label or self._calling.text_before(location)
        return meaning.of_label(label) > 0.3 and self._labels[label.rstrip(" :")] < 3 - bool(
            location.label
        )

    @cached_property
    def _labels(self) -> Counter[str]:
        shown = (
            text_node.text for text_node in self.elements.text_nodes if not text_node.box.hider
        )
        return Counter(text.partition(":")[0].strip() for text in shown if len(text) < 80)

    def candidates(self, meaning: Meaning) -> list[Candidate]:
        if meaning not in self._candidates:
            found = [
                c for location in self.index.locations if (c := self.consider(meaning, location))
            ]
            self._compare(meaning, found)
            self._candidates[meaning] = found
        return self._candidates[meaning]

    def candidate_at(self, meaning: Meaning, location: Location) -> Candidate:
        """However little speaks for it."""
        known = (one for one in self.candidates(meaning) if one.location is location)
        found = next(known, None) or self.consider(meaning, location, anyway=True)
        assert found
        return found

    def consider(
        self, meaning: Meaning, location: Location, anyway: bool = False
    ) -> Candidate | None:
        if counted := counted_in(meaning, location):
            assert location.box
            features = {"bias": 1, "fit": 0.4, "own_words": 1.0} | self._place(
                meaning, location, location.box
            )
            return Candidate(location, Fit(0.4), features, counted[0], change=counted[1])
        named = (
            self._calling.names(meaning, location) if location.box else key_names(meaning, location)
        )
        is_named = any(value > 0 for name, value in named.items() if name not in FLAWS)
        is_borrowed = lacks_qualifier(meaning, named) and not self.subject.is_about(meaning)
        is_title = meaning.kind == "title" and location.origin == "text"
        is_address = location.name in ADDRESSES.get(meaning.kind, ())
        is_said = (
            location.origin == "text"
            or location.name == "datetime"
            or location.text.startswith(("mailto:", "tel:"))
        )
        may_tell = is_said and (meaning.kind in TELLING or meaning.pattern)
        may_tell = may_tell and location.end - location.start < 6 and len(location.text) < 160
        is_prose = meaning.kind == "prose" and location.origin == "text" and len(location.text) > 60
        if not (anyway or is_named or is_title or may_tell or is_address or is_prose):
            return None
        if is_title and location.box and not is_borrowed:
            named |= self._as_title(location, location.box)
            if not (anyway or is_named or named["heading"] or named["h1"] or named["echo"] > 0.3):
                return None
        fit = fit_of(meaning, location.text)
        if named.get("label") == 1 and meaning.field.type == "string" and is_a_value(location.text):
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
                self.subject.is_own_address(location.text) and meaning.of_label("website") > 0.8
            )
            features["telling"] = features.get("telling", 0) * (location.origin == "text")
        if meaning.kind == "code" and len(location.text) > 4:
            features["in_address"] = (
                location.text.lower() in (self.index.locator.page.url or "").lower()
            )
        if "jsonld" in features and meaning.is_volatile:
            features["jsonld_volatile"] = 1
        if location.origin == "json" and self._is_shell:
            features["only_data"] = 1 - 0.1 * location.name.count(".")
        if meaning.field.many:
            features["data_array"] = location.origin == "jsonld" and "jsonld" in features
        if location.box:
            features |= self._place(meaning, location, location.box)
        text = location.text.partition(fit.after)[2].strip() if fit.after else location.text
        text = text.partition(fit.before)[0].strip() if fit.before else text
        if fit.find:
            text = TRANSFORMS[fit.find](text, self.index.locator.page, "") or text
        return Candidate(location, fit, features, text)

    def _compare(self, meaning: Meaning, candidates: list[Candidate]) -> None:
        """Adds what only the other candidates can tell, and scores them."""
        is_money = meaning.kind.endswith("money")
        origins: dict[str, set[str]] = {}
        for one in candidates:
            one.key = (is_money and self.amount(one.text)) or key_of(one.text).strip(":")
            one.score = score_of(one.features)
            if one.score > -3:
                origins.setdefault(one.key, set()).add(one.location.origin)
        mentions = Counter(
            key
            for key, _ in {
                (c.key, c.location.start or c.location.name) for c in candidates if c.score > -3
            }
        )
        mentions.update({c.key for c in candidates} - mentions.keys())
        shown = [c for c in candidates if c.location.origin == "text" and c.score > -1.5]
        first = next((c.key for c in shown if c.location.start >= self._anchor), None)
        offers = [c for c in shown if c.features.get("on_sale") and not c.flaws]
        for one in candidates:
            features, is_shown = one.features, one.location.origin == "text"
            features["agreed"] = min(len(origins.get(one.key, set()) - {one.location.origin}), 2)
            features["repeats"] = math.log(min(mentions[one.key], 4))
            features["first"] = is_shown and one.key == first
            features["contact_link"] = one.location.text.startswith(("mailto:", "tel:"))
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
        return set(self.index.keys[: len(self.index.texts)])

    @cached_property
    def _anchor(self) -> int:
        return self.subject.heading.start if self.subject.heading else 0

    def _as_title(self, location: Location, box: IndexedElement) -> Features:
        subject, level = self.subject, heading_level(box)
        found = {"h1": level == 1, "heading": level > 1, "echo": subject.echo(location.text)}
        if not any(found.values()):
            return found
        return found | {
            "subject": location is subject.heading,
            "subtitled": level > 0 and is_subtitled(location),
            "site_name": subject.is_site_name(location),
            "leads_away": subject.leads_away(box),
        }

    def _place(self, meaning: Meaning, location: Location, box: IndexedElement) -> Features:
        gap = location.start - self._anchor
        found: Features = {
            "chrome": box.chrome is not None,
            "suggested": box.chrome is not None and box.chrome.tag in HEADINGS,
            "hidden": box.hider is not None and location.origin == "text",
            "repeated": not meaning.field.many
            and self.subject.is_in_a_card(box)
            and not self._has_own_label(meaning, location),
            "distance": math.log1p(abs(gap)) / 3,
            "above": gap < -3,
            "pieces": math.log(max(location.end - location.start, 1))
            * (
                meaning.kind not in ("prose", "lines")
                and not meaning.field.many
                and location.origin == "text"
            ),
            "fragment": location.extract.startswith("node") and not location.label,
        }
        if location.label and self._labels[location.label] > 2:
            found["common_label"] = 1
        if location.end - location.start > 1 and location.origin == "text":
            inner = self.index.starting[location.start + 1]
            found["holds_label"] = (
                any(one.label and one.end <= location.end for one in inner)
                and not meaning.field.many
            )
        elif location.origin == "text" and not location.label:
            parts = self.index.starting.get(location.start, ())
            found["holds_label"] = not meaning.field.many and any(
                part.after and meaning.of_label(part.label) > 0.3 for part in parts
            )
        if location.is_label or location.text.endswith(":"):
            found["is_label"] = 1
        if location.label and 0 <= meaning.of_label(location.label) <= 0.25:
            found["foreign_label"] = self.index.has_formal_label(location)
        if meaning.kind == "money":
            found["on_sale"] = is_on_sale(location) and meaning.of_label("sale price") > 0.8
        if (
            box.struck
            and location.origin == "text"
            and (meaning.kind.endswith("money") or price_in(location.text))
        ):
            found["struck_wanted" if meaning.kind == "old money" else "struck"] = 1
        if location.name in ADDRESSES.get(meaning.kind, ()) and meaning.kind == "image":
            found["picture"] = box.tag == "img" and not meaning.is_qualified
        if meaning.kind == "prose" and location.origin == "text":
            holder = box.parent or box
            is_part = (
                len(holder.children) > 1 and max([0, *map(meaning.of_name, holder.names)]) > 0.5
            )
            found["paragraph"] = box.tag == "p" and not meaning.is_qualified and not is_part
        if (
            self.subject.heading
            and location.start == self.subject.heading.start
            and meaning.kind != "title"
        ):
            found["is_heading"] = location.origin == "text"
        return found


def _undercuts(offer: Candidate, other: Candidate) -> bool:
    try:
        return abs(offer.location.start - other.location.start) < 5 and float(offer.key) < float(
            other.key
        )
    except ValueError:
        return False
