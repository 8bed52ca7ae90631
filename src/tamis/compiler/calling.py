"""What a page calls a spot: its label, its classes, the words beside it, its key in the data."""

import re
from typing import Any

from tamis.compiler.meaning import BROADER, Meaning
from tamis.compiler.outline import HEADINGS, words_of
from tamis.compiler.spot import Spot
from tamis.compiler.survey import Survey
from tamis.compiler.vocabulary import SALE_WORDS, SUBJECT_WORDS
from tamis.compiler.weights import Features
from tamis.extract.transforms import price_in

_COUNTED = re.compile(r"(\d[\d.,]*) ([^\W\d]+)")
_PLAIN_KEYS = ("name", "value", "text", "url", "amount")
_OWN_PARTS = ("offers", "aggregateRating", "address", "nutrition", "priceSpecification")
_NO_NAMES = (
    "other_name",
    "outer_other",
    "narrowed",
    "is_label",
    "label_part",
    "foreign_head",
    "script_several",
)
ADDRESSES = {"link": ("href",), "site": ("href",), "image": ("src", "data-src")}


class Calling:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.outline = survey, survey.outline

    def names(self, meaning: Meaning, spot: Spot) -> Features:
        assert spot.box
        found: Features = {}
        if spot.origin == "attribute":
            if spot.name.startswith("data-"):
                note(found, "data_attribute", meaning.of_name(spot.name[5:]))
            wanted = spot.name in (
                "content",
                "datetime",
                "value",
                *ADDRESSES.get(meaning.kind, ()),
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
            is_whole = spot.label_extract != "node" or spot.after
            note(found, "label" if strength > 0.8 else "label_akin", strength)
            if strength > 0 and not is_whole:
                found["label_part"] = 1
            found |= label_details(meaning, spot.label)
        if spot.text:
            self._neighbours(meaning, spot, found)
        boxes = spot.box.lineage(most=4)
        for box in boxes if spot.rule is None else ():
            if box.names:
                strength = strongest(map(meaning.of_name, box.names))
                is_own = box.end - box.start <= spot.end - spot.start or (
                    box is spot.box and not spot.anchor
                )
                is_near = is_own or box.end - box.start <= spot.end - spot.start + 6
                if strength < 0 and is_near and (not is_own or "class" in found):
                    found["outer_other"] = 1
                elif strength and is_near:
                    is_property = strength > 0.8 and box.element.attr("itemprop") and is_own
                    note(
                        found,
                        "itemprop" if is_property else "class" if is_own else "outer_class",
                        strength,
                    )
        if meaning.is_compound and spot.box.names and spot.origin == "text":
            outer = [name for box in boxes[1:] for name in box.names[:3]]
            found["joined"] = any(
                meaning.of_label(f"{a} {b}") == 1 > max(meaning.of_label(a), meaning.of_label(b))
                for a in outer
                for b in spot.box.names[:3]
            )
        if spot.name == "href" and spot.end - spot.start == 1:
            note(
                found,
                "label_akin",
                max(2 * meaning.of_label(self.outline.text(spot.box)), 0) * meaning.is_qualified,
            )
        if spot.box.tag in ("a", "time", "address") and (
            spot.origin == "text" or spot.name == "datetime"
        ):
            element = spot.box.element
            path = (element.attr("href") or "").split("/")[-3:-1]
            hints = [*path, element.attr("rel") or ""] if spot.box.tag == "a" else [spot.box.tag]
            found["link_path"] = max([0, *map(meaning.of_label, hints)]) * (1 + meaning.field.many)
        return found

    def _neighbours(self, meaning: Meaning, spot: Spot, found: Features) -> None:
        atoms, before = self.outline.atoms, self.text_before(spot)
        if before and not spot.label:
            strength = meaning.of_label(before)
            note(found, "after_word" if strength > 0.8 else "after_akin", strength)
            found |= label_details(meaning, before) if not any(map(str.isdigit, before)) else {}
        if len(spot.text) >= 50 or spot.end - spot.start > 3:
            return
        own = 0 if spot.label else meaning.of_label(spot.text)
        following = atoms[spot.end].text if spot.end < len(atoms) else ""
        if own and not any(map(str.isdigit, spot.text)) and meaning.kind != "stock":
            found["is_label"] = own > 0.5
        elif own:
            note(found, "own_words", min(2 * own, 1))
            lead = re.split(r"[\d:]", atoms[spot.start].text)[0]
            found["narrowed"] = "narrowed" in label_details(meaning, lead)
        elif following.startswith("(") or (
            meaning.kind in ("count", "amount", "rating") and spot.text[-1].isdigit()
        ):
            is_label = spot.end < len(atoms) and self.survey.starting[spot.end][0].is_label
            is_next = following.startswith("(") or not (
                spot.label or is_label or atoms[spot.end - 1].box.tag == "td"
            )
            found["before_word"] = max(meaning.of_label(following), 0) * is_next

    def text_before(self, spot: Spot) -> str:
        """What may be its label, though it is not marked up as one."""
        atoms, at = self.outline.atoms, spot.start - 1
        if at < 0:
            return ""
        box = atoms[at].box
        if box.tag in (*HEADINGS, "b", "th", "dt") and box.end == spot.start < box.start + 5:
            return self.outline.text(box)[:60]
        if atoms[at].box.chrome is not (spot.box and spot.box.chrome) or atoms[at].box.tag == "a":
            return ""
        text = atoms[
            at - (at > 0 and len(atoms[at].text) < 3 and not atoms[at].text.isalpha())
        ].text
        return text if len(text) < 30 and text[0] != "(" and not price_in(text) else ""


def label_details(meaning: Meaning, label: str) -> Features:
    """What a label says besides the field's name."""
    heeded = meaning.heeds_hint(label)
    found = {"hinted": max(heeded, 0), "narrowed": heeded < 0 or meaning.is_narrowed_by(label)}
    return {name: value for name, value in found.items() if value}


def lacks_qualifier(meaning: Meaning, named: Features) -> bool:
    """All that the page calls it is a price, and the field is a `member_price`."""
    said = (value for name, value in named.items() if name not in _NO_NAMES)
    return meaning.is_qualified and max(said, default=0) <= BROADER


def key_names(meaning: Meaning, spot: Spot) -> Features:
    """What an embedded value's key says."""
    steps = spot.name.replace(":", ".").split(".")
    found: Features = {}
    strength = meaning.of_name(steps[-1])
    if spot.origin == "jsonld":
        outer = [step for step in steps[:-1] if step not in _OWN_PARTS]
        if outer:
            whole = meaning.of_label(" ".join([*outer, steps[-1]]))
            named = meaning.of_name(outer[-1]) * (steps[-1] in _PLAIN_KEYS) * (len(outer) == 1)
            strength = max(
                whole * (whole > 0.8),
                (0.86 if meaning.field.many else 0.95) * named,
                0.25 * strength,
            )
        elif strength < 0.5 or strength in (0.8,):
            strength = min(strength, meaning.of_label(steps[-1]))
        note(found, "jsonld" if strength > 0.8 else "jsonld_akin", strength)
        found |= (
            {
                "jsonld_aside": strength * (spot.rank == 1),
                "jsonld_site": strength * (spot.rank == 2),
            }
            if strength > 0
            else {}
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
        if is_vague and spot.origin == "json" and len(steps) > 1:
            # `product.name` says whose name it is, and so does `user.name`.
            is_vague = SUBJECT_WORDS.isdisjoint(words_of(steps[-2])[-1:])
            if strength > 0.5 and meaning.of_label(" ".join(steps[-2:])) < 0:
                return {"other_name": 1}
        note(found, "script", strength * (0.4 if is_vague else 1) * (strength > 0.5))
        if found and spot.count > 1:
            found["script_several"] = not meaning.field.many
    else:
        note(found, "meta", max(strength, meaning.of_label(" ".join(steps[1:]))))
    return found


def counted_in(meaning: Meaning, spot: Spot) -> tuple[str, dict[str, Any]] | None:
    """One of a text's several numbers, by the word after it: `3 beds, 2 baths`."""
    if (
        meaning.kind != "count"
        or spot.origin != "text"
        or spot.end - spot.start > 1
        or len(spot.text) > 120
    ):
        return None
    for match in _COUNTED.finditer(spot.text):
        if meaning.of_label(match[2]) > 0.8 and any(map(str.isdigit, spot.text[: match.start()])):
            cuts = {"before": f" {match[2].removesuffix('s')}", "split": " ", "part": -1}
            return match[1], cuts | {"transform": ("findNumber",)}
    return None


def is_on_sale(spot: Spot) -> bool:
    boxes = spot.box.wrappers() if spot.box else []
    said = [spot.label, spot.text[:12], *(name for box in boxes for name in box.names)]
    return any(box.tag == "ins" for box in boxes) or any(
        SALE_WORDS & set(words_of(text)) for text in said
    )


def note(features: Features, name: str, strength: float) -> None:
    if strength < 0:
        features["other_name"] = 1
    elif strength > features.get(name, 0):
        features[name] = strength


def strongest(strengths: "map[float]") -> float:
    """`price old-price` is not the price."""
    found = list(strengths)
    return -1 if -1 in found else max(found, default=0)
