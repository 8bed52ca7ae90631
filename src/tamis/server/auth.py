"""Who is calling, and what they may do."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Protocol

from tamis.context import LOCAL_ACCOUNT, Context
from tamis.contract.errors import Unauthorized
from tamis.jobs.owners import Owner


@dataclass
class Caller:
    """The operator, who may do everything, free of charge."""

    account: str = LOCAL_ACCOUNT

    @property
    def owner(self) -> Owner:
        return Owner(self.account)

    def context(self, scope: str | None) -> Context:
        """A new context for work that needs this scope; `Forbidden` if the caller lacks it."""
        return Context(self.account)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Held while the caller's work runs; `Overloaded` if they are over their own limits."""
        yield


class Authenticator(Protocol):
    async def identify(self, token: str | None) -> Caller: ...

    def context_for(self, owner: Owner) -> Context:
        """For work that goes on after the request that began it."""


class SingleKey:
    """With no key set, any caller is let in, and a bearer token is ignored."""

    def __init__(self, key: str | None) -> None:
        self._key = key

    async def identify(self, token: str | None) -> Caller:
        if self._key and not secrets.compare_digest((token or "").encode(), self._key.encode()):
            raise Unauthorized(
                "This server needs its key: send `Authorization: Bearer <key>`, "
                "or set TAMIS_API_KEY for the CLI and the SDK."
            )
        return Caller()

    def context_for(self, owner: Owner) -> Context:
        return Context(owner.account)
