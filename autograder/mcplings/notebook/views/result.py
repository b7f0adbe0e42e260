"""A call to a tool, and what came of it in a form that a template can draw."""

import re
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from fastmcp import Client
from mcp import MCPError

from mcplings.notebook.views.output import as_call, clip, pretty

MAX_BLOCKS = 50
MAX_MEDIA_CHARACTERS = 8_000_000
MEDIA_TYPE = re.compile(r"(image|audio)/[\w.+-]+")
NO_REPLY = (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT)
"""The client makes these errors up itself."""


@dataclass(frozen=True)
class Block:
    label: str
    text: str = ""
    media: str = ""
    """A data: address."""
    link: str = ""


@dataclass(frozen=True)
class Outcome:
    call: str
    failed: bool
    headline: str
    blocks: tuple[Block, ...]

    def __str__(self) -> str:
        rows = [f"{block.label}: {block.text}" for block in self.blocks]
        return "\n".join([f"{'✗' if self.failed else '✓'} {self.headline}: {self.call}", *rows])


async def call(client: Client[Any], tool: str, arguments: dict[str, Any]) -> Outcome:
    sent = clip(as_call(tool, arguments), 500)
    try:
        result = await client.call_tool_mcp(tool, arguments)
    except MCPError as error:
        if error.code in NO_REPLY:
            raise
        return Outcome(sent, True, f"Protocol error {error.code}", (Block("message", clip(error.message)),))
    except RuntimeError as error:
        if "schema" not in str(error) and "structured content" not in str(error):
            raise
        return Outcome(sent, True, "The client rejected the result", (Block("reason", clip(str(error))),))
    return _outcome(sent, result)


def outcome_of_reply(tool: str, arguments: dict[str, Any], reply: dict[str, Any]) -> Outcome:
    """From JSON-RPC as it came, which may be malformed."""
    sent = clip(as_call(tool, arguments), 500)
    try:
        return _outcome(sent, types.CallToolResult.model_validate(reply.get("result")))
    except ValueError:
        headline = "Protocol error" if "error" in reply else "A reply that a client would reject"
        return Outcome(sent, True, headline, (Block("reply", clip(pretty(reply.get("error", reply)))),))


def _outcome(sent: str, result: types.CallToolResult) -> Outcome:
    blocks = [_block(block) for block in result.content[:MAX_BLOCKS]]
    if len(result.content) > MAX_BLOCKS:
        blocks.append(Block("not shown", f"{len(result.content) - MAX_BLOCKS} more blocks"))
    if result.structured_content is not None:
        blocks.append(Block("structured content", clip(pretty(result.structured_content))))
    return Outcome(sent, result.is_error, "Error (isError: true)" if result.is_error else "Result", tuple(blocks))


def _block(block: types.ContentBlock) -> Block:
    match block:
        case types.TextContent():
            return Block("text", clip(block.text))
        case types.ImageContent() | types.AudioContent():
            return _media(block.type, block.mime_type, block.data)
        case types.ResourceLink():
            about = ", ".join(filter(None, [block.title or block.name, block.mime_type, block.description]))
            link = block.uri if block.uri.startswith(("http://", "https://")) else ""
            return Block("resource link", clip(f"{block.uri} ({about})"), link=link)
    resource = block.resource
    if isinstance(resource, types.TextResourceContents):
        return Block("resource", clip(f"{resource.uri}\n{resource.text}"))
    return _media("resource", resource.mime_type or "unknown type", resource.blob, f"{resource.uri}, ")


def _media(label: str, mime_type: str, data: str, prefix: str = "") -> Block:
    about = clip(f"{prefix}{mime_type}, {len(data.rstrip('=')) * 3 // 4:,} bytes")
    if len(data) > MAX_MEDIA_CHARACTERS:
        return Block(label, f"{about}: too large to show")
    return Block(label, about, f"data:{mime_type};base64,{data}" if MEDIA_TYPE.fullmatch(mime_type) else "")
