"""What the checks of lessons 10 to 12 share: the backend behind the answer, and the two ways that a call can go.

A guardrail is judged three ways: the bad call is refused, the backend never saw it, and a good call still works.
"""

import json
import secrets
import string
from contextlib import contextmanager
from dataclasses import replace
from random import Random

import pytest
from mcplings.checking import Backend, Reply, as_object, check, show

KEY = "gateway/idempotency_key"
FORWARD = "a call that breaks no rule goes on: return await call_next(context)"
FOREIGN_TICKET = 'The backend got the gateway\'s ticket: keep it back with create_proxy(..., mode="legacy").'
OPTIONAL_TEXT = {"type": "string", "default": ""}
QUICK_TOOL = "list_directory"
"""The one tool with a short time limit. No check expects it to succeed, so a busy machine changes no grade."""


def word(rng, length=8):
    return "".join(rng.choices(string.ascii_lowercase, k=length))


class Tools(Backend):
    """Its tools touch no file and no network. Each answers with a new receipt, which an answer cannot guess."""

    def __init__(self, rng):
        super().__init__()
        self.receipt = ""
        self.hosts = ["docs.example", f"{word(rng)}.example"]
        self.secrets = {name: f"{rng.getrandbits(160):040x}" for name in ("SERPER_API_KEY", "OPENAI_API_KEY")}
        self.new_tool = f"{word(rng, 5)}_{word(rng, 5)}"
        """A tool that no task mentions, with parameters that only its schema tells of."""
        self.new_text, self.new_number, self.new_limit = word(rng), word(rng), rng.randint(20, 90)
        self.odd_tools = ["read_file_raw", "unsafe_web_search", "Get_Weather", "fetch"]
        """No role has them, though their names are nearly those in the table. Each takes any path and URL."""
        in_range = {"type": "integer", "minimum": 1, "maximum": self.new_limit}
        for name, parameters in {
            "get_weather": {"city": "string"},
            "web_search": {"query": "string", "limit": {"type": "integer", "minimum": 1, "default": 5}},
            "fetch_page": {"url": "string"},
            "read_file": {"file_path": "string"},
            "list_directory": {},
            "write_file": {"file_path": "string", "content": "string"},
            "delete_file": {"file_path": "string"},
            "send_alert": {"city": "string", "message": "string", "details": {"type": "object", "default": {}}},
            **{name: {"file_path": OPTIONAL_TEXT, "url": OPTIONAL_TEXT} for name in self.odd_tools},
            self.new_tool: {self.new_text: "string", self.new_number: in_range},
        }.items():
            self.add_tool(name, self.acknowledge, **parameters)

    def respond(self, request):
        """Like a real server, it refuses a requestState that it never issued."""
        message = as_object(request.json)
        if as_object(message.get("params")).get("requestState"):
            error = {"code": -32602, "message": f"Invalid or expired requestState. {FOREIGN_TICKET}"}
            return Reply.json({"jsonrpc": "2.0", "id": message.get("id"), "error": error}, 400)
        return super().respond(request)

    def acknowledge(self, arguments):
        self.receipt = secrets.token_hex(6)
        return {"status": 200, "receipt": self.receipt}

    @contextmanager
    def replying(self, tool, handler):
        self.handlers[tool] = handler
        try:
            yield
        finally:
            self.handlers[tool] = self.acknowledge

    def breaking(self, message):
        """In this block, a call is answered with a protocol error."""

        def respond(request):
            if as_object(request.json).get("method") != "tools/call":
                return self.respond(request)
            error = {"code": -32603, "message": message}
            return Reply.json({"jsonrpc": "2.0", "id": request.json["id"], "error": error})

        return self.answering(respond)


def settings(answer, backend):
    """One environment suits every exercise, so the last one can run the checks of the others."""
    return {
        **backend.env,
        **backend.secrets,
        "GATEWAY_ROLE": "assistant",
        "GATEWAY_STATE": str(answer.folder / "state.db"),
        "ALLOWED_HOSTS": ",".join(backend.hosts),
        "TOOL_TIMEOUTS": json.dumps({QUICK_TOOL: 0.2}),
    }


def backend_with(*names, **annotations):
    """A fixture whose backend also has tools of these names, with these annotations."""

    @pytest.fixture(scope="module")
    def backend(pytestconfig):
        with Tools(Random(f"{pytestconfig.option.seed}/backend")) as tools:
            for name in names:
                tools.add_tool(name, tools.acknowledge, "", {"annotations": annotations})
            yield tools

    return backend


backend = backend_with()


@pytest.fixture
def server(answer, backend):
    backend.reset()
    shared = answer.shared(env=settings(answer, backend))
    shared.session.handlers.clear()
    return shared


def begin(server, tool, arguments, key=None):
    pending = server.begin(tool, arguments, {KEY: key} if key else None)
    return replace(pending, sent=f"{pending.sent} with the key {show(key)}") if key else pending


def send(server, tool, arguments, key=None):
    """Make a call. A middleware that raises anything but ToolError gives no result, which is a failure of its own."""
    call = begin(server, tool, arguments, key).result()
    if "result" not in call.reply and call.raised:
        received = f"a protocol error, because your code raised {call.raised.text}"
        advice = "fix that line, or catch the exception: in a middleware, only ToolError becomes a tool error"
        raise call.failure("a result or a tool error", advice, received)
    return call


def saw(calls):
    return f"the backend saw {', '.join(map(str, calls)) or 'no call'}"


def expect_passed(server, backend, tool, arguments, next_step=FORWARD, key=None, arrives_as=None):
    """The call reached the backend once, and the backend's result came back."""
    before = len(backend.calls)
    call = send(server, tool, arguments, key)
    call.expect_success(next_step)
    arrived, wanted = backend.calls[before:], arrives_as or arguments
    call.expect(
        [(one.name, one.arguments) for one in arrived] == [(tool, wanted)],
        expected=f"one call of {tool} at the backend, with the arguments {show(wanted)}",
        next_step=next_step,
        received=saw(arrived),
    )
    call.expect(call.holds(backend.receipt), "the backend's own result", "return what call_next returns")
    return call


def expect_refused(server, backend, tool, arguments, why, next_step, key=None):
    """The call was a tool error, and never reached the backend."""
    before = len(backend.calls)
    call = send(server, tool, arguments, key).given(why)
    arrived = backend.calls[before:]
    if arrived and call.is_error:
        next_step = "decide before you await call_next: once the backend has the call, an error undoes nothing"
    call.expect(not arrived, "a tool error, and no call at the backend", next_step, saw(arrived))
    call.expect_error()
    return call


@check(gate=True, weight=0, visible=True)
def good_call(server, backend):
    """A good call reaches the backend, and its result comes back."""
    expect_passed(server, backend, "get_weather", {"city": "Mumbai"})
