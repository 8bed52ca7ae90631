"""Judges one variant on one page: which of its rules stand, and what the other fields should get.

A first guess is this with a blank variant. A heal is this with what a variant remembers.
"""

import re
from dataclasses import dataclass, field, replace

from tamis.compiler.features.history import History
from tamis.compiler.features.query import query_of
from tamis.compiler.features.roles import Roles
from tamis.compiler.index.records import Group, group_at, main_groups
from tamis.compiler.lifecycle.check import PROBATION, VariantRun, has_its_label
from tamis.compiler.lifecycle.compile import (
    accepted_rule,
    compile_rows,
    queries_of,
    ranker_for,
    spec_over,
    suggested_rules,
    unscored_rule,
)
from tamis.compiler.lifecycle.list_prices import for_every_record
from tamis.compiler.rules.cuts import typed, with_fallback
from tamis.compiler.scoring.decision import Decision, decide
from tamis.compiler.scoring.scorer import Ranker, Scorer
from tamis.compiler.scoring.shortlist import Option, fills_gaps
from tamis.compiler.variant import Sample
from tamis.extract.shape import are_akin
from tamis.extract.spec import Rule, Spec

# A rule that was right once stands unless its value is now more likely wrong than right, or
# another is clearly likelier.
_STANDS, _MARGIN = 0.4, 0.1
_TAUGHT = 0.12, 0.8  # where a taught rule stands, and what a rival needs
# The least logit at which the page names a value: one with no label, and one with another label.
_NAMED, _RELABELLED = -2.0, 1.5


@dataclass
class Judgement:
    spec: Spec  # the rules for this page
    replaced: set[str] = field(default_factory=set)  # fields whose old rule is wrong for it
    strayed: set[str] = field(default_factory=set)  # absent, though their rule finds something
    unsure: set[str] = field(default_factory=set)  # gone from their place, and perhaps elsewhere
    reduced: set[str] = field(default_factory=set)  # prices that are or were on sale
    suggested: dict[str, list[Rule]] = field(default_factory=dict)


def judge(scorer: Scorer, run: VariantRun, samples: list[Sample]) -> Judgement:
    rules, doubted, is_list = dict(run.spec.fields), doubted_fields(run), run.schema.is_list
    judgement = Judgement(replace(run.spec, fields=rules))
    for name, wanted in run.leaves.items():
        is_lost = wanted.type == "object" and name not in run.appearances and not is_list
        if (
            is_lost
            and name not in run.layout.variant.barred
            and (rule := compile_rows(scorer, name, wanted))
        ):
            judgement.replaced |= {name} & rules.keys()
            rules[name] = rule
    for name in [n for n in doubted if is_list and run.is_in_place(n) and n in rules]:
        # Some records on sale are no reason to look for the whole column again.
        if (rule := for_every_record(scorer, run, run.spec, name)) not in (None, rules[name]):
            rules[name] = rule or rules[name]
            doubted.remove(name)
    if not doubted or (run.spec.source and run.rows):
        return judgement
    ranker, histories, old = with_history(scorer, run, samples)
    queries = queries_of(run.leaves)
    decision = decide(scorer, ranker, queries, histories)
    if is_other_list := decision.group is not None and decision.group is not old:
        judgement = Judgement(spec_over(decision.group, {}), set(rules))
        doubted = [name for name in queries if name not in run.layout.variant.barred]
    for name in doubted:
        if ranker:
            judge = _FieldJudge(scorer, ranker, run, name, histories.get(name), judgement)
            judge.decide(decision, is_other_list)
        if is_list and name in (rules := judgement.spec.fields):
            if rule := for_every_record(scorer, run, judgement.spec, name):
                rules[name] = rule
            else:
                judgement.replaced |= {name} & run.spec.fields.keys()
                judgement.reduced.add(name)
                del rules[name]
    return judgement


def doubted_fields(run: VariantRun) -> list[str]:
    """All but those that stand as ever, and were taught or have been right for some pages."""
    memory, rules, barred = run.layout.memory, run.spec.fields, run.layout.variant.barred

    def is_settled(name: str) -> bool:
        if name in run.given and name not in rules:
            return True  # its rule is inside another's
        is_trusted = memory.studied >= PROBATION or (name in rules and not rules[name].confidence)
        if name in run.appearances and not (name in memory.traits and memory.traits[name].seen):
            # It was written or lent, and there is nothing to compare it with.
            return not run.is_a_fallback(name) or run.layout.variant.source == "manual"
        return is_trusted and run.is_familiar(name) and name not in (*run.missing, *run.open_fields)

    return [name for name in queries_of(run.leaves) if not is_settled(name) and name not in barred]


def with_history(
    scorer: Scorer, run: VariantRun, samples: list[Sample]
) -> tuple[Ranker | None, dict[str, History], Group | None]:
    """The page's candidates, each field's history, and the list that the old root finds."""
    index, has_root = scorer.index, run.schema.is_list and run.spec.root and not run.spec.source
    old = group_at(index, run.spec.root or "") if has_root and run.rows else None
    if old is None:
        ranker = ranker_for(scorer, run.leaves, run.schema.is_list)
    else:
        others = [group for group in main_groups(index) if group.records != old.records]
        ranker = scorer.for_list([old] if _has_same_records(run, old) else [old, *others])
    names = queries_of(run.leaves) if run.spec.fields or run.layout.memory.traits else ()
    return ranker, {name: History(index, run, name, samples, old) for name in names}, old


def _has_same_records(run: VariantRun, old: Group) -> bool:
    """The old root may now find only a side list, such as the suggestions of an empty search."""
    home, parent = run.layout.memory.home, old.records[0].box.parent
    is_at_home = not home or bool(parent and parent.element.matches(home))
    is_aside = all(record.box.chrome for record in old.sample) and not (home and is_at_home)
    placed = sum(map(run.is_in_place, run.appearances))
    return 2 * placed >= len(run.given) and not is_aside and (is_at_home or len(old.records) > 3)


def _is_named(option: Option, history: History) -> bool:
    location = option.candidate.first.location
    is_relabelled = history.old_label and location.label and not history.knows(location)
    return option.logit > (_RELABELLED if is_relabelled else _NAMED)


@dataclass
class _FieldJudge:
    scorer: Scorer
    ranker: Ranker
    run: VariantRun
    name: str
    history: History | None
    judgement: Judgement

    def decide(self, decision: Decision, is_other_list: bool) -> None:
        """Writes the field's part of the judgement."""
        name, run, history, judgement = self.name, self.run, self.history, self.judgement
        rules, options = judgement.spec.fields, decision.options[name]
        query, rule = query_of(name, run.leaves[name]), rules.get(name)
        given = history.incumbents[:1] if history and not is_other_list else []
        # Another place may say the same by chance, so the rule's own place must not be ruled out.
        own = [
            o for o in options if given and o.candidate.first.location is given[0].first.location
        ]
        keys = {one.key for one in own if one.candidate.texts == given[0].texts}
        held = max((o for o in options if o.key in keys), key=lambda o: o.confidence, default=None)
        if held and None not in held.key and self._is_as_taught():
            return
        is_same_layout = bool(history and history.others_in_place > 0.5 and not is_other_list)
        if history and rule and is_same_layout and not given:
            # It is more likely absent than moved, unless the page names it or it had this value.
            options = [
                o for o in options if _is_named(o, history) or history.reasons(o.candidate)[0]
            ]
        # What a user chose is given up only on strong evidence.
        is_trusted = (
            held
            and history
            and history.is_taught
            and not self._is_fragile
            and not run.is_a_fallback(name)
        )
        stands, beaten = _TAUGHT if is_trusted else (_STANDS, 0)
        # Data that is the same on every page gives way to a value that the page prints.
        is_the_sites = held and name in run.constant and not held.candidate.first.location.box
        better = [
            one
            for one in options
            if not held
            or (is_the_sites and one.key != held.key and one.candidate.first.location.label)
            or one.confidence > max(held.confidence + _MARGIN, beaten)
            or (one.confidence > held.confidence and fills_gaps(held.key, one.key))
        ]
        # A price that alone is gone is sold out, but any other taught field is known to be there.
        is_heal = bool(
            history and history.is_taught and (given or not (query.is_volatile and is_same_layout))
        )
        least = self.scorer.threshold(run.schema.is_list, is_heal)
        new = accepted_rule(self.ranker, query, better, least)
        if new is None and not given and not (rule and is_same_layout):
            new = unscored_rule(self.scorer, self.ranker, query, decision)
        if new and rule and held and fills_gaps(held.key, better[0].key):
            rules[name] = with_fallback(rule, new)
        elif new:
            language = history.rule.language if history and history.rule else None
            rules[name] = typed(new, query.field, language)
            judgement.replaced |= {name} if rule else set()
            start = better[0].candidate.first.location.start if better else -1
            is_reduced = start in self.scorer.index.once(Roles).near_a_sale
            if (
                history
                and self._is_amount
                and history.others_in_place != 0
                and (is_reduced or "on_sale" in history.profile.flaws)
            ):
                judgement.reduced.add(name)
        elif not (held and held.confidence >= stands and not better):
            self._leave_null(
                bool(given), is_same_layout, max((o.confidence for o in options), default=0)
            )
            if name not in rules or name in judgement.unsure:
                judgement.suggested[name] = suggested_rules(self.ranker, query, options)

    def _leave_null(self, is_given: bool, is_same_layout: bool, likeliest: float) -> None:
        name, judgement = self.name, self.judgement
        if is_given and (self.run.schema.is_list or not is_same_layout):
            del judgement.spec.fields[name]
            judgement.replaced.add(name)
        elif name in judgement.spec.fields:
            judgement.strayed |= {name} if is_given else set()
            is_expected = likeliest > _STANDS or query_of(name, self.run.leaves[name]).is_about(
                "title"
            )
            judgement.unsure |= {name} if is_expected else set()

    @property
    def _is_amount(self) -> bool:
        is_money = self.history is not None and "money" in self.history.profile.shapes
        return is_money or query_of(self.name, self.run.leaves[self.name]).is_volatile

    @property
    def _is_fragile(self) -> bool:
        """Whether its rule easily finds another value: an amount, or one of several bare tags."""
        rule = self.run.spec.fields.get(self.name)
        is_bare = (
            rule and not rule.label and re.search(r"> (span|li|td|div|p)$", rule.selector or "")
        )
        return self._is_amount or bool(
            is_bare and not self.run.leaves[self.name].many and not self.run.schema.is_list
        )

    def _is_as_taught(self) -> bool:
        """Whether a user's own rule finds it by its label, or in its place and in much its shape.

        An amount must also have the same elements beside it: a new one may make it the old price.
        """
        run, name = self.run, self.name
        rule, profile = run.spec.fields[name], run.layout.memory.traits.get(name)
        if profile is None or rule.confidence is not None or run.is_a_fallback(name):
            return False
        seen = run.appearances[name][0]
        if (rule.label and profile.formal and not rule.extract.startswith("node")) or rule.column:
            return True
        is_placed = run.is_in_place(name) and (has_its_label(profile, seen) or not profile.formal)
        is_safe = not self._is_fragile or (seen.place in profile.places and not rule.source)
        is_alike = any(are_akin(seen.shape, shape) for shape in profile.shapes)
        return is_alike and ((is_placed and is_safe) or bool(rule.label))
