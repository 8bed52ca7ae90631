"""A child process that sends one alert with Apprise. Its only way out is its parent's socket.

It reads one JSON object, and answers with another. Apprise's URLs can name files and programs, and
its services open their own connections, so an audit hook forbids all three.
"""

import json
import logging
import os
import re
import socket
import sys
from typing import Any

_LOCAL_SERVICES = {"NotifyNostr"}  # it uses HTTP, but opens sockets of its own too
_FILE_OPTIONS = re.compile(r"[?&;](template|keyfile|subfile|pgp\w*|attach\w*)=", re.IGNORECASE)
_PLAIN_SERVICES = {"NotifyEmail", "NotifyNtfy", "NotifyJSON", "NotifyXML", "NotifyForm"}
# Chat services read these as mentions and links. A space of no width breaks them, unseen.
_MARKUP = re.compile(r"[@<]|\](?=\()")
_FORBIDDEN = (
    "subprocess.",
    "os.system",
    "os.exec",
    "os.posix_spawn",
    "os.fork",
    "socket.gethostby",
)


class Refused(Exception):
    """The URL cannot be used. The message never quotes it."""


class Unsafe(Refused):
    pass


def _confine(gate: str, is_mail: bool) -> None:
    import urllib3.util.connection

    def connect(address: tuple[str, int], timeout: Any = None, *_: Any, **__: Any) -> socket.socket:
        line = socket.socket(socket.AF_UNIX)
        line.connect(gate)
        line.sendall(json.dumps([address[0], int(address[1]), is_mail]).encode() + b"\n")
        if not line.recv(1):
            raise ConnectionRefusedError
        line.settimeout(timeout if isinstance(timeout, int | float) else None)
        return line

    socket.create_connection = urllib3.util.connection.create_connection = connect  # type: ignore[assignment]
    socket.getfqdn = lambda name="": (
        "tamis.invalid"
    )  # mail would tell its server this machine's name


def _forbid(readable: tuple[str, ...], gate: str) -> None:
    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            is_allowed = os.path.realpath(os.fsdecode(arguments[0])).startswith(readable)
        elif event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            is_allowed = arguments[1] == gate
        else:
            is_allowed = not event.startswith(_FORBIDDEN)
        if not is_allowed:
            raise PermissionError("an alert may not use this machine")

    sys.addaudithook(check)


def _service(url: str) -> Any:
    from apprise import Apprise, AppriseAsset
    from apprise.plugins import N_MGR

    if option := _FILE_OPTIONS.search(url):
        raise Unsafe(f"its option {option[1].lower()} names a file, which an alert may not read")
    if (scheme := url.partition("://")[0].lower()) in N_MGR:
        _check_kind(N_MGR[scheme])
    asset = AppriseAsset(app_id="Tamis", app_desc="Tamis", async_mode=False)
    service = Apprise.instantiate(url, asset=asset)
    if service is None:
        raise Refused("Apprise cannot read it. Check its scheme, and that no part is missing")
    _check_kind(type(service))  # a service's own https address has no scheme to go by
    return service


def _check_kind(kind: Any) -> None:
    modules = [base.__module__ for base in kind.__mro__ if ".plugins." in base.__module__]
    own = [sys.modules[name] for name in modules if name != "apprise.plugins.base"]
    is_guarded = kind.__name__ == "NotifyEmail" or any("requests" in vars(one) for one in own)
    if kind.__name__ in _LOCAL_SERVICES or not is_guarded:
        raise Unsafe(
            f"{kind.service_name} acts on the server's own machine, or connects in a way that "
            "the address guard cannot check. Mail and services over HTTP can be used"
        )


def _send(order: dict[str, Any]) -> dict[str, Any]:
    from apprise import Apprise, NotifyFormat

    service, said = _service(order["url"]), _Complaints()
    kind = type(service).__name__
    _confine(order["gate"], kind == "NotifyEmail")
    logging.getLogger("apprise").addHandler(said)
    body = order["text"] if kind in _PLAIN_SERVICES else _MARKUP.sub("\\g<0>\u200b", order["text"])
    service.overflow_mode = "truncate"
    was_sent = Apprise(service).notify(body, order["title"], body_format=NotifyFormat.TEXT)
    return {"service": str(service.service_name), "wasSent": bool(was_sent), "status": said.status}


class _Complaints(logging.Handler):
    """Keeps only a status code from Apprise's warnings, since they may quote a token."""

    status: int | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if found := re.search(r"(?:error=|\()([45]\d\d)\b", record.getMessage()):
            self.status = int(found[1])


def main() -> None:
    order = json.load(sys.stdin)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    logging.getLogger().addHandler(logging.NullHandler())
    folders = [*filter(None, sys.path), os.path.dirname(order["gate"])]  # noqa: PTH120
    _forbid(tuple(os.path.realpath(folder) + os.sep for folder in folders), order["gate"])
    try:
        reply = _send(order)
    except Refused as refusal:
        reply = {"refusal": str(refusal), "isUnsafe": isinstance(refusal, Unsafe)}
    print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
