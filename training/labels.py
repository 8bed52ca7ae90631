"""Turns a page's labelled text into a label for each of its blocks, and scores a reading."""

import re
from collections import Counter

import numpy as np

RUN = 4  # words that must match in a row


def words(text):
    return re.findall(r"\w+", text.lower())


def f1(wanted, got):
    total = wanted.total() + got.total()
    return 2 * (wanted & got).total() / total if total else 1.0


def runs(sequence):
    return list(zip(*(sequence[start:] for start in range(RUN)), strict=False))


def block_labels(texts, expected):
    """The share of each block that the label holds. Copies share the credit."""
    blocks = [words(text) for text in texts]
    page = [word for block in blocks for word in block]
    wanted, present = Counter(runs(words(expected))), Counter(runs(page))
    covered = np.zeros(len(page))
    for start, run in enumerate(runs(page)):
        if run in wanted:
            credit = min(1, wanted[run] / present[run])
            covered[start : start + RUN] = np.maximum(covered[start : start + RUN], credit)
    lines = Counter(tuple(words(line)) for line in expected.splitlines())
    copies = Counter(map(tuple, blocks))
    labels, start = [], 0
    for block in blocks:
        matched = covered[start : start + len(block)].mean() if block else 0
        as_line = min(1, lines[tuple(block)] / copies[tuple(block)]) if block else 0
        labels.append(max(matched, as_line))
        start += len(block)
    return np.array(labels)
