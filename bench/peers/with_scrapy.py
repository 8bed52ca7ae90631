import json
import sys

import scrapy
from scrapy.crawler import CrawlerProcess

job = json.loads(input())


class Products(scrapy.Spider):
    name = "products"

    def parse(self, response):
        yield {
            "title": response.css("h1.bench-title::text").get(),
            "price": float(response.css("p.bench-price::text").get().lstrip("£")),
            "sku": response.css("td.bench-sku::text").get(),
        }


class Tree(scrapy.Spider):
    """It has no Markdown, so it stores the main element's text."""

    name = "tree"

    async def start(self):
        yield scrapy.Request(self.start_urls[0])

    def parse(self, response):
        text = " ".join(response.css("main ::text").getall())
        yield {"url": response.url, "title": response.css("title::text").get(), "text": text}
        yield from response.follow_all(css="a")


def warm():
    print("warm", flush=True)


settings = {
    "LOG_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "ROBOTSTXT_OBEY": True,
    "CONCURRENT_REQUESTS": job["at_once"],
    "CONCURRENT_REQUESTS_PER_DOMAIN": job["at_once"],
    "DOWNLOAD_DELAY": 0,
    "FEEDS": {"items.jsonl": {"format": "jsonlines"}},
}
process = CrawlerProcess(settings)
crawler = process.create_crawler({"products": Products, "tree": Tree}[job["spider"]])
crawler.signals.connect(warm, scrapy.signals.spider_opened)
process.crawl(crawler, start_urls=job["urls"])
process.start()
print("done", crawler.stats.get_value("item_scraped_count"), flush=True)
sys.stdin.read()
