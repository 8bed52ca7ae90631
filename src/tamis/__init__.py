"""Tamis turns the web into Markdown and typed data."""

from importlib import import_module
from typing import TYPE_CHECKING

from tamis.contract.errors import TamisError
from tamis.version import __version__

if TYPE_CHECKING:
    from tamis.client.sdk import AsyncTamis, Tamis

__all__ = ["AsyncTamis", "Tamis", "TamisError", "__version__"]


def __getattr__(name: str) -> object:
    # Loaded on use, so that the server and its workers never pay for the SDK's imports.
    if name in ("Tamis", "AsyncTamis"):
        return getattr(import_module("tamis.client.sdk"), name)
    raise AttributeError(f"module 'tamis' has no attribute {name!r}")
