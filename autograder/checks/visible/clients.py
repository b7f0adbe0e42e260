"""Grades a client: it is run against mock_server.py, and judged by what that heard and by what it printed."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from mcplings.checking import (
    LEGACY,
    META,
    MODERN,
    Failure,
    Observation,
    as_object,
    as_objects,
    joined,
    patience,
    show,
    tagged,
)

STUCK_SECONDS = 4
FLUSH = tagged("never_flushes", 'write json.dumps(message) + "\\n" to the server\'s stdin, and then flush it')


@dataclass(frozen=True)
class Plan:
    secret: str = "Sunny"
    """Every reply to a call holds it."""
    fault: str | None = None
    """odd replies, shuffle, notifications, noise, stderr, exit, early exit, slow, slow handshake or silence."""
    hold: int = 1
    """No call is answered until this many have arrived."""
    versions: tuple[str, ...] = (MODERN,)
    probe_error: int | None = None
    """The code with which it refuses server/discover."""
    handshake: str = LEGACY
    """The version with which it answers initialize."""
    status: int = 1
    """What it exits with, if that is its fault."""
    variables: tuple[str, ...] = ()
    """It records its values of these."""


def weather_in(city):
    return {"name": "get_weather", "arguments": {"city": city}}


def parsed(line):
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None


class Run(Observation):
    """One run of `python FILE COMMAND`, with `given` as JSON on its stdin."""

    def __init__(self, answer, plan, given, circumstance="", env=None):
        self.plan = plan
        self.sent = joined(show(given), circumstance)
        folder = answer.new_folder()
        script = folder / ("odd server.py" if plan.fault == "odd replies" else "server.py")
        script.write_bytes(Path(__file__).with_name("mock_server.py").read_bytes())
        (folder / "plan.json").write_text(json.dumps(asdict(plan)), encoding="utf-8")
        (folder / "wire.jsonl").touch()
        command = [sys.executable, "-I", "-S", str(script), str(folder)]
        try:
            finished = answer.run(self.sent, json.dumps(given), STUCK_SECONDS * patience(), args=command, env=env)
            self.breakdown, stdout = finished.crash, finished.stdout
        except Failure as hang:
            self.breakdown, stdout = hang, ""
        self.printed = parsed(stdout.strip().rpartition("\n")[2])
        """The last line of its stdout, decoded. What the learner printed while debugging comes before."""
        wire = [parsed(line) for line in (folder / "wire.jsonl").read_text("utf-8", "replace").splitlines()]
        wire = [entry for entry in wire if isinstance(entry, list) and len(entry) == 2]
        self.events = {str(event): value for event, value in wire}
        self.lines = [str(value) for event, value in wire if event == "heard"]
        self.odd_replies = [value for event, value in wire if event == "reply"]
        self.messages = [as_object(parsed(line)) for line in self.lines]
        self.methods = [str(message.get("method")) for message in self.messages]

    def heard(self, method):
        return [message for message in self.messages if message.get("method") == method]

    def expect_wire(self, holds, expected, next_step, heard=None):
        """Something about what reached the server. It comes before a crash or a hang, which it may have caused."""
        if not holds:
            heard = show(heard) if heard is not None else ", ".join(self.methods) or "nothing"
            raise Failure(sent=self.sent, received=f"the server heard {heard}", expected=expected, next_step=next_step)

    @property
    def summary(self):
        return f"the client gave {show(self.printed)}"

    def expect_json_rpc(self):
        """Something was sent, and all of it is well formed."""
        if not self.lines:
            advice = FLUSH if "started" in self.events else "start the server with subprocess.Popen(command, …)"
            self.expect(False, "a request", advice, "the server heard nothing")
        ids = []
        for line, message in zip(self.lines, self.messages, strict=True):
            self.expect_wire(message, tagged("pretty_printed", "one whole JSON object on each line"), FLUSH, line)
            self.expect_wire(message.get("jsonrpc") == "2.0", '"jsonrpc": "2.0"', "put it in every message", message)
            if message.get("method") in ("tools/call", "server/discover", "initialize"):
                number = message.get("id")
                fresh = type(number) in (int, str) and number not in ids
                advice = "number the requests: the id is all that ties a reply to its request"
                self.expect_wire(fresh, tagged("same_id", "an id that no other request has"), advice, message)
                ids.append(number)

    def expect_modern(self, request):
        meta = as_object(as_object(request.get("params")).get("_meta"))
        self.expect_wire(
            meta.get(f"{META}protocolVersion") == MODERN and isinstance(meta.get(f"{META}clientCapabilities"), dict),
            f"params with a _meta that holds the version {MODERN} and the client's capabilities",
            tagged("no_meta", 'put "_meta": META inside params, in every request of this version'),
            request,
        )

    def expect_calls(self, calls, next_step):
        """These reached the server, once each."""
        heard = [as_object(request.get("params")) for request in self.heard("tools/call")]
        heard = [{key: params.get(key) for key in ("name", "arguments")} for params in heard]
        if self.breakdown and self.breakdown.kind == "crash":
            return  # It stopped short of them, and the crash says why.
        same = len(heard) == len(calls) and all(call in heard for call in calls)
        expected = f"{len(calls)} tools/call, with the name and the arguments in params"
        self.expect_wire(same, expected, next_step, heard or None)

    def answers(self, call, reply):
        """Whether this is the server's whole reply to that call."""
        reply = as_object(reply)
        if not {"jsonrpc", "id"} <= reply.keys() or (self.odd_replies and reply not in self.odd_replies):
            return False
        if call["name"] != "get_weather":
            return self.plan.secret in str(as_object(reply.get("error")).get("message"))
        texts = [block.get("text") for block in as_objects(as_object(reply.get("result")).get("content"))]
        return texts == [f"{self.plan.secret} in {call['arguments']['city']}"]
