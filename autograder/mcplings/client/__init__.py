"""The MCP client of the grader and the review. It reads messages raw, so that nothing is forgiven or hidden.

session: the protocol.  stdio, http: what carries it.  tool, result: reading what a server sent.
"""
