"""An MCP client for any stdio server, with or without the handshake, written with the standard library alone.

    python wire_client.py -- python weather_search.py
    python wire_client.py --call get_weather --arguments '{"city": "Oslo"}' --trace -- python weather_search.py

The first lists the server's tools. The second calls one, and shows each line of the wire on stderr. The result goes
to stdout as JSON. The exit status is 0 for a result, 1 for an error of any kind, and 2 for wrong use.
"""

import argparse
import itertools
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Self

MODERN = "2026-07-28"
LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
ME = {"name": "wire-client", "version": "1.0"}
META = {
    "io.modelcontextprotocol/protocolVersion": MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
    "io.modelcontextprotocol/clientInfo": ME,
}
UNSUPPORTED_VERSION = -32022
METHOD_NOT_FOUND = -32601
# What programs need in order to start, on Unix and on Windows. None of them is a secret.
PASSED = ["HOME", "PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "PATHEXT"]
TIMEOUT = 60.0
PROBE_TIMEOUT = 10.0
EXIT_SECONDS = 3.0
MAX_LINE_BYTES = 32_000_000
MAX_PAGES = 100

Json = dict[str, Any]


class WireError(Exception):
    """The conversation failed. A tool that fails is not this, but a result with `isError`."""


class Silence(WireError):
    """No reply came in time."""


class Refusal(WireError):
    """The reply was a JSON-RPC error."""

    def __init__(self, error: Json) -> None:
        super().__init__(f"The server answered with error {error.get('code')}: {error.get('message')}")
        self.code = error.get("code")


class Client:
    """`with Client(command) as client: client.call_tool(...)`. Several threads may make calls at once."""

    def __init__(
        self,
        command: Sequence[str],
        env: Iterable[str] = (),
        timeout: float = TIMEOUT,
        probe_timeout: float = PROBE_TIMEOUT,
        trace: bool = False,
    ) -> None:
        """`env` names the variables that the server gets beside PASSED. It shares our stderr, which cannot fill up."""
        passed = {name: os.environ[name] for name in [*PASSED, *env] if name in os.environ}
        try:
            self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=passed)
        except OSError as error:
            raise WireError(f"{command[0]} could not be started: {error.strerror}.") from None
        self.timeout, self.probe_timeout, self.trace = timeout, probe_timeout, trace
        self.version: str | None = None
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Json]] = {}
        self._ended: str | None = None
        self._lock = threading.Lock()
        self._outbox: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        # A pipe has no time limit of its own, so a thread waits on each, and a caller waits only for its reply.
        for job in (self._read, self._write):
            threading.Thread(target=job, daemon=True).start()

    def __enter__(self) -> Self:
        try:
            self.version = self._agree()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def list_tools(self) -> list[Json]:
        tools: list[Json] = []
        params: Json = {}
        for _ in range(MAX_PAGES):
            page = self.request("tools/list", params)
            if not isinstance(page.get("tools"), list):
                raise WireError("The reply to tools/list holds no list of tools.")
            tools += page["tools"]
            if page.get("nextCursor") is None:
                return tools
            params = {"cursor": page["nextCursor"]}
        raise WireError(f"The list of tools did not end within {MAX_PAGES} pages.")

    def call_tool(self, name: str, arguments: Json) -> Json:
        return self.request("tools/call", {"name": name, "arguments": arguments})

    def request(self, method: str, params: Json) -> Json:
        """The result of any request, sent in the form of the protocol version that was agreed."""
        if self.version == MODERN:
            params = params | {"_meta": params.get("_meta", {}) | META}
        result = self._ask(method, params, self.timeout)
        if result.get("resultType", "complete") != "complete":
            raise WireError(f"The server answered {result['resultType']}, and this client has no input to give.")
        return result

    def close(self) -> None:
        """Hang up. A server that stays is asked to end, and then made to."""
        self._outbox.put(None)
        for force in (self.server.terminate, self.server.kill):
            with suppress(subprocess.TimeoutExpired):
                self.server.wait(EXIT_SECONDS)
                return
            force()
        self.server.wait()

    def _agree(self) -> str:
        with suppress(Silence):
            if self._probe(self.probe_timeout):
                return MODERN
        try:
            return self._shake_hands()
        except Refusal as refusal:
            # Silence can also be a modern server that was slow to start, and has taken the probe by now.
            if refusal.code == UNSUPPORTED_VERSION and self._probe(self.timeout):
                return MODERN
            raise

    def _probe(self, timeout: float) -> bool:
        """Whether the server is modern."""
        try:
            versions = self._ask("server/discover", {"_meta": META}, timeout).get("supportedVersions")
        except Refusal as refusal:
            if refusal.code == UNSUPPORTED_VERSION:
                raise WireError(f"The server is modern, but does not speak {MODERN}.") from None
            return False
        if not isinstance(versions, list):  # Some legacy servers answer any unknown method with an empty result.
            return False
        if MODERN not in versions:
            raise WireError(f"The server speaks {versions}, and not {MODERN}.")
        return True

    def _shake_hands(self) -> str:
        hello = {"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": ME}
        version = self._ask("initialize", hello, self.timeout).get("protocolVersion")
        if version not in LEGACY:
            raise WireError(f"The server chose the version {version}, which this client does not know.")
        self._send(method="notifications/initialized")
        return str(version)

    def _ask(self, method: str, params: Json, timeout: float) -> Json:
        with self._lock:
            if self._ended:
                raise WireError(self._ended)
            number = next(self._ids)
            future = self._waiting[number] = Future()
        try:
            self._send(id=number, method=method, params=params)
            reply = future.result(timeout)
        except TimeoutError:
            if self.version:  # The opening of a conversation is not cancelled.
                self._send(method="notifications/cancelled", params={"requestId": number})
            raise Silence(f"The server did not answer {method} within {timeout:g} seconds.") from None
        finally:
            with self._lock:
                self._waiting.pop(number, None)
        if isinstance(reply.get("error"), dict):
            raise Refusal(reply["error"])
        if not isinstance(reply.get("result"), dict):
            raise WireError(f"The reply to {method} has neither a result nor an error.")
        return reply["result"]

    def _send(self, **message: object) -> None:
        self._outbox.put(json.dumps({"jsonrpc": "2.0", **message}))

    def _write(self) -> None:
        assert self.server.stdin
        with suppress(OSError), self.server.stdin as stdin:  # If the server has gone, _read says so.
            while (line := self._outbox.get()) is not None:
                self._show(">", line)
                stdin.write(line.encode() + b"\n")
                stdin.flush()

    def _read(self) -> None:
        assert self.server.stdout
        ended = "The server ended before it answered. Its stderr may say why."
        with self.server.stdout as stdout:
            while line := stdout.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    ended = f"The server wrote a line of over {MAX_LINE_BYTES:,} bytes."
                    break
                self._show("<", line.decode(errors="replace").rstrip())
                with suppress(ValueError, RecursionError):  # A stray print is not a message.
                    if isinstance(message := json.loads(line), dict) and "id" in message:
                        self._take(message)
        with self._lock:
            self._ended = ended
            while self._waiting:
                self._waiting.popitem()[1].set_exception(WireError(ended))

    def _take(self, message: Json) -> None:
        number = message["id"]
        # A legacy server may send requests of its own, and their ids have nothing to do with ours.
        if message.get("method") == "ping":
            self._send(id=number, result={})
        elif "method" in message:
            self._send(id=number, error={"code": METHOD_NOT_FOUND, "message": "Method not found"})
        elif type(number) is int:
            with self._lock:
                if future := self._waiting.pop(number, None):
                    future.set_result(message)

    def _show(self, arrow: str, line: str) -> None:
        if self.trace:
            sys.stderr.write(f"{arrow} {line}\n")


def json_object(text: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), dict):
            return value
    raise argparse.ArgumentTypeError('it must be a JSON object, such as {"city": "Oslo"}')


def seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < threading.TIMEOUT_MAX:
            return float(text)
    raise argparse.ArgumentTypeError("it must be a number of seconds above 0")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", nargs="+", help="the words that start the server, after --")
    parser.add_argument("--call", metavar="TOOL", help="the tool to call; without it, the tools are listed")
    parser.add_argument("--arguments", metavar="JSON", type=json_object, default={}, help="the call's arguments")
    parser.add_argument("--env", metavar="NAME", action="append", default=[], help="pass this variable on; repeatable")
    parser.add_argument("--timeout", type=seconds, default=TIMEOUT, help=f"seconds to wait for a reply ({TIMEOUT:g})")
    parser.add_argument("--trace", action="store_true", help="show each line, sent or received, on stderr")
    given = parser.parse_args()
    try:
        with Client(given.command, given.env, given.timeout, min(given.timeout, PROBE_TIMEOUT), given.trace) as client:
            result = client.call_tool(given.call, given.arguments) if given.call else {"tools": client.list_tools()}
    except WireError as error:
        print(error, file=sys.stderr)
        return 1
    print(json.dumps(result, indent=2))
    return 1 if result.get("isError") else 0


if __name__ == "__main__":
    sys.exit(main())
