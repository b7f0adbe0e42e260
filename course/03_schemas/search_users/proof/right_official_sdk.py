from mcp.server.mcpserver import MCPServer

app = MCPServer("users")


@app.tool()
def search_users(query: str, active_only: bool = True, limit: int = 10) -> str:
    return f"Up to {limit} {'active ' if active_only else ''}users match {query}."


app.run()
