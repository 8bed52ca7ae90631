"""The closed table of transforms. Each takes text, and raises `Unreadable` rather than guess."""

import re
from collections.abc import Callable
from typing import Any

from tamis.extract.dates import date_in, to_date, to_date_time
from tamis.extract.numbers import Unreadable, find_number, is_money, number_in, to_number
from tamis.extract.wording import AVAILABLE, CURRENCY, NEGATIONS, NO, UNAVAILABLE, YES, fold
from tamis.page.document import Page

Transform = Callable[[str, Page, str], Any]  # text, its page, and its language in lower case

EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
PHONE = re.compile(r"(?<![\w.,/-])(?:\+ ?)?\(?\d(?:[ ()./-]{0,3}\d){6,14}(?!\w)")
_CODE = re.compile(r"(?<![^\W_])(?=[\w./-]{0,30}\d)[^\W_][\w./-]{1,60}[^\W_]")
_CURRENCY = re.compile(CURRENCY)
_CURRENCY_AT_END = re.compile(rf"(?:{CURRENCY})\.? ?$")
_CURRENCY_NEXT = re.compile(rf"(?:[.,]-+)? ?(?:{CURRENCY})")
_DURATION = re.compile(r"P(?:(\d{1,4})D)?T(?:(\d{1,4})H)?(?:(\d{1,6})M)?(?:[\d.]{1,9}S)?")
_SPOKEN_TIME = re.compile(r"(\d{1,3}) ?(?:h|hrs?|hours?|Std)\.?,?(?: ?(\d\d?) ?(?:m|min\w*)?)?\.?")


def to_boolean(text: str) -> bool:
    plain = fold(text[:500]).strip(" .!")
    if plain in YES or plain in NO:
        return plain in YES
    words = re.findall(r"[^\W_]+", plain)
    spaced = f" {' '.join(words)} "
    if any(f" {phrase} " in spaced for phrase in UNAVAILABLE):
        return False
    if NEGATIONS.isdisjoint(words) and any(f" {phrase} " in spaced for phrase in AVAILABLE):
        return True
    if words and words[0] in ("yes", "no") and plain[len(words[0])] in ",;(":
        return plain.startswith("yes")
    raise Unreadable("neither yes nor no")


def _number(text: str, page: Page, language: str, whole: bool = False) -> int | float:
    """A length of time is its minutes."""
    if duration := _DURATION.fullmatch(text):
        days, hours, minutes = (int(part or 0) for part in duration.groups())
        return (days * 24 + hours) * 60 + minutes
    if (spoken := _SPOKEN_TIME.fullmatch(text)) and spoken[2]:
        return int(spoken[1]) * 60 + int(spoken[2])
    return to_number(text, language, whole)


def _integer(text: str, page: Page, language: str) -> int:
    number = _number(text, page, language, whole=True)
    if not isinstance(number, int):
        raise Unreadable("not a whole number")
    return number


def _url(text: str, page: Page, language: str) -> str:
    if re.match(r"(?i)(javascript|data|vbscript):|#$", text):
        raise Unreadable("not an address")
    return page.absolute(f"https://{text}" if text.startswith("www.") else text)


def price_in(text: str) -> str | None:
    """The first amount with its currency, as printed."""
    number = find_number(text)
    if number is None or not is_money(number):
        return None
    start, end = number.span()
    if sign := _CURRENCY_AT_END.search(text, max(start - 8, 0), start):
        return text[sign.start() : end]
    sign = _CURRENCY_NEXT.match(text, end)
    return text[start : sign.end() if sign else end]


def _first(find: Callable[[str], re.Match[str] | None]) -> Transform:
    return lambda text, *_: (match := find(text[:5000])) and match[0]


TRANSFORMS: dict[str, Transform] = {
    "trim": lambda text, *_: text.strip(),
    "lowercase": lambda text, *_: text.lower(),
    "uppercase": lambda text, *_: text.upper(),
    "findNumber": lambda text, *_: number_in(text),
    "findPrice": lambda text, *_: price_in(text),
    "findCurrency": _first(_CURRENCY.search),
    "findDate": lambda text, *_: date_in(text),
    "findEmail": _first(EMAIL.search),
    "findPhone": _first(PHONE.search),
    "findCode": _first(_CODE.search),
    "toNumber": _number,
    "toInteger": _integer,
    "toBoolean": lambda text, *_: to_boolean(text),
    "toDate": lambda text, _, language: to_date(text, language),
    "toDateTime": lambda text, _, language: to_date_time(text, language),
    "absoluteUrl": _url,
}
FOR_TYPE = {
    "number": "toNumber",
    "integer": "toInteger",
    "boolean": "toBoolean",
    "date": "toDate",
    "datetime": "toDateTime",
    "url": "absoluteUrl",
}
