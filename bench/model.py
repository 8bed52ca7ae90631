"""How much of a page's labelled values the model is shown, and what Tamis makes of right answers.

    python bench/model.py [--set asked] [--every N] [--compiler model|auto] [--verbose]

The model is a stand-in on loopback. It answers each label that stands in its prompt, and null for
the rest, so the figures are what Tamis can reach with a model that reads without fault.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import sys
import tempfile
from collections import Counter, defaultdict

from gate import ROOT
from gate.shared import DATA, FOLDS, fold_of, harness, scorer


class StandIn:
    def __init__(self):
        self.page, self._counted, self.counts = None, None, Counter()

    def __call__(self, visit):
        messages = json.loads(visit.body)["messages"]
        prompt = scorer.plain(messages[1]["content"].rpartition("</page>")[0])
        examples = self._examples()
        rows = [
            {name: self._shown(label, prompt) for name, label in row.items()} for row in examples
        ]
        self.counts["calls"] += 1
        if self.page is not self._counted:
            self._counted = self.page
            self.counts.update(asked=1, characters=sum(len(one["content"]) for one in messages))
            for labels, row in zip(examples, rows, strict=True):
                for name, label in labels.items():
                    wanted = label["all"] if isinstance(label, dict) else label[:1]
                    given = row[name] if isinstance(label, dict) else [row[name]] * bool(row[name])
                    self.counts.update(
                        labels=bool(wanted), shown=bool(wanted) and len(given) == len(wanted)
                    )
        answer = {"records": rows} if isinstance(self.page["expected"], list) else rows[0]
        return harness.Page(json.dumps({"choices": [{"message": {"content": json.dumps(answer)}}]}))

    def _examples(self):
        """The records that the prompt asks for."""
        records = scorer.records(self.page)
        chosen = records[:3]
        for record in records[3:]:
            lacked = [name for name in record if not any(one[name] for one in chosen)]
            chosen += [record] if len(chosen) < 6 and any(map(record.get, lacked)) else []
        return chosen

    @staticmethod
    def _shown(label, prompt):
        texts = label["all"] if isinstance(label, dict) else label
        shown = [text for text in texts if scorer.plain(text) in prompt]
        return shown if isinstance(label, dict) else next(iter(shown), None)


def replies(paths, compiler, model):
    """Each page with its reply, from a service whose scorer never saw that site's brand."""
    folds = defaultdict(list)
    for path in paths:
        page = next(harness.read_pages(path))
        folds[fold_of(page["url"])].append(page)
    # -P keeps the working folder off the path, so that only the copy can be imported.
    os.environ["TAMIS_CMD"] = shlex.join([sys.executable, "-P", "-m", "tamis"])
    for fold, pages in sorted(folds.items()):
        with tempfile.TemporaryDirectory() as copy, harness.Site(model) as endpoint:
            others = [f"{other}.npz" for other in range(FOLDS) if other != fold]
            shutil.copytree(
                ROOT / "src/tamis", f"{copy}/tamis", ignore=shutil.ignore_patterns(*others)
            )
            settings = {"TAMIS_MODEL": "stand-in", "TAMIS_MODEL_URL": endpoint.url}
            with harness.Service(PYTHONPATH=copy, OPENBLAS_NUM_THREADS="1", **settings) as tamis:
                for page in pages:
                    model.page = page
                    asked = scorer.question([page]) | {"compiler": compiler, "timeoutMs": 120_000}
                    yield page, (reply := tamis.scrape(page["url"], html=page["html"], **asked))
                    if extractor := reply.get("meta.extractor.id"):
                        tamis.call("DELETE", f"/v1/extractors/{extractor}")


def measure(paths, compiler, verbose):
    model, tally, values = StandIn(), defaultdict(Counter), []
    for site, (page, reply) in enumerate(replies(paths, compiler, model)):
        model.counts.update(
            errors=int(reply.status >= 500), ungrounded=int(reply.get("meta.tier") == "model")
        )
        data = reply.get("data") or []
        rows = data if isinstance(data, list) else [data]
        for row, got in scorer.pair_up(scorer.records(page), rows, True):
            for name, label in row.items():
                values.append(counted := scorer.count(label, got.get(name), True))
                tally[site, name] += counted
                if verbose and len({counted[key] for key in ("right", "returned", "wanted")}) > 1:
                    given = reply.get("error.code") or repr(got.get(name))
                    print(f"{page['url'][:60]} {name}: {given[:120]} for {str(label)[:120]}")
    f1 = statistics.mean(
        2 * c["right"] / (c["returned"] + c["wanted"]) for c in tally.values() if c
    )
    counts = model.counts
    print(
        f"{compiler}: F1 {f1:.3f}, wrong {scorer.share_wrong(values):.1%}; "
        f"{counts['shown'] / counts['labels']:.1%} of the labels shown, "
        f"in {counts['characters'] // counts['asked']} characters a prompt; "
        f"{counts['calls']} calls for {counts['asked']} of {len(paths)} sites, "
        f"{counts['ungrounded']} ungrounded, {counts['errors']} errors"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--set", default="asked", help="a folder of labelled pages")
    parser.add_argument("--every", type=int, default=1, help="take every Nth site")
    parser.add_argument("--compiler", choices=["model", "auto"], help="by default, both")
    parser.add_argument("--verbose", action="store_true", help="a line for each fault")
    options = parser.parse_args()
    sites = sorted((DATA / options.set).glob("*.jsonl.xz"))[:: options.every]
    if not sites:
        sys.exit(f"There are no labelled pages in {DATA / options.set}.")
    for one in [options.compiler] if options.compiler else ["model", "auto"]:
        measure(sites, one, options.verbose)
