"""The browsers and front-end libraries that this machine has; see .ci/setup/browsers."""

import base64
import hashlib
import shutil
import subprocess
from functools import cache
from pathlib import Path

import psutil
import pytest

from support.site import Page

CACHE = Path(__file__).parents[2] / ".cache"
_LIBRARIES = {
    "react": "react/umd/react.production.min.js",
    "react-dom": "react-dom/umd/react-dom.production.min.js",
    "vue": "vue/dist/vue.global.prod.js",
}


@cache
def find_lightpanda():
    from lightpanda.client import find_binary

    for program in (find_binary(), CACHE / "lightpanda"):
        quiet = {"env": {"LIGHTPANDA_DISABLE_TELEMETRY": "true"}, "capture_output": True}
        if program.exists() and subprocess.run([program, "version"], **quiet).returncode == 0:
            return program
    return None


def browser_settings(*names):
    """The settings of a server that has just these browsers."""
    if "chromium" in names and not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    if "lightpanda" in names and not find_lightpanda():
        pytest.skip("Lightpanda needs glibc 2.38; .ci/setup/browsers unpacks one")
    return {
        "TAMIS_BROWSERS": ",".join(names),
        "TAMIS_LIGHTPANDA_PATH": str(find_lightpanda() or ""),
    }


def script(source, **headers):
    return Page(source, headers={"Content-Type": "text/javascript", **headers})


def library(name):
    path = CACHE / "node_modules" / _LIBRARIES[name]
    if not path.exists():
        pytest.skip("React and Vue come from npm; .ci/setup/browsers installs them")
    return script(path.read_bytes(), **{"Cache-Control": "public, max-age=3600"})


def shell(code, body=""):
    """A page that is empty until `code` calls `show`."""
    show = "const show = (text) => document.getElementById('root').append(`${text} `);"
    return f"<!doctype html><div id='root'></div>{body}<script>{show}\n{code}</script>"


def websocket(text):
    """A site's answer that accepts a WebSocket and sends one short message."""

    def answer(visit):
        key = visit.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest()).decode()
        headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept}
        frame = bytes([0x81, len(text)]) + text.encode()
        return Page(frame, 101, headers | {"Content-Length": None})

    return answer


def browser_processes(service):
    """Those below the server, without its page workers."""
    found = []
    for process in psutil.Process(service.process.pid).children(recursive=True):
        try:
            command = " ".join(process.cmdline())
        except psutil.Error:
            continue
        if "lightpanda" in command or "chromium" in command:
            found.append(process)
    return found


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True
