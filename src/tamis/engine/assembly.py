"""Builds the engine's parts, hands each what it needs, and closes them in order."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from tamis.contract.limits import MIB
from tamis.engine.cache import Cache
from tamis.engine.escalation import Escalation
from tamis.engine.extractors.service import Extractors
from tamis.engine.health.service import Health, open_health
from tamis.engine.ladder import Ladder
from tamis.engine.pages import Pages
from tamis.engine.workers import Workers
from tamis.fetch.fetcher import Fetcher, open_fetcher
from tamis.settings import Settings
from tamis.store.database import Database


@dataclass(frozen=True)
class Engine:
    fetcher: Fetcher
    cache: Cache
    pages: Pages
    workers: Workers
    extractors: Extractors
    ladder: Ladder
    health: Health


@asynccontextmanager
async def open_engine(settings: Settings, database: Database) -> AsyncIterator[Engine]:
    async with open_fetcher(settings, database) as fetcher, open_health(database) as health:
        is_shared = settings.private or settings.workers > 1 or not database.is_sqlite
        cache = Cache(
            database, 0 if settings.ephemeral else settings.cache_disk_mib * MIB, is_shared
        )
        # A site in development changes by the second.
        pages = Pages(fetcher, cache, always_revalidate=settings.allow_local)
        workers = Workers()
        extractors = Extractors(settings, database, workers, pages, fetcher.http)
        escalation = Escalation(pages, fetcher.notes, workers, has_model=bool(settings.model))
        ladder = Ladder(pages, cache, extractors, workers, escalation)
        ladder.observers.append(health.observe)
        try:
            yield Engine(fetcher, cache, pages, workers, extractors, ladder, health)
        finally:
            await workers.close()
