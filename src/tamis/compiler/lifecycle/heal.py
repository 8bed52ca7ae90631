"""Judges one variant on one page: which of its rules stand, and what should replace the others.

It is the decision that compiles, with what the variant remembers as more features.
"""

from dataclasses import dataclass, field, replace

from tamis.compiler.candidates.candidate import Candidate
from tamis.compiler.features.history import History
from tamis.compiler.features.marks import Marks
from tamis.compiler.features.query import query_of
from tamis.compiler.index.records import Group, main_groups, with_followers
from tamis.compiler.lifecycle.check import PROBATION, VariantRun, has_its_label
from tamis.compiler.lifecycle.compile import (
    accepted_rule,
    compile_rows,
    queries_of,
    ranker_for,
    spec_over,
    suggested_rules,
)
from tamis.compiler.scoring.decision import decide
from tamis.compiler.scoring.scorer import Ranker, Scorer
from tamis.compiler.scoring.shortlist import Option
from tamis.compiler.variant import Sample
from tamis.extract.shape import are_akin
from tamis.extract.spec import Rule, Spec

# A rule that was right once stands unless its value is now more likely wrong than right, or
# another is clearly likelier.
_STANDS, _MARGIN = 0.4, 0.1


@dataclass(frozen=True, slots=True)
class Verdict:
    rule: Rule | None  # None: no rule can be trusted here
    changed: bool = False
    has_value: bool = False
    evident: bool = False  # the page itself names the value, whatever memory says
    extends: bool = False  # the old rule's values stand, and this one gives more


@dataclass
class Judgement:
    records: Spec  # says where the records are; its fields mean nothing
    verdicts: dict[str, Verdict]
    suggested: dict[str, list[Rule]] = field(default_factory=dict)

    @property
    def changed(self) -> set[str]:
        return {name for name, verdict in self.verdicts.items() if verdict.changed}


def unchanged(run: VariantRun) -> Judgement:
    rules = run.spec.fields
    return Judgement(
        run.spec, {n: Verdict(rules.get(n), False, n in run.appearances, True) for n in run.leaves}
    )


def judge(scorer: Scorer, run: VariantRun, samples: list[Sample]) -> Judgement:
    judgement, doubted = unchanged(run), doubted_fields(run)
    for name, wanted in run.leaves.items():
        is_lost = wanted.type == "object" and name not in run.appearances and not run.schema.is_list
        if (
            is_lost
            and name not in run.layout.variant.barred
            and (rule := compile_rows(scorer, name, wanted))
        ):
            judgement.verdicts[name] = Verdict(rule, True, True, True)
    if not doubted or (run.spec.source and run.rows):
        return judgement
    ranker, histories, old = with_history(scorer, run, samples)
    queries = queries_of(run.leaves)
    decision = decide(scorer, ranker, queries, histories)
    if decision.group is not old and decision.group:
        judgement.records, doubted = spec_over(decision.group, {}), list(queries)
        judgement.verdicts = dict.fromkeys(run.leaves, Verdict(None, True))
    for name in doubted if ranker else ():
        assert ranker
        options, is_same_list = decision.options[name], decision.group is old or not decision.group
        incumbents = histories[name].incumbents[: int(is_same_list)]
        if name not in run.layout.variant.barred:
            verdict = _verdict(scorer, ranker, run, name, options, incumbents)
            judgement.verdicts[name] = verdict or judgement.verdicts[name]
            if judgement.verdicts[name].rule is None:
                judgement.suggested[name] = suggested_rules(ranker, queries[name], options)
    return judgement


def doubted_fields(run: VariantRun) -> list[str]:
    """All but those that stand as ever, and were taught or have been right for some pages."""
    memory, rules = run.layout.memory, run.spec.fields

    def is_settled(name: str) -> bool:
        if name in run.given and name not in rules:
            return True  # its rule is inside another's
        if name in run.appearances and not (name in memory.traits and memory.traits[name].seen):
            return True  # it was written or lent, and there is nothing to compare it with
        is_taught = name in rules and rules[name].confidence is None
        is_trusted = memory.studied >= PROBATION or is_taught
        return is_trusted and run.is_familiar(name) and name not in (*run.missing, *run.thinner)

    barred = run.layout.variant.barred
    return [name for name in queries_of(run.leaves) if not is_settled(name) and name not in barred]


def _is_as_taught(run: VariantRun, name: str) -> bool:
    """Whether a user's own rule finds it by its label, or in its place and in much its shape.

    An amount must also have the same elements beside it: a new one may have made it the old price.
    """
    rule, profile = run.spec.fields[name], run.layout.memory.traits.get(name)
    if profile is None or rule.confidence is not None or run.given[name][0][0].rule is not rule:
        return False
    seen = run.appearances[name][0]
    is_alike = any(are_akin(seen.shape, shape) for shape in profile.shapes)
    if (rule.label and profile.formal and not rule.extract.startswith("node")) or rule.column:
        return True
    is_amount = "money" in profile.shapes or query_of(name, run.leaves[name]).is_volatile
    is_placed = run.is_in_place(name) and (has_its_label(profile, seen) or not profile.formal)
    is_safe = not is_amount or (seen.place in profile.places and not rule.source)
    return is_alike and ((is_placed and is_safe) or bool(rule.label))


def with_history(
    scorer: Scorer, run: VariantRun, samples: list[Sample]
) -> tuple[Ranker | None, dict[str, History], Group | None]:
    """The page's candidates, each field's history, and the list that the old root finds."""
    index, old = scorer.index, _old_group(scorer, run)
    if old is None:
        ranker = ranker_for(scorer, run.leaves, run.schema.is_list)
    else:
        others = [group for group in main_groups(index) if group.records != old.records]
        ranker = scorer.for_list([old] if _has_same_records(run, old) else [old, *others])
    marks = Marks(index)
    return ranker, {n: History(marks, run, n, samples, old) for n in queries_of(run.leaves)}, old


def _old_group(scorer: Scorer, run: VariantRun) -> Group | None:
    index, root = scorer.index, run.spec.root
    if not run.schema.is_list or run.spec.source or not root:
        return None
    boxes = [index.elements.boxes[r.scope] for r in run.rows if r.scope in index.elements.boxes]
    return Group(root, with_followers(boxes), 1) if boxes else None


def _has_same_records(run: VariantRun, old: Group) -> bool:
    """The old root may now find only a side list, such as the suggestions of an empty search."""
    home, parent = run.layout.memory.home, old.records[0].box.parent
    is_at_home = not home or bool(parent and parent.element.matches(home))
    is_aside = all(record.box.chrome for record in old.sample) and not (home and is_at_home)
    placed = sum(map(run.is_in_place, run.appearances))
    return 2 * placed >= len(run.given) and not is_aside and (is_at_home or len(old.records) > 3)


def _verdict(
    scorer: Scorer,
    ranker: Ranker,
    run: VariantRun,
    name: str,
    options: list[Option],
    incumbents: list[Candidate],
) -> Verdict | None:
    """None if the rule finds nothing and nothing takes its place: the field is absent."""
    rule, query = run.spec.fields.get(name), query_of(name, run.leaves[name])
    keys = {one.key for one in options if incumbents and one.candidate.texts == incumbents[0].texts}
    held = max(
        (one for one in options if one.key in keys), key=lambda one: one.confidence, default=None
    )
    if held and None not in held.candidate.texts and _is_as_taught(run, name):
        return Verdict(rule, False, True, True)
    least = held.confidence + _MARGIN if held else 0
    better = [
        one
        for one in options
        if one.key not in keys
        and (
            one.confidence > least
            or (held and one.confidence > held.confidence and _fills_gaps(held, one))
        )
    ]
    if new := accepted_rule(scorer, ranker, query, better, rule.language if rule else None):
        if rule and held and _fills_gaps(held, better[0]):
            spares = (*rule.fallbacks, replace(new, fallbacks=(), confidence=None), *new.fallbacks)
            return Verdict(
                replace(rule, fallbacks=tuple(dict.fromkeys(spares))), False, True, True, True
            )
        return Verdict(new, True, True, better[0].logit > 0)
    if rule is None or not incumbents:
        return None
    found = run.given[name][0][0].rule
    is_beaten = any(one.confidence > least - _MARGIN / 2 and one.logit > 0 for one in better[:1])
    if held and held.confidence >= _STANDS and not is_beaten:
        return Verdict(rule, False, True, held.logit > 0 or bool(found.label or found.source))
    if found is not rule and not run.schema.is_list:
        # A fallback has strayed onto something else; the rule itself is as good as ever.
        spares = tuple(spare for spare in rule.fallbacks if spare is not found)
        return Verdict(replace(rule, fallbacks=spares), extends=True)
    return Verdict(None, True)


def _fills_gaps(old: Option, new: Option) -> bool:
    pairs = zip(old.key, new.key, strict=True) if old.candidate.kind == "column" else None
    return pairs is not None and all(mine in (None, theirs) for mine, theirs in pairs)
