"""The request log, and what an account reads of it and of its ledger."""

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, select

from tamis.accounts.ledger import described, to_credits, to_units
from tamis.accounts.redaction import redacted
from tamis.context import LOCAL_ACCOUNT, Context
from tamis.contract.accounts import Ledger, RequestList, Usage, UsageRow
from tamis.contract.errors import TamisError, Unavailable
from tamis.contract.scrape import ScrapeReply, ScrapeRequest
from tamis.store.database import Database
from tamis.store.paging import newest_first
from tamis.store.tables.accounts import accounts, ledger, request_log

KEPT_SECONDS = 30 * 86400
_GATHER_SECONDS = 0.05
_SWEEP_SECONDS = 3600
_MOST_UNWRITTEN = 50_000

log = logging.getLogger(__name__)


class Receipts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unwritten: list[dict[str, Any]] = []
        self._waiting = asyncio.Event()
        self._writing = asyncio.Lock()

    def observe(
        self, context: Context, request: ScrapeRequest, result: ScrapeReply | TamisError
    ) -> None:
        if context.account == LOCAL_ACCOUNT or len(self._unwritten) > _MOST_UNWRITTEN:
            return
        now = datetime.now(UTC)
        entry: dict[str, Any] = {"account_id": context.account, "at": now.timestamp()}
        entry |= {"day": now.date().isoformat(), "url": request.url and redacted(request.url)}
        if isinstance(result, TamisError):
            entry |= {
                "tier": None,
                "network": None,
                "tokens": context.meter.tokens,
                "tokens_saved": 0,
            }
            entry |= {"credits": to_units(context.meter.spent), "outcome": result.code}
        else:
            meta = result.meta
            entry |= {"tier": meta.tier, "network": meta.egress, "outcome": "ok"}
            entry |= {"tokens": meta.tokens, "tokens_saved": meta.tokens_saved}
            entry["credits"] = to_units(Decimal(str(meta.credits)))
        self._unwritten.append(entry)
        self._waiting.set()

    async def keep_writing(self) -> None:
        """Entries are written in batches, so that no reply waits for the log."""
        swept = 0.0
        while True:
            try:
                await self.flush()
                if time.time() - swept > _SWEEP_SECONDS:
                    swept = time.time()
                    old = delete(request_log).where(request_log.c.at < swept - KEPT_SECONDS)
                    await self._database.write(lambda c: c.execute(old))  # noqa: B023
            except Unavailable as failure:
                log.warning("the request log is waiting", extra={"cause": failure.message})
                await asyncio.sleep(2)
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._waiting.wait(), _SWEEP_SECONDS)
            await asyncio.sleep(_GATHER_SECONDS)

    async def flush(self) -> None:
        def write(connection: Connection) -> None:
            named = select(accounts.c.id).where(accounts.c.id.in_({e["account_id"] for e in batch}))
            living = set(connection.scalars(named.with_for_update(read=True, key_share=True)))
            if kept := [entry for entry in batch if entry["account_id"] in living]:
                connection.execute(insert(request_log), kept)

        async with self._writing:
            self._waiting.clear()
            batch, self._unwritten = self._unwritten, []
            try:
                if batch:
                    await asyncio.shield(self._database.write(write, durable=False))
            except Unavailable:
                self._unwritten[:0] = batch
                raise

    async def requests(self, account: str, before: int | None, limit: int) -> RequestList:
        await self.flush()
        rows, cursor = await self._newest(request_log, account, before, limit)
        entries = [row | {"credits": to_credits(row["credits"])} for row in rows]
        return RequestList(requests=entries, next_cursor=cursor)

    async def ledger(self, account: str, before: int | None, limit: int) -> Ledger:
        rows, cursor = await self._newest(ledger, account, before, limit)
        entries = [
            row
            | {"amount": to_credits(row["amount"])}
            | {"description": described(row["kind"], row["amount"], row["note"])}
            for row in rows
        ]
        return Ledger(entries=entries, next_cursor=cursor)

    async def usage(self, account: str) -> Usage:
        await self.flush()
        entry = request_log.c
        sums = [func.sum(entry[name]).label(name) for name in ("tokens", "tokens_saved", "credits")]
        query = select(entry.day, entry.tier, func.count().label("requests"), *sums)
        query = query.filter_by(account_id=account).group_by("day", "tier").order_by("day", "tier")
        rows = [
            UsageRow(
                **{**row, "tier": row["tier"] or "failed", "credits": to_credits(row["credits"])}
            )
            for row in await self._database.read(lambda c: c.execute(query).mappings().all())
        ]
        rows += await self._other_charges(account, rows)
        rows.sort(key=lambda row: (row.day, row.tier))
        return Usage(usage=rows, tokens_saved=sum(row.tokens_saved for row in rows))

    async def _other_charges(self, account: str, logged: list[UsageRow]) -> list[UsageRow]:
        """What the ledger has beyond the request log, such as the fetches made to teach."""
        day = func.floor(ledger.c.at / 86400).label("day")
        query = select(day, func.sum(ledger.c.amount)).filter_by(account_id=account, kind="charge")
        query = query.where(ledger.c.at >= time.time() - KEPT_SECONDS).group_by("day")
        unlogged: defaultdict[date, Decimal] = defaultdict(Decimal)
        for number, units in await self._database.read(lambda c: c.execute(query).all()):
            unlogged[datetime.fromtimestamp(int(number) * 86400, UTC).date()] -= to_credits(units)
        for row in logged:
            unlogged[row.day] -= row.credits
        rows, credits = [], Decimal(0)
        nothing = {"requests": 0, "tokens": 0, "tokens_saved": 0}
        for when in sorted(unlogged, reverse=True):
            # A scrape that ends after midnight is logged a day later than it was charged.
            credits = unlogged[when] + min(credits, Decimal(0))
            if credits > 0:
                rows.append(UsageRow(day=when, tier="other", credits=credits, **nothing))
        return rows

    async def _newest(
        self, table: Table, account: str, before: int | None, limit: int
    ) -> tuple[list[dict[str, Any]], str | None]:
        rows, cursor = await newest_first(
            self._database, select(table).filter_by(account_id=account), before, limit
        )
        return [dict(row._mapping) for row in rows], cursor
