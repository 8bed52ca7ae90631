"""The peers, each installed apart from the project and run by its script in `bench/peers`."""

import json
import os
import subprocess
import tempfile
import time
import venv
from dataclasses import dataclass

from rig import ROOT
from rig.measure import cpu_seconds, watching_memory

PACKAGES = {
    "trafilatura": ["trafilatura==2.4.*", "lxml_html_clean"],
    "crawl4ai": ["crawl4ai==0.9.*"],
    "scrapy": ["scrapy==2.19.*"],
    "schemathesis": ["schemathesis==4.*"],
    "datasette": ["datasette==0.65.*"],
}


@dataclass
class Cost:
    pages: int
    cpu: float
    seconds: float
    peak_mib: float

    @property
    def ms_a_page(self):
        return self.cpu / self.pages * 1000

    @property
    def pages_a_second(self):
        return self.pages / self.seconds


def python_of(peer):
    """Installs it first, if need be."""
    home = ROOT / ".cache" / peer
    if not (home / "installed").exists():
        venv.create(home, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *PACKAGES[peer]], check=True)
        (home / "installed").touch()
    return home / "bin/python"


def cost_of(pid, work):
    """`work` returns how many pages it got right."""
    cpu, started = cpu_seconds(pid), time.monotonic()
    with watching_memory(pid) as samples:
        pages = work()
    return Cost(pages, cpu_seconds(pid) - cpu, time.monotonic() - started, max(samples, default=0))


def run_peer(peer, **job):
    """A peer prints `warm` when it has started, and then the pages that it got right."""
    command = [python_of(peer), "-W", "ignore", ROOT / "bench/peers" / f"with_{peer}.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with tempfile.TemporaryDirectory() as home:
        quiet = {
            "HOME": home,
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "CRAWL4AI_NO_CLOUD_NOTICE": "1",
        }
        with subprocess.Popen(command, env=os.environ | quiet, cwd=home, **pipes) as process:
            print(json.dumps(job), file=process.stdin, flush=True)
            lines = (line.split() for line in process.stdout)
            next(words for words in lines if words == ["warm"])
            return cost_of(process.pid, lambda: next(int(w[1]) for w in lines if w[:1] == ["done"]))
