"""A tool as its author wrote it, beside the tool as a model reads it."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from fastmcp import FastMCP

from mcplings.notebook.html import render
from mcplings.notebook.views.connection import connect, find_tool, transport_of
from mcplings.notebook.views.output import clip, pretty, show

WIDTH = 52


async def show_schema(target: Any, tool: str, **client_options: Any) -> None:
    """Show a tool's Python signature beside the JSON Schemas that a client is given for it."""
    async with connect(transport_of(target), client_options) as client:
        listed = find_tool(await client.list_tools(), tool)
    function = getattr(await target.get_tool(tool), "fn", None) if isinstance(target, FastMCP) else None
    source = signature_of(function) if function else ""
    parts = {"description": clip(listed.description or "(none)")}
    parts["inputSchema"] = clip(pretty(listed.input_schema, WIDTH))
    if listed.output_schema:
        parts["outputSchema"] = clip(pretty(listed.output_schema, WIDTH))
    text = "\n".join(filter(None, [source, *(f"{label}: {part}" for label, part in parts.items())]))
    show(render("schema", source=source, parts=parts), text)


def signature_of(function: Callable[..., Any]) -> str:
    """The `def` and its docstring as they were typed, since `Annotated[...]` prints badly once evaluated."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
        node = ast.parse(source).body[0]
    except (OSError, TypeError, SyntaxError):
        node = None
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        keyword = "async def" if inspect.iscoroutinefunction(function) else "def"
        return f"{keyword} {getattr(function, '__name__', 'tool')}{inspect.signature(function)}: ..."
    lines, first = source.splitlines(), node.body[0]
    if ast.get_docstring(node) is not None:
        return "\n".join(lines[node.lineno - 1 : first.end_lineno])
    before_body = lines[first.lineno - 1].encode()[: first.col_offset].decode()
    return "\n".join([*lines[node.lineno - 1 : first.lineno - 1], f"{before_body}..."])
