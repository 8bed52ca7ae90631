"""Tells the class names that a person chose from those that a build tool made up."""

import re
from functools import lru_cache

_GENERATED = re.compile(
    r"^(?:css|sc|jsx|svelte|emotion|jss)-"
    r"|(?:^|[-_])(?=[a-zA-Z\d]{5,12}(?:$|[-_]))[a-zA-Z]*\d+[a-zA-Z]+\d"
    r"|__(?=[\w-]{5,6}$)[a-z_-]*[A-Z\d]"
    r"|^_?[a-f\d]{6,}$(?<![a-f]{6})"
)


@lru_cache(maxsize=20_000)
def is_generated(name: str) -> bool:
    return len(name) > 100 or bool(_GENERATED.search(name))
