"""Limits on how often: for strangers in the database, for accounts in each process's memory."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, delete, update

from tamis.contract.errors import Overloaded
from tamis.settings.accounts import AccountSettings
from tamis.store.database import Database
from tamis.store.tables.accounts import allowances

_IDLE_BUCKETS_KEPT = 10_000
_SPARE_A_MINUTE = 120


def _key(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()  # no address or email is kept in the clear


class Allowances:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def spend(self, what: str, seconds: float, limits: dict[str, int]) -> None:
        """Takes one from each named allowance, or from none."""
        now = time.time()

        def spend(connection: Connection) -> None:
            connection.execute(delete(allowances).where(allowances.c.resets_at <= now))
            for name, most in limits.items():
                first = self._database.upsert(allowances)
                first = first.values(key=_key(name), used=1, resets_at=now + seconds)
                counted = first.on_conflict_do_update(
                    index_elements=["key"], set_={"used": allowances.c.used + 1}
                )
                row = connection.execute(counted.returning(allowances)).one()
                if row.used > most:
                    wait = max(round(row.resets_at - now), 1)
                    raise Overloaded(
                        f"Too many {what}. Try again in {wait} s.", {"retryAfter": wait}
                    )

        await self._database.write(spend, durable=False)

    async def give_back(self, names: list[str]) -> None:
        statement = update(allowances).where(allowances.c.key.in_(map(_key, names)))
        statement = statement.values(used=allowances.c.used - 1)
        await self._database.write(lambda c: c.execute(statement), durable=False)


class RateLimit:
    """A bucket for each name, which holds a minute's requests."""

    def __init__(self, whose: str, per_minute: int) -> None:
        self._message = f"{whose} may make {per_minute} requests a minute."
        self._interval = 60 / per_minute
        self._full_at: dict[str, float] = {}  # when each bucket will be full again

    def count(self, name: str) -> None:
        now = time.monotonic()
        full_at = max(self._full_at.get(name, 0), now) + self._interval
        if (wait := full_at - now - 60) > 1e-6:
            raise Overloaded(self._message, {"retryAfter": wait})
        if name not in self._full_at and len(self._full_at) > _IDLE_BUCKETS_KEPT:
            self._full_at = {other: at for other, at in self._full_at.items() if at > now}
        self._full_at[name] = full_at


class AccountLimits:
    def __init__(self, settings: AccountSettings) -> None:
        self.requests = RateLimit("This account", settings.account_rpm)
        self.spare = RateLimit("Over its account's limit, this key", _SPARE_A_MINUTE)
        self._at_once = settings.account_concurrency
        self._running: Counter[str] = Counter()

    @contextmanager
    def running(self, account: str) -> Iterator[None]:
        if self._running[account] >= self._at_once:
            raise Overloaded(
                f"This account may run {self._at_once} requests at once.", {"retryAfter": 1}
            )
        self._running[account] += 1
        try:
            yield
        finally:
            self._running -= Counter([account])
