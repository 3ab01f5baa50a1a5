"""The MCP server, on the SDK's low-level `Server`."""
