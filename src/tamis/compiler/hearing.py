"""Puts one variant's values on one page to the vote, and asks if the page is of its kind."""

from collections.abc import Mapping
from dataclasses import dataclass

from tamis.compiler import kinds
from tamis.compiler.health import PROBATION, Trial
from tamis.compiler.list_vote import ListBallot
from tamis.compiler.lists import tables_of
from tamis.compiler.meaning import meaning_of
from tamis.compiler.nested import guess_rows
from tamis.compiler.survey import Survey
from tamis.compiler.variant import Sample
from tamis.compiler.verdict import Verdict
from tamis.compiler.vote import Ballot


@dataclass(frozen=True)
class Vote:
    trial: Trial
    root: str | None
    verdicts: Mapping[str, Verdict]
    is_related: bool
    fits: bool

    @property
    def changed(self) -> set[str]:
        return {name for name, verdict in self.verdicts.items() if verdict.changed}


def hold_vote(survey: Survey, trial: Trial, samples: list[Sample]) -> Vote:
    memory, variant, root = trial.layout.memory, trial.layout.variant, trial.spec.root
    related = kinds.is_related(survey, trial, samples)
    rules = trial.spec.fields
    standing = {n: Verdict(rules.get(n), False, n in trial.looks, True) for n in trial.leaves}
    if not memory.studied and trial.looks:
        # Written by hand or imported: there is nothing yet to compare it with.
        fits = trial.schema.is_list or (
            variant.source == "manual" and not kinds.is_common_page(survey.locator.page.url)
        )
        return Vote(
            trial,
            root,
            standing,
            related,
            fits or kinds.is_of_the_kind(survey, trial, set(trial.looks), False),
        )
    if trial.schema.is_list:
        return _vote_on_list(survey, trial, samples, related, standing)
    verdicts = dict(standing)
    for name in trial.leaves:
        is_settled = trial.is_familiar(name) and memory.studied >= PROBATION
        is_nested = name in trial.given and name not in rules
        if not (is_settled or is_nested or name in variant.barred):
            verdicts[name] = _vote_on_field(survey, trial, name, samples)
    resolved = {
        n
        for n, v in verdicts.items()
        if v.has_value and (related or v.evident or trial.is_familiar(n))
    }
    return Vote(
        trial, root, verdicts, related, kinds.is_of_the_kind(survey, trial, resolved, related)
    )


def _vote_on_field(survey: Survey, trial: Trial, name: str, samples: list[Sample]) -> Verdict:
    field = trial.leaves[name]
    if field.type == "object" and name not in trial.looks:
        rule = guess_rows(survey, meaning_of(name, field))
        return Verdict(rule, True, True, True) if rule else Verdict(trial.spec.fields.get(name))
    return Ballot(survey, trial, name, samples).decide()


def _vote_on_list(
    survey: Survey, trial: Trial, samples: list[Sample], related: bool, standing: dict[str, Verdict]
) -> Vote:
    url = survey.locator.page.url
    if not trial.rows and kinds.says_it_is_empty(survey, trial):
        return Vote(
            trial,
            trial.spec.root,
            standing,
            related,
            related or (not kinds.is_common_page(url) and trial.template != "/"),
        )
    if not trial.schema.fields:
        # Its names came from a page, so a page that it does not suit is simply named anew.
        is_same = bool(trial.rows) and 2 * len(trial.missing) < len(trial.leaves)
        return Vote(trial, trial.spec.root, standing, related, is_same and _has_same_heads(trial))
    root, verdicts = ListBallot(survey, trial, samples).decide()
    resolved = {name for name, verdict in verdicts.items() if verdict.has_value}
    usual = trial.spec.fields.keys() & trial.leaves.keys()
    wanted = kinds.specific(trial.leaves) & usual
    has_most = 2 * len(resolved) > len(usual) and bool(resolved & wanted or not wanted)
    if has_most or (trial.rows and root == trial.spec.root and resolved and related):
        is_new_list = root != trial.spec.root and not related and not wanted
        return Vote(trial, root, verdicts, related, not (is_new_list and kinds.is_common_page(url)))
    others = trial.layout.memory.other_lists
    unknown = [
        t
        for t in tables_of(survey)
        if t.group.selector not in others
        and not t.group.records[0].box.chrome
        and t.group.records[0].box.end - t.group.records[0].box.start > 1
    ]
    is_same_page = related and (
        trial.template not in ("/*", "*")
        or any(s.url and url and s.url.partition("?")[0] == url.partition("?")[0] for s in samples)
    )
    return Vote(
        trial, trial.spec.root, standing, related, not trial.rows and is_same_page and not unknown
    )


def _has_same_heads(trial: Trial) -> bool:
    row = trial.rows[0].scope
    grid = None if isinstance(row, dict) else trial.locator.grid_around(row)
    columns = {rule.column for rule in trial.spec.fields.values() if rule.column}
    return not columns or not grid or columns == set(filter(None, grid.heads))
