"""One change at a time to each extractor, across processes. A dead holder's lease runs out."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from sqlalchemy import Connection, delete

from tamis.contract.errors import Unavailable
from tamis.store.database import Database
from tamis.store.tables.extractors import leases

_TERM_SECONDS = 6
_RENEWAL_SECONDS = 1.5
_POLL_SECONDS = 0.05


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def held(self, account: str, key: str) -> AsyncIterator[None]:
        lease = {"account_id": account, "key": key, "holder": secrets.token_hex(8)}
        lock = self._locks.setdefault((account, key), asyncio.Lock())
        async with lock:
            renewing = None
            try:
                while not await self._take(lease):
                    await asyncio.sleep(_POLL_SECONDS)
                renewing = asyncio.create_task(self._renew(lease))
                yield
            finally:
                if renewing:
                    renewing.cancel()
                release = delete(leases).filter_by(**lease)
                await asyncio.shield(
                    self._database.write(lambda c: c.execute(release), durable=False)
                )

    async def _take(self, lease: dict[str, str]) -> bool:
        def take(connection: Connection) -> bool:
            now = time.time()
            new = self._database.upsert(leases).values(expires_at=now + _TERM_SECONDS, **lease)
            taken = new.on_conflict_do_update(
                index_elements=["account_id", "key"],
                set_={"holder": lease["holder"], "expires_at": now + _TERM_SECONDS},
                where=(leases.c.expires_at < now) | (leases.c.holder == lease["holder"]),
            )
            return connection.scalar(taken.returning(leases.c.holder)) is not None

        return await self._database.write(take, durable=False)

    async def _renew(self, lease: dict[str, str]) -> None:
        while True:
            await asyncio.sleep(_RENEWAL_SECONDS)
            with suppress(Unavailable):
                await self._take(lease)
