from fastapi import APIRouter, Request

from tamis.contract.extractors import Extractor, ExtractorList, TeachRequest
from tamis.server.services import authorise

router = APIRouter(prefix="/v1/extractors", tags=["extractors"])


@router.post("", status_code=201, summary="Teach an extractor from examples")
async def teach(body: TeachRequest, request: Request) -> Extractor:
    visit = authorise(request, "scrape")
    async with visit.admitted(body.scrape.timeout_ms):
        return await visit.services.engine.extractors.teach(visit.context, body)


@router.get("", summary="List extractors")
async def list_extractors(request: Request) -> ExtractorList:
    visit = authorise(request, "scrape")
    return ExtractorList(extractors=await visit.services.engine.extractors.all(visit.context))


@router.get("/{id}", summary="One extractor, with its rules")
async def get_extractor(id: str, request: Request) -> Extractor:
    visit = authorise(request, "scrape")
    return await visit.services.engine.extractors.get(visit.context, id)


@router.delete("/{id}", status_code=204, summary="Delete an extractor and its versions")
async def delete_extractor(id: str, request: Request) -> None:
    visit = authorise(request, "scrape")
    await visit.services.engine.extractors.delete(visit.context, id)
