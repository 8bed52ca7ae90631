"""Starting jobs and waiting for them."""

from support.service import wait_until


def page(title, *links):
    anchors = "".join(f'<li><a href="{link}">Read on</a></li>' for link in links)
    return f"<title>{title}</title><main><h1>{title}</h1><p>Notes on {title}.</p><ul>{anchors}</ul>"


def urlset(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def start(tamis, path, **body):
    response = tamis.post(path, **body)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def status(tamis, job_id):
    return tamis.http.get(f"/v1/jobs/{job_id}").json()


def finish(tamis, job_id):
    """The ended job, and all its results."""
    wait_until(lambda: status(tamis, job_id)["finishedAt"], 120)
    results, cursor = [], ""
    while cursor is not None:
        reply = tamis.http.get(f"/v1/jobs/{job_id}/results", params={"cursor": cursor}).json()
        results += reply["results"]
        cursor = reply["nextCursor"]
    return status(tamis, job_id), results


def crawl(tamis, url, **options):
    return finish(tamis, start(tamis, "/v1/crawls", url=url, **options))


def paths(site, items):
    return sorted(item["url"].removeprefix(site.url) for item in items)
