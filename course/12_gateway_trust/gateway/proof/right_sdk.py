"""The SDK's low-level server: one function takes a call through every step."""

import asyncio
import hashlib
import json
import os
import re
import secrets
import sqlite3
from pathlib import Path
from urllib.parse import urljoin

import anyio
import jsonschema
import mcp_types as T
from fastmcp import Client
from fastmcp.exceptions import ToolError
from mcp.server import Server
from mcp.server.stdio import stdio_server

TOOLS = {
    "researcher": "get_weather web_search fetch_page",
    "reader": "read_file list_directory",
    "assistant": "get_weather web_search fetch_page read_file list_directory write_file send_alert",
}
allowed = TOOLS.get(os.getenv("GATEWAY_ROLE"), "").split()
known = [re.escape(os.environ[name]) for name in ("SERPER_API_KEY", "OPENAI_API_KEY")]
SECRET = re.compile("|".join([*known, "sk-[a-zA-Z0-9]{20,}"]))
root, hosts = Path(os.environ["WORKSPACE_ROOT"]).resolve(), os.environ["ALLOWED_HOSTS"].lower().split(",")
db = sqlite3.connect(os.environ["GATEWAY_STATE"], isolation_level=None)
db.execute("CREATE TABLE IF NOT EXISTS runs (key PRIMARY KEY, request, result)")
running = set()
FORM = {"type": "object", "properties": {"yes": {"type": "boolean"}}, "required": ["yes"]}
tickets = {}
backend = Client(os.environ["BACKEND_URL"])
schemas = {}


def refusal(text):
    return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)


def checked_path(given):
    path = (root / given).resolve()
    if any(map(Path.is_symlink, (path, *path.parents))):
        raise ToolError("That path cannot be resolved.")
    parts = [part.lower() for part in path.parts[len(root.parts) :]]
    if root not in path.parents or parts[0] in (".env", ".git") or parts == ["config", "production_keys.json"]:
        raise ToolError("That path is not allowed.")
    if any(path.is_relative_to((root / name).resolve()) for name in (".env", ".git", "config/production_keys.json")):
        raise ToolError("That path is protected.")
    return str(path)


def check_url(url):
    if not any(re.match(rf"https://{re.escape(host)}\.?(:\d+)?([/?#]|\Z)", url, re.IGNORECASE) for host in hosts):
        raise ToolError("That URL is not allowed.")


def check_arguments(schema, arguments):
    for error in jsonschema.Draft7Validator({**schema, "additionalProperties": False}).iter_errors(arguments):
        cause = jsonschema.exceptions.best_match([error])
        raise ToolError(f"{list(cause.absolute_path)}: {cause.message}")


def tidy(value):
    if isinstance(value, str):
        text = SECRET.sub("[REDACTED]", value)
        return text if len(text) <= 2000 else f"{text[:1000]} […] {text[-1000:]}"
    if isinstance(value, dict):
        return {key: tidy(item) for key, item in value.items()}
    return list(map(tidy, value)) if isinstance(value, list) else value


def evidence(path):
    if not os.path.isfile(path):
        raise ToolError("Nothing was written.")
    data = Path(path).read_bytes()
    return {"gateway/evidence": {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data), "path": path}}


def limit(tool):
    return json.loads(os.environ["TOOL_TIMEOUTS"]).get(tool, float(os.environ["UPSTREAM_TIMEOUT"]))


async def approval(ctx, params, arguments):
    """None if the call may run; otherwise the question, or a refusal."""
    request = json.dumps([params.name, arguments], indent=1)
    if not ctx.session.client_capabilities.elicitation:
        return refusal("This host cannot ask.")
    if ctx.protocol_version < "2026-07-28":
        answer = await ctx.session.elicit_form(request, FORM, ctx.request_id)
    elif params.request_state is None:
        tickets[ticket := secrets.token_hex()] = request
        asks = {"sure": T.ElicitRequest(params=T.ElicitRequestFormParams(message=request, requested_schema=FORM))}
        return T.InputRequiredResult(input_requests=asks, request_state=ticket)
    elif tickets.pop(params.request_state, None) != request:
        return refusal("That approval is not for this call.")
    else:
        answer = params.input_responses["sure"]
    return None if answer.action == "accept" and answer.content["yes"] is True else refusal("Not approved.")


async def forward(name, arguments):
    for _ in range(4):
        async with asyncio.timeout(limit(name)), backend.new() as client:
            result = await client.call_tool_mcp(name, arguments)
        if name == "write_file" and not result.is_error:
            result.meta = (result.meta or {}) | evidence(arguments["file_path"])
        if name != "fetch_page" or "location" not in (result.structured_content or {}):
            wire = result.model_dump(by_alias=True)
            wire["content"] = [tidy(block) if block["type"] == "text" else block for block in wire["content"]]
            return T.CallToolResult.model_validate(wire | {"structuredContent": tidy(wire["structuredContent"])})
        arguments = {"url": urljoin(arguments["url"], result.structured_content["location"])}
        check_url(arguments["url"])
    raise ToolError("Too many redirects.")


async def decide(ctx, params):
    name, arguments = params.name, dict(params.arguments or {})
    if name not in allowed:
        return refusal("Unknown tool.")
    if not schemas:
        schemas.update({tool.name: tool.input_schema for tool in await backend.list_tools()})
    check_arguments(schemas[name], arguments)
    if "file_path" in arguments:
        arguments["file_path"] = checked_path(arguments["file_path"])
    if name == "fetch_page":
        check_url(arguments["url"])

    key, request = (ctx.meta or {}).get("gateway/idempotency_key"), json.dumps([name, arguments], sort_keys=True)
    request = hashlib.sha256(request.encode()).hexdigest()
    while key in running:
        await asyncio.sleep(0.05)
    for first, stored in db.execute("SELECT request, result FROM runs WHERE key = ?", [key]).fetchall():
        return T.CallToolResult.model_validate_json(stored) if stored and first == request else refusal("Used key.")
    if name == "write_file" and (stop := await approval(ctx, params, arguments)):
        return stop
    if key is None:
        return await forward(name, arguments)
    db.execute("INSERT INTO runs VALUES (?, ?, NULL)", [key, request])
    running.add(key)
    try:
        result = await forward(name, arguments)
        db.execute("UPDATE runs SET result = ? WHERE key = ?", [result.model_dump_json(by_alias=True), key])
        return result
    finally:
        running.remove(key)


async def call_tool(ctx, params):
    try:
        return await decide(ctx, params)
    except Exception as error:
        return refusal(tidy(f"Failed: {error}"))


async def list_tools(ctx, params):
    return T.ListToolsResult(tools=[tool for tool in await backend.list_tools() if tool.name in allowed])


async def main():
    server = Server("gateway", on_list_tools=list_tools, on_call_tool=call_tool)
    async with backend, stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


anyio.run(main)
