"""The MCP server: transports, authentication and lifecycle."""
