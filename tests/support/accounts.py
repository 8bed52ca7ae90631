"""Accounts on a hosted server."""

import re
import secrets
from contextlib import closing, contextmanager
from decimal import Decimal

import httpx2
from sqlalchemy import MetaData, select

from support.mail import text_of
from support.service import wait_until
from tamis.settings import load_settings
from tamis.store.database import open_database

HOSTED = {"TAMIS_ACCOUNTS": "true", "TAMIS_REGISTRATIONS_PER_HOUR": "1000"}
PASSWORD = "correct horse battery"
PUBLIC_URL = "https://tamis.example"


def mail_settings(mailbox):
    return {
        "TAMIS_SMTP_URL": f"smtp://127.0.0.1:{mailbox.port}",
        "TAMIS_MAIL_FROM": "Tamis <tamis@mail.example>",
        "TAMIS_PUBLIC_URL": PUBLIC_URL,
    }


def mailed_link(mailbox, email, purpose):
    """Takes the next such mail out of the mailbox."""

    def waiting():
        return [m for m in mailbox.messages if m["To"] == email and f"#/{purpose}" in text_of(m)]

    wait_until(waiting)
    mailbox.messages.remove(message := waiting()[0])
    return re.search(r"https://\S+", text_of(message))[0]


@contextmanager
def database_of(tamis):
    settings = load_settings(home=tamis.home, database_url=tamis.env.get("TAMIS_DATABASE_URL"))
    with closing(open_database(settings)) as database:
        yield database


def everything_stored(tamis):
    with database_of(tamis) as database, database.engine.connect() as connection:
        (tables := MetaData()).reflect(connection)
        rows = [tuple(row) for t in tables.sorted_tables for row in connection.execute(select(t))]
    files = [path.read_bytes() for path in tamis.home.iterdir() if path.is_file()]
    return repr(rows) + b"".join(files).decode("latin-1")


class User:
    """Calls the server with one key, as `Service` does with none."""

    def __init__(self, tamis, key=None, email=None):
        self.tamis, self.email = tamis, email or f"{secrets.token_hex(4)}@mail.example"
        if key is None:
            made = tamis.post("/v1/auth/register", email=self.email, password=PASSWORD)
            assert made.status_code == 201, made.text
            key = made.json()["apiKey"]
        self.key = key
        self.reconnect()

    def reconnect(self):
        headers = {"Authorization": f"Bearer {self.key}"}
        self.http = httpx2.Client(
            base_url=self.tamis.url, headers=headers, timeout=150, trust_env=False
        )

    def post(self, path, **body):
        return self.http.post(path, json=body)

    def get(self, path):
        return self.http.get(path).json(parse_float=Decimal)

    def scrape(self, url=None, **options):
        return self.post("/v1/scrape", **({"url": url} if url else {}), **options).json()

    def with_scopes(self, *scopes):
        made = self.post("/v1/account/keys", name="test", scopes=scopes).json()
        return User(self.tamis, made["apiKey"], self.email)

    def log_in(self, password=PASSWORD):
        reply = self.tamis.post("/v1/auth/login", email=self.email.upper(), password=password)
        return User(self.tamis, reply.json()["apiKey"], self.email) if reply.is_success else None

    @property
    def is_let_in(self):
        return self.http.get("/v1/extractors").status_code == 200

    @property
    def credits(self):
        """The balance, which the ledger must sum to."""
        balance = self.get("/v1/account")["credits"]
        assert balance == sum(
            entry["amount"] for entry in self.get("/v1/account/ledger")["entries"]
        )
        return balance
