"""Which processes are alive. A node that is not loses its work to the others."""

import secrets
import time
from contextlib import suppress

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, delete, select, update

from tamis.settings import Settings
from tamis.store.database import Database
from tamis.store.tables.jobs import nodes


class Node:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.id = secrets.token_hex(8)
        self.private_id = self.id if settings.private else None
        self._database = database
        self._patience = settings.node_timeout_seconds
        self._folder = None if settings.ephemeral else settings.home / "nodes"
        self._held: BaseFileLock | None = None
        self._beaten = self._steady_since = 0.0

    @property
    def is_known(self) -> bool:
        """Once it has told the others that it lives, it must go on doing so."""
        return bool(self._beaten)

    async def beat(self) -> None:
        now = time.time()
        if now - self._beaten < self._patience / 6:
            return
        if self._folder and not self._held:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._held = FileLock(self._folder / self.id, mode=0o600, thread_local=False)
            self._held.acquire()
        row = {"id": self.id, "seen_at": now, "is_private": bool(self.private_id)}
        statement = self._database.upsert(nodes).values(row)
        statement = statement.on_conflict_do_update(index_elements=["id"], set_=row)
        await self._database.write(lambda c: c.execute(statement), durable=False)
        if now - self._beaten > self._patience:
            self._steady_since = now
        self._beaten = now

    async def find_dead(self) -> list[str]:
        others = select(nodes).where(nodes.c.id != self.id)
        rows = await self._database.read(lambda c: c.execute(others).all())
        now = time.time()
        # After an outage of the database everyone looks silent, so give them time to beat again.
        can_judge = now - self._steady_since > self._patience / 2
        return [
            row.id
            for row in rows
            if not row.seen_at
            or self._died_here(row.id)
            or (can_judge and now - row.seen_at > self._patience)
        ]

    def forget(self, connection: Connection, node_ids: list[str]) -> None:
        connection.execute(delete(nodes).where(nodes.c.id.in_(node_ids)))
        if self._folder:
            for node_id in node_ids:
                (self._folder / node_id).unlink(missing_ok=True)

    async def leave(self) -> None:
        """Lets the others take over at once."""
        if self.is_known:
            gone = update(nodes).where(nodes.c.id == self.id).values(seen_at=0)
            await self._database.write(lambda c: c.execute(gone))

    def _died_here(self, node_id: str) -> bool:
        """A node on this TAMIS_HOME holds a file lock, which the system drops when it dies."""
        if self._folder and (path := self._folder / node_id).exists():
            with suppress(Timeout), FileLock(path, timeout=0):
                return True
        return False
