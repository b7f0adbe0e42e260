"""The tools of an MCP server, in the form that a model needs, and the running of the calls that it asks for."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol, Self

from gateway.guardrails.redaction import MARK
from mcp import ConnectionClosedError, MCPError
from mcp_types import (
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextResourceContents,
    Tool,
)

from agent.errors import AgentError, talking_to_server
from agent.keys import for_the_model
from agent.trace import Trace

MAX_NAME = 64
MAX_TOOLS = 128
MAX_RESULT_CHARACTERS = 20_000
CUT = "(the rest is left out)"


class Server(Protocol):
    """A client of one server, or a Host of many."""

    async def list_tools(self) -> list[Tool]: ...

    async def call_tool_mcp(self, name: str, arguments: dict[str, Any]) -> CallToolResult: ...


class Toolbox:
    def __init__(self, client: Server, tools: Sequence[Tool], trace: Trace) -> None:
        if len(tools) > MAX_TOOLS:
            raise AgentError(f"The server has {len(tools)} tools, and a model can be offered {MAX_TOOLS} at most.")
        self._client = client
        self._trace = trace
        self._marks: set[str] = set()
        """What the model has been shown in place of real text."""
        self.tools: dict[str, Tool] = {}
        """By the name that the model knows: MCP allows dots and long names, and OpenAI's API does not."""
        for tool in tools:
            name = stem = re.sub(r"[^a-zA-Z0-9_-]", "_", tool.name)[:MAX_NAME]
            for number in range(2, len(tools) + 1):
                if name in self.tools:
                    name = f"{stem[: MAX_NAME - 4]}_{number}"
            self.tools[name] = tool.model_copy(update={"input_schema": _without_lengths(tool.input_schema)})

    @classmethod
    async def of(cls, client: Server, trace: Trace) -> Self:
        with talking_to_server():
            tools = await client.list_tools()
        return cls(client, tools, trace)

    @property
    def functions(self) -> list[dict[str, Any]]:
        """For the `tools` of a request. They are not strict, since strict mode allows no optional parameter."""
        return [
            {
                "type": "function",
                "function": {
                    "name": name,
                    "description": tool.description or "",
                    "parameters": {"properties": {}} | tool.input_schema,
                },
            }
            for name, tool in self.tools.items()
        ]

    def only_reads(self, name: str) -> bool:
        """By its server's own account."""
        notes = self.tools[name].annotations if name in self.tools else None
        return bool(notes and notes.read_only_hint)

    def hide_keys(self, value: Any) -> Any:
        """What the model may see of it. From then on, the mark cannot be written over what it stands for."""
        if (shown := for_the_model(value)) != value:
            self._marks.add(MARK)
        return shown

    async def call(self, name: str, arguments: object) -> str:
        """What to tell the model. `arguments` are a dict or its JSON. A mistake of the model's is told to it too."""
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
        if name not in self.tools:
            result = _error(f"There is no tool {name!r}. The tools are: {', '.join(self.tools) or 'none'}.")
        elif not isinstance(arguments, dict):
            result = _error("The arguments must be one JSON object.")
        elif (mark := self._mark_in(arguments)) and not self.only_reads(name):
            result = _error(
                f"Nothing was done: {mark!r} stands for text that you were not shown, and writing it would destroy "
                "that text. Change only a part that does not hold it, or leave the change to the person."
            )
        else:
            result = await self._run(self.tools[name], arguments)
        decisions = (result.meta or {}).get("gateway/decisions")
        text = text_of_result(result)
        self._trace.add(
            "call",
            tool=name,
            arguments=arguments,
            result=text,
            is_error=result.is_error,
            decisions=[each for each in decisions if isinstance(each, dict)] if isinstance(decisions, list) else [],
        )
        text = self.hide_keys(text)  # Before the cut, or half of a key would stay.
        if len(text) > MAX_RESULT_CHARACTERS:
            text = f"{text[:MAX_RESULT_CHARACTERS]}… {CUT}"
            self._marks.add(CUT)
        return f"Error: {text}" if result.is_error else text

    def _mark_in(self, arguments: dict[str, Any]) -> str | None:
        written = json.dumps(arguments)
        return next((mark for mark in sorted(self._marks) if mark in written), None)

    async def _run(self, tool: Tool, arguments: dict[str, Any]) -> CallToolResult:
        with talking_to_server():
            try:
                return await self._client.call_tool_mcp(tool.name, arguments)
            except ConnectionClosedError:  # No model can fix that.
                raise
            except MCPError as error:
                return _error(error.message)


def _without_lengths(schema: Any) -> Any:
    """llama.cpp turns a schema into a grammar, and fails on a length such as 2000. The server still enforces it."""
    if isinstance(schema, list):
        return [_without_lengths(item) for item in schema]
    if isinstance(schema, dict):
        limits = [key for key in ("maxLength", "maxItems") if isinstance(schema.get(key), int)]
        return {key: _without_lengths(value) for key, value in schema.items() if key not in limits}
    return schema


def _error(text: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)


def text_of_result(result: CallToolResult) -> str:
    """All the blocks. A server need not repeat its structured content in them, and may only say "Found 3 rows"."""
    blocks = [text_of_block(block) for block in result.content]
    data = result.structured_content
    if data is not None and not _is_told(data, blocks):
        blocks.append(json.dumps(data, ensure_ascii=False))
    return "\n".join(blocks)


def _is_told(data: object, blocks: list[str]) -> bool:
    """FastMCP wraps a value that is not an object in {"result": ...}, and the SDK sends a list as a block an item."""
    values: list[object] = []
    for block in blocks:
        try:
            values.append(json.loads(block))
        except (ValueError, RecursionError):
            values.append(block)
    forms = [*values, *blocks, values, blocks]
    return bool(blocks) and any(data in (form, {"result": form}) for form in forms)


def text_of_block(block: ContentBlock) -> str:
    match block:
        case TextContent():
            return block.text
        case EmbeddedResource(resource=TextResourceContents() as resource):
            return text_of_resource(resource)
        case ResourceLink():
            return f"[A link to {block.name}: {block.uri}]"
    return f"[{block.type}]"


def text_of_resource(resource: TextResourceContents) -> str:
    return f"The contents of {resource.uri}:\n{resource.text}"
