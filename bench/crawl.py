"""A large loopback crawl: its pace and memory at two sizes, and Scrapy's at the smaller.

    python bench/crawl.py [PAGES]

Pages are 5 KB, with ten links below them and a menu of ten. Tamis stores Markdown in SQLite;
Scrapy writes each page's text to JSON Lines, and keeps its frontier in memory.
"""

import sys
import time

from rig import origin
from rig.measure import fresh_server
from rig.peers import cost_of, python_of, run_peer
from support.jobs import start, status


def crawl(url, size):
    with fresh_server() as tamis:

        def work():
            job = start(tamis, "/v1/crawls", url=url, limit=size, maxDepth=20)
            while not status(tamis, job)["finishedAt"]:
                time.sleep(0.5)
            return status(tamis, job)["completed"]

        return cost_of(tamis.process.pid, work)


def show(name, cost):
    pace = f"{cost.pages_a_second:.0f} pages/s, {cost.ms_a_page:.2f} ms of CPU a page"
    print(f"{name}: {cost.pages} pages, {pace}, peak {cost.peak_mib:.0f} MiB", flush=True)


def main(size):
    python_of("scrapy")
    with origin.running() as (site, _):
        for pages in (size // 10, size):
            show("Tamis", crawl(f"{site}/tree/{pages}/0", pages))
        start_url = f"{site}/tree/{size // 10}/0"
        show("Scrapy", run_peer("scrapy", spider="tree", urls=[start_url], at_once=16))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
