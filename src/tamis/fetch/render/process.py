"""A browser's processes: capped in memory, and unable to outlive the service."""

import asyncio
import os
import socket
import subprocess
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing, suppress

from tamis.contract.errors import TooLarge
from tamis.contract.limits import MAX_FILE_BYTES, MIB
from tamis.fetch.render.privileges import new_folder, unprivileged

# The keeper's standard input closes however the service ends. It then kills the browser, removes
# its folder ($0) and kills whatever is left of its group. The browser gets our socket as 3 and 4.
_KEEPER = """
"$@" 3<&1 4>&1 </dev/null >/dev/null 2>"$0/log" &
exec >/dev/null 2>&1
read _
kill -9 $!; wait; trap '' TERM; kill 0; rm -rf "$0" || rm -rf "$0"; kill -9 0
"""
_WEIGH_SECONDS = 0.2


class BrowserProcess:
    reader: asyncio.StreamReader  # at its end once the browser is dead
    writer: asyncio.StreamWriter

    def __init__(self, most_bytes: int, runs_pages: Callable[[list[str]], bool]) -> None:
        self.folder = new_folder()
        self.killed = 0  # processes that outgrew the cap
        self._most_bytes = most_bytes
        self._runs_pages = runs_pages

    @asynccontextmanager
    async def running(self, command: Sequence[str], **variables: str) -> AsyncIterator[None]:
        # Nothing else is inherited: no secret, and no NO_PROXY to bypass the gate with.
        places = {"HOME": str(self.folder), "TMPDIR": str(self.folder)}
        environment = {"PATH": f"{os.defpath}:{os.environ.get('PATH', '')}", **places, **variables}
        ours, theirs = socket.socketpair()
        with theirs, unprivileged(command, self.folder) as (command, options):
            keeper = subprocess.Popen(
                ["/bin/sh", "-c", _KEEPER, str(self.folder), *command],
                stdin=subprocess.PIPE,
                stdout=theirs.fileno(),
                env=environment,
                start_new_session=True,
                **options,
            )
        scales = asyncio.create_task(self._weigh(keeper.pid))
        try:
            self.reader, self.writer = await asyncio.open_connection(
                sock=ours, limit=MAX_FILE_BYTES
            )
            with closing(self.writer):
                yield
        finally:
            scales.cancel()
            await asyncio.shield(asyncio.to_thread(keeper.communicate))  # which closes its input

    def last_words(self) -> str:
        log = self.folder / "log"  # the browser's user could make it a link to a file of ours
        text = "" if log.is_symlink() else log.read_text(errors="replace")
        lines = [line for line in text.splitlines() if line.strip()]
        fatal = [line for line in lines if "FATAL" in line or "sandbox" in line]
        return (fatal or lines or ["it exited"])[-1][-600:]

    def too_large(self) -> TooLarge:
        return TooLarge(
            f"The page used over {self._most_bytes // MIB} MiB of memory, the limit that "
            "TAMIS_RENDER_MEMORY_MIB sets.",
            {"limitBytes": self._most_bytes},
        )

    async def _weigh(self, keeper: int) -> None:
        # V8's own heap limit leaves typed arrays and the DOM out.
        import psutil

        while True:
            await asyncio.sleep(_WEIGH_SECONDS)
            with suppress(psutil.Error):
                for process in psutil.Process(keeper).children(recursive=True):
                    memory = process.memory_info()
                    own = memory.rss - getattr(memory, "shared", 0)
                    if own > self._most_bytes and self._runs_pages(process.cmdline()):
                        self.killed += 1
                        process.kill()
