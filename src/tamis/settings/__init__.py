"""Every setting, read from `TAMIS_*` variables or the flags of `tamis serve`."""

from typing import Any

from pydantic import ValidationError

from tamis.contract.errors import InvalidRequest
from tamis.settings.accounts import AccountSettings
from tamis.settings.compiler import CompilerSettings
from tamis.settings.fetch import FetchSettings
from tamis.settings.jobs import JobSettings
from tamis.settings.search import SearchSettings
from tamis.settings.service import ServiceSettings


class Settings(
    ServiceSettings, FetchSettings, CompilerSettings, JobSettings, SearchSettings, AccountSettings
):
    @property
    def needs_key(self) -> bool:
        return self.accounts or self.api_key is not None


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as invalid:
        faults = [
            "".join(f"TAMIS_{name}: ".upper() for name in fault["loc"][:1])
            + fault["msg"].removeprefix("Value error, ")
            for fault in invalid.errors()
        ]
        raise InvalidRequest("; ".join(faults)) from None
