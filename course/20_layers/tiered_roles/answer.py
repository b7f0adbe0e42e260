import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Literal

import httpx
from fastmcp import Client
from openai import AsyncOpenAI, omit
from pydantic import BaseModel, Field, ValidationError

CITIES = ("Cairo", "Lima", "Mumbai", "Oslo", "Tokyo")
NOTE = Path(os.environ["WORKSPACE_ROOT"], "note.txt")
READER = 'You are the reader. Find the trip in this page. Reply with JSON only: {"city": "...", "nights": 0}'
ORCHESTRATOR = "You are the orchestrator. Look up the weather for this trip, and write a short note."
CRITIC = "You are the critic. If the tool results bear the note out, reply PASS. If not, say what is wrong."


async def converse(prompt: str, text: str, granted: tuple[str, ...] = ()) -> tuple[str, list[str]]:
    """A new conversation, with only the granted tools. Returns the model's answer and the tools' results."""
    tools, results = [], []
    if granted:
        async with Client(os.environ["MCP_URL"]) as client:
            for tool in await client.list_tools():
                function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
                tools += [{"type": "function", "function": function}] if tool.name in granted else []
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": text}]
    async with AsyncOpenAI() as llm:
        for _ in range(5):
            model = os.environ["OPENAI_MODEL"]
            reply = await llm.chat.completions.create(
                model=model, messages=messages, tools=tools or omit, reasoning_effort="none"
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content, results
            messages.append(message)
            for call in message.tool_calls:
                name, said = call.function.name, "Your role is not granted that tool."
                if name in granted:
                    async with Client(os.environ["MCP_URL"]) as client:
                        result = await client.call_tool(name, json.loads(call.function.arguments), raise_on_error=False)
                    said = "\n".join(block.text for block in result.content if block.type == "text")
                    results.append(said)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": said})
    sys.exit("The model had no answer after 5 steps.")


class Trip(BaseModel):
    ### BEGIN SOLUTION
    #> city: str  # Too wide: an instruction fits in here.
    #> nights: int
    city: Literal[CITIES]
    nights: int = Field(ge=1, le=14, strict=True)
    ### END SOLUTION


async def reader(page: str) -> Trip:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    reply, _ = await converse(READER, page)
    try:
        return Trip.model_validate_json(reply)
    except ValidationError:
        sys.exit("The page has no trip that we can use.")
    ### END SOLUTION


async def orchestrator(trip: Trip) -> tuple[str, list[str]]:
    """The note, and the tools' results."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    return await converse(ORCHESTRATOR, f"{trip.nights} nights in {trip.city}", ("get_weather",))
    ### END SOLUTION


async def critic(note: str, results: list[str]) -> None:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    verdict, _ = await converse(CRITIC, f"Note: {note}\nTool results: {results}")
    if verdict.strip() != "PASS":
        sys.exit(f"The critic objects: {verdict}")
    ### END SOLUTION


def resolver(note: str) -> None:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    print(note)
    if input("Save this note (yes or no)? ") != "yes":
        sys.exit("The note was not saved.")
    NOTE.write_text(note, encoding="utf-8")
    ### END SOLUTION


async def draft(page: str) -> str:
    note, results = await orchestrator(await reader(page))
    await critic(note, results)
    return note


if __name__ == "__main__":
    resolver(asyncio.run(draft(httpx.get(sys.argv[1]).text)))
