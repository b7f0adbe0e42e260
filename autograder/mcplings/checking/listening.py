"""An answer that listens on HTTP, reached over a real socket, since an in-memory client skips every guard.

site = listen(answer, {})                               # python FILE, with a free port in PORT
site.send("GET", "/health").expect_status(200, "...")
site.call("get_weather", {"city": "Oslo"}, {"Origin": "https://other.example"}).expect_status(403, "...")
"""

import http.client
import ipaddress
import json
import socket
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message as Headers
from typing import Any
from weakref import WeakKeyDictionary

import psutil

from mcplings.base.text import shorten
from mcplings.checking.answer import Answer
from mcplings.checking.diagnosis import explain, reached_outside, too_much
from mcplings.checking.failure import Failure, Observation, tagged
from mcplings.checking.tool_call import Call
from mcplings.client.protocol import CLIENT_INFO, META, MODERN, Message, as_object, show
from mcplings.processes.cleanup import family
from mcplings.processes.pipes import MAX_OUTPUT_BYTES
from mcplings.runner.launcher import Program
from mcplings.runner.process import Note, Process

LOOPBACK = "127.0.0.1"
ATTEMPTS = 3
ACCEPT = {"Accept": "application/json, text/event-stream"}


@dataclass
class Response(Observation):
    sent: str
    status: int
    headers: Headers
    text: str
    raised: Note | None

    @property
    def json(self) -> Message:
        """The body's object, or that of a stream's last event, which is where its reply is."""
        text = self.text
        if self.headers.get_content_type() == "text/event-stream":
            text = "".join([line[5:] for line in text.split("\n") if line.startswith("data:")][-1:])
        with suppress(ValueError, RecursionError):
            return as_object(json.loads(text))
        return {}

    @property
    def summary(self) -> str:
        return f"HTTP {self.status}: {shorten(self.text.strip(), 300) or '(no body)'}"

    def expect_status(self, status: int, next_step: str) -> "Response":
        self.expect(self.status == status, f"HTTP {status} {http.client.responses[status]}", next_step)
        return self

    def as_call(self, next_step: str) -> Call:
        """The tool call that this is the reply to. `next_step` is the advice if HTTP itself refused it."""
        return Call(self.sent, self.expect_status(200, next_step).json, self.raised)


class Site:
    def __init__(self, program: Program, process: Process, port: int) -> None:
        self.program = program
        self.process = process
        self.port = port
        self.url = f"http://{LOOPBACK}:{port}"

    def addresses(self) -> set[tuple[str, int]]:
        """Where its processes listen. Asking the system sends no packet, and cannot take another server for it."""
        found: set[tuple[str, int]] = set()
        processes = family(self.process.pid)
        if psutil.WINDOWS:  # The bootstrap speaks for the answer's own process.
            noted = (note.text.split() for note in self.process.notes if note.kind == "listens")
            found, processes = {(host, int(port)) for host, port in noted}, processes[1:]
        for process in processes:
            with suppress(psutil.Error):
                sockets = process.net_connections("tcp")
                found |= {(each.laddr.ip, each.laddr.port) for each in sockets if each.status == psutil.CONN_LISTEN}
        return found

    def send(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None, sent: str = ""
    ) -> Response:
        """One request. `body` goes as JSON, and `sent` is what a failure calls the request."""
        sent = sent or f"{method} {path}"
        data = None if body is None else json.dumps(body).encode()
        all_headers = ({"Content-Type": "application/json"} if data else {}) | dict(headers or {})
        outcome: list[tuple[int, Headers, bytes] | Exception] = []

        def exchange() -> None:
            try:
                with closing(http.client.HTTPConnection(LOOPBACK, self.port)) as connection:
                    connection.request(method, path, data, all_headers)
                    reply = connection.getresponse()
                    outcome.append((reply.status, reply.headers, reply.read(MAX_OUTPUT_BYTES + 1)))
            except Exception as error:
                outcome.append(error)
            self.process.wake()

        notes_before = len(self.process.notes)
        if self.process.alive:  # Otherwise the port may be somebody else's by now.
            threading.Thread(target=exchange, daemon=True).start()
        trouble = self.process.wait_until(lambda: outcome)
        if not trouble and isinstance(outcome[0], Exception):
            trouble = self.process.wait_until(lambda: False, idle_seconds=0.5)  # A crash is the better explanation.
            if trouble == "idle":
                received = f"no HTTP response: {shorten(repr(outcome[0]), 200)}"
                next_step = "run the program in a terminal, and read what it logs when a request arrives"
                raise Failure(sent=sent, received=received, expected="an HTTP response", next_step=next_step)
        if trouble or isinstance(outcome[0], Exception):
            self.process.stop()
            raise explain(trouble or "ended", self.process, self.program.source, sent)
        if outside := reached_outside(self.process, self.program.source, sent, notes_before):
            raise outside
        status, reply_headers, content = outcome[0]
        if len(content) > MAX_OUTPUT_BYTES:
            raise too_much(sent, f"a response of over {MAX_OUTPUT_BYTES:,} bytes")
        raised = self.process.last_note("raised", since=notes_before)
        return Response(sent, status, reply_headers, content.decode(errors="replace"), raised)

    def request(
        self, method: str, params: Message | None = None, headers: Mapping[str, str] | None = None, sent: str = ""
    ) -> Response:
        """An MCP request to /mcp, in the form of 2026-07-28."""
        meta = {f"{META}protocolVersion": MODERN, f"{META}clientCapabilities": {}, f"{META}clientInfo": CLIENT_INFO}
        params = (params or {}) | {"_meta": meta}
        mirrored = {"MCP-Protocol-Version": MODERN, "Mcp-Method": method}
        mirrored |= {"Mcp-Name": params["name"]} if "name" in params else {}
        return self.post({"id": 1, "method": method, "params": params}, mirrored | dict(headers or {}), sent)

    def call(self, tool: str, arguments: Message, headers: Mapping[str, str] | None = None) -> Response:
        listed = ", ".join(f"{name}={show(value)}" for name, value in arguments.items())
        params = {"name": tool, "arguments": arguments}
        return self.request("tools/call", params, headers, f"POST /mcp with {tool}({listed})")

    def post(self, message: Message, headers: Mapping[str, str] | None = None, sent: str = "") -> Response:
        """A JSON-RPC message to /mcp, with nothing added for either protocol version."""
        sent = sent or f"POST /mcp with {message['method']}"
        return self.send("POST", "/mcp", {"jsonrpc": "2.0", **message}, ACCEPT | dict(headers or {}), sent)

    def expect_loopback_only(self) -> None:
        for host, port in sorted(self.addresses()):
            if not ipaddress.ip_address(host).is_loopback:
                raise Failure(
                    sent=f"python {self.program.path.name}",
                    received=tagged(
                        "open_to_others",
                        f"a server that listens on {host}, port {port}, where other computers can reach it",
                    ),
                    expected=f"a server that listens on {LOOPBACK} only",
                    next_step=f'pass host="{LOOPBACK}"',
                )


_shared: WeakKeyDictionary[Answer, Site] = WeakKeyDictionary()


def shared_site(answer: Answer, env: Mapping[str, str]) -> Site:
    """The one that the checks of an exercise share. It is started again if one of them ended it."""
    if answer not in _shared or not _shared[answer].process.alive:
        _shared[answer] = listen(answer, env)
        answer.lasting.append(_shared[answer].process)
    return _shared[answer]


def listen(answer: Answer, env: Mapping[str, str]) -> Site:
    """Start the answer with a free port in PORT, and wait until it listens there."""
    for attempts_left in reversed(range(ATTEMPTS)):
        port = free_port()
        site = Site(*answer.launch(env={"PORT": str(port), **env}), port)
        if failure := _await_port(site):
            # A port is free only when we look. Another grading can take it before the answer does.
            if attempts_left and "address" in site.process.stderr.lower():
                continue
            raise failure
        break
    return site


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def _await_port(site: Site) -> Failure | None:
    process, seen = site.process, set[tuple[str, int]]()

    def look() -> set[tuple[str, int]]:
        seen.clear()
        seen.update(site.addresses())
        return seen

    def ready() -> bool:
        return bool(seen & {(LOOPBACK, site.port), ("0.0.0.0", site.port), ("::", site.port)})

    process.close_stdin()  # A server on stdio then ends at once.
    trouble = process.wait_until(look)
    if not trouble and not ready():
        trouble = process.wait_until(lambda: look() and ready(), idle_seconds=1)
    if not trouble:
        return None
    if trouble == "ended":
        process.finish()
    process.stop()
    sent, expected = f"python {site.program.path.name}, with PORT={site.port}", f"a server on {site.url}"
    if seen:
        received = "a server on " + ", ".join(f"{host}, port {port}" for host, port in sorted(seen))
        next_step = tagged("other_port", f'pass host="{LOOPBACK}" and port=PORT')
    elif trouble == "ended" and process.status == 0:
        received = "the program ended without opening a port"
        next_step = tagged(
            "no_port_opened",
            'end the file by serving HTTP on PORT; mcp.run() uses stdio unless you pass transport="http"',
        )
    elif trouble == "ended" and "address" in process.stderr.lower() and not process.last_note("syntax", "crash"):
        received = f"the program could not open its port: {process.stderr.strip()[-300:]}"
        next_step = f'pass host="{LOOPBACK}" and port=PORT'
    else:
        return explain(trouble, process, site.program.source, sent, expected)
    return Failure(sent=sent, received=received, expected=expected, next_step=next_step)
