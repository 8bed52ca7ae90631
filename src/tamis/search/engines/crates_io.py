from tamis.search.engine import Engine, Hit, Query
from tamis.search.wire import Wire


async def search(query: Query, wire: Wire) -> list[Hit]:
    reply = await wire.json("/api/v1/crates", {"q": query.text, "per_page": query.limit})
    return [
        Hit(f"{ENGINE.origin}/crates/{c['id']}", c["id"], c.get("description"))
        for c in reply["crates"]
    ]


ENGINE: Engine = Engine(
    "crates-io", "https://crates.io", search, "code", 0.85, rate=(1, 1), filters_by_time=False
)
