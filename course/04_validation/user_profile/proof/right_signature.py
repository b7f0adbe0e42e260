"""The range in the signature, a Pydantic result, and the file read once."""

import json
import os
from typing import Annotated

from fastmcp import FastMCP
from pydantic import BaseModel, Field


class Profile(BaseModel):
    id: int
    name: str
    home_city: str
    units: str = "metric"


with open(os.path.join(os.environ["WORKSPACE_ROOT"], "users.json"), encoding="utf-8") as file:
    USERS = {user["id"]: Profile(**user) for user in json.load(file)}

mcp = FastMCP("users")


@mcp.tool
async def get_user_profile(user_id: Annotated[int, Field(gt=0)]) -> Profile:
    if user_id not in USERS:
        raise LookupError(f"Nobody is number {user_id:,}")
    return USERS[user_id]


mcp.run()
