"""Where a response sends its reader next: by its status, or by an instant refresh."""

import re
from dataclasses import replace

from tamis.contract.errors import FetchFailed, InvalidRequest, UnsafeUrl
from tamis.net.http import Response
from tamis.net.urls import Url
from tamis.page.document import Page
from tamis.page.source import Source

_STATUSES = {301, 302, 303, 307, 308}
_SEARCHED_BYTES = 32 * 1024
_HINT = re.compile(rb"""=["' ]{0,3}(?:refresh|Refresh|REFRESH)\b""")
_NOSCRIPT = re.compile(rb"<noscript.*?(?:</noscript|\Z)", re.IGNORECASE | re.DOTALL)
_INSTANT = re.compile(r"\s*0+(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL)


def redirection(url: Url, response: Response) -> Url | None:
    if response.status not in _STATUSES or "location" not in response.headers:
        return None
    try:
        return url.join(response.headers["location"])
    except InvalidRequest:
        raise FetchFailed(f"{url.host} redirected to an invalid URL.", retryable=False) from None


def refresh(url: Url, response: Response) -> Url | None:
    """Not one for clients that run no scripts, nor one that leads back or out of the web."""
    reference = _instant(response.headers.get("refresh", "")) or _in_markup(url, response)
    try:
        target = url.join(reference) if reference else url
    except (InvalidRequest, UnsafeUrl):
        return None
    return None if target.href == url.href else target


def _in_markup(url: Url, response: Response) -> str | None:
    source = Source(b"", response.headers.get("content-type", ""), url.href)
    if not source.is_html or not _HINT.search(response.body, 0, _SEARCHED_BYTES):
        return None
    page = Page(replace(source, body=_NOSCRIPT.sub(b"<x", response.body[:_SEARCHED_BYTES])))
    meta = page.tree.select_one('meta[http-equiv="refresh" i][content]')
    reference = _instant(meta.attr("content") or "") if meta is not None else None
    return page.absolute(reference) if reference else None


def _instant(content: str) -> str | None:
    found = _INSTANT.match(content)
    reference = found[1].strip() if found else ""
    if reference[:1] in ("'", '"'):
        return reference[1:].partition(reference[0])[0]
    return None if reference.lower() in (";", "url=") else reference
