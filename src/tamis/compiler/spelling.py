"""One key for the ways to write a name: `Colour` and `color`, `No. of doors` and `doors`."""

import re
from functools import lru_cache

from tamis.compiler.index.vocabulary import COUNTING, FILLER_WORDS, SAME_WORDS

Words = tuple[str, ...]
_RESPELLINGS = tuple(
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<=\w{3})is(?=(?:e|er|ed|ing|ation)$)", "iz"),
        (r"(?<=\w{3})our(?=(?:ite|hood|ed)?$)", "or"),
        (r"(?<=\w[tb])re$", "er"),
        (r"(?<=\w{3})ence$", "ense"),
        (r"(?<=log)ue$|(?<=gram)me$", ""),
        (r"(?<=[aou])e(?=[a-z])", ""),  # an umlaut, typed as two letters
    )
)


@lru_cache(maxsize=20_000)
def spelled(word: str) -> str:
    word = SAME_WORDS.get(word, word)
    for pattern, spelling in _RESPELLINGS:
        word = pattern.sub(spelling, word)
    return word


def joined(words: Words) -> str:
    return "".join(map(spelled, words))


def without_filler(words: Words) -> Words:
    return tuple(word for word in words if word not in FILLER_WORDS) or words


def counted(words: Words) -> Words:
    """What `number of …` counts; nothing, if the name does not begin so."""
    return next((words[size:] for size in (3, 2, 1) if words[:size] in COUNTING), ())
