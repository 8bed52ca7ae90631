"""Whether a page is of the kind that the fields describe. `/about` among products is not."""

from urllib.parse import urlsplit

from tamis.compiler.features.query import query_of
from tamis.compiler.index.location import key_of
from tamis.compiler.index.records import main_groups
from tamis.compiler.lifecycle.check import VariantRun
from tamis.compiler.lifecycle.heal import Judgement
from tamis.compiler.scoring.scorer import Scorer
from tamis.compiler.variant import Sample
from tamis.extract.schema import Field

_VAGUE_TEMPLATES = ("*", "/*")
_LIKELY, _POSSIBLE = 0.5, 0.1


def _steps(url: str | None) -> list[str]:
    return [step.partition(".")[0].lower() for step in urlsplit(url or "").path.split("/") if step]


def specific(leaves: dict[str, Field]) -> set[str]:
    """The fields that not every page has."""
    return {name for name, field in leaves.items() if not query_of(name, field).is_generic}


def is_stray(scorer: Scorer, is_list: bool) -> bool:
    """Whether the page is plainly of another kind than was asked for."""
    kind = scorer.page_type
    return kind["other"] + (0 if is_list else kind["list"] + kind["empty"]) > 1 - _POSSIBLE


def _is_other(scorer: Scorer) -> bool:
    return scorer.page_type["other"] > _LIKELY


def may_be_a_record(scorer: Scorer, leaves: dict[str, Field], resolved: set[str]) -> bool:
    """For a page that no variant knows, when only some fields could be found."""
    wanted = specific(leaves)
    if not resolved or resolved >= wanted or len(resolved & wanted) > 1:
        return bool(resolved)
    if resolved & wanted:
        return not is_stray(scorer, False)
    states_facts = any(one.label and one.box and not one.box.chrome for one in scorer.index.texts)
    return scorer.page_type["record"] > _LIKELY or (states_facts and not is_stray(scorer, False))


def may_be_a_list(scorer: Scorer, run: VariantRun) -> bool:
    """A menu has titles and links, but none of the other fields."""
    wanted = specific(run.leaves)
    has_enough = not wanted or wanted & run.appearances.keys() or not _is_other(scorer)
    return bool(run.rows and has_enough)


def is_related(scorer: Scorer, run: VariantRun, samples: list[Sample]) -> bool:
    """It shares the variant's address template, or shows its remembered values or labels."""
    index, memory = scorer.index, run.layout.memory
    url = index.locator.page.url
    if url and any(
        _steps(s.url) == _steps(url) and s.url and (_steps(url) or s.url == url) for s in samples
    ):
        return True
    # Deep addresses often spell out a category, which is no part of their template.
    depth = run.template.count("/")
    if any(known == run.template or known.count("/") == depth > 2 for known in memory.templates):
        return run.template not in _VAGUE_TEMPLATES or not _is_other(scorer)
    labelled = [name for name, rule in run.spec.fields.items() if rule.label]
    if labelled and 2 * len(run.appearances.keys() & labelled) > len(labelled):
        return True
    keys = set(index.keys)
    return not run.schema.is_list and any(
        len(row) > 1 and all(key_of(str(value)) in keys for value in row.values())
        for sample in samples
        for row in sample.rows[:1]
    )


def is_of_the_kind(scorer: Scorer, run: VariantRun, resolved: set[str], related: bool) -> bool:
    """Whether a page on which these fields were found is a record like the variant's."""
    traits, wanted = run.layout.memory.traits, specific(run.leaves)
    usual = {
        n
        for n in run.spec.fields
        if n in run.leaves and not (n in traits and traits[n].is_optional)
    }
    if not wanted and resolved and all(map(run.is_familiar, usual)):
        return True  # any page has these fields, and here they stand as ever
    is_a_list = scorer.page_type["list"] > 1 - _POSSIBLE
    if is_a_list and wanted & usual and not any(map(run.is_in_place, wanted)):
        return False
    if not related:
        has_most = 2 * len(resolved) > len(usual) or (
            bool(resolved & wanted) and 2 * len(resolved) == len(usual) > 2
        )
        return (
            has_most
            and bool(resolved & wanted or not wanted & usual)
            and may_be_a_record(scorer, run.leaves, resolved)
            and (
                (resolved >= usual and bool(wanted & usual))
                or not (run.layout.variant.taught and _is_other(scorer))
            )
        )
    if resolved & wanted or not wanted or not resolved:
        return bool(resolved)
    # Only what any page has was found.
    shown = [name for name in run.appearances if not run.given[name][0][0].rule.source]
    is_in_place = bool(shown) and all(map(run.is_in_place, shown))
    return scorer.page_type["record"] > (_POSSIBLE if is_in_place else _LIKELY)


def is_the_list(scorer: Scorer, run: VariantRun, judgement: Judgement, related: bool) -> bool:
    """Whether the judged records are those that the variant is for."""
    resolved = {name for name, verdict in judgement.verdicts.items() if verdict.has_value}
    usual = run.spec.fields.keys() & run.leaves.keys()
    wanted, is_same_root = specific(run.leaves) & usual, judgement.records.root == run.spec.root
    has_most = 2 * len(resolved) > len(usual) and bool(resolved & wanted or not wanted)
    if has_most or (resolved and related and (is_same_root or scorer.page_type["list"] > _LIKELY)):
        return is_same_root or related or bool(wanted) or not _is_other(scorer)
    return False


def is_empty_list(scorer: Scorer, run: VariantRun, samples: list[Sample], related: bool) -> bool:
    """Whether a page on which the variant finds no records is its list, with none in it."""
    index, memory = scorer.index, run.layout.memory
    holder = index.locator.tree.select_one(memory.home) if memory.home else None
    box = index.elements.boxes.get(holder) if holder else None
    if (box and box.end - box.start <= 1) or scorer.page_type["empty"] > _LIKELY:
        return related or (not _is_other(scorer) and run.template != "/")
    address = (index.locator.page.url or "").partition("?")[0]
    is_same_page = run.template not in _VAGUE_TEMPLATES or any(
        (sample.url or "").partition("?")[0] == address != "" for sample in samples
    )
    has_new_list = any(
        group.selector not in memory.other_lists
        and not first.box.chrome
        and first.end - first.box.start > 1
        for group in main_groups(index)
        for first in group.records[:1]
    )
    return related and is_same_page and not has_new_list
