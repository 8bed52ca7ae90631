"""Numbers as pages print them."""

import re
from decimal import Decimal

from tamis.extract.wording import (
    CURRENCY,
    DECIMAL_COMMA,
    DECIMAL_POINT_REGIONS,
    FREE,
    MAGNITUDES,
    NUMBER_WORDS,
)

NUMBER = re.compile(
    r"(?:\d{1,3}(?:[ '’]\d{3}(?!\d)){1,6}|\d{1,40}|(?<![\w.,])(?=\.\d))(?:[.,]\d{1,40}){0,8}"
)
_CURRENCY = re.compile(CURRENCY)
_CURRENCY_BEFORE = re.compile(rf"(?:{CURRENCY})\.?\s?-?$")
_CURRENCY_AFTER = re.compile(rf"(?:[.,]-+)?\s?(?:{CURRENCY})")
# Cents in an element of their own: `£12 99`, `12 ,99 €`, `12€99`.
_SPLIT_CENTS = re.compile(r"(?<=\d)(?: ?([.,]) | ([.,]))(?=\d\d(?!\d))")
_LOOSE_CENTS = re.compile(rf"(?: ?€ ?| )(\d\d)(?: ?(?:{CURRENCY}))?\W{{0,2}}$")
_MAGNITUDE = re.compile(r"( ?)([A-Za-z]{1,9})\b")
_FRACTION = re.compile(r"(?:(\d{1,6}) ?)??(?:([¼½¾])|(?<!\d)([13])/([248]))(?![\d/])")
_PENCE = re.compile(r"(\d\d?) ?[p¢]")
_POWER = re.compile(r"(?:[eE]| ?[×x] ?10[ ^])([-+−]?\d\d?)(?![\w.,])")
_DIALLED = re.compile(r"(?:0\d|\+\d)(?:[ ()/-]{0,2}\d){6}")
_QUARTERS = {"¼": 0.25, "½": 0.5, "¾": 0.75}
_LONGEST = 2000


class Unreadable(ValueError):
    """The text does not say one thing of the type asked. The message completes "It is …"."""


class Ambiguous(Unreadable):
    """The text is of the type asked, but could be two different values."""


def decimal_mark(language: str) -> str | None:
    if not language:
        return None
    has_comma = language[:5] in DECIMAL_COMMA or language.partition("-")[0] in DECIMAL_COMMA
    return "," if has_comma and language[:5] not in DECIMAL_POINT_REGIONS else "."


def find_number(text: str) -> re.Match[str] | None:
    """The first amount of money, or else the first number."""
    text = text[:_LONGEST]
    if _CURRENCY.search(text):
        for match in NUMBER.finditer(text):
            if is_money(match) and not text.startswith("%", match.end()):
                return match
    return NUMBER.search(text)


def number_in(text: str) -> str | None:
    """As printed, with any power of ten."""
    number = find_number(text)
    power = number and _POWER.match(text, number.end())
    return number[0] + (power[0] if power else "") if number else None


def is_money(number: re.Match[str]) -> bool:
    text, start = number.string, number.start()
    before = _CURRENCY_BEFORE.search(text, max(start - 8, 0), start)
    return bool(before or _CURRENCY_AFTER.match(text, number.end()))


def to_number(text: str, language: str = "", whole: bool = False) -> int | float:
    if len(text) < 16 and text.isdecimal():
        return int(text)
    if fraction := _FRACTION.match(text):
        part = _QUARTERS[fraction[2]] if fraction[2] else int(fraction[3]) / int(fraction[4])
        return int(fraction[1] or 0) + part
    if pence := _PENCE.fullmatch(text):
        return int(pence[1]) / 100
    text = _SPLIT_CENTS.sub(r"\1\2", text[:_LONGEST])
    match = find_number(text)
    if match is None:
        return _from_words(text)
    priced = bool(_CURRENCY.search(text))
    if not is_money(match) and _DIALLED.match(
        text, match.start() - text.endswith("+", 0, match.start())
    ):
        raise Unreadable("a telephone number")
    if is_money(match) and re.fullmatch(r"\([^() ]+\)", text):
        raise Ambiguous("ambiguous: brackets may mark a loss or an aside")
    amount = Decimal(_plain(match, language, priced or whole))
    rest = text[match.end() :]
    if priced and amount == amount.to_integral_value() and (cents := _LOOSE_CENTS.match(rest)):
        amount += Decimal(cents[1]) / 100
    elif (power := _POWER.match(rest)) and "." in match[0].replace(",", "."):
        amount = amount.scaleb(int(power[1].replace("−", "-")))
    elif (word := _MAGNITUDE.match(rest)) and (len(word[2]) > 1 or not word[1] or priced):
        amount *= MAGNITUDES.get(word[2], 10**6 if priced and word[0] == "m" else 1)
    lead = _CURRENCY.sub("", text[: match.start()])
    if lead.endswith(("-", "−")) and not lead[-2:-1].strip(" (:"):
        amount = -amount
    is_whole = amount == amount.to_integral_value() and amount.as_tuple().exponent in range(-99, 16)
    return int(amount) if is_whole else float(amount)


def _from_words(text: str) -> int:
    words = re.findall(r"\w+", text.lower())
    if len(words) == 1 and words[0] in FREE:
        return 0
    named = [NUMBER_WORDS[word] for word in words if word in NUMBER_WORDS]
    if len(named) == 1 and len(words) <= 3:
        return named[0]
    raise Unreadable("not a number")


def _plain(number: re.Match[str], language: str, rarely_has_thousandths: bool) -> str:
    """The digits, with a point for the decimal mark."""
    printed = re.sub(r"[ '’]", "", number[0])
    marks, groups = re.findall(r"[.,]", printed), re.split(r"[.,]", printed)
    if not marks:
        return printed
    if len(marks) > 1:
        has_decimals = marks[-1] != marks[0]
        inner = groups[1:-1] if has_decimals else groups[1:]
        if len(inner[-1]) != 3 or any(len(group) not in (2, 3) for group in inner):
            raise Unreadable("not a number")
    elif len(groups[1]) != 3 or len(groups[0]) not in (1, 2, 3) or int(groups[0]) == 0:
        has_decimals = True
    else:
        has_decimals = _are_thousandths(number, marks[0], language, rarely_has_thousandths)
    return f"{''.join(groups[:-1])}.{groups[-1]}" if has_decimals else "".join(groups)


def _are_thousandths(number: re.Match[str], mark: str, language: str, rarely: bool) -> bool:
    """`1.299` and `1,299` each mean two things."""
    expected = decimal_mark(language)
    if expected is None and not rarely:
        raise Ambiguous("ambiguous, as the page does not say its language")
    if expected != mark:
        return False
    # Money written in another country's way than the page's: `$1,299` on a German page.
    in_euros = "€" in number.string or "EUR" in number.string
    if rarely and (in_euros if mark == "." else not in_euros):
        if mark == ".":
            raise Ambiguous("ambiguous: the point may mark thousands or decimals")
        return False
    return True
