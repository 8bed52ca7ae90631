"""The parsed page, which reading and extracting share."""

from functools import cached_property

import turbohtml
from ada_url import join_url

from tamis.page.source import Source


class Page:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.url = source.url

    @cached_property
    def tree(self) -> turbohtml.Document:
        return turbohtml.parse(self.source.text(), positions=False)

    @cached_property
    def base_url(self) -> str:
        return self.tree.base_url(self.url or "")

    @cached_property
    def language(self) -> str | None:
        root = self.tree.root
        return ((root and root.attr("lang")) or "").strip() or None

    def absolute(self, reference: str) -> str:
        """The reference as it stands, if there is no base or it is no URL."""
        try:
            return join_url(self.base_url, reference)
        except ValueError:
            return reference.strip()
