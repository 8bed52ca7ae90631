"""Bounds the work that the service takes on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tamis.contract.errors import Overloaded


class Admission:
    def __init__(self, running: int, waiting: int) -> None:
        self._slots = asyncio.Semaphore(running)
        self._capacity = running + waiting
        self.admitted = 0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        if self.admitted >= self._capacity:
            raise Overloaded("The queue is full. Try again in a moment.", {"retryAfter": 1})
        self.admitted += 1
        try:
            async with self._slots:
                yield
        finally:
            self.admitted -= 1
