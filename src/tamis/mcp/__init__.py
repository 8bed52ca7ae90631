"""The MCP door: one set of tools, each a call to the HTTP API."""
