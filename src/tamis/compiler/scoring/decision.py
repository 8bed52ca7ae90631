"""The one decision: each field's values, by their probability of being right."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from tamis.compiler.candidates.candidate import DataArray
from tamis.compiler.candidates.typed import meaning_of
from tamis.compiler.features.contradiction import is_anothers, is_contradicted
from tamis.compiler.features.history import History
from tamis.compiler.features.query import FieldQuery
from tamis.compiler.index.records import Group
from tamis.compiler.scoring.scorer import Ranker, Scorer
from tamis.compiler.scoring.shortlist import Option, Shortlists
from tamis.extract.transforms import price_in

# Between values that are about as likely, the network knows better how much text is meant.
_EXTENT = 0.12


@dataclass
class Decision:
    """For each field its options, the best first. In a list they are all columns of `group`."""

    options: dict[str, list[Option]] = field(default_factory=dict)
    group: Group | DataArray | None = None


def decide(
    scorer: Scorer,
    ranker: Ranker | None,
    queries: Mapping[str, FieldQuery],
    histories: Mapping[str, History] | None = None,
) -> Decision:
    if ranker is None or not queries:
        return Decision({name: [] for name in queries})
    shortlists = Shortlists(ranker, queries, histories or {})
    options = {name: shortlist.options for name, shortlist in shortlists.by_field.items()}
    if rows := [shortlists.features(name) for name in queries if options[name]]:
        every = [option for listed in options.values() for option in listed]
        probabilities = scorer.probabilities(np.vstack(rows), [not one.history for one in every])
        for option, probability in zip(every, probabilities, strict=True):
            option.confidence = float(probability)
    group = _likeliest_group(options)
    for name, listed in options.items():
        inside = [option for option in listed if option.candidate.group is group]
        history = (histories or {}).get(name)
        inside = _allowed(ranker, queries[name], inside, history)
        if "." in name and not (history and history.is_taught):
            inside = [
                o
                for o in inside
                if not is_anothers(
                    name, queries, ranker.table.index.section_of(o.candidate.first.location)
                )
            ]
        inside.sort(key=lambda one: -one.confidence - _EXTENT * one.share * (not one.history))
        options[name] = (
            _spelled_as_taught(history, inside)
            if history and history.is_taught
            else _printed_first(queries[name], inside)
        )
    return Decision(options, group)


def _allowed(
    ranker: Ranker, query: FieldQuery, options: list[Option], history: History | None
) -> list[Option]:
    """The options that neither the page nor a user rules out, in any cut of their text."""

    def is_ruled_out(option: Option) -> bool:
        if history and history.forbids(option.candidate):
            return True
        # A user's own choice stands, whatever the field is called.
        if option.row is None or (
            history and history.is_taught and history.knows(option.candidate)
        ):
            return False
        return is_contradicted(query, option.candidate.first, ranker.table.texts[option.row])

    out = [option for option in options if is_ruled_out(option)]
    return [
        one for one in options if not any(one is other or _is_wider(one, other) for other in out)
    ]


def _is_wider(option: Option, other: Option) -> bool:
    """Whether it gives the other's value, or a piece of it, from the same text or a larger one."""
    mine, theirs = option.candidate.first, other.candidate.first
    a, b = mine.location, theirs.location
    is_around = a.origin == b.origin == "text" and a.start <= b.start and b.end <= a.end
    is_same = option.key == other.key or (
        mine.text in theirs.text and theirs.cut == "" and bool(b.label)
    )
    return option.candidate.kind == "single" and is_around and is_same


def _likeliest_group(options: Mapping[str, list[Option]]) -> Group | DataArray | None:
    def worth(group: Group | DataArray | None) -> float:
        return sum(
            max((one.confidence for one in listed if one.candidate.group is group), default=0)
            for listed in options.values()
        )

    groups = {
        id(o.candidate.group): o.candidate.group for listed in options.values() for o in listed
    }
    return max(groups.values(), key=worth, default=None)


def _spelled_as_taught(history: History, options: list[Option]) -> list[Option]:
    """A price that was taught as `9.00` is not healed as `£9.00`, nor the other way round."""
    meaning = meaning_of(options[0].candidate.first.text) if options else None
    for option in options:
        candidate = option.candidate
        is_same = candidate.kind == "single" and meaning_of(candidate.first.text) == meaning
        if is_same and history.has_known_shape(candidate):
            return _put_first(option, options)
    return options


def _put_first(option: Option, options: list[Option]) -> list[Option]:
    """It says what the best says, and so is as likely."""
    option.confidence = options[0].confidence
    return [option, *(other for other in options if other is not option)]


def _printed_first(query: FieldQuery, options: list[Option]) -> list[Option]:
    """A value is given as the page prints it: `4 March 2024` and not its data's `2024-03-04`,
    `£9.00` and not `9.00`."""
    if not options or options[0].candidate.kind != "single":
        return options
    best, said = options[0], options[0].candidate.first
    for option in (option for option in options[1:] if option.candidate.kind == "single"):
        value, is_data = option.candidate.first, said.location.origin != "text"
        box = value.location.box
        if query.field.type == "string":
            is_fuller = is_data or (price_in(value.text) == value.text and not price_in(said.text))
            is_better = is_fuller and meaning_of(value.text) == meaning_of(said.text)
        else:
            is_better = is_data and query.is_volatile and option.key == best.key
        if is_better and value.location.origin == "text" and box and not box.hider:
            return _put_first(option, options)
    return options
