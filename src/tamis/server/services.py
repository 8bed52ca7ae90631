"""What routes are handed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from starlette.requests import Request

from tamis.context import Context
from tamis.engine.admission import Admission
from tamis.engine.assembly import Engine
from tamis.server.auth import Authenticator, Caller
from tamis.settings import Settings
from tamis.store.database import Database


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    engine: Engine
    admission: Admission
    authenticator: Authenticator
    instance: str  # tells this server from another that took over its port


@dataclass(frozen=True, slots=True)
class Visit:
    """One authorised request."""

    services: Services
    caller: Caller
    context: Context

    @asynccontextmanager
    async def admitted(self, timeout_ms: int) -> AsyncIterator[None]:
        """For work that fetches or computes. The time spent queueing counts."""
        async with (
            self.context.within(timeout_ms),
            self.caller.turn(),
            self.services.admission.slot(),
        ):
            yield


def services_of(request: Request) -> Services:
    services: Services = request.scope["state"]["services"]
    return services


def authorise(request: Request, scope: str) -> Visit:
    caller: Caller = request.scope["state"]["caller"]
    return Visit(services_of(request), caller, caller.context(scope))
