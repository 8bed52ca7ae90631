"""When to scroll, press, wait and stop. The scripts beside this file do each in the page."""

import asyncio
import json
import time
from functools import cache
from pathlib import Path
from typing import Any

from tamis.context import Context
from tamis.contract.advice import advised, joined
from tamis.contract.limits import MAX_PAGE_BYTES, MIB
from tamis.fetch.render.devtools import BrowserFailed
from tamis.fetch.render.driver import Driver
from tamis.fetch.render.traffic import Traffic
from tamis.page.load_more import browser_patterns

_POLL_SECONDS = 0.02
# How long a page's timers and chatter can hold up the next step: in passing, and at a list's end.
_BRIEF_SECONDS, _PATIENT_SECONDS = 1, 5
_QUIET_SECONDS = 0.4  # at a list's end, for what cannot be seen coming, such as a socket's message
_RETRIES = 3
_MOST_BYTES = MAX_PAGE_BYTES * 3 // 4
_WEIGH_SECONDS = 1
# Kept back from the deadline, to extract from what was gathered.
_RESERVE_SECONDS, _RESERVE_SECONDS_A_MIB = 5, 5

_CUT_SHORT = "The list is incomplete: "
_DEADLINE = advised("the deadline came while more was still loading.", "more_time")
_TOO_LARGE = "it reached the limit on a page's size, downloads or requests."
_FAULTS = {
    "form": "its next page comes by posting a form, which expand does not do.",
    "holes": "the page left some of its rows blank while they were in view.",
}


class _Stop(Exception):
    """Its text says why the end of the list was not reached."""


@cache
def _script() -> str:
    elements, rows, lists, controls, steps = (
        Path(__file__).with_name(f"{name}.js").read_text("utf-8")
        for name in ("elements", "rows", "lists", "controls", "steps")
    )
    return f"""window.__tamis.expand((page) => {{
        const elements = (\n{elements})(page);
        const rows = (\n{rows})();
        const lists = (\n{lists})(page, elements, rows);
        const controls = (\n{controls})(page, elements, {json.dumps(browser_patterns())});
        return (\n{steps})(page, elements, lists, controls, rows);
    }})"""


class Expansion:
    def __init__(self, driver: Driver, traffic: Traffic, context: Context) -> None:
        self._driver = driver
        self._traffic = traffic
        self._context = context
        self._most_reserve = context.remaining / 2
        self._bytes = 0
        self._weighed_at = 0.0
        self._unawaited = (time.monotonic(), 0)  # requests and timers since then may bring more

    async def run(self) -> str | None:
        """A warning, if it stopped before the end of the list."""
        await self._driver.evaluate(_script())
        try:
            async with asyncio.timeout(self._context.remaining - self._reserve / 2):
                await self._expand()
        except TimeoutError:
            return joined(_CUT_SHORT.strip(), _DEADLINE)
        except _Stop as stop:
            return joined(_CUT_SHORT.strip(), *stop.args)
        fault = await self._step("fault")
        return _CUT_SHORT + _FAULTS[fault] if fault else None

    async def _expand(self) -> None:
        failures = self._traffic.failures
        failures.forgive()
        await self._step("begin")
        await self._has_grown()
        nudges = 0
        while True:
            await self._check_limits()
            start = await self._now()
            if await self._step("scroll"):
                await self._wait(start, _BRIEF_SECONDS)
            elif await self._has_grown():
                nudges = 0
            elif await self._step("press", MAX_PAGE_BYTES, sorted(self._traffic.frames)):
                await self._wait(start, _PATIENT_SECONDS)
                has_grown = await self._has_grown()
                if not await self._step("judge", has_grown):
                    return
                nudges = 0 if has_grown and not failures.latest else nudges
            elif await self._has_more_come():
                continue
            elif nudges < (_RETRIES if failures.latest else 1):
                nudges += 1
                if failures.latest:
                    await self._sleep(2 ** (nudges - 2))
                await self._step("nudge", bool(failures.latest))
            elif failures.latest:
                raise _Stop(f"the page's request for more failed ({failures.latest}).")
            else:
                return

    async def _has_more_come(self) -> bool:
        """Waits for all that the steps so far may have set going."""
        since, self._unawaited = self._unawaited, await self._now()
        await self._wait(since, _PATIENT_SECONDS)
        return await self._has_grown() or bool(await self._step("scroll"))

    async def _has_grown(self) -> bool:
        growth = await self._step("measure")
        if growth["isLarge"]:  # more than a notice that something went wrong
            self._traffic.failures.forgive()
        return bool(growth["hasGrown"])

    async def _now(self) -> tuple[float, int]:
        """The time, and the number of the page's latest timer."""
        return time.monotonic(), await self._driver.ask("lastTimer")

    async def _wait(self, since: tuple[float, int], seconds: float) -> None:
        """Until new rows are there, or all that began since that moment is over."""
        is_patient, changes = seconds >= _PATIENT_SECONDS, None
        busy_at = time.monotonic()
        until = latest = busy_at + seconds
        while True:
            state = await self._step("state", since[1], seconds * 1000)
            now, requests = time.monotonic(), self._driver.requests_since(since[0])
            if state["ready"] and not requests:
                return
            is_changing, changes = changes not in (None, state["changes"]), state["changes"]
            is_busy = requests or state["waiting"] or state["isUndrawn"] or is_changing
            if is_busy or (is_patient and await self._step("isBusy")):
                busy_at = now
            # A slow answer is waited for, but not the next one of a page that keeps asking.
            if any(started < latest for started in requests):
                until = max(until, now + _QUIET_SECONDS)
            if state["isUndrawn"]:
                until = max(until, min(now + _QUIET_SECONDS, latest + _PATIENT_SECONDS))
            if now > min(until, busy_at + (_QUIET_SECONDS if is_patient else _POLL_SECONDS)):
                return
            await self._sleep(_POLL_SECONDS)

    @property
    def _reserve(self) -> float:
        wanted = _RESERVE_SECONDS + _RESERVE_SECONDS_A_MIB * self._bytes / MIB
        return min(wanted, self._most_reserve)

    async def _sleep(self, seconds: float) -> None:
        if self._context.remaining - seconds < self._reserve:
            raise _Stop(_DEADLINE)
        await asyncio.sleep(seconds)

    async def _check_limits(self) -> None:
        if time.monotonic() > self._weighed_at + _WEIGH_SECONDS:
            self._bytes, self._weighed_at = await self._step("bytes"), time.monotonic()
        if self._bytes > _MOST_BYTES or self._traffic.is_nearly_spent:
            raise _Stop(_TOO_LARGE)
        await self._sleep(0)

    async def _step(self, name: str, *values: object) -> Any:
        result = await self._driver.ask(f"expansion?.{name}", *values)
        if result is None:
            raise BrowserFailed("the page went elsewhere while it was being expanded")
        return result
