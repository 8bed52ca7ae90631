from collections.abc import Mapping, Sequence
from typing import Any

from tamis.client.calls import Call, nothing, segment, wire
from tamis.client.calls.scrape import Fields, Options, page
from tamis.client.connection import Exchange
from tamis.client.methods import Awaiting, Blocking, awaited, blocking
from tamis.contract.extractors import Extractor, ExtractorList


def teach(
    fields: Fields,
    pages: Sequence[Mapping[str, Any]],
    *,
    list: bool = False,
    scrape: Options | None = None,
) -> Call[Extractor]:
    """Each page has `url`, `html` or `file`, and in `data` the values that are right for it."""
    examples = [page(example) for example in pages]
    body = wire({"fields": fields, "pages": examples, "list": list, "scrape": scrape})
    return Call(Exchange("POST", "/v1/extractors", body), Extractor.model_validate)


def extractors() -> Call[list[Extractor]]:
    exchange = Exchange("GET", "/v1/extractors")
    return Call(exchange, lambda body: ExtractorList.model_validate(body).extractors)


def extractor(id: str) -> Call[Extractor]:
    return Call(Exchange("GET", f"/v1/extractors/{segment(id)}"), Extractor.model_validate)


def delete_extractor(id: str) -> Call[None]:
    return Call(Exchange("DELETE", f"/v1/extractors/{segment(id)}"), nothing)


class BlockingExtractors(Blocking):
    teach = blocking(teach)
    extractors = blocking(extractors)
    extractor = blocking(extractor)
    delete_extractor = blocking(delete_extractor)


class AwaitedExtractors(Awaiting):
    teach = awaited(teach)
    extractors = awaited(extractors)
    extractor = awaited(extractor)
    delete_extractor = awaited(delete_extractor)
