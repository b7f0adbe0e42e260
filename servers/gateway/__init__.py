"""An MCP proxy that decides which tool calls reach its backends. Start reading at pipeline.py."""
