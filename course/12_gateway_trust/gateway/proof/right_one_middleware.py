"""One middleware. It reserves a key before it asks, and gives the key back unless the call is approved."""

import asyncio
import hashlib
import json
import os
import pickle
import re
import secrets
import sqlite3
from pathlib import Path
from urllib.parse import urljoin

import jsonschema
import mcp_types as T
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools.base import InputRequiredToolResult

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
tickets = set()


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


async def unanswered(ctx, request):
    """The question to return, or None once the person has said yes."""
    if not ctx.session.client_capabilities.elicitation:
        raise ToolError("Nobody to ask.")
    if ctx.request_context.protocol_version < "2026":
        answer = await ctx.session.elicit_form(request, FORM, ctx.request_id)
    elif ctx.request_state in tickets:
        tickets.remove(ctx.request_state)
        answer = ctx.input_responses["sure"]
    else:
        tickets.add(ticket := secrets.token_hex())
        asks = {"sure": T.ElicitRequest(params=T.ElicitRequestFormParams(message=request, requested_schema=FORM))}
        return InputRequiredToolResult(T.InputRequiredResult(input_requests=asks, request_state=ticket))
    if (answer.action, answer.content) != ("accept", {"yes": True}):
        raise ToolError("Not approved.")


async def run(context, call_next, hops=0):
    name, arguments = context.message.name, context.message.arguments
    if name == "fetch_page":
        check_url(arguments["url"])
    try:
        result = await asyncio.wait_for(call_next(context), limit(name))
    except (TimeoutError, ToolError) as error:
        raise ToolError(tidy(f"Failed. {error}")) from None
    if name == "fetch_page" and "location" in (result.structured_content or {}):
        if hops == 3:
            raise ToolError("Too many redirects.")
        arguments["url"] = urljoin(arguments["url"], result.structured_content["location"])
        return await run(context, call_next, hops + 1)
    result.content = [type(each)(**tidy(each.model_dump())) if each.type == "text" else each for each in result.content]
    result.structured_content = tidy(result.structured_content)
    if name == "write_file" and not result.is_error:
        result.meta = (result.meta or {}) | evidence(arguments["file_path"])
    return result


class Everything(Middleware):
    async def on_call_tool(self, context, call_next):
        ctx, name, arguments = context.fastmcp_context, context.message.name, context.message.arguments
        if not (tool := await proxy.get_tool(name)):
            raise ToolError("Unknown tool.")
        check_arguments(tool.parameters, arguments)
        if "file_path" in arguments:
            arguments["file_path"] = checked_path(arguments["file_path"])
        key = (ctx.request_context.meta or {}).get("gateway/idempotency_key") or secrets.token_hex()
        request = json.dumps([name, arguments], sort_keys=True)
        digest = hashlib.sha256(request.encode()).digest()
        while key in running:
            await asyncio.sleep(0.05)
        if not db.execute("INSERT OR IGNORE INTO runs VALUES (?, ?, NULL)", [key, digest]).rowcount:
            first, stored = db.execute("SELECT request, result FROM runs WHERE key = ?", [key]).fetchone()
            if first != digest or not stored:
                raise ToolError("Use a new key.")
            return pickle.loads(stored)
        running.add(key)
        started = False
        try:
            if name == "write_file" and (question := await unanswered(ctx, request)):
                return question
            started = True
            result = await run(context, call_next)
            db.execute("UPDATE runs SET result = ? WHERE key = ?", [pickle.dumps(result), key])
            return result
        finally:
            running.remove(key)
            if not started:
                db.execute("DELETE FROM runs WHERE key = ?", [key])


proxy = create_proxy(os.environ["BACKEND_URL"], mode="legacy", middleware=[Everything()])
proxy.enable(names=set(allowed), only=True)
proxy.run()
