"""Whether a page is of the kind that the fields describe. `/about` among products is not."""

from urllib.parse import urlsplit

from tamis.compiler.evidence import Witness
from tamis.compiler.index.elements import words_of
from tamis.compiler.index.location import key_of
from tamis.compiler.index.page import PageIndex
from tamis.compiler.index.records import main_groups
from tamis.compiler.index.vocabulary import COMMON_PAGES, NO_RESULTS, NOTICES
from tamis.compiler.lifecycle.check import VariantRun
from tamis.compiler.meaning import meaning_of
from tamis.compiler.variant import Sample
from tamis.extract.schema import Field
from tamis.extract.transforms import price_in

_VAGUE_TEMPLATES = ("*", "/*")


def _steps(url: str | None) -> list[str]:
    return [step.partition(".")[0].lower() for step in urlsplit(url or "").path.split("/") if step]


def is_common_page(url: str | None) -> bool:
    steps = _steps(url)
    return bool(steps) and steps[-1] in COMMON_PAGES - {"index"} and not urlsplit(url or "").query


def specific(leaves: dict[str, Field]) -> set[str]:
    """The fields that not every page has."""
    return {name for name, field in leaves.items() if not meaning_of(name, field).is_generic}


def is_listing(index: PageIndex) -> bool:
    """Most of what it says is links to other pages."""
    elements = index.elements
    said = sum(len(a.text) for a in elements.text_nodes if not a.box.chrome and not a.box.hider)
    for group in main_groups(index, 1):
        cards = [r.box for r in group.records if not r.box.chrome]
        linked = [box for box in cards if box.tag == "a" or box.element.select_one("a[href]")]
        if len(linked) > 1 and 2 * sum(map(elements.size, linked)) > said:
            return True
    return False


def may_be_a_record(index: PageIndex, leaves: dict[str, Field], resolved: set[str]) -> bool:
    """For a page that no variant knows, when only some fields could be found."""
    url, wanted = index.locator.page.url, specific(leaves)
    if not resolved:
        return False
    if not wanted or resolved >= wanted:
        return True
    if resolved & wanted:
        is_home = url is not None and not _steps(url)
        return 2 * len(resolved) > len(leaves) or not (
            is_common_page(url) or (is_home and is_listing(index))
        )
    if is_common_page(url) or _is_a_notice(index) or is_listing(index):
        return False
    steps = _steps(url)
    is_unheard_of = all(not meaning_of(name, leaves[name]).concept.names for name in wanted)
    is_deep = url is None or len(steps) > 1 or any(map(str.isdigit, "".join(steps)))
    return is_unheard_of or is_deep or _states_facts(index)


def _states_facts(index: PageIndex) -> bool:
    in_card = Witness.of(index).subject.is_in_a_card
    shown = [
        location
        for location in index.texts
        if location.box and not location.box.chrome and not in_card(location.box)
    ]
    facts = any(
        location.is_label or location.after or price_in(location.text[:30]) == location.text
        for location in shown
    )
    return facts or any(
        location.origin == "jsonld" and not location.rank for location in index.embedded
    )


def may_be_a_list(run: VariantRun) -> bool:
    """A menu has titles and links, but none of the other fields."""
    wanted = specific(run.leaves)
    if not wanted or wanted & run.appearances.keys():
        return bool(run.rows)
    url = run.locator.page.url
    is_home = url is not None and not _steps(url)
    is_bare = all(
        isinstance(r.scope, dict) or len(list(r.scope.stripped_strings)) < 2 for r in run.rows[:5]
    )
    return (
        bool(run.rows)
        and not is_common_page(url)
        and not (is_bare and (is_home or len(run.leaves) > 2))
    )


def is_related(index: PageIndex, run: VariantRun, samples: list[Sample]) -> bool:
    """It shares the variant's address template, or shows its remembered values or labels."""
    url, memory = index.locator.page.url, run.layout.memory
    if url and any(
        _steps(s.url) == _steps(url) and s.url and (_steps(url) or s.url == url) for s in samples
    ):
        return True
    if is_common_page(url):
        return False
    # Deep addresses often spell out a category, which is no part of their template.
    depth = run.template.count("/")
    if any(known == run.template or known.count("/") == depth > 2 for known in memory.templates):
        return True
    labelled = [name for name, rule in run.spec.fields.items() if rule.label]
    if labelled and 2 * len(run.appearances.keys() & labelled) > len(labelled):
        return True
    keys = set(index.keys)
    return any(
        len(row) > 1 and all(key_of(str(value)) in keys for value in row.values())
        for sample in samples
        for row in sample.rows[:1]
        if not run.schema.is_list
    )


def is_of_the_kind(index: PageIndex, run: VariantRun, resolved: set[str], related: bool) -> bool:
    traits = run.layout.memory.traits
    usual = {
        n
        for n in run.spec.fields
        if n in run.leaves and not (n in traits and traits[n].is_optional)
    }
    wanted = specific(run.leaves)
    if not related and run.layout.variant.taught and is_common_page(index.locator.page.url):
        return len(resolved & wanted) > 0 and resolved >= usual
    if not related:
        has_most = 2 * len(resolved) > len(usual) or (
            len(resolved & wanted) > 0 and 2 * len(resolved) == len(usual) > 2
        )
        return (
            has_most
            and bool(resolved & wanted or not wanted & usual)
            and may_be_a_record(index, run.leaves, resolved)
        )
    if resolved & wanted or not wanted or not resolved:
        return bool(resolved)
    if run.template not in _VAGUE_TEMPLATES:
        return (_is_in_place(run) or not wanted & usual) and not _is_a_notice(index)
    # Any page has a title, and under a vague template so little is not enough.
    if wanted & usual:
        is_named = any(traits[name].names for name in resolved if name in traits)
        return (
            _is_in_place(run)
            and not _is_a_notice(index)
            and (is_named or may_be_a_record(index, run.leaves, resolved))
        )
    return may_be_a_record(index, run.leaves, resolved)


def _is_a_notice(index: PageIndex) -> bool:
    said = (f" {' '.join(words_of(text))} " for text in index.headlines[:1])
    return any(f" {phrase} " in line for line in said for phrase in NOTICES)


def _is_in_place(run: VariantRun) -> bool:
    traits = run.layout.memory.traits
    shown = [name for name in run.appearances if not run.given[name][0][0].rule.source]
    return bool(shown) and all(
        n in traits and run.appearances[n][0].path in traits[n].paths for n in shown
    )


def says_it_is_empty(index: PageIndex, run: VariantRun) -> bool:
    """The records' holder is there with nothing in it, or the page says that there are none."""
    elements, home = index.elements, run.layout.memory.home
    holder = index.locator.tree.select_one(home) if home else None
    if holder in elements.boxes and elements.boxes[holder].end - elements.boxes[holder].start <= 1:
        return True
    short = (a.text for a in elements.text_nodes if len(a.text) < 160 and not a.box.hider)
    lines = (f" {' '.join(words_of(text))} " for text in short)
    return any(f" {phrase}" in line for line in lines for phrase in NO_RESULTS)
