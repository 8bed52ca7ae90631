"""Dates as pages print them. A date that could be two days is refused."""

import re
from datetime import date, datetime

from tamis.extract.numbers import Ambiguous, Unreadable
from tamis.extract.wording import EITHER_ORDER, MONTH_FIRST, MONTHS, fold

_WORD = r"(?P<month>[^\W\d_]{3,13})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°|\.)?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_YEAR_FIRST = re.compile(
    rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}(?!\d)日?"
)
_NUMERIC = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?([12]\d{3}|\d\d)(?!\.?\d)")
_WORDED = (
    re.compile(rf"(?<!\d){_DAY}[ -]?(?:de |of )?{_WORD}\.?,?[ -](?:del? )?{_YEAR}"),
    re.compile(rf"\b{_WORD}\.?[ -]{_DAY}(?:, ?|[ -]){_YEAR}"),
    re.compile(rf"(?<!\d){_YEAR}\.? {_WORD}\.? {_DAY}(?!\d)"),
)
_FIRST_DAY = re.compile(r"(?<![\w.:/-])(\d\d?)(?:st|nd|rd|th|\.)? ?[-–] ?$")  # of `3–5 June`
_MONTH_ONLY = re.compile(rf"\b{_WORD}\.?,? (?:de )?{_YEAR}")
_TIME = re.compile(r"(?<![\d:])([012]?\d):([0-5]\d)(?::([0-5]\d))? ?([ap])?\.?(?:m\b)?", re.I)
_YEAR_DIGITS = re.compile(r"[12]\d{3}|\d[-/.] ?\d\d?[-/.]")
_LONGEST = 2000


def find_date(text: str) -> re.Match[str] | None:
    """The first date, be it only a month and a year."""
    text = text[:_LONGEST]
    if not _YEAR_DIGITS.search(text):
        return None
    found = [match for pattern in (_YEAR_FIRST, _NUMERIC) if (match := pattern.search(text))]
    for pattern in (*_WORDED, _MONTH_ONLY):
        found += [m for m in pattern.finditer(text) if fold(m["month"]) in MONTHS][:1]
    return min(found, key=re.Match.start, default=None)


def date_in(text: str) -> str | None:
    """As printed, with the first day of any range."""
    match = find_date(text)
    first = match and match.re in _WORDED and _FIRST_DAY.search(text, 0, match.start())
    return (first[0] if first else "") + match[0] if match else None


def to_date(text: str, language: str = "") -> str:
    match = find_date(text)
    if match is None or match.re is _MONTH_ONLY:
        raise Unreadable("not a whole date")
    if match.re is _NUMERIC:
        year, month, day = _in_order(match, language)
    else:
        year, day = int(match["year"]), int(match["day"])
        month = MONTHS.get(fold(match["month"])) or int(match["month"])
        if (first := _FIRST_DAY.search(text, 0, match.start())) and int(first[1]) < day:
            day = int(first[1])
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        raise Unreadable("not a day of the calendar") from None


def to_date_time(text: str, language: str = "") -> str:
    try:
        return datetime.fromisoformat(text).isoformat()
    except ValueError:
        day = to_date(text, language)
    time = _TIME.search(text[:_LONGEST])
    if time is None or int(time[1]) > 23:
        return f"{day}T00:00:00"
    hour = int(time[1]) % 12 + 12 * (time[4] in "pP") if time[4] else int(time[1])
    return f"{day}T{hour:02}:{time[2]}:{time[3] or '00'}"


def order_shown(text: str) -> str | None:
    """A language that puts day and month as this date must have them."""
    match = _NUMERIC.search(text[:_LONGEST])
    if match is None or max(int(match[1]), int(match[3])) <= 12:
        return None
    return "en-GB" if int(match[1]) > 12 else "en-US"


def _in_order(match: re.Match[str], language: str) -> tuple[int, int, int]:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if year < 100:
        year += 2000 if 2000 + year <= date.today().year + 15 else 1900
    if first > 12 or second > 12 or first == second:
        month_first = second > 12
    elif language in EITHER_ORDER and match[2] != ".":
        raise Ambiguous("ambiguous: day and month could be either way round")
    else:
        month_first = language in MONTH_FIRST
    return (year, first, second) if month_first else (year, second, first)
