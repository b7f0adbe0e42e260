### BEGIN SOLUTION
#> import hashlib
#> import os
#> from pathlib import Path
#>
#> from fastmcp.exceptions import ToolError
#> from fastmcp.server import create_proxy
#> from fastmcp.server.middleware import Middleware
#>
#> gateway = create_proxy(os.environ["BACKEND_URL"], mode="legacy")  # So that our tickets stay here.
#>
#> # Copy in HideTools, ValidateArguments, RestrictPaths, RestrictDomains, Deadline, RunOnce, Normalize and Confirm.
#>
#>
#> class Evidence(Middleware):
#>     async def on_call_tool(self, context, call_next):
#>         result = await call_next(context)
#>         # Your code here. result.meta may be None.
#>         return result
#>
#>
#> GUARDRAILS = [Evidence]  # A call meets the first one first, and its result meets it last.
import asyncio
import hashlib
import json
import os
import re
import secrets
import sqlite3
from collections import defaultdict
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import mcp_types as T
from fastmcp.exceptions import ToolError
from fastmcp.server import create_proxy
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult
from fastmcp.tools.base import InputRequiredToolResult
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

RESEARCHER = {"get_weather", "web_search", "fetch_page"}
READER = {"read_file", "list_directory"}
ROLES = {"researcher": RESEARCHER, "reader": READER, "assistant": RESEARCHER | READER | {"write_file", "send_alert"}}
ROLE = os.environ.get("GATEWAY_ROLE")
ROOT = Path(os.environ["WORKSPACE_ROOT"]).resolve()
PROTECTED = [".env", ".git", "config/production_keys.json"]  # Counted from ROOT.
ALLOWED_HOSTS = os.environ["ALLOWED_HOSTS"].lower().split(",")
MAX_REDIRECTS = 3
TIMEOUT = float(os.environ.get("UPSTREAM_TIMEOUT", "5"))
TOOL_TIMEOUTS = json.loads(os.environ.get("TOOL_TIMEOUTS", "{}"))  # Such as {"list_directory": 2}
SECRETS = [os.environ[name] for name in ("SERPER_API_KEY", "OPENAI_API_KEY") if os.environ.get(name)]
KEY_SHAPE = re.compile(r"sk-[A-Za-z0-9]{20,}")
KEEP = 1000
RISKY = {"write_file", "delete_file"}
FORM = {"type": "object", "properties": {"approve": {"type": "boolean"}}, "required": ["approve"]}

db = sqlite3.connect(os.environ["GATEWAY_STATE"], isolation_level=None)  # Each statement is saved at once.
db.execute("CREATE TABLE IF NOT EXISTS keys (key TEXT PRIMARY KEY, fingerprint TEXT, result TEXT)")
locks = defaultdict(asyncio.Lock)  # locks[key] is that key's own lock.
open_tickets = set()

gateway = create_proxy(os.environ["BACKEND_URL"], mode="legacy")  # So that our tickets stay here.


class HideTools(Middleware):
    async def on_list_tools(self, context, call_next):
        tools = await call_next(context)
        return [tool for tool in tools if tool.name in ROLES.get(ROLE, set())]

    async def on_call_tool(self, context, call_next):
        if context.message.name not in ROLES.get(ROLE, set()):
            raise ToolError(f"Unknown tool: {context.message.name!r}")
        return await call_next(context)


class ValidateArguments(Middleware):
    async def on_call_tool(self, context, call_next):
        tool = await gateway.get_tool(context.message.name)  # Its schema is tool.parameters.
        if tool is None:
            raise ToolError(f"Unknown tool: {context.message.name!r}")
        validator = Draft202012Validator(tool.parameters | {"additionalProperties": False})
        errors = validator.iter_errors(context.message.arguments)
        causes = [best_match([error]) for error in errors]  # It looks inside an anyOf.
        problems = [f"{error.json_path}: {error.message}" for error in causes]
        if problems:
            raise ToolError(f"Invalid arguments. {'; '.join(problems)}")
        return await call_next(context)


class RestrictPaths(Middleware):
    async def on_call_tool(self, context, call_next):
        arguments = context.message.arguments  # What you change in this dict is what the backend gets.
        if "file_path" in arguments:
            given = arguments["file_path"]
            if not isinstance(given, str):
                raise ToolError("file_path must be a string.")
            path = (ROOT / given).resolve()
            if path != path.resolve() or not path.is_relative_to(ROOT):
                raise ToolError(f"{given!r} is outside the workspace.")
            places = [ROOT / name for name in PROTECTED]
            places += [place.resolve() for place in places]  # A protected name may be a symlink too.
            if any(Path(str(path).lower()).is_relative_to(str(place).lower()) for place in places):
                raise ToolError(f"{given!r} is protected.")
            arguments["file_path"] = str(path)
        return await call_next(context)


def check_url(url):
    """Raise ToolError unless this URL may be fetched."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise ToolError(f"{url!r} is not a valid URL.") from None
    if parts.scheme != "https" or "@" in parts.netloc:
        raise ToolError("The URL must begin with https://, and hold no user name.")
    if (parts.hostname or "").removesuffix(".") not in ALLOWED_HOSTS:
        raise ToolError(f"{url!r} is not allowed. The hosts are: {', '.join(ALLOWED_HOSTS)}.")


class RestrictDomains(Middleware):
    async def on_call_tool(self, context, call_next):
        if context.message.name != "fetch_page":
            return await call_next(context)
        arguments = context.message.arguments
        for _ in range(MAX_REDIRECTS + 1):
            check_url(arguments["url"])
            result = await call_next(context)
            location = (result.structured_content or {}).get("location")
            if not location:
                return result
            try:
                arguments["url"] = urljoin(arguments["url"], location)
            except ValueError:
                raise ToolError(f"The page redirects to {location!r}, which is not a valid URL.") from None
        raise ToolError(f"The page redirects more than {MAX_REDIRECTS} times.")


class Deadline(Middleware):
    async def on_call_tool(self, context, call_next):
        seconds = TOOL_TIMEOUTS.get(context.message.name, TIMEOUT)
        try:
            async with asyncio.timeout(seconds):
                return await call_next(context)
        except TimeoutError:
            raise ToolError(f"No answer within {seconds:g} s. Check what was done before you try again.") from None


def key_of(context):
    """The call's key, or None if it has none or an empty one."""
    return (context.fastmcp_context.request_context.meta or {}).get("gateway/idempotency_key") or None


def pack(result):
    """A result as text, to be stored."""
    return T.CallToolResult(**dict(result)).model_dump_json(by_alias=True)


def unpack(text):
    """A stored result, ready to be returned."""
    return ToolResult.from_mcp_result(T.CallToolResult.model_validate_json(text))


def clean(value):
    """Any JSON value, with each string in it cleaned."""
    if isinstance(value, dict):
        return {name: clean(item) for name, item in value.items()}
    if isinstance(value, list):
        return [clean(item) for item in value]
    if not isinstance(value, str):
        return value
    for secret in sorted(SECRETS, key=len, reverse=True):  # One may hold another.
        value = value.replace(secret, "[REDACTED]")
    value = KEY_SHAPE.sub("[REDACTED]", value)
    if len(value) > 2 * KEEP:
        return f"{value[:KEEP]}\n[... the middle was cut ...]\n{value[-KEEP:]}"
    return value


class Normalize(Middleware):
    async def on_call_tool(self, context, call_next):
        try:
            result = await call_next(context)
        except ToolError as error:
            raise ToolError(clean(str(error))) from None
        for block in result.content:
            if block.type == "text":
                block.text = clean(block.text)
        result.structured_content = clean(result.structured_content)
        return result


def can_ask(ctx):
    """Whether the host has said that it can put a question to its user."""
    return ctx.session.check_client_capability(T.ClientCapabilities(elicitation=T.ElicitationCapability()))


def is_modern(ctx):
    return ctx.request_context.protocol_version >= "2026-07-28"


def question(message, ticket):
    """Return this to ask. The host calls again, with ctx.request_state and ctx.input_responses["approval"]."""
    ask = T.ElicitRequest(params=T.ElicitRequestFormParams(message=message, requested_schema=FORM))
    return InputRequiredToolResult(T.InputRequiredResult(input_requests={"approval": ask}, request_state=ticket))


class Confirm(Middleware):
    async def on_call_tool(self, context, call_next):
        ctx = context.fastmcp_context
        if context.message.name not in RISKY:
            return await call_next(context)
        if not can_ask(ctx):
            raise ToolError("This call needs a person's approval, and this host cannot ask for it.")
        message = f"Run {context.message.name}?\n{json.dumps(context.message.arguments)}"
        if not is_modern(ctx):
            answer = await ctx.elicit(message, response_type=bool)
            approved = answer.action == "accept" and answer.data
        elif ctx.request_state in open_tickets:
            open_tickets.remove(ctx.request_state)
            answer = ctx.input_responses["approval"]
            approved = answer.action == "accept" and answer.content["approve"] is True
        else:
            ticket = secrets.token_urlsafe()
            open_tickets.add(ticket)
            return question(message, ticket)
        if not approved:
            raise ToolError("The person did not approve this call, so nothing was run.")
        return await call_next(context)


class Replay(Middleware):
    """The first half of RunOnce. It stands before Confirm, so a retry asks nobody."""

    async def on_call_tool(self, context, call_next):
        key = key_of(context)
        if key is None:
            return await call_next(context)
        async with locks[key]:
            row = db.execute("SELECT fingerprint, result FROM keys WHERE key = ?", [key]).fetchone()
            if row is None:
                return await call_next(context)
        if row[0] != fingerprint_of(context):
            raise ToolError("This key was used for a different call. Use a new key.")
        if row[1] is None:
            raise ToolError("The first call with this key was cut off. Check whether it took effect.")
        return unpack(row[1])


class Reserve(Middleware):
    """The second half. It stands after Confirm, so a declined call leaves its key unused."""

    async def on_call_tool(self, context, call_next):
        key = key_of(context)
        if key is None:
            return await call_next(context)
        db.execute("INSERT INTO keys VALUES (?, ?, NULL)", [key, fingerprint_of(context)])
        result = await call_next(context)
        db.execute("UPDATE keys SET result = ? WHERE key = ?", [pack(result), key])
        return result


def fingerprint_of(context):
    call = json.dumps([context.message.name, context.message.arguments], sort_keys=True)
    return hashlib.sha256(call.encode()).hexdigest()  # The arguments may hold a secret.


class Evidence(Middleware):
    async def on_call_tool(self, context, call_next):
        result = await call_next(context)
        if context.message.name == "write_file" and not result.is_error:
            path = Path(context.message.arguments["file_path"])
            if not path.is_file():
                raise ToolError("The backend reported success, but there is no such file.")
            data = path.read_bytes()
            evidence = {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data)}
            result.meta = (result.meta or {}) | {"gateway/evidence": evidence}
        return result


BY_RULE = [HideTools, ValidateArguments, RestrictPaths]
# RestrictDomains comes after Reserve, or a redirect's second fetch would be another call with the same key.
GUARDRAILS = [*BY_RULE, Replay, Confirm, Reserve, Normalize, Evidence, RestrictDomains, Deadline]
### END SOLUTION

for guardrail in GUARDRAILS:
    gateway.add_middleware(guardrail())

if __name__ == "__main__":
    gateway.run()
