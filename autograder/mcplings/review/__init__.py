"""`mcplings review`: what the course teaches, looked for in any MCP server.

target -> opening -> a link (stdio or http) -> listing and calls -> a Review -> terminal, JSON or notebook
rules: what can be found.  probes: what is sent.  replies: what is made of the answers.  secrets: what is never shown.
"""
