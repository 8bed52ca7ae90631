"""Teaching is never lost: a field taught for one schema serves every other that names it."""

from copy import deepcopy
from dataclasses import replace

from tamis.compiler.index.elements import words_of
from tamis.compiler.lifecycle.check import VariantRun
from tamis.compiler.rules.cuts import typed
from tamis.compiler.variant import Layout, Memory, Sample, SiblingExtractor, Variant
from tamis.contract.extractors import Origin
from tamis.extract.locate import Locator
from tamis.extract.schema import Schema
from tamis.extract.spec import Rule, Spec


def borrowed(siblings: list[SiblingExtractor], schema: Schema) -> list[Layout]:
    """The siblings' layouts, cut down to the taught fields that this schema names. Newest first."""
    layouts = [
        projected
        for sibling in siblings
        if sibling.schema.is_list == schema.is_list
        for layout in sibling.layouts
        if (projected := _project(layout, sibling.schema, schema))
    ]
    return sorted(layouts, key=lambda layout: -max(layout.variant.taught.values()))


def _project(layout: Layout, theirs: Schema, ours: Schema) -> Layout | None:
    variant, memory = layout.variant, layout.memory
    by_words = {words_of(name): name for name in variant.taught if name in variant.spec.fields}
    pairs = {name: by_words[words_of(name)] for name in ours.leaves if words_of(name) in by_words}
    before = theirs.leaves_for(variant.spec.fields)
    pairs = {
        name: old
        for name, old in pairs.items()
        if old in before and (before[old].type == "object") == (ours.leaves[name].type == "object")
    }
    if not pairs:
        return None
    rules: dict[str, Rule] = {}
    traits = {
        name: deepcopy(memory.traits[old]) for name, old in pairs.items() if old in memory.traits
    }
    alike = {name for name, old in pairs.items() if before[old].type == ours.leaves[name].type}
    for name, old in pairs.items():
        rule = variant.spec.fields[old]
        rules[name] = rule if name in alike else typed(rule, ours.leaves[name])
    samples = [
        Sample(s.url, [{n: row[pairs[n]] for n in alike if pairs[n] in row} for row in s.rows])
        for s in memory.samples
    ]
    taught = {name: variant.taught[old] for name, old in pairs.items()}
    source: Origin = "memory" if variant.source == "memory" else "examples"
    lent = Variant(
        source, replace(variant.spec, fields=rules), taught=taught, written=variant.written
    )
    kept = Memory(
        traits, list(memory.templates), [], samples, memory.home, list(memory.other_lists), 1
    )
    kept.places, kept.texts = memory.places, memory.texts
    return Layout(lent, kept)


def overlay(locator: Locator, layout: Layout, lent: list[Layout], schema: Schema) -> bool:
    """Takes each newer taught rule that suits this page. Says whether any was taken."""
    variant, changed = layout.variant, False
    for other in lent:
        run = VariantRun(locator, other, schema)
        is_its_page = run.template in other.memory.templates
        for name, at in other.variant.taught.items():
            profile, appearances = other.memory.traits.get(name), run.appearances.get(name)
            if at <= variant.taught.get(name, 0) or not appearances:
                continue
            if not (is_its_page or profile is None or appearances[0].path in profile.paths):
                continue
            spec = _joined(locator, layout, run, name)
            if spec:
                changed |= spec != variant.spec
                variant.spec, variant.written = spec, variant.written or other.variant.written
                variant.taught[name] = at
                variant.barred = [barred for barred in variant.barred if barred != name]
                variant.source = variant.source if variant.is_users else "examples"
                layout.memory.traits.pop(name, None)
                layout.memory.samples = []
    return changed


def _joined(locator: Locator, layout: Layout, sibling: VariantRun, name: str) -> Spec | None:
    """The layout's spec with the sibling's rule, if that gives the same values there."""
    spec = layout.variant.spec
    values = [found.value for found, _ in sibling.given[name]]
    fields = spec.fields | {name: sibling.spec.fields[name]}
    for joined in (replace(spec, fields=fields), replace(sibling.spec, fields=fields)):
        run = VariantRun(locator, Layout(replace(layout.variant, spec=joined)), sibling.schema)
        if [found.value for found, _ in run.given.get(name, ())] == values:
            return joined
    return None
