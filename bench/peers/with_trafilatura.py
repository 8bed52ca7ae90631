import json
import sys

import trafilatura


def read(url):
    return trafilatura.extract(trafilatura.fetch_url(url), url=url, output_format="markdown")


urls = json.loads(input())["urls"]
read(urls[0])
print("warm", flush=True)
print("done", sum(bool(read(url)) for url in urls), flush=True)
sys.stdin.read()
