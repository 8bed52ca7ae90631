"""When two URLs are one page. Case, a trailing slash and real parameters all tell pages apart."""

import hashlib
import re
import string
from dataclasses import replace

from tamis.net.urls import Url

_NOISE = re.compile(
    r"utm_\w+|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|igshid|twclid|srsltid"
    r"|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi|mkt_tok|phpsessid|jsessionid",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")


def without_noise(url: Url) -> Url:
    """Less its fragment, tracking parameters and session id."""
    kept = [p for p in url.query[1:].split("&") if not _NOISE.fullmatch(p.partition("=")[0])]
    query = "?" + "&".join(kept) if any(kept) else ""
    path = _PATH_SESSION.sub("", url.path)
    return replace(url, href=url.origin + path + query, path=path, query=query, fragment="")


def page_key(url: Url, ignore_query: bool = False) -> str:
    # The sort is stable, since the order of one name's values can matter.
    parameters = sorted(url.query[1:].split("&"), key=lambda pair: pair.partition("=")[0])
    query = "" if ignore_query else "&".join(parameters)
    return digest(_ESCAPE.sub(_one_spelling, f"{url.site}{url.path}?{query}"))


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def _one_spelling(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()
