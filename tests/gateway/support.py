"""A gateway in this process, a backend that records what reaches it, and a person to ask."""

import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import anyio
import mcp_types as T
import psutil
import pytest
import uvicorn
from gateway import state
from gateway.policy import Policy
from gateway.server import running
from gateway.transports import open_transport
from hypothesis import HealthCheck, settings
from mcp import Client
from mcp.server import Server

SERVERS = Path(__file__).resolve().parents[2] / "servers"
PLAIN_BACKEND = [sys.executable, str(Path(__file__).with_name("plain_backend.py"))]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks, signals or bash")
seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
SCHEMA = {
    "type": "object",
    "properties": {
        "text": {"type": "string"},
        "count": {"type": "integer"},
        "options": {"type": "object", "properties": {"deep": {"type": "boolean"}}},
        "path": {"type": ["string", "array"]},
    },
}


def reply(text="done", **fields):
    return T.CallToolResult(content=[T.TextContent(text=text)], **fields)


class Recorder(Server):
    """Offers `act` and `admin`. It checks nothing itself, so any refusal is the gateway's."""

    def __init__(self, behave=None, schema=SCHEMA, output_schema=None):
        self.seen = []

        async def list_tools(ctx, params):
            tools = [T.Tool(name=n, input_schema=schema, output_schema=output_schema) for n in ("act", "admin")]
            return T.ListToolsResult(tools=tools)

        async def call_tool(ctx, params):
            self.seen.append(params.arguments)
            return await behave(ctx, params.arguments) if behave else reply(f"run {len(self.seen)}")

        super().__init__("recorder", on_list_tools=list_tools, on_call_tool=call_tool)


def answering(result, **options):
    async def behave(ctx, arguments):
        return result

    return Recorder(behave, **options)


class Person:
    def __init__(self, action="accept", content=None, meanwhile=lambda: None):
        self.answer = T.ElicitResult(action=action, content=content or {"approve": True})
        self.questions, self.meanwhile = [], meanwhile

    async def __call__(self, context, params):
        self.questions.append(params.message)
        self.meanwhile()
        return self.answer


@asynccontextmanager
async def gateway(folder, backend=None, *, era="auto", person=None, messages=None, **policy):
    """Yield a client of a gateway in memory."""
    async with (
        started(folder, backend, **policy) as front,
        Client(front, mode=era, elicitation_callback=person, message_handler=messages) as client,
    ):
        yield client


@asynccontextmanager
async def started(folder, backend=None, *, act=None, http=False, **policy):
    """`act` is the rule for that tool; without a `backend`, the policy's own are started."""
    defaults = {
        "backends": {"b": {"command": ["in-memory"]}},
        "tools": {"act": {"backend": "b", **(act or {})}},
        "folders": {"work": {"root": str(folder)}},
        "sites": {"docs": {"hosts": ["docs.example.test"]}},
    }
    opener = open_transport if backend is None else lambda *_: backend
    with closing(state.connect(folder.parent / "state.sqlite3")) as db:
        async with running(Policy.model_validate(defaults | policy), db, opener, http) as front:
            yield front


@asynccontextmanager
async def serving(app, listener):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0.1))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(server.serve, [listener])
        await until(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True


def audit(folder):
    with closing(state.connect(folder.parent / "state.sqlite3")) as db:
        return list(state.read_audit(db))


def text(result):
    return result.content[0].text


def verdicts(result):
    return [(decision["guardrail"], decision["verdict"]) for decision in result.meta["gateway/decisions"]]


def refused_by(result):
    guardrail, verdict = verdicts(result)[-1]
    assert result.is_error and verdict == "refused", result
    return guardrail


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def until(condition):
    with anyio.fail_after(60):
        while not condition():
            await anyio.sleep(0.01)
