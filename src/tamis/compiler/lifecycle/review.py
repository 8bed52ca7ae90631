"""A close look at a page that no variant passed at a glance.

A new skeleton is a reason to check, not to recompile. If the vote upholds a variant's values, that
variant adopts the page. Only if it upholds none is anything healed, and then as one more variant.
"""

from copy import deepcopy
from dataclasses import replace

from tamis.compiler.hearing import Vote, hold_vote
from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle import page_type as kinds
from tamis.compiler.lifecycle.check import PROBATION, VariantRun
from tamis.compiler.lifecycle.column_names import name_columns
from tamis.compiler.lifecycle.profile import record_page
from tamis.compiler.lifecycle.siblings import overlay
from tamis.compiler.lists import guess_list
from tamis.compiler.meaning import meaning_of
from tamis.compiler.nested import from_data, guess_rows
from tamis.compiler.rules.verify import is_positional
from tamis.compiler.structure import guess_record
from tamis.compiler.variant import Change, Layout, Memory, Outcome, Variant, with_room
from tamis.extract.schema import Schema
from tamis.extract.spec import Spec

_CONTENDERS = 3


def review(
    index: PageIndex,
    schema: Schema,
    layouts: list[Layout],
    lent: list[Layout],
    asked: Spec | None = None,
) -> Outcome:
    """`lent` holds other schemas' teaching, and `asked` a model's verified rules."""
    locator, before = index.locator, deepcopy(layouts)
    overlaid = [one for one in layouts if _takes_teaching(index, one, lent, schema)]
    for position, one in enumerate(lent[:_CONTENDERS]):
        overlay(locator, one, lent[:position] + lent[position + 1 :], schema)
    own_newest = max((at for one in layouts for at in one.variant.taught.values()), default=0)
    fresh = [one for one in lent if max(one.variant.taught.values()) > own_newest]
    runs = sorted(
        (VariantRun(locator, one, schema) for one in layouts + fresh), key=_promise, reverse=True
    )
    samples = [sample for run in runs[::-1] for sample in run.layout.memory.samples]
    votes = []
    for run in runs[:_CONTENDERS]:
        votes.append(vote := hold_vote(index, run, samples))
        if vote.fits and not (vote.changed & run.spec.fields.keys()):
            is_new = not any(run.layout is one for one in layouts)
            is_changed = is_new or any(run.layout is one for one in overlaid)
            return _amended(index, vote, layouts, asked, is_new, is_changed)
    if vote_held := next((vote for vote in votes if vote.fits), None):
        return _rebuilt(index, vote_held, layouts, asked)
    related = next((vote for vote in votes if vote.is_related), None)
    if (
        asked
        or not layouts
        or not schema.fields
        or (schema.is_list and layouts[0].variant.spec.source)
    ):
        outcome = _first(index, schema, before, asked)
        if (
            related
            and outcome.used
            and layouts
            and (schema.fields or related.run.template not in ("*", "/*"))
        ):
            outcome.change, outcome.family = "healed", related.run.layout.variant.family
            outcome.used.variant.family = outcome.family
        return outcome
    family = related.run.layout.variant.family if related else None
    return Outcome(
        "refused", before, is_stray=related is None and _is_stray(index, schema), family=family
    )


def _takes_teaching(index: PageIndex, layout: Layout, lent: list[Layout], schema: Schema) -> bool:
    return bool(lent and VariantRun(index.locator, layout, schema).appearances) and overlay(
        index.locator, layout, lent, schema
    )


def _promise(run: VariantRun) -> tuple[float, ...]:
    memory, variant = run.layout.memory, run.layout.variant
    traits = memory.traits
    placed = sum(
        n in traits and appearances[0].path in traits[n].paths
        for n, appearances in run.appearances.items()
    )
    likeness = placed + sum(map(run.is_familiar, run.appearances)) + len(run.appearances)
    return (
        likeness,
        run.template in memory.templates,
        len(variant.taught),
        variant.is_users,
        memory.uses,
    )


def _amended(
    index: PageIndex,
    vote: Vote,
    layouts: list[Layout],
    asked: Spec | None,
    is_new: bool,
    is_changed: bool,
) -> Outcome:
    """The variant's own rules stand; it may gain some for fields that had none."""
    layout, schema = vote.run.layout, vote.run.schema
    variant = layout.variant
    gained = {n: v.rule for n, v in vote.verdicts.items() if v.rule and (v.changed or v.extends)}
    if asked and asked.root == (variant.spec.root if schema.is_list else None):
        gained |= {n: r for n, r in asked.fields.items() if n not in variant.spec.fields}
        variant.source = variant.source if variant.is_users or not gained else "model"
    variant.spec = replace(variant.spec, fields=variant.spec.fields | gained)
    was_thin = not kinds.specific(vote.run.leaves) & vote.run.spec.fields.keys()
    if (
        gained
        and was_thin
        and not variant.taught
        and vote.run.template not in layout.memory.templates
    ):
        # It was made on a page of another kind, which had only what every page has.
        layout.memory = Memory()
    stored = (with_room(layouts, layout) or layouts) if is_new else layouts
    return _concluded(
        index, schema, "compiled" if gained or is_changed else "adopted", stored, layout
    )


def _rebuilt(index: PageIndex, vote: Vote, layouts: list[Layout], asked: Spec | None) -> Outcome:
    run, schema = vote.run, vote.run.schema
    old, memory = run.layout.variant, run.layout.memory
    is_redesign = len(vote.changed) > 1 or not any(map(run.is_familiar, run.appearances))
    rules = {}
    for name, verdict in vote.verdicts.items():
        rule, previous = verdict.rule, old.spec.fields.get(name)
        if (
            rule
            and verdict.changed
            and previous
            and name not in run.appearances
            and not is_redesign
        ):
            # The old place is merely empty, so this may be the same layout's other way to say it.
            spare = [r for r in (previous, *previous.fallbacks) if not is_positional(r)]
            spare = [replace(r, fallbacks=(), confidence=None) for r in spare]
            found = [replace(rule, fallbacks=()), *rule.fallbacks]
            was_on_sale = name in memory.traits and "on_sale" in memory.traits[name].flaws
            chain = spare + found if was_on_sale else found + spare
            rule = replace(chain[0], fallbacks=tuple(chain[1:6]), confidence=rule.confidence)
        if rule and (
            verdict.has_value or rule.label or rule.source or rule.column or not is_redesign
        ):
            rules[name] = rule
    root = vote.root if schema.is_list or not (vote.changed and old.spec.root) else None
    if asked and asked.root == root:
        rules = asked.fields | rules
    kept = {"source": old.spec.source, "path": old.spec.path} if root == old.spec.root else {}
    spec = Spec(rules, root, **kept)  # type: ignore[arg-type]
    is_own = any(run.layout is one for one in layouts)
    if (
        is_own
        and not old.taught
        and not old.is_users
        and max((profile.seen for profile in memory.traits.values()), default=0) < PROBATION
        and _is_same_layout(run)
    ):
        # A second page has shown the first one's guess to be poor.
        old.spec = spec
        for name in vote.changed:
            memory.traits.pop(name, None)
        memory.samples = []
        return _concluded(index, schema, "compiled", layouts, run.layout)
    heals = vote.is_related and is_own
    variant = Variant(
        "memory" if vote.is_related else "structure",
        spec,
        taught=dict(old.taught),
        barred=list(old.barred),
        written=old.written,
    )
    variant.family = old.family if heals else variant.family
    traits = {
        name: replace(profile, places=[], paths=[], labels=[])
        for name, profile in deepcopy(memory.traits).items()
    }
    layout = Layout(variant, Memory(traits, list(memory.templates) if heals else []))
    outcome = _concluded(
        index,
        schema,
        "healed" if heals else "compiled",
        with_room(layouts, layout) or layouts,
        layout,
    )
    outcome.family = old.family if heals else None
    return outcome


def _is_same_layout(run: VariantRun) -> bool:
    traits = run.layout.memory.traits
    return (
        bool(run.appearances)
        and not run.missing
        and all(map(run.is_familiar, run.appearances.keys() & traits.keys()))
    )


def _first(index: PageIndex, schema: Schema, layouts: list[Layout], asked: Spec | None) -> Outcome:
    spec = guess(index, schema)
    if asked:
        shared = spec.fields if spec and spec.root == asked.root else {}
        spec = replace(asked, fields=shared | asked.fields)
    if spec is None:
        return Outcome("refused", layouts, is_stray=_is_stray(index, schema))
    layout = Layout(Variant("model" if asked else "structure", spec, written=asked is not None))
    run = VariantRun(index.locator, layout, schema)
    resolved = {
        n for n in run.given if n in run.appearances or any(r.found[n].fault for r in run.rows)
    }
    fits = (
        kinds.may_be_a_list(run)
        if schema.is_list
        else kinds.may_be_a_record(index, run.leaves, resolved)
    )
    if not fits and not asked:
        return Outcome("refused", layouts, is_stray=_is_stray(index, schema))
    return _concluded(index, schema, "compiled", with_room(layouts, layout) or layouts, layout)


def _is_stray(index: PageIndex, schema: Schema) -> bool:
    is_hub = not schema.is_list and kinds.is_listing(index)
    return is_hub or kinds.is_common_page(index.locator.page.url)


def guess(index: PageIndex, schema: Schema) -> Spec | None:
    if schema.is_list:
        shown = guess_list(index, schema.leaves) if schema.fields else name_columns(index)
        if shown and 2 * len(shown.fields) > len(schema.leaves):
            return shown
        array = from_data(index, schema.leaves)
        if (
            array is None
            or array.source not in ("json", "jsonld")
            or (not schema.fields and index.elements.text_nodes[2:])
        ):
            return shown
        return Spec(array.fields, array.selector, array.source, array.path)
    guesses = guess_record(index, schema.leaves)
    rules = {name: replace(one.rule, confidence=one.confidence) for name, one in guesses.items()}
    for name, field in schema.leaves.items():
        if field.type == "object" and (rule := guess_rows(index, meaning_of(name, field))):
            rules[name] = rule
    return Spec({name: rules[name] for name in schema.leaves if name in rules}) if rules else None


def _concluded(
    index: PageIndex, schema: Schema, change: Change, layouts: list[Layout], used: Layout
) -> Outcome:
    run = VariantRun(index.locator, used, schema)
    record_page(index, run)
    used.memory.uses += 1
    return Outcome(change, layouts, used, run.result())
