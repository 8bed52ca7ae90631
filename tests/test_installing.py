"""The install script and the Docker files, as far as they can be tried with no Docker engine."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import brotli
import psycopg
import pytest
import yaml
from psycopg import sql

from support.browsers import browser_settings
from support.postgres import Postgres, find_programs
from support.service import run_cli

ROOT = Path(__file__).parents[1]
COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["server"]


@pytest.mark.parametrize(
    ("lacking", "status", "said"),
    [("*lightpanda", 0, "need Chromium"), ("*--editable*", 1, "docs/installing.md")],
)
def test_installing_where_a_wheel_is_missing(tmp_path, lacking, status, said):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("python", "pip", "tamis"):
        (programs / name).write_text(f'#!/bin/sh\ncase "$*" in {lacking}) exit 1;; esac\necho ran')
        (programs / name).chmod(0o755)
    done = subprocess.run([tmp_path / "scripts/run", "doctor"], capture_output=True, text=True)
    assert (done.returncode, said in done.stderr) == (status, True)
    assert done.stdout == ("" if status else "ran\n")


def test_the_doctor_says_how_to_get_a_missing_browser(home):
    missing = {"TAMIS_LIGHTPANDA_PATH": "/missing", "TAMIS_CHROMIUM_PATH": "/missing"}
    findings = json.loads(run_cli(home, "doctor", "--json", **missing).stdout)["findings"]
    said = {finding["name"]: finding["detail"] for finding in findings if not finding["ok"]}
    assert all(words in said["lightpanda"] for words in ("[browser]", "glibc 2.35", "Chromium"))
    assert "--cask google-chrome" in said["chromium"]


def test_an_archives_brotli_is_read(tmp_path, home):
    body = brotli.compress(b"<h1>Kettle</h1><p>It boils.")
    reply = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: br\r\n\r\n" + body
    head = "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: https://shop.example/\r\n"
    archive = tmp_path / "pages.warc"
    archive.write_bytes(
        f"{head}Content-Length: {len(reply)}\r\n\r\n".encode() + reply + b"\r\n\r\n"
    )
    assert "It boils." in run_cli(home, "batch", str(archive)).stdout


def test_composes_password_may_hold_any_character(serve, site):
    if not (programs := find_programs()):
        pytest.skip("PostgreSQL's server programs are not installed")
    password = "p@ss/w:rd#%41 ?"
    with Postgres(programs) as postgres:
        url = postgres.new_database()
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(sql.SQL("ALTER USER tamis PASSWORD {}").format(password))
            rules = Path(connection.execute("SHOW hba_file").fetchone()[0])
            rules.write_text("host all all 127.0.0.1/32 scram-sha-256\n")
        postgres.stop()
        postgres.start()
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(url)
        settings = {
            name: value.replace("${POSTGRES_PASSWORD:?}", password).replace(
                "@postgres/tamis", url[url.index("@") :]
            )
            for name, value in COMPOSE["environment"].items()
            if name in ("TAMIS_DATABASE_URL", "PGPASSWORD")
        }
        tamis, site["/"] = serve(**settings), "<h1>Kettle</h1>"
        assert "# Kettle" in run_cli(tamis.home, "batch", site.url).stdout
        tamis.kill()


class Comparison(ctypes.Structure):
    _fields_ = [
        ("index", ctypes.c_uint),
        ("op", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("unused", ctypes.c_uint64),
    ]


def run_confined(command, rules):
    """As Docker would: unprivileged, with no new privileges, under libseccomp's filter."""
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    allow, refuse = 0x7FFF0000, 0x00050001
    operators = {"SCMP_CMP_NE": 1, "SCMP_CMP_EQ": 4, "SCMP_CMP_GT": 6}
    made = ctypes.c_void_p(seccomp.seccomp_init(allow))
    for rule in rules:
        assert rule["action"] == "SCMP_ACT_ERRNO"
        tests = [(a["index"], operators[a["op"]], a["value"], 0) for a in rule.get("args", [])]
        array = (Comparison * len(tests))(*tests)
        for name in rule["names"]:
            if (number := seccomp.seccomp_syscall_resolve_name(name.encode())) >= 0:
                assert not seccomp.seccomp_rule_add_array(made, refuse, number, len(tests), array)
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        return subprocess.run(
            command,
            user=user,
            cwd=folder,
            env={"HOME": folder, "PATH": os.environ["PATH"]},
            preexec_fn=lambda: seccomp.seccomp_load(made) and os._exit(99),
            capture_output=True,
            text=True,
            timeout=60,
        )


@pytest.mark.skipif(sys.platform != "linux", reason="seccomp is Linux's")
def test_chromium_keeps_its_sandbox_under_the_seccomp_profile():
    browser_settings("chromium")
    profile = json.loads((ROOT / COMPOSE["security_opt"][0].removeprefix("seccomp=")).read_text())
    assert profile["defaultAction"] == "SCMP_ACT_ALLOW"
    rules = profile["syscalls"]
    page = "data:text/html,<script>document.write(6 * 7)</script>"
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    chromium = ["chromium", "--headless", "--disable-gpu", *offline, "--dump-dom", page]
    assert "<body>42" in run_confined(chromium, rules).stdout

    # Docker's own profile refuses a new user namespace, and then Chromium does not start.
    no_namespaces = [{"names": ["unshare", "chroot"], "action": "SCMP_ACT_ERRNO"}]
    assert "<body>42" not in run_confined(chromium, rules + no_namespaces).stdout
    mount = ["unshare", "--map-root-user", "--mount", "--propagation=unchanged"]
    mount += ["mount", "-t", "tmpfs", "none", "."]
    assert [run_confined(mount, chosen).returncode == 0 for chosen in ([], rules)] == [True, False]
