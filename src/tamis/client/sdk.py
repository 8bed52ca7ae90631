"""`Tamis` and `AsyncTamis`. Their methods are in `calls/`, one file an area."""

from tamis.client.calls.extractors import AwaitedExtractors, BlockingExtractors
from tamis.client.calls.jobs import AwaitedJobs, BlockingJobs
from tamis.client.calls.scrape import AwaitedScrape, BlockingScrape
from tamis.client.calls.search import AwaitedSearch, BlockingSearch
from tamis.client.calls.watches import AwaitedWatches, BlockingWatches


class Tamis(BlockingScrape, BlockingExtractors, BlockingJobs, BlockingWatches, BlockingSearch):
    """Talks to `url`, else TAMIS_URL, else the server on this TAMIS_HOME, else a private one."""


class AsyncTamis(AwaitedScrape, AwaitedExtractors, AwaitedJobs, AwaitedWatches, AwaitedSearch):
    """`Tamis`, with methods that are awaited."""
