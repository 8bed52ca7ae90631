"""For each field, the few candidates worth a closer look, and how they stand against each other."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import log1p

import numpy as np

from tamis.compiler.candidates.candidate import Candidate, Value
from tamis.compiler.candidates.typed import meaning_of, typed_value
from tamis.compiler.features.history import HISTORY_FACTS, History
from tamis.compiler.features.name import is_named_exactly
from tamis.compiler.features.query import FieldQuery
from tamis.compiler.features.value import cached_shape
from tamis.compiler.index.location import key_of
from tamis.compiler.scoring.scorer import UNSCORED, Ranker
from tamis.compiler.scoring.vectors import Floats
from tamis.extract.shape import are_akin

_RANKED, _KEPT, _KEPT_A_LIST, _LISTS = 48, 8, 4, 2


@dataclass(eq=False)
class Option:
    """A shortlisted candidate. One made from another shares that one's `row` of features."""

    candidate: Candidate
    row: int | None
    logit: float
    key: tuple[Hashable, ...] = ()  # equal for options that give the field the same
    share: float = 0  # of the network's belief
    is_derived: bool = False
    spare_logit: float = UNSCORED  # of a second column that fills this one's gaps
    confidence: float = 0
    history: tuple[float, ...] = ()
    is_heal: bool = False  # a user taught the field, so it is known to be on such pages


@dataclass
class Shortlist:
    query: FieldQuery
    options: list[Option] = field(default_factory=list)
    ranked: list[Option] = field(default_factory=list)  # more of them, by the network alone
    none: float = 1  # the network's belief that the page lacks the field


class Shortlists:
    """A schema's fields are judged together: they share a subject, and seldom a value."""

    def __init__(
        self, ranker: Ranker, queries: Mapping[str, FieldQuery], histories: Mapping[str, History]
    ) -> None:
        self._ranker, self._locator = ranker, ranker.table.index.locator
        self._list_shares = self._shares_of_lists(queries)
        self.by_field = {
            name: self._shortlist(query, histories.get(name)) for name, query in queries.items()
        }

    def _shares_of_lists(self, queries: Mapping[str, FieldQuery]) -> dict[int, float]:
        """How likely each list is to be the one asked for, by all the fields together."""
        ids = np.array([id(candidate.group) for candidate in self._ranker.candidates])
        odds = np.exp([self._ranker.rank(query).logits for query in queries.values()])
        worth = {
            one: np.log1p(odds[:, ids == one].sum(1)).sum() for one in dict.fromkeys(ids.tolist())
        }
        shares = np.exp(np.array(list(worth.values())) - max(worth.values()))
        return dict(zip(worth, (shares / shares.sum()).tolist(), strict=True))

    def _shortlist(self, query: FieldQuery, history: History | None) -> Shortlist:
        ranker = self._ranker
        logits = ranker.rank(query).logits
        total, order = 1 + float(np.exp(logits).sum()), np.argsort(-logits, kind="stable")

        def option(candidate: Candidate, row: int | None) -> Option:
            logit = UNSCORED if row is None else max(float(logits[row]), 2 * UNSCORED)
            is_derived = row is None or candidate is not ranker.candidates[row]
            key = self._key(query, candidate)
            return Option(candidate, row, logit, key, np.exp(logit) / total, is_derived)

        rows = [row for row in order[:_RANKED].tolist() if logits[row] > -np.inf]
        ranked = [one for row in rows if (one := option(ranker.candidates[row], row)).key]
        kept = ranked[:_KEPT]
        likeliest = sorted(self._list_shares, key=self._list_shares.__getitem__)[-_LISTS:]
        for group in likeliest if ranker.candidates[0].kind == "column" else ():
            own = [row for row in order.tolist() if id(ranker.candidates[row].group) == group]
            inside = [one for row in own[:12] if (one := option(ranker.candidates[row], row)).key]
            kept += inside[:_KEPT_A_LIST]
            kept += [replace(one, key=self._key(query, one.candidate)) for one in _merged(inside)]
        if history:
            named = history.nominees(ranker, logits, [(o.candidate, o.row) for o in kept])
            kept += [one for nominee in named if (one := option(*nominee)).key]
        different = {
            (id(one.candidate.group), one.candidate.first.location, *one.candidate.texts): one
            for one in kept[::-1]
        }
        options = list(different.values())
        for one in options if history else ():
            assert history
            one.history, one.is_heal = history.facts(one.candidate), history.expects_a_value
        return Shortlist(query, options[::-1], ranked, 1 / total)

    def _key(self, query: FieldQuery, candidate: Candidate) -> tuple[Hashable, ...]:
        """Empty if most of its values are not of the field's type."""
        read = [one and typed_value(self._locator, one, query.field) for one in candidate.values]
        if 2 * sum(one is not None for one in read) < len(candidate.given):
            return ()
        return tuple(key_of(one) if isinstance(one, str) else one for one in read)

    def features(self, name: str) -> Floats:
        """A row for each of the field's options."""
        own, table = self.by_field[name], self._ranker.table
        ranking = self._ranker.rank(own.query)
        others = [one for other, one in self.by_field.items() if other != name and one.ranked]
        of_field = (
            own.none,
            own.query.field.many,
            own.query.is_nested,
            own.query.concept is not None,
            own.query.broader is not None,
            len(own.query.name),
            sum(1 - one.none for one in others) / len(others) if others else -1,
            *ranking.best,
        )
        history = _with_rivals(own.options)
        rows = []
        for option, remembered in zip(own.options, history, strict=True):
            at, is_scored = option.row or 0, option.row is not None
            rows.append(
                np.concatenate([
                    (*self._standing(own, option), *_among_fields(option, others), *of_field),
                    remembered,
                    table.facts[at] * is_scored,
                    ranking.likenesses[at] * is_scored,
                ])
            )  # fmt: skip
        declared = [self._is_declared(own, option) for option in own.options]
        return with_declared(
            np.array(rows, np.float32), declared, [o.candidate.first.text[:60] for o in own.options]
        )

    def _is_declared(self, own: Shortlist, option: Option) -> bool:
        """Whether the page's linked data has it under the field's own name."""
        location, likenesses = (
            option.candidate.first.location,
            self._ranker.rank(own.query).likenesses,
        )
        is_linked = location.origin == "jsonld" and not location.rank and option.row is not None
        return bool(is_linked and is_named_exactly(likenesses[option.row or 0]))

    def _standing(self, own: Shortlist, option: Option) -> tuple[float, ...]:
        """How the network's belief is spread over this value, values like it, and other values."""
        same = alike = longer = shorter = rival = in_list = 0.0
        candidate, meaning = option.candidate, _meaning(option.candidate)
        for other in own.ranked:
            in_list += other.share * (other.candidate.group is candidate.group)
            if other.key == option.key:
                same += other.share
            elif _meaning(other.candidate) == meaning:
                alike += other.share
            elif _is_within(candidate, other.candidate):
                longer += other.share
            elif _is_within(other.candidate, candidate):
                shorter += other.share
            else:
                rival += other.share
        agreeing = same + alike + longer + shorter
        return (
            option.logit,
            option.share,
            same,
            same + alike,
            agreeing,
            agreeing - rival,
            self._list_shares.get(id(candidate.group), 0),
            -rival,
            longer,
            shorter,
            in_list,
            option.logit - (own.ranked[0].logit if own.ranked else 0),
            option.is_derived,
            option.spare_logit,
            len(candidate.given) / len(candidate.values),
        )


def with_declared(rows: Floats, declared: list[bool], texts: list[str]) -> Floats:
    """Adds whether each option is declared, whether its text is, and whether another text is."""
    said = {text for text, is_declared in zip(texts, declared, strict=True) if is_declared}
    more = [
        (one, text in said, bool(said - {text})) for text, one in zip(texts, declared, strict=True)
    ]
    return np.hstack([rows, np.array(more, np.float32)])


def _meaning(candidate: Candidate) -> tuple[Hashable, ...]:
    return tuple(one and meaning_of(one.text) for one in candidate.values[:4])


def _is_within(part: Candidate, whole: Candidate) -> bool:
    """Whether it says a large part of what the other says."""
    if part.kind == "single" == whole.kind:
        return _is_most_of(part.first, whole.first)
    if part.group is not None and part.group is whole.group:
        pairs = zip(part.values, whole.values, strict=True)
        return 2 * sum(_is_most_of(a, b) for a, b in pairs if a and b) > len(part.given)
    return 2 * len(set(part.texts[:30]) & set(whole.texts) - {None}) > len(part.given[:30])


def _is_most_of(part: Value, whole: Value) -> bool:
    is_near = part.location is whole.location or 3 * len(part.text) > len(whole.text)
    return is_near and part.text in whole.text


def _among_fields(option: Option, others: list[Shortlist]) -> tuple[float, ...]:
    """How strongly other fields claim the value, and how near it stands to their own values."""
    claims, overlaps, gaps = [0.0], [0.0], []
    candidate = option.candidate
    location = candidate.first.location
    for other in others[:40]:
        some = [one for one in other.ranked[:5] if one.share > 0.02]
        claims.append(sum(one.share for one in some if one.candidate.texts == candidate.texts))
        overlaps.append(sum(one.share for one in some if _is_within(one.candidate, candidate)))
        shown = next((one for one in some if one.candidate.first.location.box), None)
        if shown and shown.share > 0.3 and location.box:
            gaps.append(log1p(abs(shown.candidate.first.location.start - location.start)))
    near = (min(gaps), float(np.median(gaps))) if gaps else (-1, -1)
    return -max(claims), option.share - max(claims), max(overlaps), *near


def _with_rivals(options: list[Option]) -> Floats:
    """Each option's history; the most of each fact for its value; and the most for any other."""
    if not options[0].history:
        return np.full((len(options), HISTORY_FACTS.width), -1, np.float32)
    facts = np.array([option.history for option in options], np.float32)
    telling = facts[None, :, : HISTORY_FACTS.telling]
    is_same = np.array([[a.key == b.key for b in options] for a in options])[..., None]
    return np.hstack([facts, (telling * is_same).max(1), (telling * ~is_same).max(1)])


def _merged(columns: list[Option]) -> Iterator[Option]:
    """Records unlike the rest, such as those on sale, may have the value in another column."""
    for first in columns[:2]:
        values, shape = first.candidate.values, cached_shape(first.candidate.first.text)
        for other in columns:
            pairs = list(zip(values, other.candidate.values, strict=True))
            takes_turns = any(b and not a for a, b in pairs) and all(
                a.text == b.text for a, b in pairs if a and b
            )
            is_alike = other.candidate.first.location.name == first.candidate.first.location.name
            if (
                takes_turns
                and is_alike
                and are_akin(shape, cached_shape(other.candidate.first.text))
            ):
                merged = replace(first.candidate, values=[a or b for a, b in pairs])
                yield replace(first, candidate=merged, is_derived=True, spare_logit=other.logit)
                break
