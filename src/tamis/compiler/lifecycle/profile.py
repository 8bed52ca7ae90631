"""Writes a page into a variant's memory: each field's place, label, shape and neighbourhood."""

from tamis.compiler.candidate import Candidate
from tamis.compiler.evidence import Witness
from tamis.compiler.index.elements import IndexedElement
from tamis.compiler.index.location import Location, key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle.check import PROBATION, VariantRun, printed
from tamis.compiler.lists import tables_of
from tamis.compiler.meaning import meaning_of
from tamis.compiler.rules.selectors import selectors
from tamis.compiler.variant import FieldProfile, keep
from tamis.extract.run import Found
from tamis.extract.shape import mask_of
from tamis.extract.skeleton import digest, path_of

_REACH = (-3, -2, -1, 1, 2, 3)
_MOST_NEIGHBOURS = 40
_MOST_RIVALS = 10


def record_page(index: PageIndex, run: VariantRun) -> None:
    memory, is_personal = run.layout.memory, index.locator.page.source.personal
    keep(memory.templates, run.template, 24)
    # A value in a new place may be a banner's; the next page will show whether it varies.
    traits = memory.traits
    has_moved = any(
        n in traits and appearances[0].path not in traits[n].paths
        for n, appearances in run.appearances.items()
    )
    memory.studied = min(memory.studied + 1, PROBATION - 1) if has_moved else memory.studied + 1
    for name in run.given:
        profile = memory.traits.setdefault(name, FieldProfile())
        if name in run.appearances and name not in run.missing:
            _study_value(index, run, name, profile, is_personal)
        else:
            profile.missing += 1
    if run.missing or not run.rows:
        keep(memory.gaps, run.gap)
    if run.schema.is_list and run.rows:
        _study_list(index, run)
    if run.appearances and not is_personal:
        memory.remember(run.sample)


def _study_value(
    index: PageIndex, run: VariantRun, name: str, profile: FieldProfile, is_personal: bool
) -> None:
    for look in run.appearances[name]:
        keep(profile.places, look.place)
        keep(profile.paths, look.path, 16)
        keep(profile.labels, look.label, 8)
        keep(profile.shapes, look.shape)
    filled = len(run.given[name]) / len(run.rows)
    profile.filled = min(profile.filled, filled) if profile.seen else filled
    profile.seen += 1
    found = run.given[name][0][0]
    for one, _ in run.given[name][:5]:
        keep(profile.masks, mask_of(printed(one)), 8)
    location = shown_spot(index, found)
    if location and location.box:
        profile.tag, profile.names = location.box.tag, names_around(location.box)
        profile.formal = index.has_formal_label(location)
        if location.box.struck:
            keep(profile.flaws, "struck")
    if run.schema.is_list or found.rows:
        return
    first = str(found.value[0] if isinstance(found.value, list) else found.value)
    profile.echoed = Witness.of(index).subject.echo(first) > 0.3 and (
        profile.echoed or profile.seen == 1
    )
    if location and location.box:
        near = neighbours(index, location)
        for mark in (
            [m for m in near if profile.formal and m.startswith("-1 ")] if is_personal else near
        ):
            profile.around[mark] = profile.around.get(mark, 0) + 1
        commonest = sorted(profile.around.items(), key=lambda item: -item[1])[:_MOST_NEIGHBOURS]
        profile.around = dict(commonest)
    witness, meaning = Witness.of(index), meaning_of(name, run.leaves[name])
    own = witness.candidate_at(meaning, spot_of(index, found))
    profile.flaws = sorted({*profile.flaws, *own.flaws})
    values = found.value if isinstance(found.value, list) else [found.value]
    texts = [*map(str, values), *(match.text for match in found.matches)]
    note_rivals(index, name, run, profile, {key_of(text) for text in texts})
    if own.features.get("on_sale"):
        keep(profile.flaws, "on_sale")  # without a sale, its rival is the price


def note_rivals(
    index: PageIndex, name: str, run: VariantRun, profile: FieldProfile, own: set[str]
) -> None:
    """What stood on a page and was not the value is not the value when the value is gone."""
    meaning = meaning_of(name, run.leaves[name])

    def says_the_same(candidate: Candidate) -> bool:
        said = key_of(candidate.text)
        if candidate.location.origin == "jsonld" and meaning.field.many:
            return any(said.startswith(key) for key in own)
        return any(said in key or key in said or candidate.key in key for key in own)

    candidates = sorted(Witness.of(index).candidates(meaning), key=lambda one: -one.score)
    for rival in [c for c in candidates if c.score > -4 and not says_the_same(c)][:_MOST_RIVALS]:
        keep(profile.rivals, rival_place(rival), 60)
        if not index.locator.page.source.personal:
            keep(profile.rivals, digest(key_of(rival.location.text)), 60)


def rival_place(candidate: Candidate) -> int:
    location = candidate.location
    where = path_of(location.box.element) if location.box else location.origin
    return digest(f"{where} {location.name} {location.label}")


def _study_list(index: PageIndex, run: VariantRun) -> None:
    memory, first = run.layout.memory, run.rows[0].scope
    box = None if isinstance(first, dict) else index.elements.boxes.get(first)
    if box is None or box.parent is None:
        return
    homes = selectors(box.parent, None, lambda name: 0)
    unique = (s for cost, s in homes[:8] if cost < 2.6 and len(index.locator.tree.select(s)) == 1)
    memory.home = next(unique, memory.home)
    if memory.studied <= 2:
        scopes = {row.scope for row in run.rows}
        for table in tables_of(index):
            if not any(record.box.element in scopes for record in table.group.records):
                keep(memory.other_lists, table.group.selector, 12)


def spot_of(index: PageIndex, found: Found) -> Location:
    """Where a rule's value stands, as the proposers see the page."""
    raw, rule = found.raw or "", found.rule
    box = index.elements.boxes.get(found.element) if found.element else None
    if box is None:
        same = (
            s
            for s in index.embedded
            if s.rule
            and (s.rule.source, s.rule.path, s.rule.selector)
            == (rule.source, rule.path, rule.selector)
        )
        return next(same, None) or Location(raw, rule=rule, name=rule.path or "")
    if rule.extract.startswith("attr:"):
        return Location(raw, box, box.start, box.end, rule.extract, name=rule.extract[5:])
    box = box.parent if rule.extract == "following" and box.parent else box
    inside = (s for at in range(box.start, box.end)[:300] for s in index.starting[at])
    return next((s for s in inside if s.text == raw), None) or Location(
        raw, box, box.start, box.end
    )


def shown_spot(index: PageIndex, found: Found) -> Location | None:
    """For an embedded value, where the page also prints it: the data may not outlive a redesign."""
    if found.rows:
        return None
    location = spot_of(index, found)
    if location.box is None:
        shown = [s for s in index.texts if s.text == location.text and s.box and not s.box.chrome]
        return shown[0] if shown else location
    return location


def names_around(box: IndexedElement) -> list[str]:
    return [name for above in box.lineage(most=3) for name in above.names[:4]]


def neighbours(index: PageIndex, location: Location) -> list[str]:
    text_nodes, marks = index.elements.text_nodes, []
    for step in _REACH:
        at = location.start + step if step < 0 else location.end + step - 1
        if step == -1 and location.after:
            marks.append(f"-1 {digest(label_key(location.label))}")
        elif 0 <= at < len(text_nodes):
            marks.append(f"{step} {digest(label_key(text_nodes[at].text))}")
    return marks


def label_key(text: str) -> str:
    return text[:60].rstrip(" :").lower()
