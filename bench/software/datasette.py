"""Datasette serves a table of books; a crawl must give it back from each of its views."""

import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from rig.books import books, crawl_matches
from rig.peers import python_of
from support.service import wait_until

BOOKS = books(501)  # the last page has one row
FIELDS = ["id:integer", "title", "author", "price:number", "pages:integer"]
VIEWS = [
    "books",
    "books.json",
    "books.json?_shape=objects",
    "books.json?_shape=array",
    "books.json?_shape=array&_nl=on",
    "books.json?_shape=object",
]


@contextmanager
def serving():
    """The address of the database."""
    with tempfile.TemporaryDirectory() as folder:
        file, log = Path(folder, "shop.db"), Path(folder, "log")
        with closing(sqlite3.connect(file)) as database, database:
            database.execute(
                "create table books"
                " (id integer primary key, title text, author text, price real, pages integer)"
            )
            database.executemany(
                "insert into books values (:id, :title, :author, :price, :pages)", BOOKS
            )
        command = [python_of("datasette"), "-m", "datasette", file, "--port", "0"]
        with log.open("w") as said, subprocess.Popen(command, stdout=said, stderr=said) as process:
            try:
                found = wait_until(lambda: re.search(r"running on (http\S+) ", log.read_text()))
                yield f"{found[1]}/shop"
            finally:
                process.terminate()


def check() -> bool:
    with serving() as url:
        results = [
            crawl_matches(f"Datasette {view}", f"{url}/{view}", FIELDS, BOOKS) for view in VIEWS
        ]
        by_price = sorted(BOOKS, key=lambda book: (-book["price"], book["id"]))
        view = "books.json?_sort_desc=price"
        results.append(crawl_matches(f"Datasette {view}", f"{url}/{view}", FIELDS, by_price))
    return all(results)
