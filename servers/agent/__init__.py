"""An agent that answers a question with the tools of an MCP server. docs/agent.md describes each module."""
