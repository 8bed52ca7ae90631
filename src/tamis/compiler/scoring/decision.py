"""The one decision: each field's values, by their probability of being right."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from tamis.compiler.candidates.candidate import DataArray
from tamis.compiler.candidates.typed import meaning_of
from tamis.compiler.features.contradiction import is_contradicted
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
        every = (option for listed in options.values() for option in listed)
        for option, probability in zip(every, scorer.probabilities(np.vstack(rows)), strict=True):
            option.confidence = float(probability)
    group = _likeliest_group(options)
    for name, listed in options.items():
        is_as_taught = bool(histories and name in histories and histories[name].is_taught)
        inside = [
            option
            for option in listed
            if option.candidate.group is group
            and not _is_ruled_out(ranker, queries[name], option, (histories or {}).get(name))
        ]
        inside.sort(key=lambda one: -one.confidence - _EXTENT * one.share * (not one.history))
        options[name] = inside if is_as_taught else _printed_first(queries[name], inside)
    return Decision(options, group)


def _is_ruled_out(
    ranker: Ranker, query: FieldQuery, option: Option, history: History | None
) -> bool:
    """A user's own choice is never ruled out by what the field is called."""
    if option.row is None or (history and history.is_taught and history.knows(option.candidate)):
        return False
    return is_contradicted(query, ranker.table.texts[option.row])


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
            option.confidence = best.confidence
            return [option, *(other for other in options if other is not option)]
    return options
