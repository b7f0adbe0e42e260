from fastmcp import FastMCP

USERS = [{"name": f"user{number:02}", "active": number % 3 != 0} for number in range(1, 31)]

mcp = FastMCP("directory")


@mcp.tool
### BEGIN SOLUTION
#> def search_users(query, limit, active_only) -> list[str]:
def search_users(query: str, limit: int = 10, active_only: bool = True) -> list[str]:
### END SOLUTION
    """Find the users whose names hold the query."""
    found = [user for user in USERS if query in user["name"] and (user["active"] or not active_only)]
    return [user["name"] for user in found][:limit]


if __name__ == "__main__":
    mcp.run()
