"""One connection pool, on SQLite or Postgres, whose transactions run off the event loop."""

import asyncio
import secrets
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    QueuePool,
    Table,
    create_engine,
    event,
    make_url,
    select,
)
from sqlalchemy.exc import DatabaseError, InterfaceError, OperationalError

from tamis.contract.errors import Unavailable
from tamis.settings import Settings
from tamis.store.migrate import migrate
from tamis.store.tables.keys import secret_key
from tamis.store.vault import Vault

if TYPE_CHECKING:
    from sqlalchemy.dialects.postgresql import Insert

T = TypeVar("T")
Work = Callable[[Connection], T]
_THREADS = 4
_WAL_BYTES = 16 * 1024 * 1024  # that the log is cut back to, after a large transaction


class Database:
    def __init__(self, engine: Engine, vault: Vault) -> None:
        self.engine = engine
        self.vault = vault
        self.is_sqlite = engine.dialect.name == "sqlite"
        self._is_file = self.is_sqlite and "vfs" not in engine.url.query
        self._readers = ThreadPoolExecutor(_THREADS, "store-read")
        # SQLite takes one writer at a time; a queue is fairer than its busy handler.
        self._writers = ThreadPoolExecutor(1 if self.is_sqlite else _THREADS, "store-write")
        # For `look_up`. The driver begins no transaction, so each read sees the latest writes.
        self._at_hand: Connection | None = None
        self._at_hand_is_free = threading.Lock()

    async def read(self, work: Work[T]) -> T:
        return await asyncio.wrap_future(self._readers.submit(self._run, work))

    async def look_up(self, work: Work[T]) -> T:
        """A read by key. In a WAL file that never waits, and costs less than changing threads."""
        if not self._is_file or not self._at_hand_is_free.acquire(blocking=False):
            return await self.read(work)
        try:
            # Taking a connection from the pool would cost more than the read does.
            self._at_hand = self._at_hand or self.engine.connect()
            return work(self._at_hand)
        except (OperationalError, InterfaceError) as failure:
            raise _unavailable(failure) from failure
        finally:
            self._at_hand_is_free.release()

    async def write(self, work: Work[T], *, durable: bool = True) -> T:
        """One transaction. Not `durable`, it skips the disk flush: a power cut may undo it."""
        return await asyncio.wrap_future(self._writers.submit(self.write_now, work, durable))

    def write_now(self, work: Work[T], durable: bool = True) -> T:
        def exclusively(connection: Connection) -> T:
            if self.is_sqlite:
                connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            return work(connection)

        return self._run(exclusively)

    async def maintain(self, work: Work[T]) -> T:
        """In turn with the writes, but in no transaction."""

        def run() -> T:
            with self.engine.connect() as connection:
                return work(connection)

        return await asyncio.wrap_future(self._writers.submit(run))

    def upsert(self, table: Table) -> "Insert":
        """An insert that has `on_conflict_do_*`, which both dialects spell alike."""
        dialect = import_module(f"sqlalchemy.dialects.{self.engine.dialect.name}")
        statement: Insert = dialect.insert(table)
        return statement

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        if self._at_hand:
            self._at_hand.close()
        self.engine.dispose()

    def _run(self, work: Work[T]) -> T:
        try:
            with self.engine.begin() as connection:
                return work(connection)
        except (OperationalError, InterfaceError) as failure:
            raise _unavailable(failure) from failure


def _unavailable(failure: OperationalError | InterfaceError) -> Unavailable:
    cause = str(failure.orig).partition("\n")[0]
    return Unavailable(f"The database failed: {cause}", retryable=True)


def open_database(settings: Settings) -> Database:
    if settings.ephemeral:
        return _migrated(settings, _sqlite(memory_url()))
    make_home(settings.home)
    if settings.database_url:
        return _migrated(settings, _postgres(settings.database_url.get_secret_value()))
    path = settings.home / "tamis.db"
    # Racing processes can fail to switch to WAL, whatever the busy timeout.
    with FileLock(settings.home / "tamis.lock", mode=0o600):
        path.touch(mode=0o600)
        try:
            return _migrated(
                settings, _sqlite(URL.create("sqlite", database=str(path)), wipes=settings.accounts)
            )
        except DatabaseError as failure:
            raise Unavailable(f"Cannot open {path}: {failure.orig}") from failure


def open_file(settings: Settings, path: Path) -> Database:
    """Another SQLite file in Tamis's format, such as a backup. It is made or migrated."""
    return _migrated(settings, _sqlite(URL.create("sqlite", database=str(path))))


def memory_url() -> URL:
    """Unlike `:memory:`, the memdb VFS is shared by every connection of this process."""
    name = f"file:/tamis-{secrets.token_hex(8)}"
    return URL.create("sqlite", database=name, query={"uri": "true", "vfs": "memdb"})


def make_home(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder made for Tamis becomes private; one that has other uses keeps its mode.
        if not any(home.iterdir()):
            home.chmod(0o700)
    except OSError as failure:
        raise Unavailable(f"Cannot use {home} as TAMIS_HOME: {failure.strerror}") from failure


def _migrated(settings: Settings, engine: Engine) -> Database:
    def prepare(connection: Connection) -> str | None:
        migrate(connection)
        fingerprint: str | None = connection.scalar(select(secret_key.c.fingerprint))
        return fingerprint

    database = Database(engine, Vault(settings))
    database.vault.expected = database.write_now(prepare)
    return database


def _sqlite(url: URL, wipes: bool = False) -> Engine:
    options = {"timeout": 30, "check_same_thread": False, "isolation_level": None}
    engine = create_engine(url, connect_args=options, poolclass=QueuePool, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        if not connection.execute("PRAGMA page_count").fetchone()[0]:
            connection.execute("PRAGMA auto_vacuum=INCREMENTAL")
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute(f"PRAGMA journal_size_limit={_WAL_BYTES}")
        connection.execute("PRAGMA foreign_keys=ON")
        # A deleted account must not linger in the file's free pages.
        connection.execute(f"PRAGMA secure_delete={int(wipes)}")

    return engine


def _postgres(address: str) -> Engine:
    url = make_url(address).set(drivername="postgresql+psycopg")
    try:
        return create_engine(
            url,
            pool_size=2 * _THREADS,
            pool_pre_ping=True,
            hide_parameters=True,
            connect_args={"connect_timeout": 10},
        )
    except ImportError:
        raise Unavailable("Postgres needs its driver: install Tamis's `postgres` extra.") from None
