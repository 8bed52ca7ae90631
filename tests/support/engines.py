"""Stand-ins for the search engines: for each, a reply in its format that holds one result."""

import base64
import json
from urllib.parse import quote

from support.site import Page

URL, TITLE, TEXT = "https://tea.example/kettle", "Kettle guide", "How kettles boil."
_BING_LINK = "https://www.bing.com/ck/a?p=1&u=a1" + base64.urlsafe_b64encode(
    URL.encode()
).decode().rstrip("=")


def duckduckgo(*urls):
    links = [f"//duckduckgo.com/l/?uddg={quote(url, safe='')}" for url in urls]
    rows = [
        f'<div class="result"><a class="result__a" href="{link}">{TITLE}</a>'
        f'<a class="result__snippet">{TEXT}</a></div>'
        for link in links
    ]
    return "".join(rows) or '<div class="result result--no-result">Nothing.</div>'


def mwmbl(*urls, text=TEXT):
    parts = {"title": [{"value": "Kettle "}, {"value": "guide"}], "extract": [{"value": text}]}
    return json.dumps([{"url": url, **parts} for url in urls])


def _two_steps(first_path, first, second):
    return lambda visit: Page(first if first_path in visit.path else second)


_JSON = {
    "brave": {"web": {"results": [{"url": URL, "title": TITLE, "description": f"<b>{TEXT}</b>"}]}},
    "crates-io": {"crates": [{"id": "kettle", "description": None}]},
    "crossref": {
        "status": "ok",
        "message": {"items": [{"URL": URL, "DOI": "10/1", "title": [TITLE]}]},
    },
    "docker-hub": {"results": [{"repo_name": "kettle", "is_official": True}]},
    "github": {"items": [{"html_url": URL, "full_name": TITLE}]},
    "hacker-news": {"hits": [{"title": TITLE, "url": None, "objectID": "7"}]},
    "hugging-face": [{"id": "tea/kettle", "downloads": 3}],
    "npm": {"objects": [{"package": {"name": TITLE, "links": {"npm": URL}}}]},
    "nvd": {"vulnerabilities": [{"cve": {"id": "CVE-2026-1", "descriptions": []}}]},
    "open-library": {"docs": [{"key": "/works/OL1W", "title": TITLE}]},
    "openalex": {
        "results": [{"id": "W1", "doi": URL, "display_name": TITLE, "primary_location": None}]
    },
    "searxng": {"results": [{"url": URL, "title": TITLE, "content": TEXT}]},
    "wikidata": {"search": [{"id": "Q1", "label": TITLE}]},
    "wikipedia": {"query": {"search": [{"title": "Kettle (pot)", "snippet": "<b>A</b> pot"}]}},
}
REPLIES = {name: json.dumps(reply) for name, reply in _JSON.items()} | {
    "bing": f'<ol id="b_results"><li class="b_algo"><h2><a href="{_BING_LINK}">{TITLE}</a></h2>'
    f'<p>{TEXT}</p><li class="b_algo"><h2><a href="https://www.bing.com/aclick?1">Kettles</a></h2>',
    "brave-web": f'<div class="snippet" data-type="web"><a href="{URL}">'
    f'<div class="title">{TITLE}</div></a><div class="content">{TEXT}</div></div>',
    "duckduckgo": duckduckgo(URL + "?utm_source=x#top", "https://duckduckgo.com/y.js?ad=1"),
    "mwmbl": mwmbl(URL),
    "pubmed": _two_steps(
        "esearch",
        json.dumps({"esearchresult": {"idlist": ["7"]}}),
        json.dumps({"result": {"uids": ["7"], "7": {"title": TITLE}}}),
    ),
    "yahoo": '<div id="web"><div class="algo-sr"><div class="compTitle">'
    f'<a href="https://r.search.yahoo.com/_x/RU={quote(URL, safe="")}/RK=2/RS=3">tea.example'
    f'<h3 class="title">{TITLE}</h3></a></div><div class="compText"><p>{TEXT}</p></div>',
}


def mirrors(site):
    """Settings that point every engine at one site, each under its own name."""
    return {"TAMIS_SEARCH_URLS": json.dumps({name: f"{site.url}/{name}" for name in REPLIES})}


def answer_from(replies):
    def answer(visit):
        reply = replies.get(visit.path.split("/")[1])
        return reply(visit) if callable(reply) else reply

    return answer
