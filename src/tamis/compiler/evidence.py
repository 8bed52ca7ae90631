"""What speaks for and against a spot being a field's value. `weights.json` says how much."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tamis.compiler.fit import TELLING, Fit, fit_of
from tamis.compiler.meaning import Meaning
from tamis.compiler.outline import HEADINGS, Box
from tamis.compiler.spots import Spot, Survey, key_of
from tamis.extract.numbers import Unreadable, find_number, to_number
from tamis.extract.transforms import TRANSFORMS

Features = dict[str, float]
WEIGHTS = Path(__file__).with_name("weights.json")
_PLAIN_KEYS = ("name", "value", "text", "url", "amount")
_OWN_PARTS = ("offers", "aggregateRating", "address", "nutrition", "priceSpecification")
_ADDRESSES = {"link": ("href",), "site": ("href",), "image": ("src", "data-src")}


@cache
def weights(model: str) -> Features:
    found: Features = json.loads(WEIGHTS.read_text())[model]
    return found


def score_of(features: Features, model: str = "record") -> float:
    known = weights(model)
    return sum(known[name] * value for name, value in features.items())


@dataclass(slots=True, eq=False)
class Candidate:
    spot: Spot
    fit: Fit
    features: Features
    text: str  # the part of the spot's text that is the value
    key: str = ""  # equal for candidates that say the same
    score: float = 0
    change: dict[str, Any] | None = None  # the cuts that give `text`, if not those of `fit`


class Witness:
    """Describes the spots of one page."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.outline = survey, survey.outline
        self._candidates: dict[Meaning, list[Candidate]] = {}
        self._repeated: dict[Box, bool] = {}
        self._siblings: dict[Box, Counter[str]] = {}

    @classmethod
    def of(cls, survey: Survey) -> "Witness":
        witness: Witness = survey.notes.setdefault("witness", cls(survey))
        return witness

    @cached_property
    def _titles(self) -> list[str]:
        """What the page says of itself in its head."""
        named = ("page title", "og:title", "name", "headline")
        return [key_of(s.text) for s in self.survey.embedded if s.name in named and s.rank < 2]

    def echo(self, text: str) -> float:
        """How much of the page's own title this text is."""
        key = key_of(text) if 2 < len(text) < 300 else None
        shares = [
            (len(key) / len(title)) ** 0.5 * (1 if title.startswith(key) else 0.6)
            if key in title
            else 0.7 * len(title) / len(key) * (title in key)
            for title in self._titles
            if key and title
        ]
        return max(shares, default=0)

    @cached_property
    def heading(self) -> Spot | None:
        """The heading that names the page's subject."""

        def weight(spot: Spot) -> float:
            assert spot.box
            level = heading_level(spot.box)
            rank = {0: 0, 1: 1.2, 2: 0.6}.get(level, 0.3) - bool(spot.box.chrome or spot.box.hider)
            return rank + 2 * self.echo(spot.text) if level or len(spot.text) > 8 else -9

        return max(self.survey.texts[:4000], key=weight, default=None)

    @cached_property
    def _amounts(self) -> set[str]:
        short = (
            s.text for s in self.survey.texts if len(s.text) < 40 and s.box and not s.box.hider
        )
        return {self.amount(text) for text in short}

    def amount(self, text: str) -> str:
        try:
            return str(to_number(text, "", whole=True)) if find_number(text) else ""
        except Unreadable:
            return ""

    def is_repeated(self, box: Box) -> bool:
        """Whether it is in one of several cards, each with a link of its own."""
        lineage = box.lineage(most=9)
        for inner in lineage:
            if inner not in self._repeated:
                self._repeated[inner] = self._is_card(inner)
        return any(self._repeated[inner] for inner in lineage)

    def _is_card(self, box: Box) -> bool:
        parent = box.parent
        if parent is None or not 2 <= box.end - box.start <= 40 or len(parent.children) < 2:
            return False
        if parent not in self._siblings:
            self._siblings[parent] = Counter(map(_pattern, parent.children))
        needed = 2 if box.classes and box.tag in ("li", "article") else 3
        if self._siblings[parent][_pattern(box)] < needed:
            return False
        first = self.outline.atoms[box.start]
        if self.survey.starting[box.start][0].is_label or ":" in first.text[:30]:
            return False
        return box.tag == "a" or box.element.select_one("a[href], h2, h3, h4") is not None

    def candidates(self, meaning: Meaning) -> list[Candidate]:
        if meaning not in self._candidates:
            found = [c for spot in self.survey.spots if (c := self.consider(meaning, spot))]
            self._compare(meaning, found)
            self._candidates[meaning] = found
        return self._candidates[meaning]

    def consider(self, meaning: Meaning, spot: Spot, anyway: bool = False) -> Candidate | None:
        named = self._names(meaning, spot) if spot.box else _keys(meaning, spot)
        is_named = any(value > 0 for name, value in named.items() if name != "other_name")
        is_title = meaning.kind == "title" and spot.origin == "text"
        is_address = spot.name in _ADDRESSES.get(meaning.kind, ())
        may_tell = spot.origin == "text" and (meaning.kind in TELLING or meaning.pattern)
        may_tell = may_tell and spot.end - spot.start < 6 and len(spot.text) < 160
        is_prose = meaning.kind == "prose" and spot.origin == "text" and len(spot.text) > 60
        if not (anyway or is_named or is_title or may_tell or is_address or is_prose):
            return None
        if is_title and spot.box:
            named |= self._as_title(spot, spot.box)
            if not (anyway or is_named or named["heading"] or named["h1"] or named["echo"] > 0.3):
                return None
        fit = fit_of(meaning, spot.text)
        if not anyway and (fit.degree <= -1 or (may_tell and not is_named and fit.degree < 0.6)):
            return None
        features = named | {"bias": 1, "fit": max(fit.degree, 0), "misfit": max(-fit.degree, 0)}
        if fit.degree >= 0.6 and (meaning.kind in TELLING or meaning.pattern):
            features["telling"] = fit.degree * (0.3 if meaning.is_qualified else 1)
        if spot.box:
            features |= self._place(meaning, spot, spot.box)
        text = spot.text.partition(fit.after)[2].strip() if fit.after else spot.text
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
        shown = [c for c in candidates if c.spot.origin == "text" and c.score > -1.5]
        first = next((c.key for c in shown if c.spot.start >= self._anchor), None)
        for one in candidates:
            agreeing = origins.get(one.key, set()) - {one.spot.origin}
            one.features["agreed"] = min(len(agreeing), 2)
            one.features["first"] = one.key == first and one.spot.origin == "text"
            if is_money and one.spot.origin != "text" and shown:
                one.features["unseen"] = one.key not in self._amounts
            one.score = score_of(one.features)

    @cached_property
    def _anchor(self) -> int:
        return self.heading.start if self.heading else 0

    def _names(self, meaning: Meaning, spot: Spot) -> Features:
        assert spot.box
        found: Features = {}
        if spot.origin == "attribute":
            if spot.name.startswith("data-"):
                note(found, "data_attribute", meaning.of_name(spot.name[5:]))
            wanted = spot.name in (
                "content",
                "datetime",
                "value",
                *_ADDRESSES.get(meaning.kind, ()),
            )
            if not wanted and not (
                meaning.kind == "rating" and spot.name in ("class", "aria-label", "title")
            ):
                return found
            if spot.name == "value":
                names = [spot.box.element.attr("name") or "", *spot.box.names]
                note(found, "data_attribute", strongest(map(meaning.of_name, names)))
                return found
        if spot.label:
            strength = meaning.of_label(spot.label)
            is_whole = spot.label_extract == "text" or spot.after
            note(found, "label" if strength > 0.8 else "label_akin", strength)
            if strength > 0 and not is_whole:
                found["label_part"] = 1
        elif spot.start:
            self._neighbours(meaning, spot, found)
        boxes = spot.box.lineage(most=4)
        for box in boxes if spot.rule is None else ():
            if box.names:
                strength = strongest(map(meaning.of_name, box.names))
                is_own = box.end - box.start <= spot.end - spot.start or box is spot.box
                is_near = is_own or box.end - box.start <= spot.end - spot.start + 6
                if strength and is_near:
                    is_property = strength > 0.8 and box.element.attr("itemprop") and is_own
                    note(
                        found,
                        "itemprop" if is_property else "class" if is_own else "outer_class",
                        strength,
                    )
        if spot.box.tag in ("a", "time", "address") and spot.origin == "text":
            element = spot.box.element
            path = (element.attr("href") or "").split("/")[-3:-1]
            hints = [*path, element.attr("rel") or ""] if spot.box.tag == "a" else [spot.box.tag]
            found["link_path"] = max([0, *map(meaning.of_label, hints)])
        return found

    def _neighbours(self, meaning: Meaning, spot: Spot, found: Features) -> None:
        atoms = self.outline.atoms
        before = atoms[spot.start - 1].text
        if len(before) < 3 and not before.isalpha() and spot.start > 1:
            before = atoms[spot.start - 2].text
        if len(before) < 30:
            strength = meaning.of_label(before)
            note(found, "after_word" if strength > 0.8 else "after_akin", strength)
        if len(spot.text) < 50 and spot.end - spot.start < 4:
            own = meaning.of_label(spot.text)
            if own and not any(map(str.isdigit, spot.text)) and meaning.kind != "stock":
                found["is_label"] = own > 0.5
            elif own:
                note(found, "own_words", min(2 * own, 1))
            elif spot.end < len(atoms) and meaning.kind in ("count", "amount", "rating"):
                found["before_word"] = max(meaning.of_label(atoms[spot.end].text), 0)

    def _as_title(self, spot: Spot, box: Box) -> Features:
        level = heading_level(box)
        return {
            "h1": level == 1,
            "heading": level > 1,
            "echo": self.echo(spot.text),
            "subject": spot is self.heading,
        }

    def _place(self, meaning: Meaning, spot: Spot, box: Box) -> Features:
        gap = spot.start - self._anchor
        found: Features = {
            "chrome": box.chrome is not None,
            "hidden": box.hider is not None and spot.origin == "text",
            "repeated": self.is_repeated(box) and not meaning.field.many,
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
        if spot.is_label or spot.text.endswith(":"):
            found["is_label"] = 1
        if spot.label and not meaning.of_label(spot.label) and spot.start:
            found["foreign_label"] = (
                bool(spot.after) or self.survey.starting[spot.start - 1][0].is_label
            )
        if box.struck and meaning.kind.endswith("money"):
            found["struck" if meaning.kind == "money" else "struck_wanted"] = 1
        if spot.name in _ADDRESSES.get(meaning.kind, ()) and meaning.kind == "image":
            found["picture"] = box.tag == "img" and not meaning.is_qualified
        if meaning.kind == "prose" and spot.origin == "text":
            found["paragraph"] = box.tag == "p" and not meaning.is_qualified
        if self.heading and spot.start == self.heading.start and meaning.kind != "title":
            found["is_heading"] = spot.origin == "text"
        return found


def _keys(meaning: Meaning, spot: Spot) -> Features:
    """What an embedded value's key says."""
    steps = spot.name.replace(":", ".").split(".")
    found: Features = {}
    strength = meaning.of_name(steps[-1])
    if spot.origin == "jsonld":
        outer = [step for step in steps[:-1] if step not in _OWN_PARTS]
        if outer:
            whole = meaning.of_label(" ".join(steps[-2:]))
            named = meaning.of_name(outer[-1]) * (steps[-1] in _PLAIN_KEYS) * (len(outer) == 1)
            strength = max(whole * (whole > 0.8), 0.95 * named, 0.25 * strength)
        elif strength < 0.5 or strength in (0.8,):
            strength = min(strength, meaning.of_label(steps[-1]))
        note(found, "jsonld" if strength > 0.8 else "jsonld_akin", strength)
        found |= (
            {"jsonld_aside": spot.rank == 1, "jsonld_site": spot.rank == 2} if strength > 0 else {}
        )
    elif spot.origin in ("json", "script"):
        strength = max(strength, meaning.of_label(" ".join(steps[-2:])) * (len(steps) > 1))
        is_vague = steps[-1] in (
            "id",
            "name",
            "title",
            "type",
            "text",
            "url",
            "description",
            "code",
        )
        note(found, "script", strength * (0.4 if is_vague else 1) * (strength > 0.5))
        if found and spot.count > 1:
            found["script_several"] = not meaning.field.many
    else:
        note(found, "meta", max(strength, meaning.of_label(" ".join(steps[1:]))))
    return found


def note(features: Features, name: str, strength: float) -> None:
    if strength < 0:
        features["other_name"] = 1
    elif strength > features.get(name, 0):
        features[name] = strength


def strongest(strengths: "map[float]") -> float:
    """`price old-price` is not the price."""
    found = list(strengths)
    return -1 if -1 in found else max(found, default=0)


def _pattern(box: Box) -> str:
    return " ".join([box.signature, *(child.tag for child in box.children[:2])])


def heading_level(box: Box) -> int:
    return next((int(b.tag[1]) for b in box.lineage(most=3) if b.tag in HEADINGS), 0)
