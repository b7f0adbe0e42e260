"""`%%exercise`, `%verify`, `%hint`, `%quiz` and `%progress`."""

import atexit
import logging
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class
from IPython.display import display

from mcplings.base.errors import McplingsError, UsageError
from mcplings.base.proxies import proxy_variables
from mcplings.course.answers import FILES, answers_in, as_file, read_answer, read_cells
from mcplings.course.catalog import Exercise
from mcplings.course.folders import named_folder, pack_folder
from mcplings.grading.grader import Grader
from mcplings.notebook.dashboard import dashboard_view
from mcplings.notebook.early import PUT_BELOW, accept_comments
from mcplings.notebook.history import HistoryMagics
from mcplings.notebook.practice import PracticeMagics
from mcplings.notebook.quiz import show_quiz
from mcplings.notebook.review import ReviewMagics
from mcplings.notebook.verdict import hints_view, offer_help, show_verdict
from mcplings.study.attempts import NotRecorded, attempt, take_hint
from mcplings.verdict.report import Report
from mcplings.verdict.text import checks_as_text
from mcplings.workspace import Workspace


class ChecksFailed(McplingsError):
    """Raised in a test cell, which is how nbgrader's Validate button learns of a failure."""


@dataclass(frozen=True)
class Graded:
    source: str
    report: Report
    at: float


@magics_class
class CourseMagics(Magics):
    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self.workspace = Workspace.find() or Workspace.create(Path.cwd())
        self.course = self.workspace.course
        self.grader = Grader()
        self._last: dict[str, Graded] = {}
        atexit.register(self.grader.close)
        if Path.cwd().name != "lessons":  # A lesson grades nothing, so it need not hold a worker's memory.
            self.grader.warm_up()

    @cell_magic
    def exercise(self, line: str, cell: str) -> None:
        """%%exercise ID: save the cell as answers/ID.py, and grade it."""
        moved = re.match(rf"{PUT_BELOW}(\d+) ", line)
        exercise, source = self._named(line[moved.end() :] if moved else line, "%%exercise"), as_file(cell)
        troubles, footer, saved, files = [], "", source, {}
        if (named := named_folder(source)) and exercise.takes_a_folder:
            folder = Path(named).expanduser().resolve()
            saved, source = self._pointer(exercise, folder), pack_folder(folder)
            files = {FILES: source}
        try:
            footer = self._save(exercise, saved)
        except UsageError as error:
            troubles.append(f"The answer was not saved. {error}")
        try:
            report = attempt(None if _validating() else self.workspace, self.grader, exercise, source)
        except NotRecorded as error:
            report = error.report
            troubles.append(str(error))
        except KeyboardInterrupt:
            raise McplingsError(f"Interrupted, so nothing was graded. {footer}") from None
        self._last[exercise.id] = Graded(source, report, time.time())
        show_verdict(exercise, report, f"{footer} Seed {report.seed}.", 2 + (int(moved[1]) if moved else 0), files)
        if troubles:
            raise UsageError("\n".join(troubles))
        if not report.passed:
            offer_help(self.workspace, self.grader, exercise, source, report)

    @line_magic
    def verify(self, line: str) -> None:
        """%verify ID [--all]: run the visible checks, or all, on the saved answer, and raise if one fails."""
        everything = "--all" in line.split()
        exercise = self._named(line.replace("--all", ""), "%verify")
        path, last = self.workspace.answer_place(exercise.id), self._last.get(exercise.id)
        if not path.exists():
            raise ChecksFailed(f"There is no saved answer yet. Run the %%exercise {exercise.id} cell first.")
        if last and _edited_since(exercise, last):
            raise ChecksFailed(f"You have edited the %%exercise {exercise.id} cell since you ran it. Run it again.")
        source = read_answer(path, exercise.id)
        known = last.report if last and last.source == source else None
        if known and not _validating() and any(everything or not check.hidden for check in known.failures):
            raise ChecksFailed(f"{exercise.id} does not pass yet. The verdict under your answer says why.")
        if not (known and known.passed):
            report = self.grader.grade(exercise, source, visible_only=not everything)
            if not report.passed:
                raise ChecksFailed(checks_as_text(report, first_line=2))
        print(f"✓ {exercise.id} passes {'all its' if everything else 'its visible'} checks.")
        print(f"That is the answer in answers/{exercise.id}.py. An edit to its cell counts once you run the cell.")

    @line_magic
    def hint(self, line: str) -> None:
        """%hint ID: show the next hint."""
        exercise = self._named(line, "%hint")
        display(hints_view(exercise, take_hint(self.workspace, exercise)), raw=True)

    @line_magic
    def quiz(self, line: str) -> None:
        """%quiz LESSON: ask the lesson's questions, and record the answers."""
        words = line.partition("#")[0].split()
        if len(words) != 1:
            raise UsageError("%quiz takes one lesson's number or id, as in: %quiz 02")
        show_quiz(self.course.lesson(words[0]), self.workspace.progress)

    @line_magic
    def progress(self, line: str) -> None:
        """%progress: show where you stand."""
        display(dashboard_view(self.workspace), raw=True)

    def _save(self, exercise: Exercise, source: str) -> str:
        kept = self.workspace.save_answer(exercise.id, source)
        other = f" The file held other work, which is now in answers/earlier/{kept.name}." if kept else ""
        return f"Saved as answers/{exercise.id}.py.{other}"

    def _pointer(self, exercise: Exercise, folder: Path) -> str:
        """From the answer's file. It still holds when the whole workspace is moved."""
        if folder.is_relative_to(self.workspace.root):
            folder = Path(os.path.relpath(folder, self.workspace.answer_path(exercise.id).parent))
        return f"# folder: {folder.as_posix()}\n"

    def _named(self, line: str, magic: str) -> Exercise:
        words = line.partition("#")[0].split()
        if len(words) != 1:
            raise UsageError(f"{magic} takes one exercise id, as in: {magic} weather")
        return self.course.exercise(words[0])


def _validating() -> bool:
    """nbgrader's Validate runs the whole notebook out of sight, which is no attempt of the learner's."""
    return os.environ.get("NBGRADER_VALIDATING") == "1"


def _edited_since(exercise: Exercise, last: Graded) -> bool:
    """A kernel cannot see the editor, only the notebook as it was last saved."""
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
    try:
        is_newer = notebook.suffix == ".ipynb" and notebook.stat().st_mtime > last.at
        return is_newer and last.source not in answers_in(read_cells(notebook)).get(exercise.id, [last.source])
    except (OSError, UsageError):
        return False


def load(shell: InteractiveShell) -> None:
    os.environ.update(proxy_variables(os.environ))
    magics = CourseMagics(shell)
    accept_comments(shell)
    shell.register_magics(magics, HistoryMagics(shell, magics.workspace), ReviewMagics(shell, magics.workspace))
    shell.register_magics(PracticeMagics(shell, magics.workspace))
    # A server in the kernel would log a traceback into the cell for each error that a lesson shows on purpose.
    logging.getLogger("fastmcp").setLevel(os.environ.setdefault("FASTMCP_LOG_LEVEL", "CRITICAL"))
