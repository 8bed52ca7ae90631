"""A site with a login, on loopback."""

import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl, quote

from support.site import Page, redirect

USERNAME, PASSWORD = "ada@example.org", "s3cret & größe"
FIELDS = "<input name=email type=email><input name=pw type=password>"
LOG_IN, LOG_OUT = "<a href=/enter>Log in</a>", "<a href=/leave>Log out</a>"


def cookies_of(visit):
    return {name: c.value for name, c in SimpleCookie(visit.headers.get("Cookie", "")).items()}


class Members:
    """`/enter` is the form, and any other path is private. `anonymous` answers strangers."""

    def __init__(self, site, menu=LOG_OUT):
        self.site, self.url, self.menu = site, site.url, menu
        self.sessions, self.password, self.charset = set(), PASSWORD, "utf-8"
        self.login = {"url": f"{site.url}/enter", "username": USERNAME, "password": PASSWORD}
        self.anonymous = lambda visit: redirect(f"/enter?next={quote(visit.path)}")
        self.refusal = lambda visit: self.form()
        self.form = lambda: Page(
            f"<title>Club</title><form method=post action=/enter>{FIELDS}"
            "<input type=hidden name=token value=t0ken><button name=go value=1>Go</button></form>",
            headers={"Set-Cookie": "token=t0ken; Path=/"},
        )
        site["/robots.txt"] = Page("", 404)
        site["/favicon.ico"] = Page("", 404)
        site.fallback = self.answer

    @property
    def posts(self):
        return [visit for visit in self.site.visits if visit.method == "POST"]

    def knows(self, visit):
        return cookies_of(visit).get("sid") in self.sessions

    def admit(self, page):
        self.sessions.add(sid := secrets.token_hex(8))
        page.headers["Set-Cookie"] = f"sid={sid}; Path=/; HttpOnly"
        return page

    def answer(self, visit):
        if visit.method == "POST":
            sent = dict(parse_qsl(visit.body.decode(), encoding=self.charset))
            is_own = visit.headers["Origin"] == self.url and visit.headers["Referer"]
            if not is_own or sent.get("token") != cookies_of(visit).get("token"):
                return Page("The token is missing.", 403)
            if (sent.get("email"), sent.get("pw")) != (USERNAME, self.password):
                return self.refusal(visit)
            return self.admit(redirect("/home"))
        if visit.path.startswith("/enter"):
            return self.form()
        if not self.knows(visit):
            return self.anonymous(visit)
        return f"<nav>{self.menu}</nav><h1>Members</h1><p>Private notes at {visit.path}.</p>"
