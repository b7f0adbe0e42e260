from typing import Annotated

from fastmcp import FastMCP
from pydantic import Field

server = FastMCP("users")


@server.tool(name="search_users")
async def find(
    query: Annotated[str, Field(min_length=1)],
    limit: Annotated[int, Field(ge=1, le=100)] = 10,
    active_only: bool = Field(default=True, description="Leave out closed accounts"),
    offset: int = 0,
) -> dict:
    return {"query": query, "limit": limit, "active_only": active_only, "offset": offset}


server.run()
