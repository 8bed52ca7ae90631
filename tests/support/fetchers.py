"""The fetcher in this process, on real sockets and a real database."""

from contextlib import AsyncExitStack, asynccontextmanager, closing

from tamis.context import Context
from tamis.fetch.fetcher import open_fetcher
from tamis.fetch.messages import FetchRequest
from tamis.net.urls import parse_url
from tamis.settings import Settings
from tamis.store.database import open_database


@asynccontextmanager
async def fetchers(home):
    """Yields a function that opens one more, as another process on the same database would."""
    async with AsyncExitStack() as stack:

        async def start(**changes):
            named = {name.removeprefix("TAMIS_").lower(): v for name, v in changes.items()}
            defaults = {"home": home, "allow_networks": "127.0.0.1/32", "origin_rps": 0}
            settings = Settings(**defaults | named)
            database = stack.enter_context(closing(open_database(settings)))
            return await stack.enter_async_context(open_fetcher(settings, database))

        yield start


async def get(fetcher, url, context=None, timeout_ms=30_000, **options):
    context = context or Context()
    async with context.within(timeout_ms):
        return await fetcher.fetch(context, FetchRequest(parse_url(url), **options))
