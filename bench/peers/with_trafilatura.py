import json
import sys

import trafilatura
from trafilatura.settings import use_config

config = use_config()
config.set("DEFAULT", "SSRF_PROTECTION", "off")  # the pages are on loopback


def read(url):
    return trafilatura.extract(
        trafilatura.fetch_url(url, config=config), url=url, output_format="markdown"
    )


urls = json.loads(input())["urls"]
read(urls[0])
print("warm", flush=True)
print("done", sum(bool(read(url)) for url in urls), flush=True)
sys.stdin.read()
