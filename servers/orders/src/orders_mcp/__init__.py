"""An MCP server for a shop's orders."""

__version__ = "0.1.0"
