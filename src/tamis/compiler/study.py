"""Writes a page into a variant's memory: each field's place, label, shape and neighbourhood."""

from tamis.compiler.candidate import Candidate
from tamis.compiler.evidence import Witness
from tamis.compiler.health import PROBATION, Trial, printed
from tamis.compiler.lists import tables_of
from tamis.compiler.meaning import meaning_of
from tamis.compiler.outline import Box
from tamis.compiler.selectors import selectors
from tamis.compiler.spot import Spot, key_of
from tamis.compiler.survey import Survey
from tamis.compiler.variant import Trait, keep
from tamis.extract.run import Found
from tamis.extract.shape import mask_of
from tamis.extract.skeleton import digest, path_of

_REACH = (-3, -2, -1, 1, 2, 3)
_MOST_NEIGHBOURS = 40
_MOST_RIVALS = 10


def study(survey: Survey, trial: Trial) -> None:
    memory, is_personal = trial.layout.memory, survey.locator.page.source.personal
    keep(memory.templates, trial.template, 24)
    # A value in a new place may be a banner's; the next page will show whether it varies.
    traits = memory.traits
    has_moved = any(
        n in traits and looks[0].path not in traits[n].paths for n, looks in trial.looks.items()
    )
    memory.studied = min(memory.studied + 1, PROBATION - 1) if has_moved else memory.studied + 1
    for name in trial.given:
        trait = memory.traits.setdefault(name, Trait())
        if name in trial.looks and name not in trial.missing:
            _study_value(survey, trial, name, trait, is_personal)
        else:
            trait.missing += 1
    if trial.missing or not trial.rows:
        keep(memory.gaps, trial.gap)
    if trial.schema.is_list and trial.rows:
        _study_list(survey, trial)
    if trial.looks and not is_personal:
        memory.remember(trial.sample)


def _study_value(survey: Survey, trial: Trial, name: str, trait: Trait, is_personal: bool) -> None:
    for look in trial.looks[name]:
        keep(trait.places, look.place)
        keep(trait.paths, look.path, 16)
        keep(trait.labels, look.label, 8)
        keep(trait.shapes, look.shape)
    filled = len(trial.given[name]) / len(trial.rows)
    trait.filled = min(trait.filled, filled) if trait.seen else filled
    trait.seen += 1
    found = trial.given[name][0][0]
    for one, _ in trial.given[name][:5]:
        keep(trait.masks, mask_of(printed(one)), 8)
    spot = shown_spot(survey, found)
    if spot and spot.box:
        trait.tag, trait.names = spot.box.tag, names_around(spot.box)
        trait.formal = survey.has_formal_label(spot)
        if spot.box.struck:
            keep(trait.flaws, "struck")
    if trial.schema.is_list or found.rows:
        return
    first = str(found.value[0] if isinstance(found.value, list) else found.value)
    trait.echoed = Witness.of(survey).subject.echo(first) > 0.3 and (
        trait.echoed or trait.seen == 1
    )
    if spot and spot.box:
        near = neighbours(survey, spot)
        for mark in (
            [m for m in near if trait.formal and m.startswith("-1 ")] if is_personal else near
        ):
            trait.around[mark] = trait.around.get(mark, 0) + 1
        commonest = sorted(trait.around.items(), key=lambda item: -item[1])[:_MOST_NEIGHBOURS]
        trait.around = dict(commonest)
    witness, meaning = Witness.of(survey), meaning_of(name, trial.leaves[name])
    own = witness.candidate_at(meaning, spot_of(survey, found))
    trait.flaws = sorted({*trait.flaws, *own.flaws})
    values = found.value if isinstance(found.value, list) else [found.value]
    texts = [*map(str, values), *(match.text for match in found.matches)]
    note_rivals(survey, name, trial, trait, {key_of(text) for text in texts})
    if own.features.get("on_sale"):
        keep(trait.flaws, "on_sale")  # without a sale, its rival is the price


def note_rivals(survey: Survey, name: str, trial: Trial, trait: Trait, own: set[str]) -> None:
    """What stood on a page and was not the value is not the value when the value is gone."""
    meaning = meaning_of(name, trial.leaves[name])

    def says_the_same(candidate: Candidate) -> bool:
        said = key_of(candidate.text)
        if candidate.spot.origin == "jsonld" and meaning.field.many:
            return any(said.startswith(key) for key in own)
        return any(said in key or key in said or candidate.key in key for key in own)

    candidates = sorted(Witness.of(survey).candidates(meaning), key=lambda one: -one.score)
    for rival in [c for c in candidates if c.score > -4 and not says_the_same(c)][:_MOST_RIVALS]:
        keep(trait.rivals, rival_place(rival), 60)
        if not survey.locator.page.source.personal:
            keep(trait.rivals, digest(key_of(rival.spot.text)), 60)


def rival_place(candidate: Candidate) -> int:
    spot = candidate.spot
    where = path_of(spot.box.element) if spot.box else spot.origin
    return digest(f"{where} {spot.name} {spot.label}")


def _study_list(survey: Survey, trial: Trial) -> None:
    memory, first = trial.layout.memory, trial.rows[0].scope
    box = None if isinstance(first, dict) else survey.outline.boxes.get(first)
    if box is None or box.parent is None:
        return
    homes = selectors(box.parent, None, lambda name: 0)
    unique = (s for cost, s in homes[:8] if cost < 2.6 and len(survey.locator.tree.select(s)) == 1)
    memory.home = next(unique, memory.home)
    if memory.studied <= 2:
        scopes = {row.scope for row in trial.rows}
        for table in tables_of(survey):
            if not any(record.box.element in scopes for record in table.group.records):
                keep(memory.other_lists, table.group.selector, 12)


def spot_of(survey: Survey, found: Found) -> Spot:
    """Where a rule's value stands, as the proposers see the page."""
    raw, rule = found.raw or "", found.rule
    box = survey.outline.boxes.get(found.element) if found.element else None
    if box is None:
        same = (
            s
            for s in survey.embedded
            if s.rule
            and (s.rule.source, s.rule.path, s.rule.selector)
            == (rule.source, rule.path, rule.selector)
        )
        return next(same, None) or Spot(raw, rule=rule, name=rule.path or "")
    if rule.extract.startswith("attr:"):
        return Spot(raw, box, box.start, box.end, rule.extract, name=rule.extract[5:])
    box = box.parent if rule.extract == "following" and box.parent else box
    inside = (s for at in range(box.start, box.end)[:300] for s in survey.starting[at])
    return next((s for s in inside if s.text == raw), None) or Spot(raw, box, box.start, box.end)


def shown_spot(survey: Survey, found: Found) -> Spot | None:
    """For an embedded value, where the page also prints it: the data may not outlive a redesign."""
    if found.rows:
        return None
    spot = spot_of(survey, found)
    if spot.box is None:
        shown = [s for s in survey.texts if s.text == spot.text and s.box and not s.box.chrome]
        return shown[0] if shown else spot
    return spot


def names_around(box: Box) -> list[str]:
    return [name for above in box.lineage(most=3) for name in above.names[:4]]


def neighbours(survey: Survey, spot: Spot) -> list[str]:
    atoms, marks = survey.outline.atoms, []
    for step in _REACH:
        at = spot.start + step if step < 0 else spot.end + step - 1
        if step == -1 and spot.after:
            marks.append(f"-1 {digest(label_key(spot.label))}")
        elif 0 <= at < len(atoms):
            marks.append(f"{step} {digest(label_key(atoms[at].text))}")
    return marks


def label_key(text: str) -> str:
    return text[:60].rstrip(" :").lower()
