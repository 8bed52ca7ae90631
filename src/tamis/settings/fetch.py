"""What may be fetched, and how."""

from pydantic import Field, FilePath, IPvAnyNetwork

from tamis.settings.base import CommaSeparated, Group


class FetchSettings(Group):
    allow_networks: CommaSeparated[IPvAnyNetwork] = Field(
        [], description="Private CIDRs that may be fetched, comma-separated."
    )
    ca_file: FilePath | None = Field(None, description="Extra certificate authorities to trust.")
