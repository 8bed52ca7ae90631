import asyncio
import itertools
import json
from urllib.parse import parse_qsl

import pytest

from support.browsers import browser_settings
from support.fetchers import get
from support.members import FIELDS, LOG_IN, LOG_OUT, PASSWORD, USERNAME, Members, cookies_of
from support.site import Page, redirect
from tamis.context import Context
from tamis.contract import errors
from tamis.contract.scrape import Login
from tamis.fetch.messages import Rendering

PUBLIC = f"<nav>{LOG_IN}</nav><h1>Members</h1><p>Prices are for members.</p>"


@pytest.fixture
def club(site):
    return Members(site)


@pytest.fixture
async def fetcher(start):
    return await start(TAMIS_BROWSERS="none")


async def read(fetcher, club, path="/a", **options):
    page = await get(fetcher, club.url + path, login=Login.checked(club.login), **options)
    return page.body.decode()


async def read_many(fetcher, club, count=12):
    pages = (read(fetcher, club, f"/{number}") for number in range(count))
    return await asyncio.gather(*pages, return_exceptions=True)


def are_private(pages):
    return all(f"Private notes at /{number}." in str(page) for number, page in enumerate(pages))


async def test_one_login_serves_many_pages_and_no_other_account(fetcher, club):
    assert are_private(await read_many(fetcher, club))
    assert len(club.posts) == 1
    assert dict(parse_qsl(club.posts[0].body.decode()))["go"] == "1"
    with pytest.raises(errors.Blocked, match="`login`"):
        await get(fetcher, f"{club.url}/a")
    await read(fetcher, club, context=Context("another"))
    assert len(club.posts) == 2


@pytest.mark.parametrize("menu", [LOG_OUT, ""])
@pytest.mark.parametrize("lapse", ["redirect", "in place", "401", "403", "silent"])
async def test_a_lapsed_session_is_renewed_once(fetcher, site, lapse, menu):
    club = Members(site, menu)
    ways = {"in place": club.form(), "401": Page("No", 401), "403": Page("No", 403)}
    if lapse != "redirect":
        club.anonymous = lambda visit: ways.get(lapse, PUBLIC)
    await read(fetcher, club)
    club.sessions.clear()
    assert are_private(await read_many(fetcher, club))
    assert len(club.posts) == 2


@pytest.mark.parametrize("page", [Page("Not found", 404), "<h1>Members</h1><p>No prices.</p>"])
async def test_a_lapse_shows_even_by_the_missing_logout_link(fetcher, club, page):
    club.anonymous = lambda visit: page
    await read(fetcher, club)
    club.sessions.clear()
    assert are_private(await read_many(fetcher, club))
    assert len(club.posts) == 2


@pytest.mark.parametrize(("menu", "most_logins"), [(LOG_OUT, 1), ("", 2)])
async def test_pages_that_only_look_lapsed_cause_no_loop(fetcher, site, menu, most_logins):
    club = Members(site, menu)
    site["/staff"], site["/admin"], site["/help"] = Page("No", 403), redirect("/enter"), PUBLIC
    for _ in range(4):
        assert "Private" in await read(fetcher, club)
        with pytest.raises(errors.TargetError, match="403"):
            await read(fetcher, club, "/staff")
        with pytest.raises(errors.Blocked, match="even after logging in"):
            await read(fetcher, club, "/admin")
    assert len(club.posts) <= most_logins
    for _ in range(4):
        assert "for members" in await read(fetcher, club, "/help")
    assert len(club.posts) <= most_logins + bool(not menu)


async def test_sessions_that_end_at_once_are_not_renewed_for_ever(fetcher, club):
    def home(visit):
        page = club.answer(visit)
        club.sessions.clear()
        return page

    club.site["/home"] = home
    for _ in range(3):
        with pytest.raises(errors.Blocked) as failure:
            await read(fetcher, club)
        assert failure.value.retryable
    assert len(club.posts) == 3


@pytest.mark.parametrize(
    "refusal",
    [
        None, Page("No", 401), Page("No", 422), redirect("/enter?failed"), redirect("/"),
        "<h1>Error</h1><p>Wrong password.</p>", "<p>Sorry.</p>",
    ],
)  # fmt: skip
@pytest.mark.parametrize("is_silent", [False, True])
async def test_a_wrong_password_is_sent_once(fetcher, club, refusal, is_silent):
    club.password, club.site["/"] = "another", PUBLIC
    if refusal:
        club.refusal = lambda visit: refusal
    if is_silent:
        club.anonymous = lambda visit: PUBLIC
    failures = await read_many(fetcher, club) + await read_many(fetcher, club, 1)
    assert {type(failure) for failure in failures} == {errors.LoginFailed}
    assert not failures[0].retryable and "s3cret" not in json.dumps(failures[0].to_json())
    assert len(club.posts) == 1


async def test_a_login_outlives_a_caller_whose_deadline_passes(fetcher, club):
    club.password, club.refusal = "another", lambda visit: Page("No", 401, delay=0.6)
    with pytest.raises(errors.Timeout):
        await read(fetcher, club, timeout_ms=200)
    with pytest.raises(errors.LoginFailed):
        await read(fetcher, club)
    assert len(club.posts) == 1


@pytest.mark.parametrize(
    ("method", "outage"),
    [("GET", Page("Down", 503)), ("POST", Page("Down", 502)), ("GET", "<h1>It works!</h1>")],
)
async def test_an_outage_is_not_a_wrong_password(fetcher, club, method, outage):
    club.site["/enter"] = lambda visit: outage if visit.method == method else club.answer(visit)
    with pytest.raises(errors.TargetError) as failure:
        await read(fetcher, club)
    assert failure.value.retryable and len(club.posts) == (method == "POST")
    del club.site.pages["/enter"]
    assert "Private" in await read(fetcher, club)


@pytest.mark.parametrize("way", ["action", "307", "form elsewhere", "query"])
async def test_the_password_goes_to_no_other_origin(fetcher, club, new_site, way):
    other = new_site()
    other.fallback = f"<form method=post>{FIELDS}</form>"
    answers = {"307": redirect(other.url, 307), "query": redirect(f"{other.url}/?pw=hunter22")}
    club.login["password"] = "hunter22"
    club.site["/enter"] = {
        "action": f"<form method=post action={other.url}>{FIELDS}</form>",
        "form elsewhere": redirect(other.url),
    }.get(way, lambda visit: answers[way] if visit.method == "POST" else club.form())
    with pytest.raises(errors.LoginFailed, match=other.url):
        await read(fetcher, club)
    assert not any("hunter22" in f"{visit.path} {visit.body}" for visit in other.visits)


async def test_the_session_stays_off_other_ports_and_logout_links(fetcher, club, new_site):
    other = new_site()
    other["/"], club.site["/away"] = "<p>Elsewhere</p>", redirect(other.url)
    assert "Elsewhere" in await read(fetcher, club, "/away")
    assert not other.hits("/")[0].headers["Cookie"]
    for path in ("/accounts/logout/", "/leave"):  # one by its address, and one by its link's text
        with pytest.raises(errors.InvalidRequest, match="log out"):
            await read(fetcher, club, path)
        assert not club.site.hits(path)


@pytest.mark.parametrize("menu", [LOG_OUT, ""])
async def test_a_new_login_that_is_refused_in_silence_lets_no_page_pass(fetcher, site, menu):
    club = Members(site, menu)
    club.anonymous, club.refusal = lambda visit: PUBLIC, lambda visit: "<p>Sorry.</p>"
    await read(fetcher, club)
    club.sessions.clear()
    club.password = "changed"
    assert {type(failure) for failure in await read_many(fetcher, club)} == {errors.LoginFailed}
    assert len(club.posts) == 2


async def test_an_outage_after_the_form_is_not_a_wrong_password(fetcher, club):
    club.site["/enter"] = lambda visit: redirect("/done") if visit.body else club.form()
    club.site["/done"] = lambda visit: (
        Page("Down", 503) if len(club.posts) == 1 else club.admit(redirect("/home"))
    )
    assert "Private" in await read(fetcher, club)


async def test_cookies_that_the_site_rotates_are_kept(fetcher, club):
    def rotate(visit):
        page = Page(club.answer(visit))
        club.sessions.clear()
        return club.admit(page)

    club.site["/a"] = rotate
    for _ in range(5):
        assert "Private" in await read(fetcher, club)
    assert len(club.posts) == 1


async def test_the_form_is_sent_in_its_own_charset(fetcher, club):
    form = club.form()
    form.headers["Content-Type"] = "text/html; charset=iso-8859-1"
    club.form, club.charset = lambda: form, "latin-1"
    assert "Private" in await read(fetcher, club)


async def test_a_form_in_two_steps(fetcher, club):
    club.form = lambda: "<form method=post action=/who><input name=email><button>Next</button>"
    club.site["/who"] = lambda visit: (
        "<form method=post action=/enter><input type=password name=pw>"
        f"<input type=hidden name=email value={dict(parse_qsl(visit.body.decode()))['email']}>"
    )
    assert "Private" in await read(fetcher, club)


async def test_a_page_with_no_form_is_named(fetcher, club):
    club.form = lambda: "<h1>About us</h1><form><input name=q></form>"
    with pytest.raises(errors.LoginFailed, match="No login form"):
        await read(fetcher, club)


APP = """<div id=root></div><script>
const root = document.getElementById("root");
async function show() {
  const reply = await fetch("/api/me", {headers: {token: localStorage.getItem("token") || ""}});
  if (reply.ok) return root.innerHTML = `<button>Sign out</button><p>${await reply.text()}</p>`;
  root.innerHTML = "<h1>Club</h1><input id=u><input id=p type=password><button id=go>Go</button>";
  document.getElementById("go").onclick = async () => {
    const body = JSON.stringify(["u", "p"].map((id) => document.getElementById(id).value));
    const reply = await fetch("API/api/login", {method: "POST", body});
    if (reply.ok) localStorage.setItem("token", await reply.text());
    show();
  };
}
show();
</script>"""
ACTIONS = [
    {"type": "type", "selector": "#u", "text": USERNAME},
    {"type": "type", "selector": "#p", "text": PASSWORD},
    {"type": "click", "selector": "#go"},
]


@pytest.fixture
def app(club):
    """It wants an HttpOnly cookie, and a token from local storage."""
    numbers, club.tokens = itertools.count(), set()

    def log_in(visit):
        if json.loads(visit.body) != [USERNAME, club.password]:
            return Page("No", 401)
        club.tokens.add(token := f"t{next(numbers)}")
        return club.admit(Page(token))

    def me(visit):
        is_known = club.knows(visit) and visit.headers["token"] in club.tokens
        return "Private notes" if is_known else Page("No", 401)

    club.site["/api/login"], club.site["/api/me"] = log_in, me
    club.site.fallback = APP.replace("API", "")
    return club


@pytest.mark.parametrize(
    ("browser", "by_actions"), [("lightpanda", False), ("lightpanda", True), ("chromium", False)]
)
async def test_an_app_is_logged_in_to_by_a_browser(start, app, browser, by_actions):
    fetcher = await start(**browser_settings(browser))
    if by_actions:
        app.login = {"url": app.login["url"], "actions": ACTIONS}
    for logins in (1, 1, 2):
        if logins == 2:
            app.sessions.clear()
        assert "<p>Private notes" in await read(fetcher, app, rendering=Rendering())
        assert len(app.posts) == logins
    app.sessions.clear()
    app.password = "changed"
    with pytest.raises(errors.LoginFailed):
        await read(fetcher, app, rendering=Rendering())
    assert len(app.posts) == 3


async def test_a_browser_sends_the_password_once_and_nowhere_else(start, app, new_site):
    fetcher, other = await start(**browser_settings("lightpanda", "chromium")), new_site()
    other.fallback = APP
    wait = {"type": "wait", "selector": "p"}
    app.login, app.password = {"url": app.login["url"], "actions": [*ACTIONS, wait]}, "another"
    with pytest.raises(errors.LoginFailed):
        await read(fetcher, app, timeout_ms=20_000)
    assert len(app.posts) == 1
    app.site["/posts-away"] = APP.replace("API", other.url)
    app.site["/moves-away"] = f"<script>location = '{other.url}'</script>"
    for path in ("/posts-away", "/moves-away"):
        app.login = {"url": app.url + path, "actions": ACTIONS}
        with pytest.raises(errors.LoginFailed, match=other.url):
            await read(fetcher, app)
    assert not any(visit.body for visit in other.visits)


async def test_an_app_whose_menu_outlasts_its_session(start, club):
    fetcher = await start(**browser_settings("lightpanda"))
    club.anonymous, club.site["/never"] = lambda visit: Page("No", 401), Page("No", 401)
    club.site["/a"] = f"""{LOG_OUT}<p id=p></p><script>fetch('/never');
        fetch('/b').then(r => r.text()).then(t => document.getElementById('p').innerHTML = t)
        </script>"""
    for logins in (1, 1, 2):
        if logins == 2:
            club.sessions.clear()
        assert "Private notes at /b" in await read(fetcher, club, rendering=Rendering())
        assert len(club.posts) == logins


async def test_a_render_carries_the_session_of_a_plain_login(start, club):
    fetcher = await start(**browser_settings("chromium"))
    club.site["/a"] = (
        "<p id=p></p><script>fetch('/b').then(r => r.text()).then(t => p.innerHTML = t)</script>"
    )
    assert "Private notes at /b" in await read(fetcher, club, rendering=Rendering())
    assert cookies_of(club.site.hits("/b")[0])["sid"] in club.sessions


async def test_a_login_that_has_worked_gets_one_more_try_when_the_form_comes_back(fetcher, club):
    await read(fetcher, club)
    club.sessions.clear()
    admit, club.admit = (
        club.admit,
        lambda page: Page(status=302, headers=page.headers | {"Set-Cookie": "sid=lost; Path=/"}),
    )
    with pytest.raises(errors.Blocked) as lost:
        await read(fetcher, club)
    assert lost.value.retryable
    club.admit = admit
    assert "Private notes" in await read(fetcher, club)
    assert len(club.posts) == 3


async def test_a_login_scripts_error_does_not_quote_the_password(start, club):
    fetcher = await start(**browser_settings("chromium"))
    script = {"type": "script", "script": "document.querySelector('[value=a s3cret]').click()"}
    club.login = {"url": club.login["url"], "actions": [script]}
    with pytest.raises(errors.InvalidRequest, match=r"login\.actions\.0") as failure:
        await read(fetcher, club)
    assert "s3cret" not in str(failure.value.to_json())
