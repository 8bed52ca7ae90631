"""Bytes to a document, its visible text and its embedded data."""
