"""Which search engines may be asked, where they are, and their keys."""

from typing import Annotated, Literal, get_args

from pydantic import Field, SecretStr
from pydantic_settings import NoDecode

from tamis.settings.base import FROM_JSON, CommaSeparated, Group

EngineName = Literal[
    "bing", "brave", "brave-web", "crates-io", "crossref", "docker-hub", "duckduckgo", "github",
    "google", "google-cse", "hacker-news", "hugging-face", "mwmbl", "npm", "nvd", "open-library",
    "openalex", "pubmed", "searxng", "wikidata", "wikipedia", "yahoo",
]  # fmt: skip
ENGINE_NAMES: tuple[EngineName, ...] = get_args(EngineName)
Origin = Annotated[str, Field(pattern=r"^https?://[^/@?#]+(/[^?#]*)?$")]


class SearchSettings(Group):
    search_engines: CommaSeparated[EngineName] = Field(
        [], description="The allowlist; by default every keyless or configured engine."
    )
    search_urls: Annotated[dict[EngineName, Origin], NoDecode, FROM_JSON] = Field(
        {}, description="JSON, engine → origin: a mirror, or a SearXNG instance."
    )
    brave_key: SecretStr | None = Field(None, description="For the `brave` engine.")
    google_key: SecretStr | None = Field(None, description="For the `google` engine.")
    google_cx: str | None = Field(
        None, description="Your engine id, for `google` and `google-cse`."
    )
    github_token: SecretStr | None = Field(None, description="Optional, for `github`.")
    nvd_key: SecretStr | None = Field(None, description="Optional, for `nvd`.")
    openalex_key: SecretStr | None = Field(None, description="Optional, for `openalex`.")
    pubmed_key: SecretStr | None = Field(None, description="Optional, for `pubmed`.")
