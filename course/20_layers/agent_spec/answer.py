import asyncio
import json
import os
import re
import sys
import tomllib
from pathlib import Path

from fastmcp import Client
from openai import AsyncOpenAI

SPEC = tomllib.loads((Path(__file__).parent / "spec.toml").read_text(encoding="utf-8"))
AUDIT = Path(os.environ["WORKSPACE_ROOT"], "audit.jsonl")
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")  # NUMBER.findall("-3.5°C, 70%") is ["-3.5", "70"]

trail = []  # This run's calls.


def system_prompt(spec: dict) -> str:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    lines = [spec["identity"]]
    for part in ("deliverables", "workflow", "guardrails"):
        lines += [f"## {part}", *spec[part]]
    return "\n".join(lines)
    ### END SOLUTION


def record(tool: str, arguments: dict, result: str, is_error: bool) -> None:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    entry = {"tool": tool, "arguments": arguments, "result": result, "is_error": is_error}
    trail.append(entry)
    with AUDIT.open("a", encoding="utf-8") as file:
        file.write(json.dumps(entry) + "\n")
    ### END SOLUTION


def flag_unsourced(answer: str) -> str:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    known = {number for entry in trail if not entry["is_error"] for number in NUMBER.findall(entry["result"])}
    lines = [line if set(NUMBER.findall(line)) <= known else f"{line} [UNSOURCED]" for line in answer.splitlines()]
    return "\n".join(lines)
    ### END SOLUTION


async def ask(question: str) -> str:
    messages = [{"role": "system", "content": system_prompt(SPEC)}, {"role": "user", "content": question}]
    async with AsyncOpenAI() as llm, Client(os.environ["MCP_URL"]) as client:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
            for tool in await client.list_tools()
        ]
        tools = [{"type": "function", "function": function} for function in functions]
        for _ in range(5):
            reply = await llm.chat.completions.create(
                model=os.environ["OPENAI_MODEL"], messages=messages, tools=tools, reasoning_effort="none"
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                return flag_unsourced(message.content)
            messages.append(message)
            for call in message.tool_calls:
                name, arguments = call.function.name, json.loads(call.function.arguments)
                result = await client.call_tool(name, arguments, raise_on_error=False)
                text = "\n".join(block.text for block in result.content if block.type == "text")
                record(name, arguments, text, result.is_error)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    sys.exit("The model had no answer after 5 steps.")


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1])))
