"""Puts one variant's values on one page to the vote, and asks if the page is of its kind."""

from collections.abc import Mapping
from dataclasses import dataclass

from tamis.compiler.index.page import PageIndex
from tamis.compiler.lifecycle import page_type as kinds
from tamis.compiler.lifecycle.check import PROBATION, VariantRun
from tamis.compiler.list_vote import ListBallot
from tamis.compiler.lists import tables_of
from tamis.compiler.meaning import meaning_of
from tamis.compiler.nested import guess_rows
from tamis.compiler.variant import Sample
from tamis.compiler.verdict import Verdict
from tamis.compiler.vote import Ballot


@dataclass(frozen=True)
class Vote:
    run: VariantRun
    root: str | None
    verdicts: Mapping[str, Verdict]
    is_related: bool
    fits: bool

    @property
    def changed(self) -> set[str]:
        return {name for name, verdict in self.verdicts.items() if verdict.changed}


def hold_vote(index: PageIndex, run: VariantRun, samples: list[Sample]) -> Vote:
    memory, variant, root = run.layout.memory, run.layout.variant, run.spec.root
    related = kinds.is_related(index, run, samples)
    rules = run.spec.fields
    standing = {n: Verdict(rules.get(n), False, n in run.appearances, True) for n in run.leaves}
    if not memory.studied and run.appearances:
        # Written by hand or imported: there is nothing yet to compare it with.
        fits = run.schema.is_list or (
            variant.source == "manual" and not kinds.is_common_page(index.locator.page.url)
        )
        return Vote(
            run,
            root,
            standing,
            related,
            fits or kinds.is_of_the_kind(index, run, set(run.appearances), False),
        )
    if run.schema.is_list:
        return _vote_on_list(index, run, samples, related, standing)
    verdicts = dict(standing)
    for name in run.leaves:
        is_settled = run.is_familiar(name) and memory.studied >= PROBATION
        is_nested = name in run.given and name not in rules
        if not (is_settled or is_nested or name in variant.barred):
            verdicts[name] = _vote_on_field(index, run, name, samples)
    resolved = {
        n
        for n, v in verdicts.items()
        if v.has_value and (related or v.evident or run.is_familiar(n))
    }
    return Vote(run, root, verdicts, related, kinds.is_of_the_kind(index, run, resolved, related))


def _vote_on_field(index: PageIndex, run: VariantRun, name: str, samples: list[Sample]) -> Verdict:
    field = run.leaves[name]
    if field.type == "object" and name not in run.appearances:
        rule = guess_rows(index, meaning_of(name, field))
        return Verdict(rule, True, True, True) if rule else Verdict(run.spec.fields.get(name))
    return Ballot(index, run, name, samples).decide()


def _vote_on_list(
    index: PageIndex,
    run: VariantRun,
    samples: list[Sample],
    related: bool,
    standing: dict[str, Verdict],
) -> Vote:
    url = index.locator.page.url
    if not run.rows and kinds.says_it_is_empty(index, run):
        return Vote(
            run,
            run.spec.root,
            standing,
            related,
            related or (not kinds.is_common_page(url) and run.template != "/"),
        )
    if not run.schema.fields:
        # Its names came from a page, so a page that it does not suit is simply named anew.
        is_same = bool(run.rows) and 2 * len(run.missing) < len(run.leaves)
        return Vote(run, run.spec.root, standing, related, is_same and _has_same_heads(run))
    root, verdicts = ListBallot(index, run, samples).decide()
    resolved = {name for name, verdict in verdicts.items() if verdict.has_value}
    usual = run.spec.fields.keys() & run.leaves.keys()
    wanted = kinds.specific(run.leaves) & usual
    has_most = 2 * len(resolved) > len(usual) and bool(resolved & wanted or not wanted)
    if has_most or (run.rows and root == run.spec.root and resolved and related):
        is_new_list = root != run.spec.root and not related and not wanted
        return Vote(run, root, verdicts, related, not (is_new_list and kinds.is_common_page(url)))
    others = run.layout.memory.other_lists
    unknown = [
        t
        for t in tables_of(index)
        if t.group.selector not in others
        and not t.group.records[0].box.chrome
        and t.group.records[0].box.end - t.group.records[0].box.start > 1
    ]
    is_same_page = related and (
        run.template not in ("/*", "*")
        or any(s.url and url and s.url.partition("?")[0] == url.partition("?")[0] for s in samples)
    )
    return Vote(
        run, run.spec.root, standing, related, not run.rows and is_same_page and not unknown
    )


def _has_same_heads(run: VariantRun) -> bool:
    row = run.rows[0].scope
    grid = None if isinstance(row, dict) else run.locator.grid_around(row)
    columns = {rule.column for rule in run.spec.fields.values() if rule.column}
    return not columns or not grid or columns == set(filter(None, grid.heads))
