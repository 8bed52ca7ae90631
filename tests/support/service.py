"""`tamis serve` and the other commands, as real processes."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx2

TAMIS = [sys.executable, "-m", "tamis"]
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
LOCAL_SITES = {
    "TAMIS_ALLOW_NETWORKS": "127.0.0.1/32",
    "TAMIS_ORIGIN_RPS": "0",
    "TAMIS_BROWSERS": "none",
    "TAMIS_JOB_RETRY_MINUTES": "0",
}

# The machine's own proxy must reach neither a server under test nor a client in this process.
for _name in [name for name in os.environ if name.lower() in PROXY_VARIABLES]:
    del os.environ[_name]


def environment(home, **settings):
    inherited = {name: v for name, v in os.environ.items() if not name.startswith("TAMIS_")}
    return {**inherited, "TAMIS_HOME": str(home), **settings}


def run_cli(home, *arguments, stdin=None, cwd=None, **settings):
    return subprocess.run(
        [*TAMIS, *map(str, arguments)],
        env=environment(home, **settings),
        input=stdin,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=180,
    )


def wait_until(condition, seconds=60):
    """The limit is generous: it catches a hang, and measures nothing."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.03)
    return result


class Service:
    """Settings are given by their variables' names. It may fetch 127.0.0.1, and has no browser."""

    def __init__(self, home, *flags, **settings):
        self.home, self.flags = Path(home), flags
        self.env = environment(home, **LOCAL_SITES | settings)

    def start(self):
        self._log = tempfile.NamedTemporaryFile("a+")  # noqa: SIM115 - closed in `__exit__`
        self.process = subprocess.Popen(
            [*TAMIS, "serve", "--port", "0", *self.flags],
            env=self.env,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )
        self.url = wait_until(self._announced_url)
        self.port = int(self.url.rpartition(":")[2])
        key = self.env.get("TAMIS_API_KEY")
        self.http = httpx2.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=150,
            trust_env=False,
        )
        return self

    def _announced_url(self):
        assert self.process.poll() is None, self.log
        lines = [line for line in self.log.splitlines(True) if '"listening"' in line]
        return lines and lines[0].endswith("\n") and json.loads(lines[0])["url"]

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def restart(self):
        self.__exit__()
        return self.start()

    def post(self, path, **body):
        return self.http.post(path, json=body)

    def scrape(self, url=None, **options):
        """The reply's JSON, be it a result or an error."""
        return self.post("/v1/scrape", **({"url": url} if url else {}), **options).json()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.http.close()
        self._log.close()
