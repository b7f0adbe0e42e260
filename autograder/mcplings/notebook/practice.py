"""`%practice` and `%claim`, which each make a notebook and link to it."""

import os
import re
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_magic, magics_class
from IPython.display import display

from mcplings.base.errors import UsageError
from mcplings.course.claiming import claim
from mcplings.notebook.html import bundle, render
from mcplings.study.practice import begin_practice
from mcplings.workspace import Workspace

ARGUMENTS = re.compile(r"(?P<family>\w+)?\s*(?:--seed[ =](?P<seed>[0-9]{1,18}))?")


@magics_class
class PracticeMagics(Magics):
    def __init__(self, shell: InteractiveShell, workspace: Workspace) -> None:
        super().__init__(shell)
        self.workspace = workspace

    @line_magic
    def practice(self, line: str) -> None:
        """%practice [FAMILY] [--seed N]: make a fresh exercise."""
        if not (asked := ARGUMENTS.fullmatch(line.partition("#")[0].strip())):
            raise UsageError("%practice takes a family and a seed, as in: %practice wrap_service --seed 4711")
        begun = begin_practice(self.workspace, asked["family"], int(asked["seed"]) if asked["seed"] else None)
        _link(begun.notebook, f"{begun.exercise.title}. {begun.reason}")

    @line_magic
    def claim(self, line: str) -> None:
        """%claim [STUDENT]: in an assignment, get your own notebook."""
        _link(claim(self.workspace.root, line.partition("#")[0].strip() or None), "Your notebook is ready.")


def _link(notebook: Path, about: str) -> None:
    path = Path(os.path.relpath(notebook)).as_posix()
    display(bundle(render("made", about=about, path=path), f"{about} Open {path}."), raw=True)
