#!/usr/bin/env python3
"""What a render costs in each browser, and whether that stays flat.

    .venv/bin/python bench/rendering.py [RENDERS]

Run .ci/setup/browsers first. A React app that fetches 100 products is served on loopback and
rendered four at a time. CPU is that of the server and all its children. Memory is the browser's
peak proportional set size (Linux), and what the whole service holds at rest between rounds.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from rig.measure import cpu_seconds, family, fresh_server, memory_mib, total
from support.browsers import browser_settings, library
from support.site import Page, Site

AT_ONCE, ROUNDS = 4, 5
APP = """<div id="root"></div><script src="/react.js"></script><script src="/dom.js"></script>
<script>const h = React.createElement;
function App() {
  const [items, setItems] = React.useState([]);
  React.useEffect(() => { fetch("/items").then((r) => r.json()).then(setItems) }, []);
  return items.map((item) => h("article", {key: item}, h("h2", null, item), h("p", null, "Sold")));
}
ReactDOM.createRoot(document.getElementById("root")).render(h(App))</script>"""


def measure(browser, url, renders):
    with (
        fresh_server("--ephemeral", **browser_settings(browser)) as tamis,
        ThreadPoolExecutor(AT_ONCE) as pool,
    ):

        def render():
            # An action keeps each render apart: none is cached or shared.
            reply = tamis.scrape(url, actions=[{"type": "wait", "ms": 0}])
            assert "Product 99" in reply.get("markdown", ""), reply

        server = psutil.Process(tamis.process.pid)
        render()  # starting Chromium is not counted
        before, own_before = cpu_seconds(server.pid), sum(server.cpu_times()[:2])
        peak, at_rest = 0, []
        for _ in range(ROUNDS):
            pending = [pool.submit(render) for _ in range(renders // ROUNDS)]
            while not all(future.done() for future in pending):
                peak = max(peak, total(server.children(), lambda child: memory_mib(child.pid)))
                time.sleep(0.2)
            for future in pending:
                future.result()
            time.sleep(1)
            at_rest.append(f"{memory_mib(server.pid):.0f} MiB/{len(family(server.pid))}")
        cpu = (cpu_seconds(server.pid) - before) / renders * 1000
        own = (sum(server.cpu_times()[:2]) - own_before) / renders * 1000
    print(f"{browser}: {cpu:.0f} ms of CPU a page ({own:.0f} in the server), peak {peak:.0f} MiB")
    print(f"  memory/processes at rest after each round: {', '.join(at_rest)}", flush=True)
    return cpu, peak


def main():
    renders = int(sys.argv[1]) if sys.argv[1:] else 500
    with Site() as site:
        site["/"], site["/react.js"], site["/dom.js"] = APP, library("react"), library("react-dom")
        items = json.dumps([f"Product {number}" for number in range(100)])
        site["/items"] = Page(items, headers={"Content-Type": "application/json"})
        light, full = (measure(name, site.url, renders) for name in ("lightpanda", "chromium"))
    print(f"Lightpanda takes 1/{full[0] / light[0]:.1f} of the CPU", end="")
    print(f" and 1/{full[1] / light[1]:.1f} of the memory")


if __name__ == "__main__":
    main()
