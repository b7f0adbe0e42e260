"""The Responses API, with a second try after a bad reply."""

import asyncio
import json
import os
import re
import sys

from openai import AsyncOpenAI

RULES = "Tools: get_weather takes city; web_search takes query; or none. Give a JSON object: tool, params, reason."


def read(text):
    try:
        route, _ = json.JSONDecoder().raw_decode(text, re.search(r'{\s*"', text).start())
    except (ValueError, AttributeError):
        return None
    match route:
        case (
            {"tool": "get_weather", "params": {"city": _}, "reason": _}
            | {"tool": "web_search", "params": {"query": _}, "reason": _}
            | {"tool": "none", "params": _, "reason": _}
        ):
            params = {} if route["tool"] == "none" else route["params"]
            return {"tool": route["tool"], "params": params, "reason": route["reason"]}
    return None


async def main():
    async with AsyncOpenAI() as llm:
        for _ in range(2):
            reply = await llm.responses.create(model=os.environ["OPENAI_MODEL"], instructions=RULES, input=sys.argv[1])
            if route := read(reply.output_text):
                return route
    return {"tool": "none", "params": {}, "reason": "two bad replies"}


print(json.dumps(asyncio.run(main())))
