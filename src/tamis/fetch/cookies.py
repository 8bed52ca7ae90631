"""The cookies that a site sets. They last for one fetch, or for one login's session."""

from collections.abc import Iterable, Mapping
from email.message import Message
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from tamis.net.urls import Url

if TYPE_CHECKING:
    from http.cookiejar import CookieJar

SetCookie = tuple[str, str]  # the URL that sent it, and the header's value

_MOST_COOKIES = 1000
_LONGEST_COOKIE = 5000


class Jar:
    """Most fetches never ask it for a cookie, so it reads what it is given only then."""

    def __init__(self, received: Iterable[SetCookie] = ()) -> None:
        self.received = list(received)
        self._read = 0

    @property
    def is_empty(self) -> bool:
        return not self.received

    def add(self, url: Url, lines: Iterable[str]) -> None:
        self.received += [(url.href, line) for line in lines if len(line) <= _LONGEST_COOKIE]
        del self.received[_MOST_COOKIES:]

    def header_for(self, url: Url) -> str:
        if self.is_empty:
            return ""
        from urllib.request import Request

        request = Request(url.href)
        self._current().add_cookie_header(request)
        return request.get_header("Cookie", "")

    def seen_by_scripts(self) -> list[dict[str, Any]]:
        """In the form that the DevTools protocol takes."""
        return [
            {"name": cookie.name, "value": cookie.value or "", "path": cookie.path}
            | {"domain": cookie.domain.replace("localhost.local", "localhost")}
            | {"secure": cookie.secure}
            for cookie in (() if self.is_empty else self._current())
            if not any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "httpOnly")))
        ]

    @cached_property
    def _jar(self) -> "CookieJar":
        from http.cookiejar import CookieJar, DefaultCookiePolicy

        host_only = DefaultCookiePolicy.DomainStrictNonDomain
        policy = DefaultCookiePolicy(strict_ns_domain=host_only)
        return CookieJar(policy)

    def _current(self) -> "CookieJar":
        from urllib.request import Request

        for url, line in self.received[self._read :]:
            headers = Message()
            headers["Set-Cookie"] = line
            response: Any = SimpleNamespace(info=lambda headers=headers: headers)
            self._jar.extract_cookies(response, Request(url))
        self._read = len(self.received)
        return self._jar


class SessionJar(Jar):
    """It keeps each cookie's latest value alone, however often the site changes it."""

    def __init__(self) -> None:
        super().__init__()
        # Cookies ignore ports, so another program on the same host would be sent the session.
        self.ports = {80, 443}

    @property
    def is_empty(self) -> bool:
        return False

    @property
    def values(self) -> set[tuple[str, str | None]]:
        return {(cookie.name, cookie.value) for cookie in self._jar}

    def add(self, url: Url, lines: Iterable[str]) -> None:
        if url.port not in self.ports:
            return
        super().add(url, lines)
        if self.received:
            jar = self._current()
            self.received, self._read = [], 0
            for cookie in list(jar)[_MOST_COOKIES:]:
                jar.clear(cookie.domain, cookie.path, cookie.name)

    def header_for(self, url: Url) -> str:
        return super().header_for(url) if url.port in self.ports else ""


def pairs_of(header: str) -> dict[str, str]:
    parts = (part.strip().partition("=") for part in header.split(";"))
    return {name: value for name, _, value in parts if name}


def header_of(pairs: Mapping[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in pairs.items())
