"""How right each candidate is, by a page's labels."""

from collections import Counter
from functools import lru_cache

import numpy as np
from sites import rows_of

from tamis.compiler.candidates.candidate import DataArray
from tamis.compiler.index.location import LINKS

EXACT, LOOSE, PRECISION = range(3)  # F1 by exact matches; F1 and precision by loose ones
_FIRST_ROWS = 3


@lru_cache(maxsize=50_000)
def _plain(text):
    from extraction import ZERO_CENTS, plain

    return ZERO_CENTS.sub("", plain(text))


class Grader:
    def __init__(self, index, page):
        self._absolute, self._page = index.locator.page.absolute, page
        self._rows = [{key: _plain_label(x) for key, x in row.items()} for row in rows_of(page)]
        self._pairs = {}

    def grades(self, key, candidates, table=()):
        """A row for each candidate. `table` has all the page's columns, to tell records apart."""
        found = np.zeros((len(candidates), 3), np.float32)
        for at, candidate in enumerate(candidates):
            if candidate.kind == "column":
                found[at] = self._column(key, candidate, table or candidates)
            elif isinstance(label := self._rows[0].get(key, ()), Counter):
                hits = (label & Counter(self._forms(one)[-1] for one in candidate.given)).total()
                f1 = 2 * hits / (label.total() + len(candidate.given))
                found[at] = f1, f1, hits / len(candidate.given)
            elif label and candidate.kind == "single":
                exact, loose = self._cell(label, candidate.first)
                found[at] = exact, loose, loose
        return found

    def _forms(self, value):
        if value.location.name in LINKS and not value.cut:
            return _plain(self._absolute(value.text)), _plain(value.text)
        return (_plain(value.text),)

    def _cell(self, label, value):
        from extraction import agrees

        forms = self._forms(value)
        if any(form in label for form in forms):
            return 1, 1
        got = forms[0]
        is_data = value.location.origin != "text" and (got[:1].isdigit() or got[:2] == "pt")
        return 0, any(
            (is_data or got in one or one in got) and agrees(one, got, True) for one in label
        )

    def _paired(self, group, table):
        """For each sampled record of the group, its labelled row, or None."""
        if id(group) not in self._pairs:
            columns = [one for one in table if one.group is group]
            votes = []
            for at in range(len(columns[0].values)):
                values = [c.values[at] for c in columns if c.values[at]]
                said = {form for value in values for form in self._forms(value)}
                long = [form for form in said if len(form) > 20]
                for number, row in enumerate(self._rows):
                    hits = [
                        1 + min(len(one), 20) / 20
                        for label in row.values()
                        for one in [
                            x
                            for x in label
                            if x in said or (len(x) > 20 and any(x in y for y in long))
                        ][:1]
                    ]
                    if hits and 2 * len(hits) >= sum(map(bool, row.values())) - 1:
                        votes.append((-sum(hits), abs(number - at), at, number))
            pairs = [None] * len(columns[0].values)
            for *_, at, number in sorted(votes):
                if pairs[at] is None and number not in pairs:
                    pairs[at] = number
            self._pairs[id(group)] = pairs
        return self._pairs[id(group)]

    def _column(self, key, candidate, table):
        group, rows = candidate.group, self._rows
        pairs, size = (
            self._paired(group, table),
            group.count if isinstance(group, DataArray) else len(group.records),
        )
        cells = [
            (rows[n].get(key) if n is not None else (), one)
            for n, one in zip(pairs, candidate.values, strict=True)
        ]
        scale, agreement, wanted = size / len(pairs), 1, sum(bool(row.get(key)) for row in rows)
        if "records" in self._page:
            # Only the first rows and one more are labelled, so later records are not known.
            first = next((at for at, n in enumerate(pairs) if n is not None), 0)
            cells = [cell for at, cell in enumerate(cells) if pairs[at] is not None or at < first]
            known = [n for n in range(len(rows)) if n < _FIRST_ROWS or n in pairs]
            scale, wanted = 1, sum(bool(rows[n].get(key)) for n in known)
            count = self._page["records"] or size
            agreement = 2 * min(count, size) / (count + size)
        given = [(label, one) for label, one in cells if one and label is not None]
        rights = [self._cell(label, one) for label, one in given if label]
        if not rights or not wanted:
            return 0, 0, 0
        exact, loose = (min(scale * sum(kind), wanted) for kind in zip(*rights, strict=True))
        total = (scale * len(given) + wanted) / 2 / agreement
        return exact / total, loose / total, loose / scale / len(given) * agreement


def _plain_label(label):
    return (
        Counter(map(_plain, label["all"])) if isinstance(label, dict) else tuple(map(_plain, label))
    )
