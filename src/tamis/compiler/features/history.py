"""What a variant remembers of a field, as candidates and as facts about any candidate."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import log1p
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tamis.compiler.candidates.candidate import Candidate, Value
from tamis.compiler.candidates.generate import sample_of
from tamis.compiler.candidates.typed import meaning_of, typed_value
from tamis.compiler.features.contradiction import lead_of
from tamis.compiler.features.marks import STEPS, Marks, flaws_of, location_of, names_around
from tamis.compiler.features.name import mean_vector
from tamis.compiler.features.query import query_of
from tamis.compiler.features.value import cached_shape
from tamis.compiler.index.elements import HEADINGS, words_of
from tamis.compiler.index.location import Location, key_of
from tamis.compiler.index.records import Group
from tamis.compiler.lifecycle.check import VariantRun, has_its_label, printed
from tamis.compiler.rules.cuts import apply_cuts, cuts_in, is_positional
from tamis.compiler.variant import FieldProfile, Sample, Sketch
from tamis.extract.run import Found, run_alone
from tamis.extract.shape import are_akin, mask_of
from tamis.extract.skeleton import digest

if TYPE_CHECKING:
    from tamis.compiler.scoring.scorer import Ranker
    from tamis.compiler.scoring.vectors import Floats

Nominee = tuple[Candidate, int | None]  # with the row of features that describes it
_EACH_REASON = 3
_FORMER = frozenset({"was", "rrp", "msrp", "old", "original", "regular", "list", "before"})
_FLAWS = ("struck", "chrome", "hidden", "repeated")


class _Widths(NamedTuple):
    telling: int  # the first facts, which speak for a candidate and so against its rivals
    own: int

    @property
    def width(self) -> int:
        return self.own + 2 * self.telling


HISTORY_FACTS = _Widths(13, 57)


class History:
    def __init__(
        self,
        marks: Marks,
        run: VariantRun,
        name: str,
        samples: Sequence[Sample],
        group: Group | None = None,
    ) -> None:
        """`group` is the list that the variant's root finds on this page."""
        self._marks, self._index, self._run, self._name = marks, marks.index, run, name
        self._field, self._group, self._memory = run.leaves[name], group, run.layout.memory
        self._rule = run.spec.fields.get(name)
        self._profile = self._memory.traits.get(name, FieldProfile())
        self.is_taught = name in run.layout.variant.taught
        self._is_volatile = query_of(name, self._field).is_volatile
        url = self._index.locator.page.url
        self._here: set[Any] = set()  # the values that this very page had
        self._elsewhere: set[Any] = set()
        self._texts: list[str] = []
        for sample in samples:
            for value in (row[name] for row in sample.rows if name in row):
                members = value if isinstance(value, list) else [value]
                known = self._here if url and sample.url == url else self._elsewhere
                known.update(map(_comparable, members))
                self._texts += [member for member in members[:3] if isinstance(member, str)]
        self._places, self._words = Sketch(self._memory.places), Sketch(self._memory.texts)

    @cached_property
    def incumbents(self) -> list[Candidate]:
        """What the old rule gives, if anything; and then what each of its fallbacks gives."""
        if self._rule is None or not self._run.rows or self._name not in self._run.appearances:
            return []
        if self._run.schema.is_list:
            found = {row.scope: row.found[self._name] for row in self._run.rows if self._group}
            records = sample_of(self._group) if self._group else []
            values = [self._value(found.get(record.box.element)) for record in records]
            return [Candidate("column", values, self._group)] if any(values) else []
        locator, scope = self._index.locator, self._run.rows[0].scope
        each = (
            run_alone(locator, scope, one, self._field)
            for one in (self._rule, *self._rule.fallbacks)
        )
        return [self._candidate(found) for found in each if found.value is not None]

    def _value(self, found: Found | None) -> Value | None:
        if found is None or found.value is None:
            return None
        location, text = location_of(self._index, found), printed(found)
        return Value(location, text, "rest" * (text != location.text)) if text else None

    def _candidate(self, found: Found) -> Candidate:
        value = self._value(found) or Value(location_of(self._index, found), str(found.value))
        if isinstance(found.value, list) and len(found.value) > 1:
            return Candidate("array", [replace(value, text=str(one)) for one in found.value])
        return Candidate("single", [value])

    def nominees(
        self, ranker: "Ranker", logits: "Floats", ranked: list[Nominee]
    ) -> Iterator[Nominee]:
        """The old rule's values, the candidates that memory points at, and those cut as before."""
        for incumbent in self.incumbents:
            yield incumbent, _row_like(ranker, incumbent)
        order = [
            row for row in np.argsort(-logits, kind="stable").tolist() if logits[row] > -np.inf
        ]
        candidates = ranker.candidates
        reasons: list[Callable[[Candidate], float]] = [
            lambda one: self._recalled(one, self._here),
            lambda one: self._recalled(one, self._elsewhere) * (one.kind == "column"),
            lambda one: round(sum(self._neighbours(one.first.location)), 1),
            lambda one: self._shares_names(one.first.location),
            lambda one: self._was_there(one.first.location),
            lambda one: self._has_old_label(one.first.location),
            lambda one: len(mask := mask_of(one.first.text)) > 3 and mask in self._profile.masks,
        ]
        named = []
        for reason in reasons if self._profile.seen else ():
            rated = [(strength, row) for row in order if (strength := reason(candidates[row]))]
            rated.sort(key=lambda one: -one[0])
            named += [(candidates[row], row) for _, row in rated[:_EACH_REASON]]
        yield from named
        change = cuts_in(self._rule) if self._rule and not self._field.many else {}
        for candidate, row in (*ranked, *named) if change else ():
            values = [one and self._cut(one.location, change) for one in candidate.values]
            if 2 * sum(map(bool, values)) > len(candidate.given):
                cut = replace(candidate, values=values)
                yield cut, _row_like(ranker, cut) if row is not None else None

    def _cut(self, location: Location, change: dict[str, Any]) -> Value | None:
        text = apply_cuts(self._index.locator, location.text, change)
        return Value(location, text, "rest" * (text != location.text)) if text else None

    def forbids(self, candidate: Candidate) -> bool:
        """Whether what a user showed, or what the field has always been, rules this out."""
        profile, location = self._profile, candidate.first.location
        if not profile.seen:
            # A user said that a page lacks the field, and this stood on that page too.
            return bool(profile.missing) and self._rule is None and self._is_old_place(location)
        is_single, value = candidate.kind == "single", candidate.first
        if "money" not in profile.shapes and not self._is_volatile:
            return (
                is_single
                and cached_shape(location.text[:60]) == "money"
                and "code" in profile.shapes
            )
        # Pages are full of other amounts, and the one that was right may now be the old one.
        flaws = set(flaws_of(self._marks.subject, location)) - set(profile.flaws)
        chrome = location.box and location.box.chrome
        is_aside = chrome and chrome.tag in ("aside", "nav", "footer", *HEADINGS)
        if "chrome" in flaws and (
            is_aside or (is_single and not self._recalled(candidate, self._here))
        ):
            return True
        is_former = not _FORMER.isdisjoint(lead_of(value)) and not self._wants_former
        is_code = profile.shapes == ["money"] and cached_shape(location.text[:60]) == "code"
        # A user saw both and chose the other. Only a sale's price gives way to the usual one.
        was_passed_over = self._is_old_place(location) and not self._was_there(location)
        has_not_moved = all(map(self.has_known_shape, self.incumbents[:1]))
        is_binding = self.is_taught and has_not_moved and "on_sale" not in profile.flaws
        return is_single and bool(
            flaws & {"struck", "hidden"} or is_former or is_code or (is_binding and was_passed_over)
        )

    @property
    def _wants_former(self) -> bool:
        names = (self._name, self._old_label, self._rule.after or "" if self._rule else "")
        return (
            any(_FORMER.intersection(words_of(name)) for name in names)
            or "struck" in self._profile.flaws
        )

    @cached_property
    def expects_a_value(self) -> bool:
        """It was taught, so such pages have it. But a price that alone is gone is sold out."""
        rules = self._run.spec.fields
        others = [n for n, rule in rules.items() if n != self._name and not rule.source]
        is_alone = not self.incumbents and bool(others) and all(map(self._run.is_in_place, others))
        return self.is_taught and not (self._is_volatile and is_alone)

    def has_known_shape(self, candidate: Candidate) -> bool:
        return cached_shape(candidate.first.text) in self._profile.shapes

    def knows(self, candidate: Candidate) -> bool:
        """Whether it has the label that the value had, or had none and stands where that stood."""
        location = candidate.first.location
        if self._old_label or location.label:
            return self._has_old_label(location)
        return self._was_there(location)

    def _is_old_place(self, location: Location) -> bool:
        place = self._marks.place(location)
        return place in self._places or place in self._profile.rivals

    def _was_there(self, location: Location) -> bool:
        is_path = location.box and location.box.tag == self._profile.tag
        return bool(is_path and self._marks.path(location) in self._profile.paths) or (
            bool(self._profile.also_at) and self._marks.place(location) in self._profile.also_at
        )

    def _recalled(self, candidate: Candidate, known: set[Any]) -> float:
        if not known:
            return 0
        locator, some = self._index.locator, candidate.given[:12]
        hits = sum(_comparable(typed_value(locator, one, self._field)) in known for one in some)
        is_array = self._field.many and candidate.kind != "column"
        return hits / (max(len(some), min(len(known), 12)) if is_array else len(some))

    def _neighbours(self, location: Location) -> list[float]:
        """For each place around it, how often the same text stood there beside the value."""
        around, seen = self._profile.around, self._profile.seen
        marks = self._marks.neighbours(location) if around and location.box else [""] * len(STEPS)
        return [min(around.get(mark, 0) / (seen or 1), 1) for mark in marks]

    def _shares_names(self, location: Location) -> float:
        names = self._profile.names
        if not (names and location.box and names[0] in names_around(location.box)):
            return 0
        return len(set(names) & set(names_around(location.box))) / len(set(names))

    @cached_property
    def _old_label(self) -> str:
        rules = (self._rule, *self._rule.fallbacks) if self._rule else ()
        return next((label for rule in rules if (label := rule.label or rule.column)), "")

    def _has_old_label(self, location: Location) -> bool:
        return bool(self._old_label) and key_of(self._marks.label(location)) == key_of(
            self._old_label
        )

    def facts(self, candidate: Candidate) -> tuple[float, ...]:
        profile, marks, some = self._profile, self._marks, candidate.given[:6]
        location, text, box = some[0].location, some[0].text, some[0].location.box
        agreeing = [one.key == candidate.key for one in self.incumbents]
        is_here = any(one.first.location is location for one in self.incumbents[:1])
        neighbours, shapes = self._neighbours(location), [cached_shape(one.text) for one in some]
        flaws, label = flaws_of(marks.subject, location), words_of(marks.label(location))
        old_label, is_known = words_of(self._old_label), bool(self._memory.places)
        return (
            any(agreeing[:1]),
            sum(agreeing),
            self._recalled(candidate, self._here),
            self._recalled(candidate, self._elsewhere),
            neighbours[STEPS.index(-1)],
            neighbours[STEPS.index(1)],
            sum(neighbours),
            self._shares_names(location),
            bool(box) and marks.path(location) in profile.paths,
            marks.place(location) in profile.also_at,
            self._has_old_label(location),
            fmean(len(mask := mask_of(one.text)) > 2 and mask in profile.masks for one in some),
            fmean(shape in profile.shapes for shape in shapes),
            # The rest describe only this candidate, or only the field.
            is_here,
            fmean(any(are_akin(shape, known) for known in profile.shapes) for shape in shapes),
            float(mean_vector(label) @ mean_vector(old_label)) if label and old_label else -1,
            len(set(label) - set(old_label)) if old_label else -1,
            self._is_old_place(location) if is_known or profile.rivals else -1,
            digest(key_of(location.text)) in self._words if self._memory.texts else -1,
            bool(box and box.tag == profile.tag),
            (marks.subject.echo(text) > 0.3) - profile.echoed,
            self._index.has_formal_label(location) - profile.formal if box else 0,
            *[(flaw in flaws) - (flaw in profile.flaws) for flaw in _FLAWS],
            *self._likeness(text),
            any(meaning_of(str(one)) == meaning_of(text) for one in list(self._here)[:12]),
            bool(self._group) and candidate.group is self._group,
            isinstance(candidate.group, Group)
            and candidate.group.selector in self._memory.other_lists,
            len(candidate.given) / len(candidate.values) - profile.filled,
            *self._of_field,
        )

    def _likeness(self, text: str) -> tuple[float, ...]:
        """To the remembered values: in length, in punctuation, and in the first and last word."""
        if not (known := self._texts[-12:]):
            return -1, -1, -1, -1
        marks = Counter(letter for letter in text[:60] if not letter.isalnum())
        others = [Counter(letter for letter in one[:60] if not letter.isalnum()) for one in known]
        return (
            min(abs(log1p(len(text)) - log1p(len(one))) for one in known),
            min(len(marks.keys() ^ other.keys()) for other in others),
            fmean(text.partition(" ")[0] == one.partition(" ")[0] for one in known),
            fmean(text.rpartition(" ")[2] == one.rpartition(" ")[2] for one in known),
        )

    @cached_property
    def _of_field(self) -> tuple[float, ...]:
        run, name, profile, rule = self._run, self._name, self._profile, self._rule
        found = run.given[name][0][0] if name in run.appearances else None
        seen = run.appearances[name][0] if found else None
        shown = [n for n, one in run.spec.fields.items() if n != name and not one.source]
        places = self._marks.places
        has_label = bool(self._old_label) and key_of(self._old_label) in self._marks.short_texts
        return (
            self.is_taught,
            rule is not None,
            (rule.confidence or 1) if rule else -1,
            min(profile.seen, 4),
            min(profile.missing, 4),
            bool(self._here),
            bool(rule and rule.source),
            bool(rule and (rule.label or rule.column)),
            bool(rule and is_positional(rule)),
            bool(rule and cuts_in(rule)),
            has_label,
            "struck" in profile.flaws,
            "on_sale" in profile.flaws,
            profile.formal,
            profile.echoed,
            found is not None,
            bool(found and found.rule is not rule),
            bool(found and found.rule.source),
            bool(found and found.count > 1 and not self._field.many),
            bool(seen and seen.place in profile.places),
            bool(seen and has_its_label(profile, seen)),
            fmean(map(run.is_in_place, shown)) if shown else -1,
            fmean(place in self._places for place in places)
            if self._memory.places and places
            else -1,
        )


def _comparable(value: Any) -> Any:
    return key_of(value) if isinstance(value, str) else value


def _row_like(ranker: "Ranker", candidate: Candidate) -> int | None:
    """The row of the candidate at the same location that says most nearly the same."""
    rows = [
        row
        for row in ranker.rows_at.get(candidate.first.location, ())
        if ranker.candidates[row].kind == candidate.kind
        and ranker.candidates[row].group is candidate.group
    ]
    texts = set(candidate.texts)
    return max(
        rows,
        key=lambda row: (
            -len(texts ^ set(ranker.candidates[row].texts))
            - 0.5 * bool(ranker.candidates[row].first.cut)
        ),
        default=None,
    )
