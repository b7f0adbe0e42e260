"""The range in the signature, and a Pydantic result."""

import json
import os
from typing import Annotated

from fastmcp import FastMCP
from pydantic import BaseModel, Field


class Profile(BaseModel, extra="allow"):
    id: int
    name: str
    home_city: str
    units: str = "metric"


mcp = FastMCP("users")


@mcp.tool
async def get_user_profile(user_id: Annotated[int, Field(gt=0)]) -> Profile:
    with open(os.path.join(os.environ["WORKSPACE_ROOT"], "users.json"), encoding="utf-8") as file:
        users = {user["id"]: Profile(**user) for user in json.load(file)}
    if user_id not in users:
        raise LookupError(f"Nobody is number {user_id:,}")
    return users[user_id]


mcp.run()
