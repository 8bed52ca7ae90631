from fastapi import APIRouter, Request

from tamis.contract.doctor import Diagnosis, Finding
from tamis.server.services import authorise
from tamis.version import __version__

router = APIRouter(tags=["service"])


@router.get("/v1/doctor", summary="What works on this server")
async def doctor(request: Request) -> Diagnosis:
    services = authorise(request, "scrape").services
    settings, engine = services.settings, services.engine
    kind = "SQLite" if services.database.is_sqlite else "Postgres"
    findings = [
        Finding(name="server", ok=True, detail=f"Tamis {__version__}"),
        Finding(name="database", ok=True, detail="in memory" if settings.ephemeral else kind),
    ]
    findings += await engine.fetcher.diagnose()
    findings += await engine.extractors.diagnose()
    if warning := settings.search_warning:
        findings.append(Finding(name="search", ok=False, detail=warning))
    return Diagnosis(findings=findings)
