"""Login forms and default pages, in the shapes that common software gives them."""

import pytest

from support.fetchers import get
from support.site import redirect
from tamis.contract.errors import Blocked
from tamis.fetch.classify import classify
from tamis.page.document import Page
from tamis.page.forms import login_form
from tamis.page.source import Source

FIELDS = "<label>Name</label><input name=u><label>Secret</label><input type=password name=p>"
FORM = f"<form method=post>{FIELDS}<input type=submit value=OK></form>"
PROSE = "<p>The kettle boils a litre of water in three minutes, and switches itself off.</p>"


def source(html, url="https://shop.example/page"):
    return Source(html.encode(), "text/html; charset=utf-8", url)


@pytest.mark.parametrize(
    "html",
    [
        FORM,
        f"<title>Shop -</title><form method=post><h1>Shop</h1>{FIELDS}</form><script></script>",
        f"<title>Log In ‹ Blog — WordPress</title><h1>Blog</h1>{FORM}<a href=/>Back</a>",
        f"<nav><a href=/>Home</a></nav><h2>Log in</h2>{FORM}<a href=/u>Sign up</a>",
        f"<title>Anmeldung bei Firma</title><h1>Bei Ihrem Konto anmelden</h1>{FORM}{PROSE}",
        f"<title>会員ログイン</title>{FORM}{PROSE}",
        f"<h1>Witaj</h1><p>Zaloguj się, aby zobaczyć ceny hurtowe i historię zamówień.</p>{FORM}",
        f"<title>Sign in | Shop</title>{PROSE}<aside>{FORM}</aside>",
        f"<table><form method=post><tr><td>{FIELDS}</td></tr></form></table>",
    ],
)  # fmt: skip
def test_a_login_page(html):
    assert classify(source(html)).kind == "login_required"


@pytest.mark.parametrize(
    "html",
    [
        f"<header>{FORM}</header><h1>Kettle</h1><p>Steel.</p>",
        f"<div id=sidebar>{FORM}</div><h2>Kettle</h2>",
        f"<header><h1>Log in</h1>{FORM}</header><h2>Kettle</h2>{PROSE}",
        f"<div>{FORM}</div><h1>Kettle</h1><p>Steel.</p>",
        f"<h1>Kettle</h1><p>£47</p><p>Log in to review it.</p>{FORM}",
        f"<h1>Kettle</h1>{PROSE}{FORM}",
        f"<h1>Kettle</h1><div style='display:none'>{FORM}</div>",
        f"<title>Login forms explained</title>{PROSE * 30}{FORM}",
        f"<form>{FIELDS}<input type=password name=again><button>Register</button></form>",
        f"<form>{FIELDS}<h2>Kettles</h2>{PROSE * 5}</form>",
        f"<article><h1>Welcome to nginx!</h1>{PROSE}</article>",
        f"<h1>It works!</h1>{PROSE * 6}",
        "<nav><a href=/>Home</a></nav><h1>Maintenance</h1><p>We service boilers.</p>",
    ],
)
def test_an_ordinary_page(html):
    assert classify(source(html)).kind == "ok"


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1>{PROSE * 3}",
        "<html><body><h1>It works!</h1></body></html>",
        f"<title>Apache2 Ubuntu Default Page: It works</title>{PROSE * 50}",
        f"<title>Test Page for the Nginx HTTP Server on Fedora</title>{PROSE * 9}",
        "<title>IIS Windows Server</title><a href=/x><img src=iisstart.png></a>",
        f"<title>kettles.example is for sale | Registrar</title>{PROSE}",
        "<title>Maintenance</title><h1>Briefly unavailable for scheduled maintenance.</h1>",
        "<h1>Site en maintenance</h1>",
    ],
)
def test_a_default_page(html):
    assert classify(source(html)).kind == "error_page"


@pytest.mark.parametrize(
    ("target", "html"),
    [
        ("/dashboard/login/?next=/orders", FORM),
        ("/wp-login.php?redirect_to=%2Forders", FORM + PROSE * 40),
        ("/index.php?page=login", FORM),
        ("/tili?next=/orders", FORM + PROSE * 3),
        ("/users/sign_in", "<form><input type=email name=user><button>Continue</button></form>"),
        ("/login?return_to=/orders", "<a href=/sso>Continue with your company's account</a>"),
    ],
)
async def test_a_redirect_to_a_login_is_a_block(start, site, target, html):
    fetcher, site.fallback = await start(), redirect(target)
    site[target], site["/robots.txt"] = html, ""
    for path in ("/orders", "/blog/login-tips", "/index.php?page=orders"):
        with pytest.raises(Blocked, match="`login`") as refusal:
            await get(fetcher, site.url + path)
        assert refusal.value.details["class"] == "login_required"


async def test_a_redirect_to_a_page_with_a_login_box_is_none(start, site):
    site["/old"] = redirect("/new?from=old")
    site["/new?from=old"] = f"<header>{FORM}</header><h1>Kettle</h1>{PROSE}"
    assert (await get(await start(), f"{site.url}/old")).kind == "ok"


def test_the_login_form_is_told_from_its_neighbours_and_sent_whole():
    html = """
    <form><input name=q><button>Search</button></form>
    <form><input name=new><input type=password name=first><button>Sign up</button></form>
    <form method=post id=f>
      <input type=hidden name=csrf value=abc><input name=email style="display:none">
      <input name=company value=acme><input name=who autocomplete=username>
      <input type=password name=secret><input type=checkbox name=stay checked>
      <input type=checkbox name=news><input name=off disabled>
      <select name=realm><option>a<option selected>b</select>
      <button name=forgot>Forgot it?</button>
    </form><button form=f name=do value=in>Log in</button>"""
    assert login_form(Page(source(html))).entries("ada", "pw") == [
        ("csrf", "abc"), ("email", ""), ("company", "acme"), ("who", "ada"), ("secret", "pw"),
        ("stay", "on"), ("realm", "b"), ("do", "in"),
    ]  # fmt: skip
