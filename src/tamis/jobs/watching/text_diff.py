"""What changed between two readings of Markdown. Markup, link targets and order are not changes."""

import re
from collections import Counter
from difflib import unified_diff

_MARKUP = re.compile(
    r"""
      !\[(?:\\.|[^\]\\\n]){0,500}\]\((?:\\.|[^)\\\n]){0,4000}\)   # an image
    | \]\((?:\\.|[^)\\\n]){0,4000}\)                              # a link's target
    | ^[ \t>]*(?:[-+*]|\d+[.)]|\#{1,6})[ \t]                      # a bullet, a number or a heading
    | ^[-|: \t=]+$                                                # a rule
    | [*_`|\[\]\\]
    """,
    re.VERBOSE | re.MULTILINE,
)
_LONGEST_DIFF = 200_000


def _lines(markdown: str) -> list[str]:
    lines = ("".join(line.split()) for line in _MARKUP.sub("", markdown).splitlines())
    return [line for line in lines if line]


def diff_text(before: str, after: str) -> str:
    """A unified diff, or nothing if they say the same."""
    old, new = _lines(before), _lines(after)
    if Counter(old) == Counter(new) or "".join(old) == "".join(new):
        return ""
    diff = unified_diff(
        before.splitlines(), after.splitlines(), "before", "after", n=2, lineterm=""
    )
    text = "\n".join(diff) + "\n"
    return text if len(text) <= _LONGEST_DIFF else text[:_LONGEST_DIFF] + "\n[cut short]\n"
