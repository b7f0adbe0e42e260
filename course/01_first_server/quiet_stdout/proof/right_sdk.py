"""The official SDK's server, and no messages at all."""

from mcp.server import MCPServer

server = MCPServer("calculator")


@server.tool()
def calculate_sum(a: float, b: float) -> float:
    return a + b


server.run()
