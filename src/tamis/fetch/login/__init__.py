"""Logging in once, and again when the session lapses."""
