"""A model performs a task through the MCP tools: manually, by replay, and by replay after a button was renamed."""
