from mcp.server.mcpserver import MCPServer

app = MCPServer("users")


@app.tool()
def search_users(query: str, active_only: bool = True, limit: int = 10) -> list[str]:
    names = [f"user{number:02}" for number in range(1, 31) if number % 3 or not active_only]
    return [name for name in names if query in name][:limit]


app.run()
