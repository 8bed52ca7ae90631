"""`Tamis` and `AsyncTamis`. Their methods are in `calls/`, one file an area."""

from tamis.client.calls.extractors import AwaitedExtractors, BlockingExtractors
from tamis.client.calls.scrape import AwaitedScrape, BlockingScrape


class Tamis(BlockingScrape, BlockingExtractors):
    """Talks to `url`, else TAMIS_URL, else the server on this TAMIS_HOME, else a private one."""


class AsyncTamis(AwaitedScrape, AwaitedExtractors):
    """`Tamis`, with methods that are awaited."""
