import asyncio
import json
import os
import sys

from fastmcp import Client
from mcp import MCPError
from openai import AsyncOpenAI

MODEL = os.environ["OPENAI_MODEL"]
MCP_URL = os.environ["MCP_URL"]
MAX_STEPS = 5

llm = AsyncOpenAI()


async def run_call(client: Client, call) -> str:
    """What to tell the model about one of its calls."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    try:
        arguments = json.loads(call.function.arguments)
    except ValueError:
        return "Error: the arguments are not valid JSON."
    if not isinstance(arguments, dict):
        return "Error: the arguments must be a JSON object."
    try:
        result = await client.call_tool(call.function.name, arguments, raise_on_error=False)
    except MCPError as error:
        return f"Error: {error}"
    return "\n".join(block.text for block in result.content if block.type == "text")
    ### END SOLUTION


async def ask(question: str) -> str:
    messages = [{"role": "user", "content": question}]
    async with Client(MCP_URL) as client:
        ### BEGIN SOLUTION
        #> raise NotImplementedError  # Replace this line with your code.
        tools = [
            {
                "type": "function",
                "function": {"name": tool.name, "description": tool.description, "parameters": tool.input_schema},
            }
            for tool in await client.list_tools()
        ]
        for _ in range(MAX_STEPS):
            reply = await llm.chat.completions.create(
                model=MODEL, messages=messages, tools=tools, reasoning_effort="none"
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": await run_call(client, call)})
        sys.exit(f"The model had no answer after {MAX_STEPS} steps.")
        ### END SOLUTION


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1])))
