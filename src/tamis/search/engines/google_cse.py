import json
import time
from typing import Any

from tamis.search.engine import Engine, EngineFailure, Hit, Query, throttled
from tamis.search.wire import Wire

_TOKEN_SECONDS = 3600


async def search(query: Query, wire: Wire) -> list[Hit]:
    token = await _token(wire)
    response = await wire.send(
        "/cse/element/v1",
        {
            "rsz": "filtered_cse",
            "num": query.limit,
            "hl": query.language or "en",
            "gl": query.country,
            "lr": query.language and f"lang_{query.language}",
            "safe": "active",
            "cx": wire.settings.google_cx,
            "q": query.text,
            "cse_tok": token["cse_token"],
            "cselibv": token["cselibVersion"],
            "exp": ",".join(token.get("exp", [])),
            "sort": query.since("date:r:{:%Y%m%d}:{:%Y%m%d}"),
            "callback": "_",
            "rurl": "",
            "searchtype": "",
        },
        headers={"referer": "https://cse.google.com/"},
    )
    reply = json.loads(response.body[response.body.index(b"_(") + 2 : response.body.rindex(b")")])
    if error := reply.get("error"):
        wire.kept.clear()
        raise (
            throttled() if error["code"] == 429 else EngineFailure(f"it answered {error['code']:d}")
        )
    return [
        Hit(entry["unescapedUrl"], entry["titleNoFormatting"], entry.get("contentNoFormatting"))
        for entry in reply.get("results", [])
    ]


async def _token(wire: Wire) -> dict[str, Any]:
    if wire.kept.get("until", 0) < time.time():
        script = (await wire.send("/cse/cse.js", {"cx": wire.settings.google_cx})).body
        wire.kept = json.loads(script[script.rindex(b"({") + 1 : script.rindex(b"});") + 1])
        wire.kept["until"] = time.time() + _TOKEN_SECONDS
    return wire.kept


ENGINE = Engine(
    "google-cse",
    "https://cse.google.com",
    search,
    "web",
    1.05,
    as_browser=True,
    only_when_named=True,
    needs=("google_cx",),
    notice="Google ends free whole-web Programmable Search on 2027-01-01",
)
