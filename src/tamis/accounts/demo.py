"""`/v1/demo`: a scrape for someone with no account."""

from tamis.accounts.limits import Allowances
from tamis.accounts.meter import NoCredit
from tamis.context import Context
from tamis.contract.errors import Forbidden
from tamis.contract.scrape import ScrapeRequest
from tamis.settings.accounts import AccountSettings
from tamis.store.database import Database

DEMO_ACCOUNT = "demo"
# A page given whole could teach the shared extractors something false about its site.
_REFUSED = ("headers", "cookies", "login", "actions", "country", "html", "file")


class Demo:
    def __init__(self, settings: AccountSettings, database: Database) -> None:
        self._settings = settings
        self._allowances = Allowances(database)

    async def admit(self, request: ScrapeRequest, address: str) -> tuple[Context, ScrapeRequest]:
        refused = [name for name in _REFUSED if getattr(request, name) not in (None, {}, [])]
        refused += ["compiler: model"] if request.compiler == "model" else []
        if refused:
            raise Forbidden(f"The demo does not take {', '.join(refused)}. Register for a key.")
        settings = self._settings
        limits = {f"demo {address}": settings.demo_per_address, "demo": settings.demo_per_day}
        await self._allowances.spend("demo requests today", 86400, limits)
        bounded = {"compiler": "free", "timeout_ms": min(request.timeout_ms, 30_000)}
        return Context(DEMO_ACCOUNT, NoCredit()), request.model_copy(update=bounded)
