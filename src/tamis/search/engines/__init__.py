"""One file an engine. Each defines `ENGINE`."""
