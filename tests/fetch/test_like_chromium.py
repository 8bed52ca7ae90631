"""What Chromium loads, Tamis loads: the same raw replies are served to both."""

import asyncio
import re
import shutil

from playwright.async_api import async_playwright

from support.browsers import browser_settings
from support.fetchers import get
from support.odd_replies import REPLIES, TEXT, OddServer
from tamis.contract.errors import FetchFailed, TargetError

# The deliberate differences, which docs/networks.md lists too.
# Chromium shows part of the page. Tamis fails.
CUT = {name for name in REPLIES if name.startswith("cut ")}
# Chromium shows part of the page. Tamis reads the rest.
READ_ON = {
    "a length in characters", "a length in characters, kept alive", "a short length for gzip",
    "gzip members", "a drip", "chunks in HTTP/1.0",
}  # fmt: skip
# Chromium shows the body. Tamis gives the status as an error.
NOT_A_SUCCESS = {"an error with a page", "redirect to nowhere"}

SHOW_EACH = """async (urls) => {
  const show = (src) => new Promise((resolve) => {
    const frame = Object.assign(document.createElement("iframe"), { src, hidden: true });
    const text = () => frame.contentDocument?.body?.textContent ?? "";
    let looks = 0; // a page that was cut never counts as loaded
    const hasBegun = () => frame.contentDocument?.URL === src;
    const timer = setInterval(() => hasBegun() && ++looks > 10 && frame.onload(), 100);
    frame.onload = () => {
      resolve(text());
      clearInterval(timer);
      frame.remove();
    };
    document.body.append(frame);
  });
  const texts = [], waiting = urls.entries();
  await Promise.all([1, 2, 3, 4].map(async () => {
    for (const [index, url] of waiting) texts[index] = await show(url);
  }));
  return texts;
}"""


def extent(text):
    return "whole" if text.strip() == TEXT else "part" if "Caf" in text else "nothing"


async def in_chromium(urls, blank):
    """The text that each shows, in a frame of a page of the same origin."""
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    async with async_playwright() as playwright:
        program = shutil.which("chromium")
        browser = await playwright.chromium.launch(executable_path=program, args=flags)
        page = await browser.new_page()
        await page.goto(blank)
        texts = await asyncio.wait_for(page.evaluate(SHOW_EACH, urls), 180)
        await browser.close()
    return map(extent, texts)


async def in_tamis(fetcher, url):
    try:
        page = await get(fetcher, url)
    except (FetchFailed, TargetError):
        return "nothing"
    return extent(re.sub(r"<[^>]*>", "", page.body.decode(errors="replace"))) + (
        "" if page.source.is_html and b"Caf" in page.body else ", as a success"
    )


async def test_what_chromium_loads_tamis_loads(start):
    browser_settings("chromium")
    fetcher = await start()
    with OddServer() as server:
        urls = [server.url(name) for name in REPLIES]
        found = await asyncio.gather(*(in_tamis(fetcher, url) for url in urls))
        tamis = dict(zip(REPLIES, found, strict=True))
        chromium = dict(zip(REPLIES, await in_chromium(urls, server.url("plain")), strict=True))

    def expected(name):
        if name in CUT | NOT_A_SUCCESS:
            return {"nothing"}
        if name in READ_ON or chromium[name] == "whole":
            return {"whole"}
        return {"whole", "nothing"}

    wrong = {n: (chromium[n], tamis[n]) for n in REPLIES if tamis[n] not in expected(n)}
    assert wrong == {}
    assert all(chromium[name] != "whole" for name in CUT)
    assert sum(shown == "whole" for shown in chromium.values()) > 110
