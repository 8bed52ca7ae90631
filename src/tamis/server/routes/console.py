from functools import cache
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from tamis.contract import base
from tamis.contract.errors import NotFound
from tamis.contract.limits import MAX_PAGE_BYTES
from tamis.page.source import Source
from tamis.server.console.preview import preview_markdown, preview_page
from tamis.server.services import authorise, services_of

router = APIRouter(include_in_schema=False)

_STATIC = Path(__file__).parents[1] / "console" / "static"
_PATIENCE_MS = 30_000
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_NOTHING = "default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'none'"
_CONSOLE_POLICY = (
    f"{_NOTHING}; script-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# The console fills the frame from outside, which needs its origin but no script within.
_FRAME_POLICY = f"{_NOTHING}; frame-ancestors 'self'; sandbox allow-same-origin"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Shown(base.Request):
    text: str = Field(max_length=2 * MAX_PAGE_BYTES, repr=False)
    url: str | None = None
    content_type: str | None = Field(None, max_length=1000)
    selectors: list[str] = Field([], max_length=3000)

    @property
    def source(self) -> Source:
        media_type = (self.content_type or "").partition(";")[0]
        return Source(self.text.encode(errors="replace"), f"{media_type}; charset=utf-8", self.url)


@cache
def _files() -> dict[str, Path]:
    found = (path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES)
    return {path.relative_to(_STATIC).as_posix(): path for path in found}


def _file(path: Path, policy: str) -> Response:
    headers = _HEADERS | {"Content-Security-Policy": policy}
    return Response(path.read_bytes(), headers=headers, media_type=_MEDIA_TYPES[path.suffix])


@router.api_route("/", methods=["GET", "HEAD"])
def home() -> Response:
    return _file(_STATIC / "index.html", _CONSOLE_POLICY)


@router.get("/console/mode")
async def mode(request: Request) -> dict[str, bool]:
    settings = services_of(request).settings
    return {
        "accounts": settings.accounts,
        "needsKey": settings.needs_key,
        "mayRegister": settings.accounts and not settings.registration_closed,
    }


@router.get("/console/{name:path}")
def asset(name: str) -> Response:
    if name not in _files():
        raise NotFound("The console has no such file. It starts at /.")
    return _file(_files()[name], _FRAME_POLICY)


@router.post("/v1/console/page")
async def shown_page(body: Shown, request: Request) -> Response:
    visit = authorise(request, "scrape")
    workers = visit.services.engine.workers
    # What a caller's selector costs has little to do with the page's size.
    run = workers.apart if body.selectors else workers.on_page
    async with visit.admitted(_PATIENCE_MS):
        return JSONResponse(await run(visit.context, preview_page, body.source, body.selectors))


@router.post("/v1/console/markdown")
async def shown_markdown(body: Shown, request: Request) -> Response:
    visit = authorise(request, None)
    async with visit.admitted(_PATIENCE_MS):
        workers = visit.services.engine.workers
        return JSONResponse(await workers.apart(visit.context, preview_markdown, body.source))
