"""Whether a text appearances like a value of some kind, and which part of it is the value."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tamis.compiler.index.vocabulary import CONTROLS, PLACEHOLDERS, SALE_WORDS
from tamis.compiler.meaning import Meaning
from tamis.extract.dates import find_date
from tamis.extract.numbers import NUMBER, Unreadable, find_number
from tamis.extract.shape import URL
from tamis.extract.transforms import EMAIL, PHONE, price_in, to_boolean
from tamis.extract.wording import CURRENCY, FREE, NUMBER_WORDS


@dataclass(frozen=True, slots=True)
class Fit:
    degree: float  # from -1, it cannot be, through 0, it may be, to 1, it appearances just like one
    find: str | None = None  # the transform that takes the value out of the text
    after: str | None = None
    before: str | None = None


_NO, _MAYBE, _YES = Fit(-1), Fit(0), Fit(1)
_DIGIT = re.compile(r"\d")
_BARE_NUMBER = re.compile(r"\d[\d.,' ]{0,14}")
_AGO = re.compile(
    r"(?i)\b(?:ago|yesterday|today|just now|gestern|heute|hier|ayer)\b|^(?:vor|il y a|hace) \w"
)
_BY = re.compile(
    r"(?i)(?:(?:written|posted|sold|directed|recipe) )?(?:by|von|par|por|di|door|af|av):? (?=\S)"
)
_END_OF_NAME = re.compile(r" (?:[|·•]|[-–—] |on |in |at )")
_NAME_AND_PRICE = re.compile(rf"( [-–—|] |: )(?:{CURRENCY}|\d)")
_IMAGE = re.compile(r"(?i)\.(?:jpe?g|png|webp|avif|gif)\b|/images?/")
_SALE_LEAD = re.compile(
    rf"(?i)(?:\b({'|'.join(sorted(SALE_WORDS))})(?: price| only| nur)?"
    r"|(?:save |[-−])\d\d? ?%|\d ?% off)[:!]? ?"
)
_CURRENCY = re.compile(CURRENCY)
_PROPER = re.compile(r"(?:[^\W\d_a-z][\w.'’-]*,? ){1,3}[^\W\d_a-z][\w.'’-]+")
_PLACE = re.compile(r"[^\W\d_a-z][\w .'-]{2,30}, ?(?:[A-Z]{2}\b|[^\W\d_a-z][\w ]{2,20}$)")


def _money(text: str) -> Fit:
    if len(text) > 80:
        return _NO
    if price := price_in(text):
        rest = text.replace(price, "", 1)
        if not rest.strip() or re.fullmatch(r" ?[.,]? ?\d\d", rest):
            return _YES
        return Fit(0.6 if len(rest) < 25 and not price_in(rest) else 0.1, "findPrice")
    if _BARE_NUMBER.fullmatch(text):
        return Fit(0.2) if text.strip("0., ") else _NO
    return _MAYBE if text.lower() in FREE else _NO


def sale_lead(text: str) -> str | None:
    """What stands just before the price to pay: `Was £40 Now £30`, `Save 25% £30`."""
    for match in _SALE_LEAD.finditer(text if len(text) < 80 else ""):
        rest = text[match.end() :]
        if (price := price_in(rest)) and rest.startswith(price):
            return match[1] or "%"
    return None


def _date(text: str) -> Fit:
    if len(text) < 120 and (date := find_date(text)):
        is_whole = date.start() == 0 and not re.search(
            r"[^\W\d_]{5}|\d[/.]\d\d?$", text[date.end() :]
        )
        return _YES if is_whole else Fit(0.6, "findDate")
    if len(text) < 40 and _AGO.search(text):
        return Fit(0.8)
    return _MAYBE if len(text) < 25 and _DIGIT.search(text) and not price_in(text) else _NO


def _searched(pattern: re.Pattern[str], transform: str) -> Callable[[str], Fit]:
    def fit(text: str) -> Fit:
        match = pattern.search(text[:200])
        if match is None or (pattern is PHONE and find_date(match[0])):
            return _NO
        if pattern is PHONE and (match[0].isdecimal() or len(_DIGIT.findall(match[0])) < 9):
            return Fit(0, transform)
        return _YES if match[0] == text else Fit(0.8, transform)

    return fit


def _name(text: str) -> Fit:
    if len(text) > 90 or not any(map(str.isalpha, text)) or text.startswith(("http", "/")):
        return _NO
    return Fit(-0.5) if price_in(text) or find_date(text) or len(text) > 60 else Fit(0.2)


def _person(text: str) -> Fit:
    if (by := _BY.match(text)) and len(text) < 60:
        end = _END_OF_NAME.search(text)
        return Fit(1, after=by[0].strip(), before=end and end[0])
    if _DIGIT.match(text):
        return Fit(-0.6)
    return Fit(0.5) if len(text) < 50 and _PROPER.fullmatch(text) else _name(text)


def _code(text: str) -> Fit:
    if len(text) > 40 or price_in(text) or text.startswith(("http", "/")) or len(text) < 3:
        return _NO
    if not _DIGIT.search(text):
        return Fit(-0.2 if text.isupper() else -0.6)
    return Fit(0.5) if " " not in text else Fit(-0.2)


def _count(text: str) -> Fit:
    if len(text) > 40 or not _DIGIT.search(text) or price_in(text) or find_date(text):
        return _NO
    if _AGO.search(text) or URL.fullmatch(text):
        return Fit(-0.5)
    return Fit(0.4 if len(NUMBER.findall(text)) == 1 else -0.3)


def _rating(text: str) -> Fit:
    if len(text) > 40:
        return _NO
    if number := find_number(text):
        is_small = len(re.split(r"[.,]", number[0])[0]) <= 2 and not price_in(text)
        scaled = re.search(r"(?i)/ ?(5|10)\b|out of|stars?\b|von 5|sur 5", text)
        return Fit(0.9 if scaled else 0.4) if is_small else _NO
    return _MAYBE if "★" in text or NUMBER_WORDS.keys() & set(text.lower().split()) else _NO


def _stock(text: str) -> Fit:
    try:
        to_boolean(text)
    except Unreadable:
        return _MAYBE if len(text) < 60 else _NO
    return _YES if 5 < len(text) < 45 else _MAYBE


def _title(text: str) -> Fit:
    if len(text) > 300 or text.startswith(("http", "/")) or price_in(text) == text:
        return _NO
    if (
        (price := price_in(text))
        and text.endswith(price)
        and (mark := _NAME_AND_PRICE.search(text))
    ):
        return Fit(0.2, before=mark[1])
    is_date = (date := find_date(text)) and date[0] == text
    return Fit(0.2) if any(map(str.isalpha, text)) and not is_date else Fit(-0.4)


def _address(text: str) -> Fit:
    return (
        _NO
        if " " in text or len(text) < 2 or text[0] == "#"
        else Fit(0.3 * bool(URL.fullmatch(text)))
    )


_FITS: dict[str, Callable[[str], Fit]] = {
    "title": _title,
    "prose": lambda t: _NO if " " not in t and t.isascii() else Fit(min(len(t) / 100 - 0.3, 0.6)),
    "lines": lambda text: _MAYBE,
    "money": _money,
    "old money": _money,
    "currency": lambda t: (
        Fit(0.5) if len(t) <= 3 else Fit(0.9, "findCurrency") if price_in(t) else _NO
    ),
    "code": _code,
    "gtin": lambda t: Fit(0.3) if re.fullmatch(r"[\d -]{7,17}[\dX]", t) else _NO,
    "name": _name,
    "person": _person,
    "place": lambda t: Fit(0.8) if len(t) < 60 and _PLACE.match(t) else _name(t),
    "address": lambda t: (
        Fit(0.3 * bool(_DIGIT.search(t))) if 8 < len(t) < 160 and "@" not in t else _NO
    ),
    "date": _date,
    "year": lambda t: (
        Fit(0.8) if re.fullmatch(r"\(?[12]\d{3}\)?", t) else Fit(min(_date(t).degree, 0))
    ),
    "phone": _searched(PHONE, "findPhone"),
    "email": _searched(EMAIL, "findEmail"),
    "site": lambda t: _YES if t[0] != "/" and URL.match(t) and t.count(" ") < 3 else _NO,
    "link": _address,
    "image": lambda t: (
        Fit(0.6) if " " not in t and _IMAGE.search(t) else Fit(_address(t).degree - 0.4)
    ),
    "rating": _rating,
    "count": _count,
    "amount": lambda t: Fit(0.3) if len(t) < 90 and _DIGIT.search(t) else Fit(-0.6),
    "stock": _stock,
    "any": lambda text: _MAYBE if len(text) < 200 else Fit(-0.4),
}
# Kinds whose look alone is a reason to consider a text.
TELLING = frozenset(
    {
        "money",
        "old money",
        "currency",
        "date",
        "phone",
        "email",
        "site",
        "stock",
        "person",
        "place",
        "rating",
    }
)


def is_a_value(text: str) -> bool:
    plain = text.lower() if len(text) < 20 else ""
    return bool(text) and plain not in PLACEHOLDERS and plain.strip(" .…»›>()") not in CONTROLS


def fit_of(meaning: Meaning, text: str) -> Fit:
    may_be_a_sign = meaning.kind in ("currency", "rating", "stock", "any")
    if not is_a_value(text) or not (may_be_a_sign or any(map(str.isalnum, text))):
        return _NO
    if meaning.field.type == "boolean" and meaning.kind != "stock":
        return _MAYBE
    fit = _FITS[meaning.kind](text)
    if meaning.pattern and len(text) < 160 and meaning.pattern.search(text):
        return Fit(1, "findCode" if meaning.kind == "gtin" and fit.degree < 0 else None)
    return fit
