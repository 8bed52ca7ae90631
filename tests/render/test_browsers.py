"""One suite, which each browser passes alone."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from support.browsers import (
    browser_processes,
    browser_settings,
    library,
    script,
    shell,
    websocket,
)
from support.service import Service, wait_until
from support.site import Page, redirect
from support.tls import Authority

PRODUCTS = Page(json.dumps(["Kettle", "Teapot"]), headers={"Content-Type": "application/json"})


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ca"))


@pytest.fixture(scope="module", params=["lightpanda", "chromium"])
def tamis(request, tmp_path_factory, authority):
    limits = {"TAMIS_RENDER_MEMORY_MIB": "300", "TAMIS_RENDER_DOWNLOAD_MIB": "4"}
    settings = browser_settings(request.param) | limits | {"TAMIS_CA_FILE": str(authority.file)}
    with Service(tmp_path_factory.mktemp("render") / "home", **settings, NO_PROXY="*") as service:
        service.browser = request.param
        yield service


def text_of(tamis, url, **options):
    reply = tamis.scrape(url, formats=["text"], onlyMainContent=False, **options)
    assert "error" not in reply, reply
    assert reply["meta"]["browser"] == tamis.browser
    assert reply["meta"]["egress"] == "direct/browser"
    return " ".join(reply["text"].split())


def test_a_react_app_over_https_reuses_its_scripts(tamis, new_site, authority):
    site = new_site(tls=authority.context())
    site["/react.js"], site["/dom.js"] = library("react"), library("react-dom")
    site["/products"] = PRODUCTS
    site["/"] = """<div id="root"></div><script src="/react.js"></script>
    <script src="/dom.js"></script><script>
    const h = React.createElement;
    function App() {
      const [names, setNames] = React.useState([]), [query, setQuery] = React.useState("");
      React.useEffect(() => { fetch("/products").then((r) => r.json()).then(setNames) }, []);
      return h("div", null, h("input", {value: query, onChange: (e) => setQuery(e.target.value)}),
        names.filter((name) => name.includes(query)).map((name) => h("p", {key: name}, name)));
    }
    ReactDOM.createRoot(document.getElementById("root")).render(h(App))</script>"""
    assert text_of(tamis, site.url) == "Kettle Teapot"
    assert len(site.hits("/")) == 1
    typing = [{"type": "type", "selector": "input", "text": "Tea"}]
    assert text_of(tamis, site.url, actions=typing) == "Teapot"
    assert len(site.hits("/react.js")) == 1
    assert {visit.headers["User-Agent"][:6] for visit in site.visits} == {"Tamis/"}


def test_a_vue_app_routes_by_its_fragment_and_takes_a_click(tamis, site):
    site["/vue.js"], site["/products"] = library("vue"), PRODUCTS
    site["/"] = """<div id="app"><p>{{ route }}</p><p v-for="name in names">{{ name }}</p>
    <a id="more" @click="load"></a></div><script src="/vue.js"></script><script>
    Vue.createApp({data: () => ({names: [], route: location.hash.slice(2)}), methods: {
      async load() { this.names = await (await fetch("/products")).json() }}}).mount("#app")
    </script>"""
    assert text_of(tamis, site.url + "/#/sale") == "sale"
    click = [{"type": "click", "selector": "#more"}]
    assert text_of(tamis, site.url + "/#/all", actions=click) == "all Kettle Teapot"


def test_it_waits_for_short_timers_and_their_requests(tamis, site):
    site["/late"] = Page("arrived", delay=0.3)
    site["/app.js"] = script("import {word} from './word.js'; document.body.append(word)")
    site["/word.js"] = script("export const word = 'module'")
    site["/"] = shell(
        """show('first');
        setTimeout(() => fetch('/late').then((r) => r.text()).then(show), 400);
        setTimeout(() => show('never'), 60000); setInterval(() => {}, 50);
        (function poll() { setTimeout(poll, 20) })(); alert('hello')""",
        "<script type=module src=/app.js></script>",
    )
    assert text_of(tamis, site.url) == "first arrived module"


def test_waits(tamis, site):
    """Side by side, since each of these is mostly spent waiting."""
    site["/"] = shell("""show('early'); let ticks = 0;
        setInterval(() => ++ticks == 6 && (root.innerHTML = '<p id=late>late</p>'), 100)""")
    site["/empty"] = shell("setTimeout(() => show('at last'), 3100)")
    waits = [
        {"waitForSelector": "#late"},
        {"waitForMs": 1000},
        {"actions": [{"type": "wait", "selector": "#late"}]},
    ]
    with ThreadPoolExecutor(3) as pool:
        empty = pool.submit(text_of, tamis, site.url + "/empty")
        absent = pool.submit(tamis.scrape, site.url, waitForSelector="#absent", timeoutMs=2000)
        assert [text_of(tamis, site.url, **wait) for wait in waits] == ["late"] * 3
    assert empty.result() == "at last"
    assert absent.result()["error"]["code"] == "timeout"


def test_a_bad_selector_or_key_is_refused(tamis, site):
    site["/"] = shell("show('here')")
    assert tamis.scrape(site.url, waitForSelector="p[")["error"]["code"] == "invalid_request"
    press = [{"type": "press", "key": "Hyper"}]
    assert "Hyper" in tamis.scrape(site.url, actions=press)["error"]["message"]


def test_a_form_is_filled_and_its_session_kept(tamis, site):
    site["/"] = "<form method=post action=/enter><input name=who></form>"
    site["/enter"] = Page("", 303, {"Location": "/home", "Set-Cookie": "id=7; HttpOnly"})
    site["/home"] = lambda visit: f"<p>Welcome, {visit.headers['Cookie']}</p>"
    typing = {"type": "type", "selector": "input", "text": "Zoë \"'"}
    reply = tamis.scrape(site.url, actions=[typing, {"type": "press", "key": "Enter"}])
    assert "Welcome, id=7" in reply["markdown"]
    assert reply["finalUrl"] == f"{site.url}/home"
    assert site.hits("/enter")[0].body == b"who=Zo%C3%AB+%22%27"


def test_scrolling_loads_more(tamis, site):
    site["/"] = shell(
        "show('top'); addEventListener('scroll', () => show('more'), {once: true})",
        "<div style='height: 5000px'></div>",
    )
    assert text_of(tamis, site.url, actions=[{"type": "scroll"}]) == "top more"


def test_shadow_dom_is_read(tamis, site):
    site["/"] = shell(
        """const card = document.querySelector('x-card').attachShadow({mode: 'closed'});
        card.innerHTML = '<p>a &lt;b&gt;</p><p><slot></slot></p><p id=inner></p>';
        card.querySelector('#inner').attachShadow({mode: 'open'}).innerHTML = '<i>deep</i>'""",
        "<x-card>slotted</x-card>",
    )
    assert text_of(tamis, site.url, waitForSelector="i") == "a <b> slotted deep"


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_declarative_shadow_dom_is_read(tamis, site, mode):
    site["/"] = (
        f'<x-card><template shadowrootmode="{mode}"><p>Leaves at <slot name=at></slot> sharp</p>'
        "</template><b slot=at>six</b></x-card>"
    )
    assert text_of(tamis, site.url, render="always") == "Leaves at six sharp"
    assert tamis.scrape(site.url, render="never")["markdown"] == "Leaves at **six** sharp"


def test_a_frame_of_the_same_origin_is_read_in_place(tamis, site):
    site["/"] = "<nav>Cafe</nav><iframe src=/menu/today></iframe>"
    site["/menu/today"] = "<h2>Soup</h2><a href=more>More</a>"
    site["/wall"] = "<h1>Access denied</h1>"
    site["/old"] = "<frameset><frame src=/menu/today><frame src=/wall><frame src=/gone></frameset>"
    for path in ("/", "/old") if tamis.browser == "chromium" else ("/",):  # it alone has framesets
        text = tamis.scrape(site.url + path)["markdown"]
        assert text.startswith(f"## Soup\n\n[More]({site.url}/menu/more)")
        assert "denied" not in text and "found" not in text


def test_a_legacy_encoding_survives(tamis, site):
    body = shell("show('Crème brûlée')").encode("cp1252")
    site["/"] = Page(body, headers={"Content-Type": "text/html; charset=windows-1252"})
    assert text_of(tamis, site.url) == "Crème brûlée"


def test_cookies_work_and_every_render_starts_fresh(tamis, site):
    site["/echo"] = lambda visit: visit.headers["Cookie"]
    page = shell("""show(`[${localStorage.seen}|${document.cookie}]`); localStorage.seen = 1;
        document.cookie = 'b=2'; fetch('/echo').then((r) => r.text()).then(show)""")
    site["/"] = Page(page, headers={"Set-Cookie": "a=1"})
    for _ in range(2):
        assert text_of(tamis, site.url, maxAgeMs=0) == "[undefined|a=1] a=1; b=2"


def test_credentials_stay_on_their_origin(tamis, site, new_site):
    other = new_site()
    other.fallback = Page("other", headers={"Access-Control-Allow-Origin": "*"})
    other["/ws"] = websocket("hi")
    site["/echo"] = lambda visit: f"{visit.headers['X-Key']} {visit.headers['Cookie']}"
    site["/away"] = redirect(f"{other.url}/redirected")
    site["/"] = shell(
        f"""show(document.cookie); new WebSocket('ws://127.0.0.1:{other.port}/ws');
        (async () => {{ for (const url of ['/echo', '/away', '{other.url}/direct'])
            show(await (await fetch(url)).text()) }})()""",
        f"<iframe src='{other.url}/frame'></iframe>",
    )
    text = text_of(tamis, site.url, headers={"X-Key": "secret"}, cookies={"id": "secret"})
    assert text == "id=secret secret id=secret other other"
    assert {"/redirected", "/direct", "/frame", "/ws"} <= {visit.path for visit in other.visits}
    assert not [visit for visit in other.visits if "secret" in str(visit.headers)]


def test_a_socket_to_an_allowed_site_works(tamis, site):
    site["/ws"] = websocket("pushed")
    site["/"] = shell("new WebSocket(`ws://${location.host}/ws`).onmessage = (e) => show(e.data)")
    assert text_of(tamis, site.url) == "pushed"


def test_nothing_reaches_a_site_outside_the_allowed_networks(tamis, site, new_site):
    closed = new_site("127.0.0.2")
    closed.fallback = "private"
    at = closed.url
    site["/bounce"] = redirect(f"{at}/bounced")
    site["/worker.js"] = script(f"fetch('{at}/worker'); new WebSocket('ws{at[4:]}/worker')")
    site["/frame"] = f"<script>fetch('{at}/from-frame')</script>"
    site["/"] = shell(
        f"""show('done');
        for (const attempt of [
            () => fetch('{at}/fetch'), () => fetch('/bounce'), () => import('{at}/module.js'),
            () => new WebSocket('ws{at[4:]}/ws'), () => new EventSource('{at}/events'),
            () => navigator.sendBeacon('{at}/beacon'), () => new Worker('/worker.js'),
            () => open('{at}/popup'),
        ]) try {{ attempt() }} catch {{}}""",
        f"""<script src="{at}/s.js"></script><img src="{at}/i.png"><iframe src="{at}/f"></iframe>
        <iframe src=/bounce></iframe><iframe src=/frame sandbox=allow-scripts></iframe>
        <link rel=stylesheet href="{at}/s.css"><link rel=prefetch href="{at}/next">""",
    )
    assert text_of(tamis, site.url, waitForMs=200) == "done"
    assert site.hits("/bounce")
    site["/leave"] = shell(f"location.href = '{at}/'")
    assert tamis.scrape(site.url + "/leave")["error"]["code"] == "unsafe_url"
    assert not closed.visits


def test_a_page_cannot_open_a_file(tamis, site, tmp_path):
    (tmp_path / "own.html").write_text("<p>confidential</p>")
    address = (tmp_path / "own.html").as_uri()
    site["/"] = shell(f"""show('here'); fetch('{address}').then((r) => r.text()).then(show);
        setTimeout(() => location.href = '{address}', 50)""")
    assert "confidential" not in str(tamis.scrape(site.url, formats=["rawHtml"]))


def test_a_script_that_navigates_is_under_every_rule(tamis, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/wall"] = Page("error code: 1020", 403, {"Server": "cloudflare"})
    expected = {"/private": "robots_disallowed", "/gone": "target_error", "/wall": "blocked"}
    for path, code in expected.items():
        site[f"/to{path}"] = shell(f"location.href = '{path}'")
        assert tamis.scrape(f"{site.url}/to{path}")["error"]["code"] == code
    assert not site.hits("/private")
    site["/again"] = shell("location.reload()")
    assert "redirected" in tamis.scrape(site.url + "/again")["error"]["message"]


def test_media_and_fonts_are_not_loaded(tamis, site):
    site["/"] = shell(
        "show('words')",
        """<img src=/a.png><video src=/a.mp4 autoplay></video>
        <style>@font-face {font-family: f; src: url(/a.woff2)} div {font-family: f}</style>""",
    )
    assert text_of(tamis, site.url) == "words"
    assert {visit.path for visit in site.visits} == {"/robots.txt", "/"}


@pytest.mark.parametrize(
    ("code", "timeout_ms", "error"),
    [
        ("for (;;) {}", 2000, "timeout"),
        ("const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1))", 60_000, "too_large"),
        ("(async () => { for (;;) await (await fetch('/big')).text() })()", 60_000, "too_large"),
    ],
)
def test_a_runaway_page_costs_one_request(tamis, site, code, timeout_ms, error):
    site["/big"], site["/"], site["/next"] = "x" * 1_500_000, shell(code), shell("show('fine')")
    assert tamis.scrape(site.url, timeoutMs=timeout_ms)["error"]["code"] == error
    assert text_of(tamis, site.url + "/next") == "fine"

    def is_idle():
        with suppress(psutil.NoSuchProcess):  # one ended while it was measured: look again
            return all(process.cpu_percent(0.02) < 30 for process in browser_processes(tamis))

    wait_until(is_idle)


@pytest.mark.parametrize(
    "code",
    [
        "fetch('/word').then((r) => r.text()).then((w) => new Promise((go) => go(later(w))))",
        "const word = await (await fetch('/word')).text(); return later(word) // done",
        "await (later('second'))",
        "async () => { await later('second') };",
    ],
)
def test_a_script_is_awaited(tamis, site, code):
    site["/word"] = "second"
    # Too long a chain of timers to be waited for on its own account.
    site["/"] = shell("""show('first'); async function later(word) {
      const tick = (n, go) => n ? setTimeout(() => tick(n - 1, go), 20) : go();
      await new Promise((go) => tick(25, go)); show(word); return window }""")
    assert text_of(tamis, site.url, actions=[{"type": "script", "script": code}]) == "first second"


@pytest.mark.parametrize(
    ("code", "kind", "said"),
    [
        ("Promise.reject(new RangeError('no stock'))", "invalid_request", "RangeError: no stock"),
        ("throw 'plain words'", "invalid_request", "plain words"),
        ("let = = 1", "invalid_request", "SyntaxError"),
        ("new Promise(() => {})", "timeout", "had not finished"),
    ],
)
def test_a_script_that_fails_is_named(tamis, site, code, kind, said):
    site["/"] = shell("show('first')")
    actions = [{"type": "wait", "ms": 1}, {"type": "script", "script": code}]
    timeout_ms = 4000 if kind == "timeout" else 30_000
    error = tamis.scrape(site.url, actions=actions, timeoutMs=timeout_ms)["error"]
    assert (error["code"], error["message"][:10]) == (kind, "actions.1:")
    assert said in error["message"]


def test_a_script_may_go_to_another_page_but_not_past_the_guard(tamis, site, new_site):
    barred = new_site(host="127.0.0.2")
    site["/"], site["/next"] = shell("show('first')"), shell("show('second')")
    code = (
        f"await fetch('{barred.url}').catch(() => location = '/next'); await new Promise(Boolean)"
    )
    assert text_of(tamis, site.url, actions=[{"type": "script", "script": code}]) == "second"
    assert not barred.visits


def test_a_route_is_rendered_though_the_page_is_no_shell(tamis, site):
    welcome = "<p>These pages explain how to set the kettle up, and how to look after it.</p>" * 4
    site["/"] = shell("show(location.hash)", welcome)
    assert text_of(tamis, site.url + "/#!/descaling").startswith("#!/descaling")


def test_links_survive_frames_and_a_legacy_encoding(tamis, site):
    if tamis.browser == "chromium":  # it alone has framesets
        site["/"] = "<frameset><frame src=/menu><frame src=/text><frame src=/gone></frameset>"
        site["/menu"] = "<img usemap=#m><map name=m><area href=north></map>"
        site["/text"] = "<h1>Welcome</h1>"
        assert tamis.scrape(site.url, formats=["links"])["links"] == [
            f"{site.url}/north",
            f"{site.url}/gone",
        ]
    body = shell("show('Tea')", "<a href='?q=é'>Thé</a>").encode("cp1252")
    site["/old"] = Page(body, headers={"Content-Type": "text/html; charset=windows-1252"})
    reply = tamis.scrape(site.url + "/old", formats=["links"], render="always")
    assert reply["links"] == [f"{site.url}/old?q=%E9"]
