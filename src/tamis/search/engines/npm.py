import asyncio

from tamis.search.engine import Engine, EngineFailure, Hit, Query
from tamis.search.wire import Wire


async def search(query: Query, wire: Wire) -> list[Hit]:
    registry = wire.mirror or await _configured_registry(wire)
    reply = await wire.json(
        "/-/v1/search", {"text": query.text, "size": query.limit}, origin=registry
    )
    hits = []
    for package in (entry["package"] for entry in reply["objects"]):
        links = package.get("links") or {}
        url = links.get("npm") or links.get("homepage") or f"{registry}/{package['name']}"
        hits.append(Hit(url, package["name"], package.get("description")))
    return hits


async def _configured_registry(wire: Wire) -> str:
    """Tamis names no package registry of its own, so it asks the machine's npm for one."""
    if "registry" not in wire.kept:
        command = ("npm", "config", "get", "registry")
        try:
            npm = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
        except OSError:
            reason = "install npm, or name the registry under `npm` in TAMIS_SEARCH_URLS"
            raise EngineFailure(reason, is_engines_fault=False) from None
        wire.kept["registry"] = (await npm.communicate())[0].decode().strip().rstrip("/")
    return str(wire.kept["registry"])


ENGINE = Engine("npm", "", search, "code", 0.85, filters_by_time=False)
