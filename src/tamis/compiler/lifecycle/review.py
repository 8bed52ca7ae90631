"""A close look at a page that no variant passed in `check.py`.

A new skeleton is a reason to check, not to recompile. If a variant's values are upheld, that
variant adopts the page. Only if none's are is anything healed, and then as one more variant.
"""

from copy import deepcopy
from dataclasses import dataclass, replace

from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle import page_fit
from tamis.compiler.lifecycle.check import PROBATION, VariantRun
from tamis.compiler.lifecycle.column_names import has_same_columns, name_columns
from tamis.compiler.lifecycle.compile import Guess, compile_spec
from tamis.compiler.lifecycle.heal import Judgement, judge, unchanged
from tamis.compiler.lifecycle.profile import record_page
from tamis.compiler.lifecycle.siblings import overlay
from tamis.compiler.rules.cuts import is_positional
from tamis.compiler.scoring.scorer import Scorer
from tamis.compiler.variant import Change, Layout, Memory, Outcome, Sample, Variant, with_room
from tamis.extract.schema import Schema
from tamis.extract.spec import Rule, Spec

_CONTENDERS = 3


@dataclass(frozen=True)
class _Contender:
    run: VariantRun
    judgement: Judgement
    is_related: bool  # the page has the variant's kind of address, or its remembered values
    fits: bool  # the page is of the variant's kind


def review(
    scorer: Scorer,
    schema: Schema,
    layouts: list[Layout],
    lent: list[Layout],
    asked: Spec | None = None,
) -> Outcome:
    """`lent` holds other schemas' teaching, and `asked` a model's verified rules."""
    index, before = scorer.index, deepcopy(layouts)
    overlaid = [one for one in layouts if _takes_teaching(index, one, lent, schema)]
    for position, layout in enumerate(lent[:_CONTENDERS]):
        overlay(index.locator, layout, lent[:position] + lent[position + 1 :], schema)
    own_newest = max((at for one in layouts for at in one.variant.taught.values()), default=0)
    fresh = [one for one in lent if max(one.variant.taught.values()) > own_newest]
    runs = [VariantRun(index.locator, one, schema) for one in layouts + fresh]
    runs.sort(key=_promise, reverse=True)
    samples = [sample for run in runs[::-1] for sample in run.layout.memory.samples]
    contenders = []
    for run in runs[:_CONTENDERS]:
        contenders.append(one := _contender(scorer, run, samples))
        if one.fits and not (one.judgement.changed & run.spec.fields.keys()):
            is_new = not any(run.layout is layout for layout in layouts)
            is_changed = is_new or any(run.layout is layout for layout in overlaid)
            return _amended(index, one, layouts, asked, is_new, is_changed)
    if fitting := next((one for one in contenders if one.fits), None):
        return _rebuilt(index, fitting, layouts, asked)
    related = next((one.run for one in contenders if one.is_related), None)
    family = related.layout.variant.family if related else None
    if layouts and schema.fields and not asked:
        is_stray = related is None and page_fit.is_stray(scorer, schema.is_list)
        return Outcome("refused", before, is_stray=is_stray, family=family)
    outcome = _first(scorer, schema, before, asked)
    if (
        related
        and outcome.used
        and layouts
        and (schema.fields or related.template not in ("*", "/*"))
    ):
        outcome.change, outcome.family = "healed", family
        outcome.used.variant.family = related.layout.variant.family
    return outcome


def _takes_teaching(index: PageIndex, layout: Layout, lent: list[Layout], schema: Schema) -> bool:
    finds_any = bool(lent and VariantRun(index.locator, layout, schema).appearances)
    return finds_any and overlay(index.locator, layout, lent, schema)


def _promise(run: VariantRun) -> tuple[float, ...]:
    memory, variant = run.layout.memory, run.layout.variant
    likeness = sum(1 + run.is_in_place(name) + run.is_familiar(name) for name in run.appearances)
    return (
        likeness,
        run.template in memory.templates,
        len(variant.taught),
        variant.is_users,
        memory.uses,
    )


def _contender(scorer: Scorer, run: VariantRun, samples: list[Sample]) -> _Contender:
    related, is_list = page_fit.is_related(scorer, run, samples), run.schema.is_list
    if not run.layout.memory.studied and run.appearances:
        # Written by hand or imported: there is nothing yet to compare it with.
        is_manual = run.layout.variant.source == "manual" and not page_fit.is_stray(scorer, True)
        fits = (
            is_list
            or is_manual
            or page_fit.is_of_the_kind(scorer, run, set(run.appearances), False)
        )
        return _Contender(run, unchanged(run), related, fits)
    if is_list and not run.rows and page_fit.is_empty_list(scorer, run, samples, related):
        return _Contender(run, unchanged(run), related, True)
    if not run.schema.fields:
        # Its names came from a page, so a page that it does not suit is simply named anew.
        return _Contender(run, unchanged(run), related, has_same_columns(run))
    judgement = judge(scorer, run, samples)
    if is_list:
        return _Contender(
            run, judgement, related, page_fit.is_the_list(scorer, run, judgement, related)
        )
    resolved = {
        name
        for name, verdict in judgement.verdicts.items()
        if verdict.has_value and (related or verdict.evident or run.is_familiar(name))
    }
    return _Contender(
        run, judgement, related, page_fit.is_of_the_kind(scorer, run, resolved, related)
    )


def _amended(
    index: PageIndex,
    contender: _Contender,
    layouts: list[Layout],
    asked: Spec | None,
    is_new: bool,
    is_changed: bool,
) -> Outcome:
    """The variant's own rules stand; it may gain some for fields that had none."""
    run, verdicts = contender.run, contender.judgement.verdicts
    layout, variant = run.layout, run.layout.variant
    gained = {n: v.rule for n, v in verdicts.items() if v.rule and (v.changed or v.extends)}
    if asked and asked.root == (variant.spec.root if run.schema.is_list else None):
        gained |= {n: r for n, r in asked.fields.items() if n not in variant.spec.fields}
        variant.source = variant.source if variant.is_users or not gained else "model"
    variant.spec = replace(variant.spec, fields=variant.spec.fields | gained)
    was_thin = not page_fit.specific(run.leaves) & run.spec.fields.keys()
    if gained and was_thin and not variant.taught and run.template not in layout.memory.templates:
        # It was made on a page of another kind, which had only what every page has.
        layout.memory = Memory()
    stored = (with_room(layouts, layout) or layouts) if is_new else layouts
    change: Change = "compiled" if gained or is_changed else "adopted"
    return _concluded(index, run.schema, change, stored, layout, contender.judgement.suggested)


def _rebuilt(
    index: PageIndex, contender: _Contender, layouts: list[Layout], asked: Spec | None
) -> Outcome:
    run, judgement = contender.run, contender.judgement
    old, memory, schema = run.layout.variant, run.layout.memory, run.schema
    spec = replace(judgement.records, fields=_healed_rules(run, judgement))
    if not schema.is_list and judgement.changed:
        spec = Spec(spec.fields)
    if asked and asked.root == spec.root:
        spec = replace(spec, fields=asked.fields | spec.fields)
    is_own = any(run.layout is one for one in layouts)
    is_young = max((profile.seen for profile in memory.traits.values()), default=0) < PROBATION
    if is_own and is_young and not old.taught and not old.is_users and _is_same_layout(run):
        # A second page has shown the first one's guess to be poor.
        old.spec, memory.samples = spec, []
        for name in judgement.changed:
            memory.traits.pop(name, None)
        return _concluded(index, schema, "compiled", layouts, run.layout, judgement.suggested)
    heals = contender.is_related and is_own
    variant = Variant("memory" if contender.is_related else "structure", spec, written=old.written)
    variant.taught, variant.barred = dict(old.taught), list(old.barred)
    variant.family = old.family if heals else variant.family
    traits = {
        n: replace(one, places=[], paths=[], labels=[])
        for n, one in deepcopy(memory.traits).items()
    }
    layout = Layout(variant, Memory(traits, list(memory.templates) if heals else []))
    stored = with_room(layouts, layout) or layouts
    outcome = _concluded(
        index, schema, "healed" if heals else "compiled", stored, layout, judgement.suggested
    )
    outcome.family = old.family if heals else None
    return outcome


def _healed_rules(run: VariantRun, judgement: Judgement) -> dict[str, Rule]:
    traits, rules = run.layout.memory.traits, {}
    is_redesign = len(judgement.changed) > 1 or not any(map(run.is_familiar, run.appearances))
    for name, verdict in judgement.verdicts.items():
        rule, previous = verdict.rule, run.spec.fields.get(name)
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
            found = [replace(rule, fallbacks=(), confidence=None), *rule.fallbacks]
            was_on_sale = name in traits and "on_sale" in traits[name].flaws
            chain = spare + found if was_on_sale else found + spare
            rule = replace(chain[0], fallbacks=tuple(chain[1:6]), confidence=rule.confidence)
        if rule and (
            verdict.has_value or rule.label or rule.source or rule.column or not is_redesign
        ):
            rules[name] = rule
    return rules


def _is_same_layout(run: VariantRun) -> bool:
    known = run.appearances.keys() & run.layout.memory.traits.keys()
    return bool(run.appearances) and not run.missing and all(map(run.is_familiar, known))


def guess(scorer: Scorer, schema: Schema) -> Guess:
    return (
        compile_spec(scorer, schema.leaves, schema.is_list)
        if schema.fields
        else Guess(name_columns(scorer))
    )


def _first(scorer: Scorer, schema: Schema, layouts: list[Layout], asked: Spec | None) -> Outcome:
    guessed, index = guess(scorer, schema), scorer.index
    spec = guessed.spec
    if asked:
        spec = replace(
            asked, fields=(spec.fields if spec.root == asked.root else {}) | asked.fields
        )
    layout = Layout(Variant("model" if asked else "structure", spec, written=asked is not None))
    run = VariantRun(index.locator, layout, schema)
    resolved = {
        n for n in run.given if n in run.appearances or any(r.found[n].fault for r in run.rows)
    }
    fits = (
        page_fit.may_be_a_list(scorer, run)
        if schema.is_list
        else page_fit.may_be_a_record(scorer, run.leaves, resolved)
    )
    if fits or asked:
        stored = with_room(layouts, layout) or layouts
        return _concluded(index, schema, "compiled", stored, layout, guessed.suggested)
    suggested = {name: [rule] for name, rule in spec.fields.items()} | guessed.suggested
    is_stray = page_fit.is_stray(scorer, schema.is_list)
    return Outcome("refused", layouts, is_stray=is_stray, suggestions=run.suggestions(suggested))


def _concluded(
    index: PageIndex,
    schema: Schema,
    change: Change,
    layouts: list[Layout],
    used: Layout,
    suggested: dict[str, list[Rule]],
) -> Outcome:
    run, memory = VariantRun(index.locator, used, schema), used.memory
    # A page that is seen again is no reason to change the advice.
    newest = (
        suggested | memory.suggested
        if run.sample in memory.samples
        else memory.suggested | suggested
    )
    record_page(index, run)
    memory.uses += 1
    memory.suggested = {n: rules for n, rules in newest.items() if n in run.unresolved}
    return Outcome(change, layouts, used, run.result())
