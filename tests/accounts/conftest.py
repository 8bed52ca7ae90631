import pytest

from support.accounts import HOSTED
from support.service import Service


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def hosted(request, tmp_path_factory):
    """A hosted server on each database, with its module's `hosted_settings`."""
    settings = HOSTED | request.getfixturevalue("hosted_settings")
    if request.param == "postgres":
        settings["TAMIS_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    with Service(tmp_path_factory.mktemp("hosted") / "home", **settings) as service:
        yield service


@pytest.fixture(scope="module")
def hosted_settings():
    return {}
