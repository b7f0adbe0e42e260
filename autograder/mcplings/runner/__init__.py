"""Starting an answer in a process of its own.

launcher -> forkserver, or pool -> interpreter -> bootstrap -> the answer
process: the running answer, with the bootstrap's notes. mcplings.client speaks MCP to it.

This file imports nothing, because the fork server must stay free of pytest and the checks.
"""
