"""The MCP tools: one module per tool family, with the schema and handler of each tool."""
