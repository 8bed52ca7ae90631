import asyncio
import json
import sys

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy


async def start_chromium(path):
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--remote-debugging-port=0", "--user-data-dir=profile", "about:blank"]
    browser = await asyncio.create_subprocess_exec(path, *flags, stderr=asyncio.subprocess.PIPE)
    while b"ws://" not in (line := await browser.stderr.readline()):
        pass
    browser.drained = asyncio.create_task(browser.stderr.read())
    return browser, line.split()[-1].decode()


async def main(urls, expect="", at_once=1, chromium=None):
    if chromium:
        browser, address = await start_chromium(chromium)
        config = BrowserConfig(cdp_url=address, create_isolated_context=True, verbose=False)
        crawler = AsyncWebCrawler(config=config)
    else:
        crawler = AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy())
    options = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False)
    slots = asyncio.Semaphore(at_once)

    async def read(url):
        async with slots:
            markdown = (await crawler.arun(url, config=options)).markdown
        return bool(markdown) and expect in markdown

    async with crawler:
        await read(urls[0])
        print("warm", flush=True)
        print("done", sum(await asyncio.gather(*map(read, urls))), flush=True)
        sys.stdin.read()
    if chromium:
        browser.terminate()
        await browser.wait()


asyncio.run(main(**json.loads(input())))
