"""Fetches pages with a login's session, and logs in again when that has lapsed."""

import asyncio
import hashlib
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from tamis.context import Context
from tamis.contract.errors import Blocked, InvalidRequest, TamisError
from tamis.contract.scrape import Login
from tamis.fetch.login.attempt import Landing, refused
from tamis.fetch.login.lapse import Ask, Doubt, LiveSession, Outcome
from tamis.fetch.login.secret import GuardedSession
from tamis.fetch.login.signs import Signs, signs_of
from tamis.fetch.login.visitor import Visitor, keeps_lapsing
from tamis.fetch.logout import is_logout
from tamis.fetch.messages import Fetched, FetchRequest
from tamis.net.urls import Url, parse_url
from tamis.page.login_words import is_login_url

Fetch = Callable[[FetchRequest, Fetched | None], Awaitable[Fetched]]
Send = Callable[[Context, FetchRequest, Login, GuardedSession], Awaitable[Landing]]

_MOST_SESSIONS = 1000
_IDLE_SECONDS = 12 * 3600
_LOGIN_MS = 90_000
_SESSIONS_A_PAGE = 4
_DENIALS_SECONDS = 60
_MAY_BE_ANONYMOUS = "This page offers a login even after logging in, so it may be the public one."


class Logins:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._visitors: OrderedDict[bytes, Visitor] = OrderedDict()

    async def close(self) -> None:
        tasks = [visitor.task for visitor in self._visitors.values() if visitor.task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def fetch(
        self, context: Context, request: FetchRequest, held: Fetched | None, fetch: Fetch
    ) -> Fetched:
        if is_logout(request.url.href):
            raise InvalidRequest(f"{request.url.path} would log out, so it is not fetched.")
        form = _form_request(request)
        visitor, began, was_denied = self._visitor(context, request, form), time.monotonic(), False
        for _ in range(_SESSIONS_A_PAGE):
            # Before any action is taken, or any selector waited for, on what may be a login form.
            if request.rendering and held is None:
                held = await self.fetch(context, replace(request, rendering=None), None, fetch)
            session = await visitor.session(partial(self._log_in, context, request, form))
            ask = partial(_ask, fetch, session, form.url)
            outcome, held = await ask(request, held), None
            doubt = session.doubt(outcome)
            if doubt and await _has_lapsed(visitor, session, outcome, doubt, began, ask):
                session.has_lapsed = True
                was_denied |= doubt == "denied"
                continue
            return _result(visitor, session, outcome, doubt, was_denied)
        raise keeps_lapsing()

    def _visitor(self, context: Context, request: FetchRequest, form: FetchRequest) -> Visitor:
        assert request.login
        parts = (context.account, request.login.model_dump(), form.headers, form.cookies)
        key = hashlib.sha256(ascii((parts, request.country)).encode()).digest()
        visitors, now = self._visitors, time.monotonic()
        while visitors and (
            len(visitors) > _MOST_SESSIONS
            or next(iter(visitors.values())).used_at < now - _IDLE_SECONDS
        ):
            visitors.popitem(last=False)
        visitor = visitors.setdefault(key, Visitor(request.login))
        visitors.move_to_end(key)
        visitor.used_at = now
        return visitor

    async def _log_in(
        self, caller: Context, request: FetchRequest, form: FetchRequest, session: GuardedSession
    ) -> LiveSession:
        assert request.login
        caller.progress("login")
        session.jar.ports |= {form.url.port, request.url.port}
        context = Context(caller.account, caller.meter)
        async with context.within(_LOGIN_MS):
            landing = await self._send(context, form, request.login, session)
        return LiveSession(session, landing, form)


def _form_request(request: FetchRequest) -> FetchRequest:
    assert request.login
    try:
        url = parse_url(request.login.url)
    except TamisError as failure:
        raise type(failure)(f"login.url: {failure.message}") from None
    if url.origin != request.url.origin:
        return FetchRequest(url, country=request.country)
    return FetchRequest(url, request.headers, request.cookies, request.country)


async def _ask(
    fetch: Fetch, live: LiveSession, form: Url, request: FetchRequest, held: Fetched | None = None
) -> Outcome:
    session, started = live.for_one_fetch(), time.monotonic()
    session.jar.ports.add(request.url.port)
    try:
        page = await fetch(replace(request, session=session), held)
    except TamisError as failure:
        details = failure.details
        is_forbidden = details.get("status") in (401, 403) and not details.get("vendor")
        is_denied = is_forbidden or details.get("class") == "login_required"
        is_denied |= request.url.origin in session.unauthorized
        return Outcome(request, failure, started, time.monotonic(), Signs(), is_denied)
    asked, final = request.url, parse_url(page.final_url)
    if _is_same_page(asked, form) or is_login_url(asked.href):
        signs = Signs(offers_logout=signs_of(page.source).offers_logout)
        return Outcome(request, page, started, time.monotonic(), signs, False)
    signs = signs_of(page.source)
    is_form = page.kind == "login_required" or (_is_same_page(final, form) and signs.offers_login)
    is_denied = is_form and not signs.offers_logout
    if asked.origin in session.unauthorized:  # an app's menus may outlast its session
        signs = Signs(offers_login=True)
    return Outcome(request, page, started, time.monotonic(), signs, is_denied)


def _is_same_page(url: Url, form: Url) -> bool:
    is_same_path = url.origin == form.origin and url.path.rstrip("/") == form.path.rstrip("/")
    # A form on the home page, or behind `index.php?page=login`, shares its path with content.
    is_own_path = bool(form.path.strip("/")) and not form.query
    return is_same_path and (is_own_path or (bool(form.query) and url.query == form.query))


async def _has_lapsed(
    visitor: Visitor, session: LiveSession, outcome: Outcome, doubt: Doubt, began: float, ask: Ask
) -> bool:
    is_new = session.began >= began
    if doubt == "unclear" and is_new and not session.has_lapsed:
        return False
    state = await session.state_at(outcome.ended, ask)
    is_unproven = not visitor.has_worked and not session.has_shown_logout
    is_as_before = doubt == "denied" or (doubt == "anonymous" and not session.changed_cookies)
    if is_unproven and is_as_before and state != "alive":
        origin = outcome.request.url.origin
        raise visitor.refuse(refused(origin, "still asks for a login after the form was sent"))
    if state != "unknown" or doubt == "unclear":
        return state == "lapsed"
    # No page tells, so only a new login can. If that changed nothing, the page is as it is.
    if doubt == "anonymous":
        visitor.always_offers_login |= is_new and not session.has_shown_logout
        return not is_new and not visitor.always_offers_login
    if is_new:
        visitor.believes_denials_until = time.monotonic() + _DENIALS_SECONDS
    return time.monotonic() >= visitor.believes_denials_until


def _result(
    visitor: Visitor, session: LiveSession, outcome: Outcome, doubt: Doubt | None, was_denied: bool
) -> Fetched:
    page = outcome.result
    is_form = isinstance(page, Fetched) or page.details.get("class") == "login_required"
    if doubt == "denied" and is_form:
        url = outcome.request.url
        raise Blocked(
            f"{url.origin} asks for a login at {url.path} even after logging in. The account may "
            "not be allowed to see that page.",
            {"class": "login_required", "vendor": None},
        )
    if isinstance(page, TamisError):
        raise page
    if page.kind != "js_shell":
        visitor.note_page()
    session.learn(outcome, was_denied)
    if doubt == "anonymous" and not session.has_shown_logout:
        return replace(page, warnings=[*page.warnings, _MAY_BE_ANONYMOUS])
    return page
