"""The structure proposer for lists: which group of records, and which column for which field."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from tamis.compiler.column import Column
from tamis.compiler.concept import concept_named
from tamis.compiler.fit import Fit
from tamis.compiler.index.elements import words_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import main_groups, weight_of
from tamis.compiler.meaning import Meaning, meaning_of
from tamis.compiler.rules.options import array_rules_for, rules_for
from tamis.compiler.structure import SURE_ENOUGH, read_as, typed
from tamis.compiler.table import Table
from tamis.compiler.weights import COLUMN, score_of
from tamis.extract.run import run_alone
from tamis.extract.schema import Field
from tamis.extract.shape import are_akin, shape_of
from tamis.extract.spec import Rule, Spec

Votes = Callable[[str, Table, Column], float]  # what memory adds to a column's score for a field


@dataclass(frozen=True, slots=True)
class Choice:
    column: Column
    fit: Fit
    score: float
    confidence: float
    spares: tuple[Column, ...] = ()  # where the records that lack this column have the value


def tables_of(index: PageIndex) -> list[Table]:
    if "tables" not in index.notes:
        index.notes["tables"] = [Table(index, group) for group in main_groups(index)]
    tables: list[Table] = index.notes["tables"]
    return tables


def guess_list(index: PageIndex, leaves: dict[str, Field]) -> Spec | None:
    best = best_table(tables_of(index), leaves)
    return spec_for(*best, leaves) if best else None


def best_table(
    tables: list[Table], leaves: dict[str, Field], votes: Votes | None = None
) -> tuple[Table, dict[str, Choice]] | None:
    best: tuple[float, Table, dict[str, Choice]] | None = None
    for table in tables:
        prior = 2.5 * math.log(weight_of(table.index, table.group) + 1)
        if best and prior + 5 * len(leaves) < best[0]:
            continue
        choices = assign(table, leaves, votes)
        inner = (other for other in tables if only_groups(table, other))
        if any(assign(other, leaves, votes).keys() >= choices.keys() for other in inner):
            continue
        worth = prior + sum(2 + 0.5 * min(choice.score, 6) for choice in choices.values())
        if choices and _is_credible(table, choices, leaves) and (best is None or worth > best[0]):
            best = worth, table, choices
    return best[1:] if best else None


def only_groups(outer: Table, inner: Table) -> bool:
    """Its records are a grid's rows or a menu's sections: the other's, under a heading at most."""
    holders, records = {r.box: r for r in outer.group.records}, inner.group.records
    if len(records) <= len(holders) or any(r.parts[-1].end - r.box.start < 2 for r in records):
        return False
    homes = [next((b for b in r.box.lineage(most=5)[1:] if b in holders), None) for r in records]
    held = sum(
        r.parts[-1].end - r.box.start for r, home in zip(records, homes, strict=True) if home
    )
    own = sum(r.parts[-1].end - r.box.start for r in holders.values()) - held
    if outer.group.sample[0].box.tag == "tr" or not held or own > len(holders):
        return False
    # The facts or the sizes of several cards repeat from card to card.
    return inner.title is not None and inner.title.varied > 0.8


def _are_facts(table: Table, choices: dict[str, Choice], leaves: dict[str, Field]) -> bool:
    """The labels of one thing's facts are not the titles of several things."""
    meanings = {name: meaning_of(name, field) for name, field in leaves.items()}
    wanted = {n for n, m in meanings.items() if m.concept.names and not m.is_generic}
    if not wanted or not all(meanings[name].is_generic for name in choices):
        return False
    titles = (choice.column for n, choice in choices.items() if meanings[n].kind == "title")
    return any(
        column.location.is_label
        or 2 * sum(bool(concept_named(words_of(text))) for text in column.given) > len(column.given)
        for column in titles
    )


def _is_credible(table: Table, choices: dict[str, Choice], leaves: dict[str, Field]) -> bool:
    """A menu is a list of titles and links too."""
    records = table.group.sample
    if 2 * sum(record.box.chrome is not None for record in records) > len(records):
        return any(
            choice.score > 3 and not meaning_of(n, leaves[n]).is_generic
            for n, choice in choices.items()
        )
    return not _are_facts(table, choices, leaves)


def spec_for(table: Table, choices: dict[str, Choice], leaves: dict[str, Field]) -> Spec:
    rules = {n: _rule(table, meaning_of(n, leaves[n]), choices[n]) for n in leaves if n in choices}
    return Spec(rules, table.group.selector)


def assign(table: Table, leaves: dict[str, Field], votes: Votes | None = None) -> dict[str, Choice]:
    """The surest pairs of field and column first; a column serves one field."""
    scored: list[tuple[float, str, Column, Fit]] = []
    for name, field in leaves.items():
        meaning = meaning_of(name, field)
        for column in table.columns if field.type != "object" else ():
            described = table.describe(meaning, column)
            extra = votes(name, table, column) if votes else 0
            if described or extra > 4:
                features, fit = described or ({"bias": 1}, Fit(0))
                score = score_of(features, COLUMN) + extra
                if score > -5 and _conforms(table, column, field):
                    scored.append((score, name, column, fit))
    scored.sort(key=lambda one: -one[0])
    choices: dict[str, Choice] = {}
    settled = set()
    for score, name, column, fit in scored:
        if name in settled or any(_clash(column, fit, c, score) for c in choices.values()):
            continue
        settled.add(name)
        rivals = [
            other_score
            for other_score, other_name, other, _ in scored
            if other_name == name
            and other_score <= score
            and not _overlap(column, other)
            and not _take_turns(column.values, other.values)
            and not any(_overlap(other, choice.column) for choice in choices.values())
        ]
        confidence = 1 / (1 + sum(math.exp(min(rival - score, 30)) for rival in (0, *rivals[:3])))
        confidence = max(confidence, 0.6 * (score > 3))
        if confidence >= SURE_ENOUGH:
            others = [(s, other) for s, n, other, _ in scored if n == name]
            spares = spares_for(column.values, others)
            if whole := _in_full(table, column):
                column, spares = whole, (column, *spares)
            choices[name] = Choice(column, fit, score, round(min(confidence, 0.99), 2), spares)
    return choices


def _in_full(table: Table, column: Column) -> Column | None:
    """The attribute that holds all of a text which the page cuts short."""
    if not any(value.endswith(("…", "...")) for value in column.given):
        return None
    stems = [value and value.rstrip(".… ") for value in column.values]
    for other in table.columns:
        pairs = [(a, b) for a, b in zip(stems, other.values, strict=True) if a and b]
        is_whole = other.location.name in ("title", "aria-label")
        if is_whole and pairs and all(full.startswith(stem) for stem, full in pairs):
            return other
    return None


def spares_for(values: list[str | None], scored: list[tuple[float, Column]]) -> tuple[Column, ...]:
    spares: list[Column] = []
    shapes = {shape_of(value) for value in values[:12] if value}
    for score, other in scored:
        # A column is marked down for being sparse, which is just what a spare one is.
        is_named = score + COLUMN["filled"] * (1 - other.filled) > 1
        is_alike = any(are_akin(shape_of(other.given[0]), shape) for shape in shapes)
        if is_named and is_alike and _take_turns(values, other.values) and not other.rule.hidden:
            spares.append(other)
            values = [mine or theirs for mine, theirs in zip(values, other.values, strict=True)]
    return tuple(spares[:2])


def completed(rule: Rule, meaning: Meaning, table: Table) -> Rule:
    """Records unlike the rest, such as those on sale, may name the value in their own way."""
    if meaning.field.many or rule.after or rule.before or rule.split or len(rule.fallbacks) > 4:
        return rule
    given = [table.values(replace(one, transform=())) for one in (rule, *rule.fallbacks)]
    values = [next(filter(None, texts), None) for texts in zip(*given, strict=True)]
    if all(values):
        return rule
    described = ((table.describe(meaning, column), column) for column in table.columns)
    scored = [(score_of(found[0], COLUMN), column) for found, column in described if found]
    return with_spares(rule, spares_for(values, sorted(scored, key=lambda one: -one[0])))


def _take_turns(values: list[str | None], others: list[str | None]) -> bool:
    """The others fill gaps, and contradict nothing."""
    pairs = list(zip(values, others, strict=True))
    return any(b and not a for a, b in pairs) and all(a == b for a, b in pairs if a and b)


def with_spares(rule: Rule, spares: tuple[Column, ...]) -> Rule:
    added = (replace(c.rule, transform=rule.transform, language=rule.language) for c in spares)
    return replace(rule, fallbacks=(*rule.fallbacks, *added))


def _conforms(table: Table, column: Column, field: Field) -> bool:
    if field.type == "string" and not field.choices:
        return True
    read = [read_as(table.index, text, column.rule, field) for text in column.given[:6]]
    return 2 * sum(f.value is not None or "ambiguous" in (f.fault or "") for f in read) >= len(read)


def _overlap(column: Column, other: Column) -> bool:
    if column.location.origin != other.location.origin:
        return False
    pairs = [(a, b) for a, b in zip(column.values, other.values, strict=True) if a and b]
    return 2 * sum(a in b or b in a for a, b in pairs) > len(pairs)


def _clash(column: Column, fit: Fit, taken: Choice, score: float) -> bool:
    is_part = fit.find != taken.fit.find and score > 0
    return column is taken.column and not is_part


def _rule(table: Table, meaning: Meaning, choice: Choice) -> Rule:
    column, field = choice.column, meaning.field
    rule = column.rule
    if field.many:
        rule = _for_array(table, meaning, column)
    else:
        # Of the rules that give this very column, one that bears the field's name lasts longest.
        named = rules_for(table.index, column.location, meaning.affinity, column.record)[:3]
        rule = next((r for _, r in named if table.values(r) == column.values), rule)
        if choice.fit.after and all(choice.fit.after in value for value in column.given):
            rule = replace(rule, after=choice.fit.after)
        if choice.fit.before and all(choice.fit.before in value for value in column.given):
            rule = replace(rule, before=choice.fit.before)
        if choice.fit.find and field.type == "string":
            rule = replace(rule, transform=(choice.fit.find,))
        rule = with_spares(rule, choice.spares)
    return replace(typed(rule, field), confidence=choice.confidence)


def _for_array(table: Table, meaning: Meaning, column: Column) -> Rule:
    index, location, texts = table.index, column.location, Field("", many=True)
    inner = [
        s
        for at in range(location.start, location.end)[:3]
        for s in index.starting[at]
        if s.end < location.end
    ]
    worth = {}
    for member in (location, *[s for s in inner if s.extract == "text"][:2]):
        for cost, rule in array_rules_for(index, member, meaning.affinity, column.record)[:6]:
            found = run_alone(index.locator, column.record.box.element, rule, texts)
            around = location.box.lineage(most=2)[-1].element if location.box else None
            if found.value and all(
                m.element and around in (m.element, *m.element.ancestors) for m in found.matches
            ):
                worth[rule] = min(len(found.value), 3) - cost
    rule = max(worth, key=worth.__getitem__, default=column.rule)
    is_one_text = location.end - location.start == 1 and any("," in value for value in column.given)
    return (
        replace(rule, split=",")
        if is_one_text and meaning.kind in ("name", "person", "any")
        else rule
    )
