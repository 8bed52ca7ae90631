"""Credits. A balance changes only here, in the same transaction as its ledger entry."""

import time
from decimal import Decimal
from typing import Literal

from sqlalchemy import Connection, insert, update

from tamis.store.tables.accounts import accounts, ledger

Kind = Literal["grant", "purchase", "charge", "refund"]


def to_units(credits: Decimal) -> int:
    return int(credits.scaleb(6))


def to_credits(units: int | Decimal) -> Decimal:
    return Decimal(units) / 10**6


def post(connection: Connection, account: str, kind: Kind, units: int, note: str) -> None:
    change = update(accounts).filter_by(id=account).values(balance=accounts.c.balance + units)
    if units and connection.execute(change).rowcount:
        entry = {"account_id": account, "at": time.time(), "kind": kind, "note": note}
        connection.execute(insert(ledger), entry | {"amount": units})
