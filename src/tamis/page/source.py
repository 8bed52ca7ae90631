"""A page before it is parsed: plain data, which can cross to a worker process."""

from dataclasses import dataclass, field

from w3lib.encoding import html_to_unicode

from tamis.contract.limits import MAX_FILE_BYTES, MAX_PAGE_BYTES


def _is_pdf(start: bytes) -> bool:
    return start[:1024].lstrip().startswith(b"%PDF-")


def size_limit(start: bytes) -> int:
    return MAX_FILE_BYTES if _is_pdf(start) else MAX_PAGE_BYTES


@dataclass(frozen=True, slots=True)
class Source:
    body: bytes = field(repr=False)
    content_type: str = ""
    url: str | None = None
    personal: bool = False  # fetched with the caller's credentials or actions: never to be stored

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def is_pdf(self) -> bool:
        return _is_pdf(self.body)

    @property
    def is_html(self) -> bool:
        return not self.is_pdf and self.media_type in ("", "text/html", "application/xhtml+xml")

    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]
