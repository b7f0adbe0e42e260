"""`%review`."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_magic, magics_class, no_var_expand
from IPython.display import display

from mcplings.base.errors import McplingsError, UsageError
from mcplings.base.text import printable
from mcplings.notebook.html import bundle, render
from mcplings.processes.cleanup import family
from mcplings.review import text
from mcplings.review.report import Review
from mcplings.review.rules import RULES
from mcplings.review.target import split
from mcplings.workspace import Workspace

TIDYING_SECONDS = 3


@magics_class
class ReviewMagics(Magics):
    shell: InteractiveShell

    def __init__(self, shell: InteractiveShell, workspace: Workspace) -> None:
        super().__init__(shell)
        self.workspace = workspace

    @line_magic
    @no_var_expand  # IPython would take the braces of JSON for its own, and split a path at its spaces.
    def review(self, line: str) -> None:
        """%review TARGET [OPTIONS]: as `mcplings review`. A word such as $path stands for that variable."""
        words = [self._expanded(word) for word in split(line)]
        if not words or words[0] in ("-h", "--help"):
            raise UsageError("%review takes a Python file, a command or a URL, as in: %review weather_search")
        display(review_view(_run(words), self.workspace), raw=True)

    def _expanded(self, word: str) -> str:
        variable = re.fullmatch(r"\$(\w+)|\{(\w+)\}", word)
        if not variable:
            return word
        name = variable[1] or variable[2]
        if name not in self.shell.user_ns:
            raise UsageError(f"There is no variable called {name}. Has the cell that sets it run?")
        return str(self.shell.user_ns[name])


def review_view(review: Review, workspace: Workspace) -> dict[str, str]:
    lessons = Path(os.path.relpath(workspace.root / "lessons")).as_posix()
    html = render(
        "review",
        review=review,
        text=text,
        titles={name: rule.title for name, rule in RULES.items()},
        lessons=quote(lessons),
    )
    return bundle(html, text.as_text(review))


def _run(words: list[str]) -> Review:
    """In a process of its own, which can end all that a server leaves behind without touching the kernel's children."""
    command = [sys.executable, "-P", "-m", "mcplings", "review", "--json", *words]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, encoding="utf-8", start_new_session=True
    ) as process:
        try:
            output, complaint = process.communicate()
        except KeyboardInterrupt:
            started = family(process.pid)
            process.terminate()  # It tidies up, except on Windows, where this is a kill.
            for survivor in psutil.wait_procs(started, timeout=TIDYING_SECONDS)[1]:
                with suppress(psutil.Error):
                    survivor.kill()
            raise McplingsError("Interrupted, and the server was stopped.") from None
    if not output.startswith("{"):
        raise UsageError(printable((complaint or output).strip().removeprefix("mcplings: ")))
    return Review.from_json(json.loads(output))
