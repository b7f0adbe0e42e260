"""An answer that is running as an MCP server, as a check sees it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from mcplings.base.text import shorten
from mcplings.checking.diagnosis import explain, reached_outside, too_much
from mcplings.checking.failure import Failure, tagged
from mcplings.checking.replay import Calls, MadeCall, Replayed
from mcplings.checking.tool import Tool
from mcplings.checking.tool_call import Call
from mcplings.client.protocol import Message, Mode, as_object, as_objects, show
from mcplings.client.session import NoReply
from mcplings.client.stdio import StdioSession
from mcplings.runner.launcher import Program
from mcplings.runner.process import Process

MAX_PAGES = 1_000


@dataclass(frozen=True)
class Pending:
    """A call that is on its way."""

    server: "Server"
    id: int
    sent: str
    notes_before: int
    made: MadeCall
    began: float

    @property
    def done(self) -> bool:
        return self.server.session.has_reply(self.id)

    def result(self) -> Call:
        replayed = self.server.calls.is_replayed(self.made)
        try:
            call = self._result()
        except Failure as failure:
            if replayed:
                raise Replayed(trouble=failure.received, printed=failure.printed) from None
            failure.call = self.made
            raise
        if replayed:
            tools = []
            with suppress(Failure):
                tools = self.server.listing("tools/list", "tools")
            raise Replayed(reply=call.reply, printed=call.printed, tools=tools)
        return call

    def _result(self) -> Call:
        process, program = self.server.process, self.server.program
        with self.server.explaining(self.sent, self.notes_before):
            reply = self.server.session.reply(self.id)
        if outside := reached_outside(process, program.source, self.sent, self.notes_before):
            raise outside
        raised, printed = process.last_note("raised", since=self.notes_before), process.printed(self.notes_before)
        return Call(self.sent, reply, raised, program.path.parent, printed, self.made, time.perf_counter() - self.began)

    def cancel(self) -> None:
        self.server.session.notify("notifications/cancelled", {"requestId": self.id})


@dataclass(frozen=True)
class Noise:
    """Text on stdout that is no message, and the answer's line that last wrote there."""

    text: str
    line: int | None


class Server:
    def __init__(
        self, program: Program, session: StdioSession[Process], era: Mode | None, calls: Calls, earlier: list[Noise]
    ) -> None:
        self.calls = calls
        self.earlier_noise = earlier
        """From the same answer's other servers, which have ended."""
        self.program = program
        self.session = session
        self.process = session.process
        with self.explaining("a host's first request, after starting the program"):
            session.open(era)

    def call(self, tool: str, /, **arguments: Any) -> Call:
        return self.begin(tool, arguments).result()

    def begin(self, tool: str, arguments: Message, meta: Message | None = None) -> Pending:
        """Send a call and do not wait for it."""
        listed = ", ".join(f"{name}={shorten(show(value), 200)}" for name, value in arguments.items())
        notes_before = len(self.process.notes)
        made = self.calls.next(tool, arguments)
        params = {"name": made.tool, "arguments": made.arguments, **({"_meta": meta} if meta else {})}
        began = time.perf_counter()
        return Pending(self, self.session.send("tools/call", params), f"{tool}({listed})", notes_before, made, began)

    def request(self, method: str, params: Message | None = None) -> Message:
        """Any request. Gives the whole reply, with `result` or `error`."""
        with self.explaining(f"{method} {show(params)}" if params else method):
            return self.session.request(method, params)

    def listing(self, method: str, key: str) -> list[Message]:
        """Every page of a list, such as ("prompts/list", "prompts")."""
        items: list[Message] = []
        cursor = None
        for _ in range(MAX_PAGES):
            page = as_object(self.request(method, {"cursor": cursor} if cursor else None).get("result"))
            items += as_objects(page.get(key))
            if not (cursor := page.get("nextCursor")):
                return items
        raise too_much(method, f"a list of over {MAX_PAGES:,} pages")

    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in map(Tool, self.listing("tools/list", "tools"))}

    def tool(self, name: str) -> Tool:
        tools = self.tools()
        if name not in tools:
            raise Failure(
                sent="tools/list",
                received=f"these tools: {', '.join(tools)}" if tools else "no tools",
                expected=f"a tool called {name}",
                next_step=tagged(
                    "no_such_tool", f"name the function {name}, put @mcp.tool above it, and define it before mcp.run()"
                ),
            )
        return tools[name]

    def wait_until(self, happened: Callable[[], object], idle_seconds: float = 2.0) -> bool:
        """Whether something happens before the server has sat idle that long. Load does not count as idling."""

        def look() -> object:
            self.session.read()
            return happened()

        with self.explaining("a call, which was still running"):
            trouble = self.process.wait_until(look, idle_seconds, poll=0.005)
            if trouble not in (None, "idle"):
                raise NoReply(trouble)
        return trouble is None

    @property
    def noise(self) -> list[Noise]:
        return [Noise(text, self.process.last_line("stdout")) for text in self.session.noise]

    def close(self) -> None:
        """Hang up as a host does, and read all that the program still writes."""
        if self.process.finish() == "flood":
            raise explain("flood", self.process, self.program.source, "the end of stdin", "the program ends")
        self.session.read()

    @contextmanager
    def explaining(self, sent: str, notes_before: int = 0) -> Iterator[None]:
        try:
            yield
        except NoReply as silence:
            if silence.trouble == "ended":
                self.process.finish()
            self.process.stop()
            failure = explain(silence.trouble, self.process, self.program.source, sent)
            failure.printed = self.process.printed(notes_before)
            raise failure from None
