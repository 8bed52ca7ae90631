"""Metasearch: one query to many engines, and their answers fused."""
