"""Fields that a page names itself, in so many words. These are no guess, and have no confidence."""

from tamis.compiler.candidates.candidate import Candidate, DataArray
from tamis.compiler.features.context import SLOTS
from tamis.compiler.features.query import FieldQuery, in_english
from tamis.compiler.index.elements import HEADINGS, words_of
from tamis.compiler.index.records import Group
from tamis.compiler.scoring.scorer import Ranker


def named_exactly(
    ranker: Ranker, query: FieldQuery, group: Group | DataArray | None
) -> Candidate | None:
    """A JSON document's key, a table's plain column under its head, or a page's only heading."""
    if query.hint:
        return None
    index, found = ranker.table.index, list[tuple[int, Candidate]]()
    is_data = not index.elements.text_nodes
    headings = [box for box in index.elements.boxes.values() if box.tag in HEADINGS]
    is_title = query.name == ("title",) and [box.tag for box in headings] == ["h1"]
    for candidate, texts in zip(ranker.candidates, ranker.table.texts, strict=True):
        location, is_array = candidate.first.location, candidate.kind == "array"
        if candidate.group is not group or candidate.first.cut or is_array != query.field.many:
            continue
        if is_data and location.origin == "json" and (group or is_array or location.count == 1):
            keys = location.name.split(".")
            ends = (in_english(words_of(" ".join(keys[at:]))) for at in range(len(keys)))
            found += [(len(keys), candidate)] * (query.name in ends)
        elif isinstance(group, Group) and _is_plain_column(candidate):
            is_named = in_english(words_of(texts[SLOTS.index("label")])) == query.name
            found += [(-len(candidate.given), candidate)] * is_named
        elif is_title and not group and location.origin == "text" and not headings[0].chrome:
            is_heading = (location.start, location.end) == (headings[0].start, headings[0].end)
            found += [(0, candidate)] * (is_heading and not location.after)
    least = min((rank for rank, _ in found), default=0)
    best = [candidate for rank, candidate in found if rank == least]
    return best[0] if len(best) == 1 else None


def _is_plain_column(candidate: Candidate) -> bool:
    """Whether each value is all of a table's cell, and one piece of text."""
    return all(
        one.location.origin == "text"
        and one.location.end - one.location.start == 1
        and not one.location.after
        and one.location.box
        and any(box.tag == "td" for box in one.location.box.wrappers())
        for one in candidate.given
    )
