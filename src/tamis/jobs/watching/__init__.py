"""Watches: pages read on a schedule, and compared."""
