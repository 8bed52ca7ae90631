"""API keys. They are random enough that a plain hash is all that need be stored."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from tamis.contract.accounts import ALL_SCOPES, Key, KeyRequest
from tamis.contract.errors import Forbidden, InvalidRequest, NotFound, Unauthorized
from tamis.store.database import Database
from tamis.store.tables.accounts import accounts, api_keys

MAX_KEYS = 200
_NOT_BY_DEFAULT = ("account", "residential")
_LOOKUP = (
    select(api_keys, accounts.c.suspended)
    .join(accounts)
    .where(api_keys.c.digest == bindparam("digest"))
)


@dataclass(frozen=True, slots=True)
class Holder:
    account: str
    key_id: str
    scopes: list[str]
    is_login: bool
    is_suspended: bool


def suspension() -> Forbidden:
    return Forbidden("This account is suspended. Ask the operator.", {"suspended": True})


def digest_of(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def issue(
    connection: Connection,
    account: str,
    name: str,
    scopes: Sequence[str] = ALL_SCOPES,
    expires_at: float | None = None,
) -> Key:
    key = f"tamis_{secrets.token_urlsafe(32)}"
    new = insert(api_keys).values(
        id=f"key_{secrets.token_hex(8)}",
        account_id=account,
        digest=digest_of(key),
        prefix=key[:10],
        name=name,
        scopes=[scope for scope in ALL_SCOPES if scope in scopes],
        created_at=time.time(),
        expires_at=expires_at,
    )
    return Key(**connection.execute(new.returning(api_keys)).one()._mapping, api_key=key)


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def holder(self, key: str | None) -> Holder:
        """Looked up for every request, so that revoking takes effect at once, on every node."""
        if not key:
            raise Unauthorized("Send `Authorization: Bearer <key>`; /v1/auth/register gives one.")
        digest = {"digest": digest_of(key)}
        row = await self._database.look_up(lambda c: c.execute(_LOOKUP, digest).first())
        if row is None or (row.expires_at and row.expires_at < time.time()):
            raise Unauthorized("This key is unknown, revoked or expired. Log in for another.")
        is_login = row.expires_at is not None
        return Holder(row.account_id, row.id, row.scopes, is_login, row.suspended)

    async def create(self, holder: Holder, request: KeyRequest) -> Key:
        usual = [scope for scope in holder.scopes if scope not in _NOT_BY_DEFAULT]
        scopes: Sequence[str] = request.scopes or usual
        if not scopes:
            raise InvalidRequest("scopes: name at least one.")
        if beyond := sorted(set(scopes) - set(holder.scopes)):
            raise Forbidden(f"A key cannot make a stronger one; this lacks {', '.join(beyond)}.")

        def create(connection: Connection) -> Key:
            lasting = select(func.count()).select_from(api_keys)
            lasting = lasting.filter_by(account_id=holder.account, expires_at=None)
            if connection.execute(lasting).scalar_one() >= MAX_KEYS:
                raise Forbidden(f"An account may have {MAX_KEYS} keys. Revoke one first.")
            return issue(connection, holder.account, request.name, scopes)

        return await self._database.write(create)

    async def all(self, account: str) -> list[Key]:
        query = select(api_keys).filter_by(account_id=account).order_by("created_at")
        rows = await self._database.read(lambda c: c.execute(query).all())
        return [Key(**row._mapping) for row in rows]

    async def revoke(self, account: str, key_id: str) -> None:
        statement = delete(api_keys).filter_by(account_id=account, id=key_id)
        if not await self._database.write(lambda c: c.execute(statement).rowcount):
            raise NotFound("No such key.")
