"""The council as MCP tools. Only this package imports the SDK, which is slow to load."""
