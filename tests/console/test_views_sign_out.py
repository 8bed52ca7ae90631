"""One user's work does not outlive Sign out."""

import pytest
from playwright.sync_api import expect

from support.accounts import HOSTED, PASSWORD
from support.console import press, tab, visit
from support.service import Service

STORED = "[localStorage, sessionStorage].flatMap(Object.keys).sort()"
WORK = "[localStorage, sessionStorage].map((storage) => storage.getItem('tamis.work'))"


@pytest.fixture(scope="module")
def tamis(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("hosted") / "home", **HOSTED) as service:
        for name in ("ada", "bob"):
            account = {"email": f"{name}@mail.example", "password": PASSWORD}
            assert service.http.post("/v1/auth/register", json=account).is_success
        yield service


def sign_in(page, name):
    form = tab(page, "Sign in")
    form.get_by_label("Email").fill(f"{name}@mail.example")
    form.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.locator(".who")).to_contain_text(name)


def leave_work(page):
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    page.evaluate("[localStorage, sessionStorage].map((s) => s.setItem('tamis.work', 'secret'))")


def test_other_tabs_back_and_the_address_keep_nothing(page, tamis, site):
    site["/"] = "<h1>Pay here</h1>"
    page.goto(f"{tamis.url}/#/jobs?secret")
    sign_in(page, "ada")
    press(page, "Switch theme")
    page.goto(f"{tamis.url}/#/watches?secret")
    expect(page.get_by_role("heading", level=1)).to_have_text("Watches")
    idle, away = page.context.new_page(), page.context.new_page()
    for one in (idle, away):
        one.goto(f"{tamis.url}/#/requests?secret")
        leave_work(one)
    away.goto(site.url)
    leave_work(page)

    press(page, "Sign out")
    for one in (page, idle):
        expect(one.get_by_role("tab", name="Sign in")).to_be_visible()
        assert one.evaluate(STORED) == ["tamis.theme"] and "secret" not in one.url
    sign_in(page, "bob")
    page.go_back()
    away.go_back()
    for one in (page, idle, away):
        expect(one.locator(".who")).to_contain_text("bob")
        assert one.evaluate(WORK) == [None, None] and "secret" not in one.url


def test_work_outlives_an_expired_sign_in_for_its_owner_alone(page, tamis):
    page.goto(f"{tamis.url}/#/jobs")
    sign_in(page, "ada")
    leave_work(page)
    for name, work, view in (("ada", "secret", "Watches"), ("bob", None, "Playground")):
        visit(page, "Jobs")
        key = page.evaluate("localStorage.getItem('tamis.key')")
        tamis.http.post("/v1/auth/logout", headers={"Authorization": f"Bearer {key}"})
        page.get_by_role("link", name="Watches").click()
        sign_in(page, name)
        expect(page).to_have_title(f"{view} · Tamis")
        assert page.evaluate(WORK) == [work, work]
