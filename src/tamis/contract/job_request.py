"""What a job was asked to do."""

from typing import Any

from pydantic import Field

from tamis.contract.base import Reply


class JobRequest(Reply):
    request: dict[str, Any] = Field(description="The body that started it, less its secrets.")
    has_credentials: bool = Field(description="It had headers, cookies, a login or actions.")
    has_webhook: bool
