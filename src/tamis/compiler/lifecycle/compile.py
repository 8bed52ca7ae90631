"""Compiles a spec from the names of the fields alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tamis.compiler.candidates.candidate import DataArray
from tamis.compiler.candidates.typed import is_range, typed_value
from tamis.compiler.features.query import FieldQuery, query_of
from tamis.compiler.index.records import Group, main_groups
from tamis.compiler.lifecycle.exact_names import named_exactly
from tamis.compiler.rules.write import rule_for
from tamis.compiler.scoring.decision import Decision, decide
from tamis.compiler.scoring.scorer import Ranker, Scorer
from tamis.compiler.scoring.shortlist import Option
from tamis.extract.schema import Field, Schema
from tamis.extract.spec import Rule, Spec

_SUGGESTIONS = 3
_ENDS = ("min", "max", "minimum", "maximum")
_PAIR_NAMES = ("name", "key", "label", "attribute", "property", "term")


@dataclass
class Guess:
    """`spec` has the rules that are sure enough. For each other field, its likeliest rules."""

    spec: Spec
    suggested: dict[str, list[Rule]] = field(default_factory=dict)


def queries_of(leaves: Mapping[str, Field], parent: str = "") -> dict[str, FieldQuery]:
    """For all but the arrays of objects, which are lists of their own."""
    return {n: query_of(n, one, parent) for n, one in leaves.items() if one.type != "object"}


def ranker_for(scorer: Scorer, leaves: Mapping[str, Field], is_list: bool) -> Ranker | None:
    if is_list:
        return scorer.for_list(main_groups(scorer.index))
    return scorer.for_record(any(one.many and one.type != "object" for one in leaves.values()))


def compile_spec(
    scorer: Scorer, leaves: Mapping[str, Field], is_list: bool, parent: str = ""
) -> Guess:
    queries, ranker = queries_of(leaves, parent), ranker_for(scorer, leaves, is_list)
    decision, rules, suggested = decide(scorer, ranker, queries), {}, {}
    for name, wanted in leaves.items():
        if wanted.type == "object":
            if not is_list and (rows := compile_rows(scorer, name, wanted)):
                rules[name] = rows
        elif ranker:
            query, options = queries[name], decision.options[name]
            rule = accepted_rule(scorer, ranker, query, options) or _for_end_of_range(
                scorer, ranker, query, decision
            )
            exact = None if rule else named_exactly(ranker, query, decision.group)
            if exact and typed_value(scorer.index.locator, exact.first, wanted) is not None:
                rule = rule_for(ranker, query, exact)
            if rule:
                rules[name] = rule
            elif not parent:
                suggested[name] = suggested_rules(ranker, query, options)
    return Guess(spec_over(decision.group, rules), suggested)


def _for_end_of_range(
    scorer: Scorer, ranker: Ranker, query: FieldQuery, decision: Decision
) -> Rule | None:
    """`price_max` is the upper end of the `price`, where that is a range."""
    name = " ".join(word for word in query.name if word not in _ENDS)
    if query.field.type not in ("number", "integer") or name in ("", " ".join(query.name)):
        return None
    whole = query_of(name, query.field)
    options = decide(scorer, ranker, {name: whole}).options[name]
    ranges = [
        o
        for o in options[:1]
        if o.candidate.group is decision.group and is_range(o.candidate.first.location.text)
    ]
    return accepted_rule(scorer, ranker, whole, ranges)


def spec_over(group: Group | DataArray | None, rules: dict[str, Rule]) -> Spec:
    if isinstance(group, DataArray):
        return Spec(rules, group.selector, group.source, group.path)
    return Spec(rules, group.selector if group else None)


def accepted_rule(
    scorer: Scorer,
    ranker: Ranker,
    query: FieldQuery,
    options: list[Option],
    language: str | None = None,
) -> Rule | None:
    """The rule for the best option, if that is likely enough."""
    likely = (
        one
        for one in options[:4]
        # If no rule gives the best, only another place that says the same will do.
        if one.confidence >= scorer.threshold(one.candidate, one.is_heal)
        and one.key == options[0].key
    )
    return next(filter(None, (_written(ranker, query, one, language) for one in likely)), None)


def suggested_rules(ranker: Ranker, query: FieldQuery, options: list[Option]) -> list[Rule]:
    """Rules for the best few different values."""
    rules: dict[object, Rule] = {}
    for option in sorted(options, key=lambda one: -one.confidence):
        is_wanted = len(rules) < _SUGGESTIONS and option.key not in rules
        if is_wanted and (rule := _written(ranker, query, option)):
            rules[option.key] = replace(rule, fallbacks=())
    return list(rules.values())


def _written(
    ranker: Ranker, query: FieldQuery, option: Option, language: str | None = None
) -> Rule | None:
    rule = rule_for(ranker, query, option.candidate, language)
    return replace(rule, confidence=round(option.confidence, 3)) if rule else None


def compile_rows(scorer: Scorer, name: str, wanted: Field) -> Rule | None:
    """The rule for an array of objects inside a record, such as a product's reviews."""
    leaves = Schema(wanted.children).leaves
    rule = _as_pairs(scorer, name, leaves) or compile_spec(scorer, leaves, True, name).spec.records
    if 2 * len(rule.fields) < len(leaves):
        return None
    return replace(rule, confidence=min(inner.confidence or 0 for inner in rule.fields.values()))


def _as_pairs(scorer: Scorer, name: str, leaves: dict[str, Field]) -> Rule | None:
    """A table of facts, asked for as names and values. It is as sure as its rows are labelled."""
    key = next((one for one in leaves if one.lower() in _PAIR_NAMES), None)
    value = next((one for one in leaves if one.lower() == "value"), None)
    if len(leaves) != 2 or key is None or value is None:
        return None
    index = scorer.index
    for group in main_groups(index):
        first = group.records[0]
        inside = (
            [one for part in r.parts for one in index.locations_in(part)] for r in group.sample
        )
        share = sum(any(one.label for one in row) for row in inside) / (len(group.sample) + 0.5)
        if share > 0.7 and (first.followers or len(first.box.children) == 2):
            cells = (Rule(f":scope > :nth-child({n})") for n in (1, 2))
            pair = (Rule(":scope"), Rule(sibling=1)) if first.followers else cells
            rules = (replace(rule, confidence=round(share, 3)) for rule in pair)
            return Rule(group.selector, fields=dict(zip((key, value), rules, strict=True)))
    return None
