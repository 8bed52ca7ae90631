"""One command turns a django-oscar catalogue into a Parquet file that equals the shop's database,
through a lapsed login, a one-minute outage and a kill -9."""

import json
import random
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyarrow.parquet

from rig import peers
from support.service import TAMIS, environment, wait_until

peers.PACKAGES["oscar"] = ["django-oscar[sorl-thumbnail]==4.2.*", "waitress==3.*", "whoosh==2.7.*"]

BOOKS, OUTAGE_SECONDS, LONGEST_SECONDS = 300, 60, 900
USERNAME, PASSWORD = "reader@shop.example", "a shelf of 300 & no späre"
FIELDS = ["-f", "title", "-f", "price:number", "--detail", "isbn", "--detail", "pages:integer"]
COLUMNS = ["url", "title", "price", "isbn", "pages"]
ROWS = """
    select ? || '/catalogue/' || slug || '_' || product.id || '/', title, price,
        max(value_text), max(value_integer)
    from catalogue_product product
    join partner_stockrecord stock on stock.product_id = product.id
    join catalogue_productattributevalue attribute on attribute.product_id = product.id
    group by product.id
"""


def stock():
    """Oscar's lists cut a title after four words, and about half of these are longer."""
    chance = random.Random(16)
    firsts = ["The Last", "A Quiet", "Winter's", "Café", "101", "The Long", "Salt &", "Northern"]
    things = ["Harbour", "Orchard", "Letters", "Engine", "Atlas", "Kitchen", "River", "Bridges"]
    ends = ["", "", "", " of the Old World", ": A History in Maps", ", Volume 2", " (Revised)"]
    return [
        {
            "title": f"{chance.choice(firsts)} {chance.choice(things)}{chance.choice(ends)}",
            "price": f"{chance.randrange(199, 150_000 if number % 40 == 0 else 6000) / 100:.2f}",
            "isbn": f"{chance.choice(['978', '979'])}{chance.randrange(10**10):010}",
            "pages": chance.randrange(48, 1400),
        }
        for number in range(BOOKS)
    ]


@dataclass
class Shop:
    url: str
    folder: Path

    @property
    def login(self):
        return ["--login", f"{self.url}/accounts/login/", "--username", USERNAME]

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.folder / "shop.db", timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()

    def requests(self):
        """The status, the method and the path of each."""
        log = self.folder / "access.log"
        return [line.split() for line in log.read_text().splitlines()] if log.exists() else []

    def books_read(self):
        return len({line[2] for line in self.requests() if line[0] == "200" and "_" in line[-1]})


@contextmanager
def serving():
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_name("oscar_site.py")
        given = {"username": USERNAME, "password": PASSWORD, "books": stock()}
        (folder / "stock.json").write_text(json.dumps(given))
        command = [peers.python_of("oscar"), "-P", script, folder]
        with (
            (folder / "errors.log").open("w") as errors,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
        ):
            try:
                url = process.stdout.readline().strip()
                assert url, (folder / "errors.log").read_text()
                yield Shop(url, folder)
            finally:
                process.terminate()


class Command:
    """`tamis`, with its default settings and a private server."""

    def __init__(self, folder, *arguments, password=PASSWORD):
        self._log = folder / f"tamis-{time.monotonic_ns()}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*TAMIS, *arguments, "--allow-local"],
                env=environment(folder / "home", TAMIS_LOGIN_PASSWORD=password),
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def said(self):
        return self._log.read_text().strip()

    def runs_until(self, condition):
        """False if it ended first."""
        wait_until(lambda: condition() or self.process.poll() is not None, LONGEST_SECONDS)
        return self.process.poll() is None

    def status(self):
        return self.process.wait(LONGEST_SECONDS)

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            own = psutil.Process(self.process.pid)
            for process in [*own.children(recursive=True), own]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()


def crawl(shop, folder, password=PASSWORD):
    listing = [f"{shop.url}/catalogue/", "--paginate", "--list", *FIELDS, "-o", "books.parquet"]
    return Command(folder, "crawl", *listing, *shop.login, password=password)


def is_taught(shop, folder):
    """Once, with one record: the list shows a cut title, and has the whole one in an attribute."""
    book = stock()[0]
    values = ["--list", f"title={book['title']}", f"price:number={book['price']}"]
    command = Command(folder, "teach", f"{shop.url}/catalogue/", *values, *shop.login)
    status = command.status()
    print(f"shop: taught with one record, exit status {status}", command.said if status else "")
    return status == 0


def disturb(shop, command):
    """Whether the crawl was still running for all three."""
    try:
        if not command.runs_until(lambda: shop.books_read() >= BOOKS * 0.2):
            return False
        shop.query("delete from django_session")
        if not command.runs_until(lambda: shop.books_read() >= BOOKS * 0.4):
            return False
        (shop.folder / "down").touch()
        time.sleep(OUTAGE_SECONDS)
        (shop.folder / "down").unlink()
        return command.runs_until(lambda: shop.books_read() >= BOOKS * 0.7)
    finally:
        command.kill()


def matches(shop, file):
    table = pyarrow.parquet.read_table(file)
    found = Counter(tuple(row.get(name) for name in COLUMNS) for row in table.to_pylist())
    wanted = Counter(shop.query(ROWS, shop.url))
    types = {field.name: str(field.type) for field in table.schema if field.name in COLUMNS}
    print(
        f"shop: {(found & wanted).total()} of {wanted.total()} rows match, {table.num_rows} written"
    )
    for label, rows in (("missing", wanted - found), ("wrong", found - wanted)):
        for row in list(rows)[:3]:
            print(f"  {label}: {row}")
    print(f"shop: columns {types}")
    return found == wanted and (types["price"], types["pages"]) == ("double", "int64")


def survives(shop, folder):
    started, before = time.monotonic(), len(shop.requests())
    first = crawl(shop, folder)
    if not disturb(shop, first):
        print(f"shop: the crawl ended after {shop.books_read()} books, saying:\n{first.said}")
        return False
    resumed = Command(folder, "jobs", "resume")
    status, requests = resumed.status(), shop.requests()[before:]
    logins = sum(line[:2] == ["302", "POST"] for line in requests)
    print(
        f"shop: exit status {status} after {time.monotonic() - started:.0f} s, with "
        f"{len(requests)} requests ({sum(line[0] == '503' for line in requests)} in the outage) "
        f"and {logins} logins\n{resumed.said}"
    )
    file = folder / "books.parquet"
    is_right = file.exists() and matches(shop, file)
    files = [path for path in folder.rglob("*") if path.is_file()]
    leaks = [path.name for path in files if PASSWORD[:14].encode() in path.read_bytes()]
    print(f"shop: the password is in {len(leaks)} of the {len(files)} files that were written")
    return is_right and status == 0 and logins == 3 and not leaks


def stops_at_a_wrong_password(shop, folder):
    before, file = len(shop.requests()), folder / "books.parquet"
    kept = file.exists() and file.read_bytes()
    status = crawl(shop, folder, password="not the password").status()
    posts = sum(line[1] == "POST" for line in shop.requests()[before:])
    is_kept = kept == (file.exists() and file.read_bytes())
    print(
        f"shop: a wrong password gave exit status {status} after {posts} POST; file kept: {is_kept}"
    )
    return status != 0 and posts == 1 and is_kept


def check() -> bool:
    with serving() as shop, tempfile.TemporaryDirectory() as folder:
        steps = (is_taught, survives, stops_at_a_wrong_password)
        results = [step(shop, Path(folder)) for step in steps]
    return all(results)
