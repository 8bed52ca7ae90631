"""An answer, and how its page was got, as the contract's reply."""

from datetime import UTC, datetime

from tamis.contract.scrape import Meta, Metadata, ScrapeReply
from tamis.engine.answer import Answer
from tamis.engine.pages import Obtained
from tamis.page.source import Source


def build_reply(
    url: str | None, source: Source, answer: Answer, obtained: Obtained | None = None
) -> ScrapeReply:
    metadata = Metadata(**{"content_type": source.media_type or None} | answer.reading.metadata)
    meta = Meta(
        tier=answer.tier,
        tokens=answer.tokens,
        extractor=answer.extractor,
        grounded=answer.grounded,
        healed=answer.healed,
        coalesced=answer.coalesced,
        empty=answer.empty,
        unresolved=answer.unresolved,
    )
    if obtained:
        page = obtained.entry.page
        metadata.status = page.status
        meta.fetched_at = datetime.fromtimestamp(page.fetched_at, UTC)
        meta.egress = "none" if obtained.tier == "cache" else page.egress
        meta.browser = page.browser
        meta.coalesced |= obtained.coalesced
        if obtained.tier and answer.tier in ("read", "compiled"):
            meta.tier = obtained.tier
    return ScrapeReply(
        url=url,
        final_url=source.url,
        data=answer.data,
        provenance=answer.provenance,
        metadata=metadata,
        warnings=answer.reading.warnings + answer.warnings,
        meta=meta,
        **answer.reading.formats,
    )
