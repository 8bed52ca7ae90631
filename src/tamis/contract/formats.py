"""What a scrape can return. This needs no pydantic, which a worker process is spared."""

from typing import Literal

Format = Literal[
    "markdown", "chunks", "text", "html", "rawHtml", "links", "images", "structured", "screenshot"
]
