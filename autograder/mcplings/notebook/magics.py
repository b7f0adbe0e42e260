"""`%%exercise`, `%verify`, `%hint`, `%quiz` and `%progress`."""

import atexit
import logging
import os
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_magic, magics_class
from IPython.display import display

from mcplings.base.errors import McplingsError, UsageError
from mcplings.base.proxies import proxy_variables
from mcplings.course.answers import as_file, read_answer
from mcplings.course.catalog import Exercise
from mcplings.grading.grader import Grader
from mcplings.notebook.dashboard import dashboard_view
from mcplings.notebook.history import HistoryMagics
from mcplings.notebook.quiz import show_quiz
from mcplings.notebook.review import ReviewMagics
from mcplings.notebook.verdict import hints_view, offer_hints, show_verdict
from mcplings.study.attempts import attempt, take_hint
from mcplings.verdict.report import Report
from mcplings.verdict.text import as_text
from mcplings.workspace import Workspace


class ChecksFailed(McplingsError):
    """Raised in a test cell, which is how nbgrader's Validate button learns of a failure."""


@magics_class
class CourseMagics(Magics):
    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self.workspace = Workspace.find() or Workspace.create(Path.cwd())
        self.course = self.workspace.course
        self.grader = Grader()
        self._passed: set[tuple[str, str]] = set()
        atexit.register(self.grader.close)
        if Path.cwd().name != "lessons":  # A lesson grades nothing, so it need not hold a worker's memory.
            self.grader.warm_up()

    @cell_magic
    def exercise(self, line: str, cell: str) -> None:
        """%%exercise ID: save the cell as answers/ID.py, and grade it."""
        exercise, source = self._named(line, "%%exercise"), as_file(cell)
        kept = self.workspace.save_answer(exercise.id, source)
        footer = f"Saved as answers/{exercise.id}.py."
        if kept:
            footer += f" The file held other work, which is now in answers/earlier/{kept.name}."
        try:
            report = attempt(self.workspace, self.grader, exercise, source)
        except KeyboardInterrupt:
            raise McplingsError(f"Interrupted, so nothing was graded. {footer}") from None
        show_verdict(report, f"{footer} Seed {report.seed}.")
        self._follow_up(exercise, source, report)

    @line_magic
    def verify(self, line: str) -> None:
        """%verify ID [--all]: run the visible checks, or all, on the saved answer, and raise if one fails."""
        everything = "--all" in line.split()
        exercise = self._named(line.replace("--all", ""), "%verify")
        path = self.workspace.answer_path(exercise.id)
        if not path.exists():
            raise ChecksFailed(f"There is no saved answer yet. Run the %%exercise {exercise.id} cell first.")
        source = read_answer(path, exercise.id)
        if (exercise.id, source) not in self._passed:
            report = self.grader.grade(exercise, source, visible_only=not everything)
            if not report.passed:
                raise ChecksFailed(as_text(report, first_line=2).rpartition("\n\n")[0])
        print(f"✓ {exercise.id} passes {'all its' if everything else 'its visible'} checks.")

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

    def _follow_up(self, exercise: Exercise, source: str, report: Report) -> None:
        if report.passed:
            self._passed.add((exercise.id, source))
        elif exercise.hints:
            offer_hints(self.workspace, exercise)

    def _named(self, line: str, magic: str) -> Exercise:
        words = line.partition("#")[0].split()
        if len(words) != 1:
            raise UsageError(f"{magic} takes one exercise id, as in: {magic} weather")
        return self.course.exercise(words[0])


def load(shell: InteractiveShell) -> None:
    os.environ.update(proxy_variables(os.environ))
    magics = CourseMagics(shell)
    shell.register_magics(magics, HistoryMagics(shell, magics.workspace), ReviewMagics(shell, magics.workspace))
    # A server in the kernel would log a traceback into the cell for each error that a lesson shows on purpose.
    logging.getLogger("fastmcp").setLevel(os.environ.setdefault("FASTMCP_LOG_LEVEL", "CRITICAL"))
