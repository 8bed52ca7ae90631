"""The SDK, and how it finds or starts a server."""
