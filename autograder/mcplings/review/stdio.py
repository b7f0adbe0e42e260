"""A link to a program that we start, and what its ending means."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

from mcplings.base.errors import UsageError
from mcplings.client.protocol import Message, Mode
from mcplings.client.session import NoReply
from mcplings.client.stdio import StdioSession
from mcplings.processes.child import how_it_died, spawn
from mcplings.processes.cleanup import family
from mcplings.processes.deadline import THREAD_STATES
from mcplings.processes.pipes import MAX_OUTPUT_BYTES, MAX_OUTPUT_LINES, Pipes, Trouble
from mcplings.review.link import Breakdown, Link
from mcplings.review.report import Finding, found
from mcplings.review.stalls import Watch
from mcplings.review.target import Program

LAST_LINES = 8
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
LISTENING = "It is listening on HTTP. Start it yourself and review its URL, or call a bare `mcp.run()`."
NOT_RUN = 'If the file runs to its end, finish it with `mcp.run()`, under `if __name__ == "__main__":`.'
# What a server's last words can mean, the most particular first.
ADVICE = {
    r"No module named 'mcp\.server\.fastmcp'": (
        "Version 2 of the `mcp` package has no `mcp.server.fastmcp`. Write `from fastmcp import FastMCP`, "
        "or install `mcp<2` for a server that you cannot change."
    ),
    r"^AttributeError: 'Server' object has no attribute '(list|call|read|get)_": (
        "It was written for version 1 of the `mcp` package. Require `mcp<2`, or move it to `fastmcp`."
    ),
    r"^ModuleNotFoundError": (
        "Install the package, or name the Python that has it: `mcplings review path/to/python server.py`."
    ),
    r"^(SyntaxError|IndentationError)": "Fix that line. If it looks right, look for an unclosed bracket above it.",
    r"^KeyError: '[A-Z][A-Z0-9_]+'": "Pass that variable with `--env`, and have the server say that it is missing.",
    r"No server object found": NOT_RUN,  # Said by `fastmcp run`.
    r"Uvicorn running on": LISTENING,
    r"^Traceback": "Fix the line that raised it.",
}


class StdioLink(Link):
    session: StdioSession[Pipes]

    def __init__(self, program: Program, process: Pipes, mode: Mode, seconds: float) -> None:
        self.program, self.process = program, process
        super().__init__(StdioSession(self.process, seconds=seconds), mode, seconds)
        self._logged = 0
        """How much of stderr came before the last request."""

    @classmethod
    def start(cls, program: Program, folder: Path, mode: Mode, seconds: float) -> "StdioLink":
        try:
            return cls(program, Pipes(spawn(program.command, folder, program.env)), mode, seconds)
        except OSError as error:
            raise UsageError(f"{program.command[0]} cannot be run: {error.strerror}.") from None

    def request(self, method: str, params: Message, input_schema: Message | None = None) -> Message:
        self._logged = len(self.process.stderr)
        return super().request(method, params)

    def _exchange(self, method: str, params: Message) -> Message:
        if not THREAD_STATES:
            return super()._exchange(method, params)
        request, watch = self.session.send(method, params), Watch(self.session, self.seconds)
        if trouble := watch.wait_for(request):
            raise NoReply(trouble)
        self.stalled = watch.stalled()
        return self.session.reply(request)

    def stop(self) -> None:
        self.process.stop()

    def hang_up(self) -> list[Finding]:
        """Reads to the end, since a buffered print comes out only at exit."""
        findings = []
        if self.process.status is None:
            helpers = family(self.process.pid)[1:]  # Once the server has gone, nothing leads to them.
            if self.process.finish() == "flood":
                flood = self._breakdown("flood")
                findings.append(found("flood", f"As the host hung up, the server {flood.what}.", flood.evidence))
            for helper in helpers:
                with suppress(psutil.Error):
                    helper.kill()
        self.session.read()
        if (noise := self.session.noise) and not self.process.flooded:
            count = "A line of stdout is" if len(noise) == 1 else f"{len(noise)} lines of stdout are"
            shown = "\n".join(line if line.strip() else "(an empty line)" for line in noise[:LAST_LINES])
            findings.append(found("stdout-noise", f"{count} not JSON-RPC, and a host parses every line.", shown))
        return findings

    @property
    def worn(self) -> bool:
        size = max(sum(map(len, self.process.lines)), len(self.process.stderr))
        return size > MAX_OUTPUT_BYTES / 8 or len(self.process.lines) > MAX_OUTPUT_LINES / 8

    def _breakdown(self, trouble: Trouble) -> Breakdown:
        process = self.process
        if trouble == "ended":
            process.finish()
        process.stop()
        stderr = COLOUR.sub("", process.stderr[self._logged :])
        if trouble == "flood":
            start = process.lines[:3] if process.flooded == "stdout" else stderr.splitlines()[:3]
            return Breakdown("flood", f"flooded {process.flooded}, and was stopped", "\n".join(start))
        fix = next((advice for sign, advice in ADVICE.items() if re.search(sign, stderr, re.MULTILINE)), "")
        if trouble != "ended":
            doing = "computing" if trouble == "busy" else "waiting for something"
            what = f"was still {doing} after {self.seconds:g} seconds, and was stopped"
            return Breakdown("hang", what, self._last_words(stderr), fix if fix is LISTENING else "")
        if process.status == 0 and not fix and not process.lines:
            fix = NOT_RUN
        failure = Breakdown("ended", f"{how_it_died(process.status)} without replying", self._last_words(stderr), fix)
        failure.ran_to_its_end = process.status == 0
        return failure

    def _last_words(self, stderr: str) -> str:
        """The end of stderr. Of a traceback, only the exception and the innermost line of the server's own file."""
        lines = [line.rstrip() for line in stderr.splitlines() if line.strip()]
        frames = [at for at, line in enumerate(lines) if re.match(r'[ |]*File ".*", line \d+', line)]
        if frames:
            script = self.program.script
            own = [at for at in frames if script and str(script) in lines[at]]
            place = (own or frames)[-1]
            code = [line for line in lines[place + 1 : place + 2] if place + 1 not in frames and line[0] == " "]
            exception = [line for line in lines[frames[-1] + 1 :] if not line.startswith("    ")] or lines[-2:]
            lines = [lines[place].strip(), *code, *exception[: LAST_LINES - 2]]
        return "\n".join(lines[-LAST_LINES:])
