"""What a page calls a location."""

import re
from typing import Any

from tamis.compiler.index.elements import HEADINGS, words_of
from tamis.compiler.index.location import Location
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.vocabulary import SALE_WORDS, SUBJECT_WORDS
from tamis.compiler.meaning import BROADER, Meaning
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
    def __init__(self, index: PageIndex) -> None:
        self.index, self.elements = index, index.elements

    def names(self, meaning: Meaning, location: Location) -> Features:
        assert location.box
        found: Features = {}
        if location.origin == "attribute":
            if location.name.startswith("data-"):
                note(found, "data_attribute", meaning.of_name(location.name[5:]))
            wanted = location.name in (
                "content",
                "datetime",
                "value",
                *ADDRESSES.get(meaning.kind, ()),
            )
            if not wanted and not (
                meaning.kind == "rating" and location.name in ("class", "aria-label", "title")
            ):
                return found
            if location.name == "value":
                names = [location.box.element.attr("name") or "", *location.box.names]
                note(found, "data_attribute", strongest(map(meaning.of_name, names)))
                return found
        if location.label:
            strength = meaning.of_label(location.label)
            is_whole = location.label_extract != "node" or location.after
            note(found, "label" if strength > 0.8 else "label_akin", strength)
            if strength > 0 and not is_whole:
                found["label_part"] = 1
            found |= label_details(meaning, location.label)
        if location.text:
            self._neighbours(meaning, location, found)
        boxes = location.box.lineage(most=4)
        for box in boxes if location.rule is None else ():
            if box.names:
                strength = strongest(map(meaning.of_name, box.names))
                is_own = box.end - box.start <= location.end - location.start or (
                    box is location.box and not location.anchor
                )
                is_near = is_own or box.end - box.start <= location.end - location.start + 6
                if strength < 0 and is_near and (not is_own or "class" in found):
                    found["outer_other"] = 1
                elif strength and is_near:
                    is_property = strength > 0.8 and box.element.attr("itemprop") and is_own
                    note(
                        found,
                        "itemprop" if is_property else "class" if is_own else "outer_class",
                        strength,
                    )
        if meaning.is_compound and location.box.names and location.origin == "text":
            outer = [name for box in boxes[1:] for name in box.names[:3]]
            found["joined"] = any(
                meaning.of_label(f"{a} {b}") == 1 > max(meaning.of_label(a), meaning.of_label(b))
                for a in outer
                for b in location.box.names[:3]
            )
        if location.name == "href" and location.end - location.start == 1:
            note(
                found,
                "label_akin",
                max(2 * meaning.of_label(self.elements.text(location.box)), 0)
                * meaning.is_qualified,
            )
        if location.box.tag in ("a", "time", "address") and (
            location.origin == "text" or location.name == "datetime"
        ):
            element = location.box.element
            path = (element.attr("href") or "").split("/")[-3:-1]
            hints = (
                [*path, element.attr("rel") or ""]
                if location.box.tag == "a"
                else [location.box.tag]
            )
            found["link_path"] = max([0, *map(meaning.of_label, hints)]) * (1 + meaning.field.many)
        return found

    def _neighbours(self, meaning: Meaning, location: Location, found: Features) -> None:
        text_nodes, before = self.elements.text_nodes, self.text_before(location)
        if before and not location.label:
            strength = meaning.of_label(before)
            note(found, "after_word" if strength > 0.8 else "after_akin", strength)
            found |= label_details(meaning, before) if not any(map(str.isdigit, before)) else {}
        if len(location.text) >= 50 or location.end - location.start > 3:
            return
        own = 0 if location.label else meaning.of_label(location.text)
        following = text_nodes[location.end].text if location.end < len(text_nodes) else ""
        if own and not any(map(str.isdigit, location.text)) and meaning.kind != "stock":
            found["is_label"] = own > 0.5
        elif own:
            note(found, "own_words", min(2 * own, 1))
            lead = re.split(r"[\d:]", text_nodes[location.start].text)[0]
            found["narrowed"] = "narrowed" in label_details(meaning, lead)
        elif following.startswith("(") or (
            meaning.kind in ("count", "amount", "rating") and location.text[-1].isdigit()
        ):
            is_label = (
                location.end < len(text_nodes) and self.index.starting[location.end][0].is_label
            )
            is_next = following.startswith("(") or not (
                location.label or is_label or text_nodes[location.end - 1].box.tag == "td"
            )
            found["before_word"] = max(meaning.of_label(following), 0) * is_next

    def text_before(self, location: Location) -> str:
        """What may be its label, though it is not marked up as one."""
        text_nodes, at = self.elements.text_nodes, location.start - 1
        if at < 0:
            return ""
        box = text_nodes[at].box
        if box.tag in (*HEADINGS, "b", "th", "dt") and box.end == location.start < box.start + 5:
            return self.elements.text(box)[:60]
        if (
            text_nodes[at].box.chrome is not (location.box and location.box.chrome)
            or text_nodes[at].box.tag == "a"
        ):
            return ""
        text = text_nodes[
            at - (at > 0 and len(text_nodes[at].text) < 3 and not text_nodes[at].text.isalpha())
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


def key_names(meaning: Meaning, location: Location) -> Features:
    """What an embedded value's key says."""
    steps = location.name.replace(":", ".").split(".")
    found: Features = {}
    strength = meaning.of_name(steps[-1])
    if location.origin == "jsonld":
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
                "jsonld_aside": strength * (location.rank == 1),
                "jsonld_site": strength * (location.rank == 2),
            }
            if strength > 0
            else {}
        )
    elif location.origin in ("json", "script"):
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
        if is_vague and location.origin == "json" and len(steps) > 1:
            # `product.name` says whose name it is, and so does `user.name`.
            is_vague = SUBJECT_WORDS.isdisjoint(words_of(steps[-2])[-1:])
            if strength > 0.5 and meaning.of_label(" ".join(steps[-2:])) < 0:
                return {"other_name": 1}
        note(found, "script", strength * (0.4 if is_vague else 1) * (strength > 0.5))
        if found and location.count > 1:
            found["script_several"] = not meaning.field.many
    else:
        note(found, "meta", max(strength, meaning.of_label(" ".join(steps[1:]))))
    return found


def counted_in(meaning: Meaning, location: Location) -> tuple[str, dict[str, Any]] | None:
    """One of a text's several numbers, by the word after it: `3 beds, 2 baths`."""
    if (
        meaning.kind != "count"
        or location.origin != "text"
        or location.end - location.start > 1
        or len(location.text) > 120
    ):
        return None
    for match in _COUNTED.finditer(location.text):
        if meaning.of_label(match[2]) > 0.8 and any(
            map(str.isdigit, location.text[: match.start()])
        ):
            cuts = {"before": f" {match[2].removesuffix('s')}", "split": " ", "part": -1}
            return match[1], cuts | {"transform": ("findNumber",)}
    return None


def is_on_sale(location: Location) -> bool:
    boxes = location.box.wrappers() if location.box else []
    said = [location.label, location.text[:12], *(name for box in boxes for name in box.names)]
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
