"""The ways in that are built on `Memory`: the command line, the page, the MCP server and `watch`."""
