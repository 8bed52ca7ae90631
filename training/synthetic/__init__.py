"""Seeded generator of small labelled sites, which add rare hard cases to the training pages."""

from .other import other_page
from .sites import site
from .small_sites import small_site

__all__ = ["other_page", "site", "small_site"]
