"""Fits the structure proposer's weights to labelled pages, and prints how well calibrated they are.

    python scripts/ranker/train.py [--write] [--hold-out] FOLDER...

A folder holds one `SITE.jsonl.xz` a site. Each line has `url`, `html` and `expected`: for each
field a list of right strings (empty if the page lacks it), or `{"all": [...]}` for an array. For a
list page, `expected` is a list of such objects.

The model is a softmax over a field's candidates and "none of these". It starts from the weights
in `priors.json`, which say what each feature is meant to mean, and is pulled back towards them.
"""

import argparse
import json
import lzma
import zlib
from pathlib import Path

import numpy as np

from tamis.compiler.evidence import WEIGHTS, Witness
from tamis.compiler.lists import tables_of
from tamis.compiler.meaning import meaning_of
from tamis.compiler.spots import Survey, key_of
from tamis.extract.schema import Field
from tamis.page.document import Page
from tamis.page.source import Source

PRIORS = Path(__file__).with_name("priors.json")
PAGES_A_SITE = 3
PULL = 0.7


def is_right(text, labels):
    got = key_of(text)
    keys = map(key_of, labels)
    return any(
        got == key
        or (len(got) > 2 and got in key and 3 * len(got) > len(key))
        or (key in got and 2 * len(key) >= len(got))
        for key in keys
    )


def record_choices(survey, expected):
    for name, label in expected.items():
        many = isinstance(label, dict)
        labels = label["all"][:2] if many else label
        candidates = Witness.of(survey).candidates(meaning_of(name, Field(name, many=many)))
        best = sorted(candidates, key=lambda one: -one.score)[:40]
        holds = (
            (lambda text, labels: any(key_of(x) in key_of(text) for x in labels))
            if many
            else is_right
        )
        yield [(one.features, one.key, holds(one.text, labels)) for one in best]


def column_choices(survey, rows):
    for name in {name for row in rows for name in row}:
        labels = [text for row in rows for text in row.get(name, ())]
        for table in tables_of(survey)[:1] if labels else ():
            meaning = meaning_of(name, Field(name))
            described = [(column, table.describe(meaning, column)) for column in table.columns]
            yield [
                (
                    found[0],
                    id(column),
                    np.mean([is_right(v, labels) for v in column.given[:8]]) > 0.5,
                )
                for column, found in described
                if found
            ]


def examples(folder, priors):
    """For each field of each page: its model, its site, and its candidates as arrays."""
    for path in sorted(folder.glob("*.jsonl.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            pages = [json.loads(line) for line in lines][:PAGES_A_SITE]
        for page in pages:
            body = page["html"].encode(errors="replace")
            survey = Survey(Page(Source(body, "text/html; charset=utf-8", page["url"])))
            model = "column" if isinstance(page["expected"], list) else "record"
            choose = column_choices if model == "column" else record_choices
            for choices in filter(None, choose(survey, page["expected"])):
                rows = [[float(f.get(name, 0)) for name in priors[model]] for f, _, _ in choices]
                keys = [key for _, key, _ in choices]
                groups = np.array([keys.index(key) for key in keys])
                right = np.array([is_so for _, _, is_so in choices])
                yield model, path.name, 1 / len(pages), np.array(rows), groups, right


def chances(weights, rows, groups, right):
    """Each distinct value speaks through its best candidate. The last row is "none of these"."""
    scores = rows @ weights
    order = np.argsort(-scores)
    best = order[np.unique(groups[order], return_index=True)[1]]
    odds = np.exp(np.append(scores[best], 0))
    features = np.vstack([rows[best], np.zeros(len(weights))])
    return odds / odds.sum(), features, np.append(right[best], not right[best].any())


def fit(prior, cases):
    weights, moment, spread = prior.copy(), 0, 0
    for _ in range(150):
        slope = PULL * (weights - prior)
        for share, *case in cases:
            chance, features, right = chances(weights, *case)
            wanted = chance * right / max((chance * right).sum(), 1e-300)
            # A label that the model finds absurd is more likely wrong than it is.
            trust = min(1, 30 * (chance * right).sum() + 0.1)
            slope += share * trust * (chance - wanted) @ features
        moment, spread = 0.8 * moment + 0.2 * slope, 0.95 * spread + 0.05 * slope**2
        weights -= 0.04 * moment / (np.sqrt(spread) + 0.1)
    return weights


def report(title, weights, cases):
    said = []
    for _, *case in cases:
        chance, _, right = chances(weights, *case)
        best = chance[:-1].argmax()
        said.append((chance[best], right[best]))
    bands = [
        [is_so for p, is_so in said if low <= p < high]
        for low, high in ((0, 0.5), (0.5, 0.75), (0.75, 0.9), (0.9, 1.1))
    ]
    shares = " ".join(f"{np.mean(band or [0]):.0%} of {len(band)}," for band in bands)
    overall = np.mean([is_so for _, is_so in said])
    print(f"{title}: {overall:.1%} right; under 0.5, 0.75, 0.9 and 1: {shares}")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    parser.add_argument("--hold-out", action="store_true", help="test on a third of the sites")
    options = parser.parse_args()
    priors, learnt = json.loads(PRIORS.read_text()), {}
    found = [case for folder in options.folders for case in examples(folder, priors)]
    for model, named in priors.items():
        cases = [
            (zlib.crc32(site.split(".")[0].encode()) % 3 == 0, case)
            for kind, site, *case in found
            if kind == model
        ]
        train = [case for is_held, case in cases if not (is_held and options.hold_out)]
        test = [case for is_held, case in cases if is_held or not options.hold_out]
        prior = np.array(list(named.values()), float)
        weights = fit(prior, train)
        report(f"{model}, priors", prior, test)
        report(f"{model}, fitted", weights, test)
        learnt[model] = dict(zip(named, weights.round(1).tolist(), strict=True))
    if options.write:
        WEIGHTS.write_text(json.dumps(learnt, indent=1) + "\n")


if __name__ == "__main__":
    main()
