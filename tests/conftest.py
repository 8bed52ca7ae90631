import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from support.postgres import Postgres, find_programs
from support.service import Service
from support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FORBID_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def new_site():
    # Sites stay up to the end: a port used again would be answered from an earlier test's cache.
    with ExitStack() as sites:
        yield lambda *args, **kwargs: sites.enter_context(Site(*args, **kwargs))


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(scope="session")
def tamis(tmp_path_factory):
    """One server with default settings, shared by the tests that need nothing more."""
    with Service(tmp_path_factory.mktemp("shared") / "home") as service:
        yield service


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def serve(home):
    """Starts a server of the test's own: `serve("--flag", TAMIS_NAME="value")`."""
    with ExitStack() as services:
        yield lambda *flags, **env: services.enter_context(Service(home, *flags, **env))


@pytest.fixture(scope="session")
def postgres():
    programs = find_programs()
    if programs is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    with Postgres(programs) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    """The settings for an empty database of each kind: `serve(**store)`."""
    if request.param == "sqlite":
        return {}
    return {"TAMIS_DATABASE_URL": request.getfixturevalue("postgres").new_database()}
