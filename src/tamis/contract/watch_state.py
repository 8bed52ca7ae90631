"""A watch, with what its last check lost."""

from pydantic import Field

from tamis.contract.base import Reply
from tamis.contract.watches import Watch


class LastCheck(Reply):
    failed: int = Field(0, description="How many of its URLs failed their last check.")
    empty_fields: list[str] = Field([], description="With no value on one of its first 100 URLs.")


class CheckedWatch(Watch):
    last_check: LastCheck


class CheckedWatchList(Reply):
    watches: list[CheckedWatch]
