"""The router: the model picks one tool or none, as JSON. It works with a model that cannot make tool calls."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ValidationError

from agent.model import Model
from agent.tools import Toolbox

NO_TOOL = "none"
INSTRUCTIONS = """Choose the one tool that answers the user's question, or "none".
{tools}
Reply with JSON only: {{"tool": its name, "params": its arguments, "reason": a few words}}"""


class Route(BaseModel):
    tool: str = NO_TOOL
    params: dict[str, Any] = {}
    reason: str = ""


async def choose_route(model: Model, toolbox: Toolbox, question: str) -> Route:
    schemas = {name: tool.input_schema for name, tool in toolbox.tools.items()}
    listed = "\n".join(
        f"- {name}({', '.join(tool.input_schema.get('properties', {}))}): {tool.description or ''}"
        for name, tool in toolbox.tools.items()
    )
    # A local server turns this schema into a grammar, which keeps even a tiny model to the tools that exist.
    # A schema's references count from its own root, so one that has them cannot be nested.
    params = [{"type": "object"} if "$ref" in json.dumps(schema) else schema for schema in schemas.values()]
    schema = {
        "type": "object",
        "properties": {
            "tool": {"type": "string", "enum": [*schemas, NO_TOOL]},
            "params": {"anyOf": [*params, {"type": "object", "properties": {}, "additionalProperties": False}]},
            "reason": {"type": "string", "maxLength": 100},
        },
        "required": ["tool", "params", "reason"],
        "additionalProperties": False,
    }
    question = toolbox.hide_keys(question)
    reply = await model.reply(
        [{"role": "system", "content": INSTRUCTIONS.format(tools=listed)}, {"role": "user", "content": question}],
        response_format={"type": "json_schema", "json_schema": {"name": "route", "schema": schema}},
    )
    return read_route(reply.text, schemas)


def json_in(text: str) -> object:
    """The first JSON object in the text, whose other words may hold braces too."""
    for brace in re.finditer("{", text):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(text, brace.start())[0]
    return None


def read_route(text: str, tools: Collection[str]) -> Route:
    """Whatever cannot be used becomes the route to no tool. Words or a code fence around the JSON are dropped."""
    try:
        route = Route.model_validate(json_in(text))
    except ValidationError:
        return Route(reason="The model's reply was not a route.")
    if route.tool not in (*tools, NO_TOOL):
        return Route(reason=f"The model chose {route.tool!r}, which does not exist.")
    return route
