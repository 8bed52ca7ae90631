"""The one small thing that a request carries all the way down."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from tamis.contract.advice import advised
from tamis.contract.errors import Timeout

LOCAL_ACCOUNT = "local"

PaidStep = Literal["model", "residential_http", "residential_browser"]


@dataclass
class Charge:
    """A reservation. It is released unless the step says that it delivered."""

    earned: bool = False


class Meter:
    """Gates and counts the steps that can cost credits. This one charges nothing."""

    spent = Decimal(0)
    tokens = 0  # of the model's, whether or not they were charged for

    @asynccontextmanager
    async def reserve(self, step: PaidStep) -> AsyncIterator[Charge]:
        """Raises `CreditsRequired` or `Forbidden` if the caller may not take this step."""
        yield Charge()


@dataclass
class Context:
    account: str = LOCAL_ACCOUNT
    meter: Meter = field(default_factory=Meter)
    progress: Callable[[str], None] = lambda stage: None
    deadline: float = float("inf")  # on the clock of `time.monotonic`
    is_background: bool = False  # a job's or a watch's: nobody is waiting for it
    may_be_other_kind: bool = False  # a crawl came upon the page, so it need not have the fields
    turns: list[str] = field(default_factory=list)  # origins waited for; copies share the list

    @property
    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    @asynccontextmanager
    async def within(self, milliseconds: int) -> AsyncIterator[None]:
        """Cancel the block at the deadline. An earlier deadline, already set, still holds."""
        outer = self.deadline
        self.deadline = min(outer, time.monotonic() + milliseconds / 1000)
        try:
            async with asyncio.timeout(self.remaining):
                yield
        except TimeoutError:
            raise Timeout(
                advised(f"The deadline of {milliseconds} ms passed.", "more_time")
            ) from None
        finally:
            self.deadline = outer
