"""Folds by brand: all the pages of one brand, in every set, are in one fold."""

from urllib.parse import urlsplit
from zlib import crc32

FOLDS = 5
_SECOND_LEVELS = {"co", "com", "org", "net", "gov", "edu", "ac", "or", "ne", "go", "gc"}


def brand_of(url):
    """`shop` for www.shop.com, de.shop.com and shop.co.uk."""
    steps = (urlsplit(url).hostname or "").split(".")[:-1] or [""]
    return steps[-2] if len(steps) > 1 and steps[-1] in _SECOND_LEVELS else steps[-1]


def fold_of(url):
    return crc32(brand_of(url).encode()) % FOLDS
