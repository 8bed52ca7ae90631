"""Our replies and errors as Firecrawl's."""

from collections.abc import Sequence
from typing import Any

from tamis.contract.errors import TamisError

Json = dict[str, Any]

# Its SDK sends a request three times on a 502, and knows a timeout as 408.
_STATUS = {502: 500, 504: 408}
_SAME = ("markdown", "html", "rawHtml", "links", "images")
_METADATA = {
    "status": "statusCode",
    "published": "publishedTime",
    "image": "ogImage",
    "siteName": "ogSiteName",
    "pages": "numPages",
}


def failure(error: TamisError, status: int) -> tuple[Json, int]:
    body = {"success": False, "error": error.message, "code": error.code, "details": error.details}
    return body, _STATUS.get(status, status)


def document(reply: Json, warnings: Sequence[str] = ()) -> Json:
    """From a scrape's reply as JSON."""
    meta = reply["meta"]
    metadata = {_METADATA.get(k, k): v for k, v in reply["metadata"].items() if v is not None}
    metadata |= {"sourceURL": reply["url"], "url": reply["finalUrl"], "tier": meta["tier"]}
    metadata["cacheState"] = "hit" if meta["tier"] == "cache" else "miss"
    result = {name: reply[name] for name in _SAME if name in reply} | {"metadata": metadata}
    if "data" in reply:
        result["json"] = reply["data"]
    if "screenshot" in reply:
        result["screenshot"] = f"data:image/png;base64,{reply['screenshot']}"
    said = [*warnings, *reply["warnings"]]
    if meta["unresolved"]:
        said.append(f"Unresolved, and so null: {', '.join(meta['unresolved'])}. See `tamis teach`.")
    return result | ({"warning": " ".join(said)} if said else {})


def search_item(result: Json, position: int, warnings: Sequence[str]) -> Json:
    item = {"url": result["url"], "title": result["title"], "description": result["snippet"]}
    item |= {"position": position} | (
        {"category": result["category"]} if result["category"] else {}
    )
    if (page := result.get("page")) is None:
        return item
    if "error" not in page:
        return item | document(page, warnings)
    # With a `markdown` key, even a null one, the SDK makes a document, which can show the error.
    metadata = {"sourceURL": item["url"], "error": page["error"]["message"]}
    return item | {"markdown": None, "metadata": item | metadata}
