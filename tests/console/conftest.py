import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.service import Service

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
_PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def tamis(tmp_path_factory):
    """Not the shared server: these tests leave extractors, jobs and watches behind."""
    with Service(tmp_path_factory.mktemp("console") / "home") as service:
        yield service


# Playwright's loop runs in this thread, so it must end before another module's async tests.
@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def page(chromium):
    """A tab, which fails its test on any script error or breach of the content policy."""
    context = chromium.new_context(
        viewport={"width": 1360, "height": 860}, permissions=["clipboard-read", "clipboard-write"]
    )
    context.set_default_timeout(_PATIENCE_MS)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    yield tab
    context.close()
    assert not faults
