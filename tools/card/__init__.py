"""The card that shows a run in a client with MCP Apps, and takes the user's approval."""
