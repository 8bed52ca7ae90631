"""Mixed load with misbehaving origins, then ten times the admission limit.

    python bench/soak.py FOLDER [MINUTES]

It fails on any 500, and prints the server's memory, descriptors and processes as it goes.
"""

import asyncio
import json
import random
import resource
import sys
import time
from collections import Counter

import uvloop

from rig import origin
from rig.load import Line
from rig.measure import family, fresh_server, keep_to_loopback, memory_mib, total
from support.browsers import browser_settings
from tamis.settings import Settings

CLIENTS, SAMPLES = 12, 10
FIELDS = {"title": "string", "price": "number"}


def any_request(chance, site):
    number = chance.randrange(10**6)
    scrapes = [
        (40, {"url": f"{site}/real/{number}", "render": "never"}),
        (
            15,
            {"url": f"{site}/real/{number % 20}", "render": "never", "formats": ["text", "links"]},
        ),
        (20, {"url": f"{site}/product/{number}", "render": "never", "fields": FIELDS}),
        (5, {"url": f"{site}/slow/{number}", "timeoutMs": chance.choice([300, 5000])}),
        (4, {"url": f"{site}/drip/{number}", "timeoutMs": 1000}),
        (4, {"url": f"{site}/reset/{number}"}),
        (4, {"url": f"{site}/{chance.choice(['huge', 'bomb', 'loop', 'gone'])}/{number}"}),
        (1, {"url": f"{site}/app/{number}"}),
        (1, {"html": "<div><p>a <b>b</b>" * 100_000, "timeoutMs": 200}),
        (2, {"url": site, "format": number}),
    ]
    requests = [(weight, "/v1/scrape", body) for weight, body in scrapes]
    requests += [(0.5, "/v1/crawls", {"url": f"{site}/tree/{20 + number}/0", "limit": 20})]
    requests += [(0.5, "/v1/map", {"url": f"{site}/tree/{20 + number}/0"})]
    return chance.choices(requests, [request[0] for request in requests])[0][1:]


def outcome(status, reply):
    return "ok" if status < 300 else json.loads(reply)["error"]["code"]


def footprint(tamis):
    processes = family(tamis.process.pid)
    descriptors = total(processes, lambda process: process.num_fds())
    memory = memory_mib(tamis.process.pid)
    return f"{memory:.0f} MiB, {descriptors} descriptors, {len(processes)} processes"


async def mixed_load(tamis, site, seconds):
    """In rounds, so that each sample is taken at rest."""
    outcomes, chance = Counter(), random.Random(1)

    async def client(until):
        line = Line(tamis.port)
        while time.monotonic() < until:
            outcomes[outcome(*await line.call(*any_request(chance, site)))] += 1
            await asyncio.sleep(0.1)
        line.close()

    for _ in range(SAMPLES):
        until = time.monotonic() + seconds / SAMPLES
        await asyncio.gather(*(client(until) for _ in range(CLIENTS)))
        await asyncio.sleep(2)
        print(f"after {outcomes.total()} requests: {footprint(tamis)}", flush=True)
    return outcomes


async def flood(tamis, site):
    defaults = Settings.model_fields
    size = 10 * (defaults["max_running"].default + defaults["max_waiting"].default)
    lines = [Line(tamis.port) for _ in range(size)]
    for line in lines:
        await line.call("/health")
    calls = (
        line.call("/v1/scrape", {"url": f"{site}/slow/{n}?flood"}) for n, line in enumerate(lines)
    )
    outcomes = Counter(outcome(*reply) for reply in await asyncio.gather(*calls))
    for line in lines:
        line.close()
    await asyncio.sleep(2)
    recovered = "markdown" in tamis.scrape(f"{site}/tree/1/0")
    print(f"{size} at once: {dict(outcomes)}; recovered: {recovered}; {footprint(tamis)}")
    assert recovered
    assert outcomes["overloaded"]
    return outcomes


def main(folder, minutes=20):
    keep_to_loopback()
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with (
        origin.running(folder) as (site, _),
        fresh_server(**browser_settings("lightpanda")) as tamis,
    ):
        tamis.post("/v1/watches", url=f"{site}/tree/1/0", every="5s").raise_for_status()
        outcomes = uvloop.run(mixed_load(tamis, site, float(minutes) * 60))
        print(dict(outcomes))
        outcomes += uvloop.run(flood(tamis, site))
        errors = [line for line in tamis.log.splitlines() if '"level": "error"' in line]
    print(f"{len(errors)} errors in the log", *errors[:3], sep="\n")
    sys.exit(bool(outcomes["internal"] or errors))


if __name__ == "__main__":
    main(*sys.argv[1:])
