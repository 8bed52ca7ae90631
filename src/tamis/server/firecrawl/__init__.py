"""Firecrawl's `/v2` API, translated to and from ours."""
