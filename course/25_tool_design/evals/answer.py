import asyncio
import json
import os
import sys
from pathlib import Path

import openai
from fastmcp import Client

MODEL = os.environ["OPENAI_MODEL"]
llm = openai.OpenAI(max_retries=0)


async def list_tools() -> list[dict]:
    """The server's tools, in the form that the model's API takes."""
    async with Client(os.environ["MCP_URL"]) as client:
        listed = await client.list_tools()
    functions = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in listed]
    return [{"type": "function", "function": function} for function in functions]


def ask(question: str, tools: list[dict]):
    """The model's reply, as a message."""
    messages = [{"role": "user", "content": question}]
    reply = llm.chat.completions.create(model=MODEL, messages=messages, tools=tools, reasoning_effort="none")
    return reply.choices[0].message


### BEGIN SOLUTION
#> def evaluate(cases: list[dict], tools: list[dict], runs: int) -> dict:
#>     raise NotImplementedError  # Replace this line with your code.
def filled(arguments: dict, tool: dict) -> dict:
    schemas = tool["parameters"].get("properties", {})
    defaults = {name: schema["default"] for name, schema in schemas.items() if "default" in schema}
    return {name: (isinstance(value, bool), value) for name, value in (defaults | arguments).items()}


def judge(case: dict, calls: list, tools: list[dict]) -> tuple[bool, bool]:
    """Whether the tool is right, and whether the whole call is."""
    if case["tool"] is None:
        return not calls, not calls
    if [call.function.name for call in calls] != [case["tool"]]:
        return False, False
    try:
        arguments = json.loads(calls[0].function.arguments)
    except ValueError:
        return True, False
    tool = next(each["function"] for each in tools if each["function"]["name"] == case["tool"])
    return True, isinstance(arguments, dict) and filled(arguments, tool) == filled(case["arguments"], tool)


def evaluate(cases: list[dict], tools: list[dict], runs: int) -> dict:
    report = {"scored": 0, "failed": 0, "right_tool": 0, "right_call": 0, "unsteady": []}
    for case in cases:
        marks = []
        for _ in range(runs):
            try:
                message = ask(case["question"], tools)
            except openai.APIError:
                report["failed"] += 1
                continue
            right_tool, right_call = judge(case, message.tool_calls or [], tools)
            report["scored"] += 1
            report["right_tool"] += right_tool
            report["right_call"] += right_call
            marks.append(right_call)
        if any(marks) and not all(marks):
            report["unsteady"].append(case["question"])
    return report
### END SOLUTION


if __name__ == "__main__":  # python evals.py cases.json 5
    labelled = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(json.dumps(evaluate(labelled, asyncio.run(list_tools()), int(sys.argv[2]))))
