"""Pools the sites' values, and writes them as tables and as details."""

from collections import Counter, defaultdict
from itertools import pairwise
from math import inf, isclose
from statistics import fmean

from gate.shared import scorer

SURE = 0.9
BANDS = (0, 0.5, 0.6, 0.7, 0.8, SURE, 0.95, inf)
# An extractor's own refusals. Any other error says that the run itself went wrong.
_EXPECTED_ERRORS = {"cannot_extract", "heal_limit"}


def pooled(results):
    """The score that one run of the scorer over all these sites would give."""
    for result in results:
        _check_against_the_scorer(result)
    return _score(results)


def _score(results):
    fields = defaultdict(Counter)
    for result in results:
        for value in result.values:
            fields[result.site, value.run, value.field] += value.counts
    f1 = {key: 2 * c["right"] / (c["returned"] + c["wanted"]) for key, c in fields.items() if c}
    values = [value for result in results for value in result.values]
    return scorer.Score(
        f1=fmean(f1.values() or [0]),
        wrong=_share_wrong(values),
        wrong_when_sure=_share_wrong(value for value in values if value.confidence >= SURE),
        sites=len({site for site, _, _ in f1}),
        crashes=sum(result.errors["internal"] for result in results),  # in teaching too
    )


def _check_against_the_scorer(result):
    """If the scorer comes to count in another way, this must not go on in the old one."""
    ours, theirs = _score([result]), result.score
    for figure in ("f1", "wrong", "wrong_when_sure") if theirs else ():
        if not isclose(getattr(ours, figure), getattr(theirs, figure), abs_tol=1e-9):
            raise RuntimeError(f"{result.site.name}: the scorer has {theirs}, and not {ours}")


def _share_wrong(values):
    return scorer.share_wrong([value.counts for value in values])


def tables(by_row):
    scores = [(row.name, pooled(results)) for row, results in by_row.items()]
    lines = [
        (name, f"{s.f1:.3f}", f"{s.wrong:.1%}", f"{s.wrong_when_sure:.1%}", s.sites, s.crashes)
        for name, s in scores
    ]
    text = _table(("row", "F1", "wrong", "sure", "sites", "internal errors"), lines)
    asked = {r: found for r, found in by_row.items() if r.mode == "cold" and "asked" in r.set}
    if asked:
        lines = [
            (f"{low} to {min(high, 1)}", *(_band(found, low, high) for found in asked.values()))
            for low, high in pairwise(BANDS)
        ]
        text += "\n\n" + _table(("right, at a confidence of", *(r.name for r in asked)), lines)
    return text


def _band(results, low, high):
    returned = (value for result in results for value in result.values if value.counts["returned"])
    values = [value for value in returned if low <= value.confidence < high]
    return f"{1 - _share_wrong(values):.0%} of {len(values)}" if values else ""


def _table(head, lines):
    lines = [head, ["---"] * len(head), *lines]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def failures(results):
    for result in results:
        for code in sorted(result.errors.keys() - _EXPECTED_ERRORS):
            yield f"{result.site.row.name} {result.site.name}: {result.errors[code]} × {code}"


def details(by_row):
    for row, results in by_row.items():
        for result in sorted(results, key=lambda result: result.site.name):
            about = {"row": row.name, "site": result.site.name, "fold": result.site.fold}
            for value in result.values:
                yield about | vars(value) | {"verdict": _verdict(value.counts)}


def _verdict(counts):
    if not counts["returned"]:
        return "missed" if counts["wanted"] else "absent"
    if counts["right"] == counts["returned"] == counts["wanted"]:
        return "right"
    return "partly" if counts["right"] else "wrong"
