"""Telling a host, such as Claude Desktop, how to start a server."""
