"""Runs the shared scorer on one site, and notes each value that it judges.

The scorer starts a service of its own and returns only means, which cannot be pooled. So it is lent
a running service, and watched.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from gate.rows import SEED, Site
from gate.shared import harness, scorer


@dataclass
class Value:
    run: int  # a site is redesigned in several ways, and each is scored apart
    url: str
    field: str
    label: Any
    returned: Any
    confidence: float
    counts: Counter
    suggestions: list | None
    error: str | None


@dataclass
class SiteResult:
    site: Site
    values: list[Value] = field(default_factory=list)
    errors: Counter = field(default_factory=Counter)
    score: Any = None  # the scorer's own, if it found anything to score


class _Watcher(harness.Service):
    def __init__(self, port, site):
        self.port, self.result = port, SiteResult(site)
        self._scripts, self._pair_up = scorer.scripts, scorer.pair_up

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def call(self, method, path, body=None, headers=None):
        self._reply, self._url = super().call(method, path, body, headers), (body or {}).get("url")
        if code := self._reply.get("error.code"):
            self.result.errors[code] += 1
        return self._reply

    def scripts(self, *arguments):
        for run, script in enumerate(self._scripts(*arguments)):
            self._run = run
            yield script

    def pair_up(self, wanted, got, loosely):
        """The scorer calls this once for each scored page, just after its reply."""
        pairs, reply = self._pair_up(wanted, got, loosely), self._reply
        suggested = reply.get("meta.suggestions") or reply.get("error.details.suggestions", {})
        self.result.values += [
            Value(
                self._run,
                self._url,
                name,
                label,
                record.get(name),
                scorer.confidence(reply.get("provenance"), name),
                scorer.count(label, record.get(name), loosely),
                suggested.get(name),
                reply.get("error.code"),
            )
            for labels, record in pairs
            for name, label in labels.items()
        ]
        return pairs


def score_site(port, site):
    watcher, row = _Watcher(port, site), site.row
    folder = SimpleNamespace(glob=lambda _: [site.path])
    watched = {"Service": lambda: watcher, "scripts": watcher.scripts, "pair_up": watcher.pair_up}
    # It exits if the site has nothing to score.
    with patch.multiple(scorer, **watched), suppress(SystemExit):
        watcher.result.score = scorer.measure(row.mode, folder, row.examples, SEED, row.other_names)
    return watcher.result
