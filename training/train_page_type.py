"""Trains the page-type classifier, and prints its accuracy out of fold, by brand.

python training/train_page_type.py SHARED_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from folds import FOLDS
from typed_pages import typed_pages

from examples import index_of
from tamis.compiler.features.page import page_features
from tamis.compiler.scoring.page_type import TYPES, WEIGHTS, probabilities

NETWORKS, WIDTH, STEPS, BATCH = 5, 32, 1500, 128
RATE, DECAY, DROPOUT = 0.01, 0.2, 0.2
SOURCE_WEIGHTS = {
    "real": 1.0,
    "emptied": 0.7,
    "refilled": 0.7,
    "distracted": 0.5,
    "synthetic": 0.3,
    "tiny": 0.3,
}


def examples(shared):
    """Arrays with a row for each page: its facts, target probabilities, source and fold."""
    rows = [
        (
            page_features(index_of(page)),
            [(kind in page["types"]) / len(page["types"]) for kind in TYPES],
            page["source"],
            page["fold"],
        )
        for page in typed_pages(shared)
    ]
    facts, targets, sources, folds = map(np.array, zip(*rows, strict=True))
    return facts.astype(np.float32), targets.astype(np.float32), sources, folds


def train(facts, targets, sources):
    """The weights of several networks, trained side by side with Adam, each on its own batches."""
    rng = np.random.default_rng(0)
    chances = np.array([SOURCE_WEIGHTS[source] for source in sources])
    batches = rng.choice(len(facts), (STEPS, NETWORKS, BATCH), p=chances / chances.sum())
    mean, spread = facts.mean(0), facts.std(0) + 0.15
    facts = (facts - mean) / spread
    weights = {
        "hidden": rng.normal(0, facts.shape[1] ** -0.5, (NETWORKS, facts.shape[1], WIDTH)),
        "hidden_bias": np.zeros((NETWORKS, 1, WIDTH)),
        "out": rng.normal(0, WIDTH**-0.5, (NETWORKS, WIDTH, len(TYPES))),
        "out_bias": np.zeros((NETWORKS, 1, len(TYPES))),
    }
    moments = {name: np.zeros((2, *weight.shape)) for name, weight in weights.items()}
    for step, batch in enumerate(batches, 1):
        kept = rng.random(facts[batch].shape) > DROPOUT
        rate = RATE * (1 - step / STEPS)
        for name, slope in slopes(weights, facts[batch] * kept, targets[batch]).items():
            first, second = moments[name]
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            change = first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
            weights[name] -= rate * (change + DECAY * weights[name])
    # The scaling goes into the first layer, so the stored networks take the facts as they are.
    weights["hidden"] *= (1 - DROPOUT) / spread[:, None]
    weights["hidden_bias"] -= mean[None, :] @ weights["hidden"]
    return {name: weight.astype(np.float16) for name, weight in weights.items()}


def slopes(weights, facts, targets):
    """The gradient of the cross-entropy."""
    hidden = np.maximum(facts @ weights["hidden"] + weights["hidden_bias"], 0)
    logits = hidden @ weights["out"] + weights["out_bias"]
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    error = (odds / odds.sum(-1, keepdims=True) - targets) / BATCH
    inner = error @ weights["out"].swapaxes(1, 2) * (hidden > 0)
    return {
        "hidden": facts.swapaxes(1, 2) @ inner,
        "hidden_bias": inner.sum(1, keepdims=True),
        "out": hidden.swapaxes(1, 2) @ error,
        "out_bias": error.sum(1, keepdims=True),
    }


def out_of_fold(facts, targets, sources, folds):
    found = np.zeros_like(targets)
    for fold in range(FOLDS):
        held = folds == fold
        found[held] = probabilities(
            train(facts[~held], targets[~held], sources[~held]), facts[held]
        )
    return found


def report(found, targets, sources):
    right = targets[np.arange(len(found)), found.argmax(1)] > 0
    for source in SOURCE_WEIGHTS:
        mine = sources == source
        sure = mine & (found.max(1) >= 0.9)
        kinds = {kind: mine & (targets[:, at] == 1) for at, kind in enumerate(TYPES)}
        each = (f"{k} {right[of].mean():.3f} of {of.sum()}" for k, of in kinds.items() if of.any())
        print(
            f"{source}: {right[mine].mean():.3f} of {mine.sum()} ({', '.join(each)}); "
            f"{right[sure].mean():.3f} of the {sure.sum()} given 0.9 or more"
        )
    real = sources == "real"
    print(
        f"real pages taken for empty: {(found[real].argmax(1) == TYPES.index('empty')).mean():.3f}"
    )


def main(shared_folder):
    facts, targets, sources, folds = examples(Path(shared_folder))
    report(out_of_fold(facts, targets, sources, folds), targets, sources)
    np.savez_compressed(WEIGHTS, **train(facts, targets, sources))


if __name__ == "__main__":
    main(sys.argv[1])
