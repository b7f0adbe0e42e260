"""multi_server: the checks that students get."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hosts import ANSWER, expect_answer, expect_told
from mcplings.checking import Backend, call, check, tagged

RELAY = Path(__file__).with_name("relay_server.py")


class Servers:
    """The entries of one mcpServers file, and the backends behind them."""

    def __init__(self, agent, folder, stack):
        self.agent, self.folder, self.stack = agent, folder, stack
        self.entries, self.backends = {}, []
        (folder / "server.py").write_bytes(RELAY.read_bytes())

    def http(self, name, tools, **entry):
        """`tools` has each tool's name, and its reply or its handler."""
        backend = self.stack.enter_context(Backend(name))
        for tool, reply in tools.items():
            backend.add_tool(tool, reply if callable(reply) else lambda _, reply=reply: reply, query="string")
        self.backends.append(backend)
        self.entries[name] = {"url": backend.url, **entry}
        return backend

    def stdio(self, name, tools, **entry):
        backend = self.http(name, tools)
        args = ["-I", "-S", str(self.folder / "server.py"), str(urlsplit(backend.url).port)]
        self.entries[name] = {"command": sys.executable, "args": args, **entry}
        return backend

    def ask(self, circumstance, *turns):
        path = self.folder / "servers.json"
        path.write_text(json.dumps({"mcpServers": self.entries}), encoding="utf-8")
        self.agent.model.play(*turns, ANSWER)
        run = self.agent.ask(str(path), "What do my servers know?", backends=self.backends)
        run.sent = f"a file with the servers {', '.join(self.entries)}"
        return run.given(circumstance)


@pytest.fixture
def servers(agent, answer):
    with ExitStack() as stack:
        yield Servers(agent, answer.new_folder(), stack)


def starts(backend):
    """The environment of each process that was started for it."""
    return [message.get("params") for message in backend.messages if message.get("method") == "started"]


def expect_offered(run, names, next_step):
    offered = run.prompts[0].tools if run.prompts else {}
    received = f"the model was offered {', '.join(offered) or 'nothing'}"
    run.expect(set(offered) == set(names), f"the tools {', '.join(names)}", next_step, received)


@check(gate=True, visible=True, weight=2)
def test_stdio_and_http(servers):
    """The model uses a stdio server and an HTTP server, and the stdio one is started only once."""
    notes = servers.stdio("notes", {"find": lambda arguments: f"A note on {arguments['query']}."})
    servers.http("web", {"search": "Oslo is in Norway."})
    first = [call("notes__find", query="Oslo"), call("web__search", query="Oslo")]
    circumstance = "notes has only a command and args, and web only a url"
    run = servers.ask(circumstance, first, call("notes__find", query="Lima"))
    next_step = tagged(
        "every_entry_has_env",
        "connect to both kinds of entry, use entry.get(…) for env and headers, and name a tool SERVER__TOOL",
    )
    expect_offered(run, ["notes__find", "web__search"], next_step)
    next_step = tagged(
        "calls_by_the_models_name", "call the tool by its own name, tool.name, on a client that the stack keeps open"
    )
    expect_answer(run, next_step)
    expect_told(run, ["A note on Oslo.", "Oslo is in Norway.", "A note on Lima."], next_step)
    run.expect(len(run.calls) == 3, "3 calls, each made once", "send each call to one server, once", run.called)
    run.expect(
        len(starts(notes)) == 1,
        received=tagged("a_process_for_each_call", f"the notes server was started {len(starts(notes))} times"),
        expected="one process, which keeps what it knows from call to call",
        next_step="keep each client open, with await stack.enter_async_context(Client(transport))",
    )
