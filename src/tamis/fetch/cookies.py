"""The cookies that a site sets during one fetch. They last no longer than it does."""

from collections.abc import Iterable, Mapping
from email.message import Message
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from tamis.net.urls import Url

if TYPE_CHECKING:
    from http.cookiejar import CookieJar

SetCookie = tuple[str, str]  # the URL that sent it, and the header's value


def jar_of(received: Iterable[SetCookie]) -> "CookieJar":
    from http.cookiejar import CookieJar, DefaultCookiePolicy
    from urllib.request import Request

    host_only = DefaultCookiePolicy.DomainStrictNonDomain
    jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=host_only))
    for url, line in received:
        headers = Message()
        headers["Set-Cookie"] = line
        response: Any = SimpleNamespace(info=lambda headers=headers: headers)
        jar.extract_cookies(response, Request(url))
    return jar


def cookies_for(url: Url, received: list[SetCookie]) -> str:
    if not received:
        return ""
    from urllib.request import Request

    request = Request(url.href)
    jar_of(received).add_cookie_header(request)
    return request.get_header("Cookie", "")


def pairs_of(header: str) -> dict[str, str]:
    parts = (part.strip().partition("=") for part in header.split(";"))
    return {name: value for name, _, value in parts if name}


def header_of(pairs: Mapping[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in pairs.items())
