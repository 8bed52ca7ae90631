"""A small neural network gives each block its chance of being main content.

`training/train_reader.py` makes `model.npz`.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamis.reader.content import Outline
from tamis.reader.selection.cues import Cues
from tamis.reader.selection.features import features_of
from tamis.reader.selection.survey import Floats, Survey


class Network(NamedTuple):
    hidden: NDArray[np.float32]
    hidden_bias: NDArray[np.float32]
    output: NDArray[np.float32]
    output_bias: NDArray[np.float32]

    def chances(self, features: NDArray[np.float32]) -> Floats:
        units = features.T @ self.hidden
        units += self.hidden_bias
        np.maximum(units, 0, out=units)
        scores = (units @ self.output + self.output_bias).astype(float)
        chances: Floats = 0.5 + 0.5 * np.tanh(scores / 2)
        return chances


@cache
def _trained() -> Network:
    with (files(__package__) / "model.npz").open("rb") as file, np.load(file) as saved:
        return Network(*(saved[name] for name in Network._fields))


def keep_by_model(outline: Outline, cues: Cues) -> None:
    page = Survey(outline)
    keep_likeliest(page, _trained().chances(features_of(page, cues)), cues)


def keep_likeliest(page: Survey, chances: Floats, cues: Cues) -> None:
    """Each page gets the cut with the best expected F1, so an unsure page keeps more."""
    if cues.is_article:  # around an article, what is doubtful is nearly always a teaser
        chances = chances**1.3
    elif not cues.has_one_subject:  # and here it is mostly content
        chances = chances**0.7
    # Look-alikes, such as a list's prices, should share one fate.
    usual = page.among_alike(chances * page.length) / page.among_alike(page.length)
    chances = 0.65 * chances + 0.35 * usual
    order = (-chances).argsort()
    found = (chances * page.length)[order].cumsum()
    cut = chances[order[(found / (page.length[order].cumsum() + found[-1])).argmax()]]
    for block, kept in zip(page.blocks, (chances >= cut).tolist(), strict=True):
        block.kept = kept
