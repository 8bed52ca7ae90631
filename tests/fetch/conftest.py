import pytest

from support.fetchers import fetchers


@pytest.fixture
async def start(home):
    async with fetchers(home) as start:
        yield start
