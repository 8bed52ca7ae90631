"""Train the main-content model, and report its F1 on hosts that it was not trained on.

    python training/train_reader.py FOLDER [--write]

FOLDER holds `*.jsonl.xz`, one page a line with `url`, `type`, `html` and `expected`.
docs/reading.md names the data.
"""

import argparse
import json
import lzma
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from labels import block_labels, f1, words

from tamis.page.document import Page
from tamis.page.source import Source
from tamis.reader.markup.outline import visible_outline
from tamis.reader.metadata import metadata_of
from tamis.reader.read import ReadOptions, read_source
from tamis.reader.selection import model
from tamis.reader.selection.choose import JUDGED_BLOCKS
from tamis.reader.selection.cues import Cues
from tamis.reader.selection.features import features_of
from tamis.reader.selection.landmarks import is_plain, remove_menus
from tamis.reader.selection.mending import mend
from tamis.reader.selection.survey import Survey
from tamis.reader.writers.text import TextWriter

FOLDS = 5
NETWORKS, UNITS = 4, 20  # trained apart, then laid side by side as one
STEPS, BATCH, RATE, DECAY, DROPOUT = 900, 256, 4e-3, 0.7, 0.05


class Example:
    def __init__(self, group, record):
        self.group, self.kind = group, record["type"]
        host = urlsplit(record["url"]).hostname.removeprefix("www.")
        self.fold = zlib.crc32(host.encode()) % FOLDS
        self.wanted = Counter(words(record["expected"]))
        source = Source(record["html"].encode(), "text/html; charset=utf-8", record["url"])
        self.page = page = Page(source)
        self.cues, plain = Cues.of(page, metadata_of(page)), is_plain(page.tree)
        remove_menus(page.tree)
        self.outline = visible_outline(page.tree, set())
        self.is_judged = sum(bool(block.text) for block in self.outline.blocks) in JUDGED_BLOCKS
        self.by_rules = None  # the reading, if the product would not ask the model
        if plain or not self.is_judged:
            self.by_rules = read_source(source, ReadOptions(frozenset({"text"}))).formats["text"]
        if self.is_judged:
            self.survey = Survey(self.outline)
            self.features = features_of(self.survey, self.cues)
            self.labels = block_labels(self.survey.texts, record["expected"])
            # Each page counts about the same, as it does in the score.
            sizes = self.survey.length**0.75
            self.weights = sizes / (sizes @ self.labels + 0.15 * sizes.sum())

    def score(self, network):
        text = self.by_rules
        if text is None:
            model.keep_likeliest(self.survey, network.chances(self.features), self.cues)
            mend(self.outline, self.cues)
            text = TextWriter(self.page, self.outline).write()
        return f1(self.wanted, Counter(words(text)))


def load(folder):
    for path in sorted(folder.glob("*.jsonl.xz")):
        with lzma.open(path, "rt") as lines:
            yield from (Example(path.name.partition(".")[0], json.loads(line)) for line in lines)


def fit(inputs, labels, weights, seed):
    """One hidden layer, by AdamW on batches drawn by weight, with dropout on the inputs."""
    random = np.random.default_rng(seed)
    width = inputs.shape[1]
    layers = [random.normal(0, width**-0.5, (width, UNITS)), np.zeros(UNITS)]
    layers += [random.normal(0, 0.05, UNITS), np.zeros(1)]
    means, squares = [0 * layer for layer in layers], [0 * layer for layer in layers]
    batches = random.choice(len(labels), (STEPS, BATCH), p=weights / weights.sum())
    for step, rows in enumerate(batches, 1):
        batch = inputs[rows] * (random.random((BATCH, width)) > DROPOUT) / (1 - DROPOUT)
        units = np.maximum(batch @ layers[0] + layers[1], 0)
        error = (1 / (1 + np.exp(-(units @ layers[2] + layers[3]))) - labels[rows]) / BATCH
        back = error[:, None] * layers[2] * (units > 0)
        slopes = (batch.T @ back, back.sum(0), error @ units, error.sum(keepdims=True))
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            change = mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + DECAY * layer
            layer -= RATE * (1 - step / STEPS) * change
    return layers


def train(examples):
    examples = [example for example in examples if example.is_judged]
    inputs = np.hstack([example.features for example in examples]).T
    labels = np.concatenate([example.labels for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    centre, spread = inputs.mean(0), inputs.std(0) + 0.1
    scaled = np.ascontiguousarray((inputs - centre) / spread)
    fits = [fit(scaled, labels, weights, seed) for seed in range(NETWORKS)]
    hidden, hidden_bias, output, output_bias = map(np.hstack, zip(*fits, strict=True))
    hidden /= spread[:, None]
    layers = (hidden, hidden_bias - centre @ hidden, output / NETWORKS, output_bias.mean())
    return model.Network(*(np.array(layer, np.float32) for layer in layers))


def cross_validate(examples):
    scores = defaultdict(list)
    for fold in range(FOLDS):
        network = train([example for example in examples if example.fold != fold])
        for example in (example for example in examples if example.fold == fold):
            score = example.score(network)
            scores[example.group].append(score)
            scores[f"{example.group}: {example.kind}"].append(score)
    for name, found in sorted(scores.items()):
        print(f"{np.mean(found):.4f}  {name} ({len(found)} pages)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the packaged model")
    arguments = parser.parse_args()
    pages = list(load(arguments.folder))
    cross_validate(pages)
    if arguments.write:
        np.savez_compressed(Path(model.__file__).with_name("model.npz"), **train(pages)._asdict())
