"""Crawls and batches. Their frontier and results live in tables, shared by every node."""
