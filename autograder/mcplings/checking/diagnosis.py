"""Turns the ways in which a program breaks down into one plain message each."""

import ast
import re
from contextlib import suppress
from importlib.metadata import version

from mcplings.checking.slips import advice_for
from mcplings.processes.child import how_it_died
from mcplings.processes.pipes import Trouble
from mcplings.runner.failure import Failure
from mcplings.runner.process import Note, Process
from mcplings.standins import available

A_REPLY = "a reply, from a server that keeps running"


def explain(trouble: Trouble, process: Process, source: str, sent: str, expected: str = A_REPLY) -> Failure:
    """Why a process that is now stopped did not do what was expected."""
    if outside := reached_outside(process, source, sent):
        return outside
    if trouble == "flood":
        line = process.last_line(process.flooded or "")
        received = f"a flood of output on {process.flooded}, so the program was stopped"
        next_step = "look for a print or a log call inside a loop that never ends"
    elif trouble == "ended":
        received, next_step, line = _ending(process, source)
    else:
        received, next_step, line = _hang(trouble, process, source)
    return Failure(sent=sent, received=received, expected=expected, next_step=next_step, line=line)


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
    )


def _line_naming(host: str, source: str) -> int | None:
    """Where the host is written. The request itself may be made on a thread that holds none of the answer."""
    lines = [(number, text) for number, text in enumerate(source.split("\n"), 1) if f"//{host}" in text]
    lines.sort(key=lambda line: (line[1].lstrip().startswith("#"), "env" in line[1]))
    return lines[0][0] if lines else None


def _hang(trouble: Trouble, process: Process, source: str) -> tuple[str, str, int | None]:
    line = process.last_line("at")
    if trouble == "idle" and re.search(r"\.run\(.*(http|sse)", _text_of(line, source)):
        return "no reply on stdout: the server is listening on HTTP", "call mcp.run() with no transport", line
    if ".run(" in _text_of(line, source):  # Only the event loop is there; the culprit is an await.
        line = None
    if trouble == "busy":
        received = "no reply: the program was still computing at the time limit, so it was stopped"
        return received, "look for a loop whose condition never changes", line
    received = "no reply: the program was still waiting for something at the time limit, so it was stopped"
    return received, "look for an endless loop, a sleep, input() or a request with no timeout", line


def _ending(process: Process, source: str) -> tuple[str, str, int | None]:
    note = process.last_note("syntax", "crash", "exit")
    if note and note.kind == "syntax":
        advice = "mend this line; if it looks right, look for an unclosed bracket or quote above it"
        return f"Python cannot read the program: {note.text}", advice, note.line
    if note and note.kind == "crash":
        return f"the program crashed with {note.text}", _crash_advice(note), note.line
    if note:
        advice = "remove the exit: a server runs until its host hangs up, and a tool fails by raising ToolError"
        return f"the program ended itself with {note.text}", advice, note.line
    if process.status == 0:
        advice = 'end the file with mcp.run(), under `if __name__ == "__main__":`'
        return "the program ran to its end and exited without replying", advice, _uncalled_run(source)
    return f"the program {how_it_died(process.status)}", "run it with python to see what happens", None


def _crash_advice(note: Note) -> str:
    if "mcp.server.fastmcp" in note.text or ("FastMCP" in note.text and "from 'mcp" in note.text):
        return (
            "write `from fastmcp import FastMCP`. Older tutorials import it from the mcp package, which no "
            f"longer has it (you have mcp {version('mcp')} and fastmcp {version('fastmcp')})"
        )
    if note.text.startswith("ModuleNotFoundError"):
        return "check the spelling; an answer is one file, and can import only installed packages"
    if note.text.startswith("NotImplementedError"):
        return "replace the placeholder with your code"
    return advice_for(note.text) or "mend the line that raised it"


def _uncalled_run(source: str) -> int | None:
    """The line of a bare `mcp.run`, which lacks its brackets."""
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Expr) and getattr(node.value, "attr", None) == "run":
                return node.lineno
    return None


def _text_of(line: int | None, source: str) -> str:
    return "".join(source.split("\n")[line - 1 : line]) if line else ""
