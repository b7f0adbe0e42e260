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
) -> list[str]:
    names = [f"user{number:02}" for number in range(1, 31) if number % 3 or not active_only]
    return [name for name in names if query in name][offset : offset + limit]


server.run()
