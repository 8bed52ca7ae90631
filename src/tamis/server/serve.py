"""Listens, runs the app until it is told to stop, and lets local clients find it."""

import json
import logging
import os
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn

from tamis.contract.errors import InvalidRequest, Unavailable
from tamis.contract.home import ADVERT
from tamis.server.app import create_app
from tamis.server.logs import configure_logs
from tamis.server.origins import is_loopback
from tamis.settings import Settings
from tamis.store.database import Database, open_database

_GRACE_SECONDS = 30

log = logging.getLogger(__name__)


class Server(uvicorn.Server):
    def __init__(
        self,
        settings: Settings,
        database: Database,
        instance: str,
        on_ready: Callable[[], None] = lambda: None,
    ) -> None:
        config = uvicorn.Config(
            create_app(settings, database, instance),
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._on_ready()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # uvicorn would raise the signal again as it ends, and so skip our own clean-up.
        with super().capture_signals():
            yield
            self._captured_signals.clear()


def listen(settings: Settings) -> socket.socket:
    """Also sets `settings.port` to the port that was taken."""
    if not is_loopback(settings.host) and not settings.needs_key:
        raise InvalidRequest(
            f"Listening on {settings.host} would let anyone on the network use this server. "
            "Set TAMIS_API_KEY to a long random string first."
        )
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as failure:
        cause = (failure.strerror or "").partition(" (")[0]
        raise Unavailable(
            f"Cannot listen on {settings.host} port {settings.port}: {cause}. "
            "Choose another with --host or --port."
        ) from None
    settings.port = listener.getsockname()[1]
    return listener


def local_url(settings: Settings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"http://[{host}]:{settings.port}" if ":" in host else f"http://{host}:{settings.port}"


def serve(settings: Settings) -> None:
    configure_logs()
    instance = secrets.token_hex(8)
    with listen(settings) as listener, closing(open_database(settings)) as database:
        url = local_url(settings)
        server = Server(
            settings, database, instance, lambda: log.info("listening", extra={"url": url})
        )
        with _advertised(None if settings.ephemeral else settings.home / ADVERT, url, instance):
            server.run([listener])


@contextmanager
def _advertised(path: Path | None, url: str, instance: str) -> Iterator[None]:
    advert = json.dumps({"url": url, "instance": instance, "pid": os.getpid()})
    if path:
        draft = path.with_suffix(f".{instance}")
        draft.touch(mode=0o600)
        draft.write_text(advert)
        draft.replace(path)
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            if path and path.read_text() == advert:
                path.unlink()
