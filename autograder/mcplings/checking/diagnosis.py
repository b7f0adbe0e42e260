"""Turns the ways in which a program breaks down into one plain message each."""

import ast
import re
from contextlib import suppress

from mcplings.checking.advice import advice_for
from mcplings.checking.failure import Failure, tagged
from mcplings.processes.child import how_it_died
from mcplings.processes.pipes import Trouble
from mcplings.runner.process import Process
from mcplings.standins import available
from mcplings.verdict.report import Kind

A_REPLY = "a reply, from a server that keeps running"


def explain(trouble: Trouble, process: Process, source: str, sent: str, expected: str = A_REPLY) -> Failure:
    """Why a process that is now stopped did not do what was expected."""
    if outside := reached_outside(process, source, sent):
        return outside
    if trouble == "flood":
        own = process.last_note("own stdout", "own stderr")  # A running server sends what is printed to stderr.
        stream = own.kind.removeprefix("own ") if own else process.flooded
        failure = too_much(sent, f"a flood of output on {stream}, so the program was stopped")
        failure.line = own.line if own else process.last_line(process.flooded or "")
    else:
        failure = _ending(process, source) if trouble == "ended" else _hang(trouble, process, source)
    failure.sent, failure.expected, failure.printed = sent, expected, process.printed(kinds=("own stderr",))
    return failure


def too_much(sent: str, received: str) -> Failure:
    """Output past a limit fails the check, since the part that was not read might have."""
    advice = "look for output, such as a print or a log call, inside a loop that never ends"
    return Failure(sent=sent, received=received, expected="less output", next_step=advice, kind="flood", general=True)


def reached_outside(process: Process, source: str, sent: str, since: int = 0) -> Failure | None:
    note = process.last_note("network", since=since)
    if note is None:
        return None
    kind = next((kind for kind in available().values() if kind.real_host == note.text), None)
    return Failure(
        sent=sent,
        received=f"the program tried to reach {note.text}, and was stopped",
        expected="requests go to the local stand-in, whose address is in the environment",
        next_step=(
            f'take the address from os.environ.get("{kind.url_variable}", "{kind.real_url()}")'
            if kind
            else "take the address from the environment variable that the task names"
        ),
        line=_line_naming(note.text, source) or note.line,
        kind="network",
    )


def _line_naming(host: str, source: str) -> int | None:
    """Where the host is written. The request itself may be made on a thread that holds none of the answer."""
    lines = [(number, text) for number, text in enumerate(source.split("\n"), 1) if f"//{host}" in text]
    lines.sort(key=lambda line: (line[1].lstrip().startswith("#"), "env" in line[1]))
    return lines[0][0] if lines else None


def _hang(trouble: Trouble, process: Process, source: str) -> Failure:
    line = process.last_line("at")
    if trouble == "idle" and re.search(r"\.run\(.*(http|sse)", _text_of(line, source)):
        advice = tagged("listens_on_http", "call mcp.run() with no transport")
        return _failure("idle", "no reply on stdout: the server is listening on HTTP", advice, line)
    if ".run(" in _text_of(line, source):  # Only the event loop is there; the culprit is an await.
        line = None
    if trouble == "busy":
        received = "no reply: the program was still computing at the time limit, so it was stopped"
        return _failure("busy", received, "look for a loop whose condition never changes", line, general=True)
    received = "no reply: the program was still waiting for something at the time limit, so it was stopped"
    advice = "look for an endless loop, a sleep, input() or a request with no timeout"
    return _failure("idle", received, advice, line, general=True)


def _ending(process: Process, source: str) -> Failure:
    note = process.last_note("syntax", "crash", "exit")
    if note and note.kind == "syntax":
        advice = "fix this line; if it looks right, look for an unclosed bracket or quote above it"
        if _text_of(note.line, source).lstrip().startswith(("!", "%", "```")):
            advice = tagged("not_python", "remove this line: an answer is a Python file, with no !, % or ``` lines")
        received = f"Python cannot read the program: {note.text}"
        return _failure("syntax", received, advice_for(note.text) or advice, note.line)
    if note and note.kind == "crash":
        known, received = advice_for(note.text), f"the program crashed with {note.text}"
        return _failure("crash", received, known or "fix the line that raised it", note.line, general=not known)
    if note:
        advice = "remove the exit: a server runs until its host hangs up, and a tool fails by raising ToolError"
        return _failure("exit", f"the program ended itself with {note.text}", advice, note.line)
    if process.status == 0 and (line := _unreached_run(source)):
        advice = (
            'this line is never reached: put it last, under `if __name__ == "__main__":`, spelled so and not indented'
        )
        return _failure(
            "exit", "the program ran to its end and exited without replying", tagged("never_runs", advice), line
        )
    if process.status == 0:
        advice = tagged("never_runs", 'end the file with mcp.run(), under `if __name__ == "__main__":`')
        return _failure("exit", "the program ran to its end and exited without replying", advice, _uncalled_run(source))
    return _failure("exit", f"the program {how_it_died(process.status)}", "run it with python to see what happens")


def _failure(kind: Kind, received: str, advice: str, line: int | None = None, general: bool = False) -> Failure:
    return Failure(received=received, expected="", next_step=advice, line=line, kind=kind, general=general)


def _unreached_run(source: str) -> int | None:
    """The line of an indented `mcp.run()`, as under a misspelt `"__main__"` or after a tool's `return`."""
    lines = enumerate(source.split("\n"), 1)
    return next((number for number, text in lines if re.match(r"\s+(mcp|gateway|server)\.run\(", text)), None)


def _uncalled_run(source: str) -> int | None:
    """The line of a bare `mcp.run`, which lacks its brackets."""
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Expr) and getattr(node.value, "attr", None) == "run":
                return node.lineno
    return None


def _text_of(line: int | None, source: str) -> str:
    return "".join(source.split("\n")[line - 1 : line]) if line else ""
