"""`mcplings review`: what the course teaches, looked for in any MCP server.

target -> opening -> a link (stdio or http) -> a visit: lists, calls, reading -> a Review -> terminal, JSON or notebook
rules: what can be found.  probes: what is sent.  replies: what is made of the answers.  secrets: what is never shown.
access, pins, poisoning, quotes and stalls each look for one kind of fault.
"""
