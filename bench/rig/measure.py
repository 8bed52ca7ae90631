"""CPU time and memory of a process with all its children. Memory is PSS, so this needs Linux."""

import os
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress

import psutil

from support.service import Service

MIB = 2**20


def family(pid):
    with suppress(psutil.Error):
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return []


def total(processes, measure):
    amount = 0
    for process in processes:
        with suppress(psutil.Error):
            amount += measure(process)
    return amount


def cpu_seconds(pid):
    return total(family(pid), lambda process: sum(process.cpu_times()[:4]))


def memory_mib(pid):
    def weigh(process):
        # Until it has exec'd, a new child shows its parent's memory as its own.
        is_newborn = not sum(process.cpu_times()[:2])
        is_newborn = is_newborn and process.cmdline() == process.parent().cmdline()
        return 0 if is_newborn else process.memory_full_info().pss

    return total(family(pid), weigh) / MIB


@contextmanager
def watching_memory(pid):
    """Gives a list, which holds the samples."""
    samples, done = [], threading.Event()

    def sample():
        while not done.wait(0.25):
            samples.append(memory_mib(pid))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


@contextmanager
def fresh_server(*flags, **settings):
    with tempfile.TemporaryDirectory() as home, Service(home, *flags, **settings) as tamis:
        yield tamis


def keep_to_loopback():
    """Runs this script again in a network namespace that has nothing else, since saved pages and
    invented URLs point at real hosts."""
    if set(psutil.net_if_addrs()) == {"lo"} or os.environ.get("TAMIS_BENCH_ISOLATED"):
        return
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "-", sys.executable, *sys.argv]
    isolated = os.environ | {"TAMIS_BENCH_ISOLATED": "1"}
    sys.exit(subprocess.call(["unshare", "--net", *as_root, *inside], env=isolated))
