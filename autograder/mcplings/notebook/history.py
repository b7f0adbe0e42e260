"""`%attempts`, `%restore`, `%start_over` and `%compare`."""

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_magic, magics_class
from IPython.display import display

from mcplings.base.errors import UsageError
from mcplings.course.catalog import Exercise
from mcplings.notebook.html import bundle, render
from mcplings.study import history
from mcplings.verdict.text import printable
from mcplings.workspace import Workspace


@magics_class
class HistoryMagics(Magics):
    shell: InteractiveShell

    def __init__(self, shell: InteractiveShell, workspace: Workspace) -> None:
        super().__init__(shell)
        self.workspace = workspace

    @line_magic
    def attempts(self, line: str) -> None:
        """%attempts ID: list your attempts, each with its code."""
        exercise, _ = self._named(line, "%attempts weather")
        attempts = history.attempts_at(self.workspace, exercise)
        rows = history.listing(attempts)
        html = render("attempts", exercise=exercise, entries=zip(rows, attempts, strict=True))
        display(bundle(html, printable("\n".join(map("  ".join, rows)))), raw=True)

    @line_magic
    def restore(self, line: str) -> None:
        """%restore ID [NUMBER]: bring an attempt back as a cell. By default, the latest."""
        exercise, number = self._named(line, "%restore weather 2", takes_number=True)
        source = history.numbered(self.workspace, exercise, number).source
        self._offer(exercise, source, f"attempt {number}" if number else "your latest attempt")

    @line_magic
    def start_over(self, line: str) -> None:
        """%start_over ID: get the starter as a new cell. Your earlier work is kept."""
        exercise, _ = self._named(line, "%start_over weather")
        self._offer(exercise, exercise.starter, "the starter")

    @line_magic
    def compare(self, line: str) -> None:
        """%compare ID: after a pass, compare your answer with the reference."""
        diff = history.comparison(self.workspace, self._named(line, "%compare weather")[0])
        legend = history.comparison_legend(diff)
        display(bundle(render("comparison", legend=legend, diff=diff), "\n".join([legend, *diff])), raw=True)

    def _offer(self, exercise: Exercise, source: str, what: str) -> None:
        """A cell that holds only the magic turns into the answer, so that Run All does not add one each time."""
        kept = history.replace_answer(self.workspace, exercise, source)
        inputs = self.shell.history_manager.input_hist_raw if self.shell.history_manager else []
        alone = bool(inputs) and inputs[-1].strip().startswith("%") and len(inputs[-1].strip().splitlines()) == 1
        self.shell.set_next_input(f"%%exercise {exercise.id}\n{source.rstrip()}", replace=alone)
        lines = [
            f"{'This cell' if alone else 'The cell below'} and `answers/{exercise.id}.py` now hold {what}. {kept}",
            "Where a notebook has two cells for one exercise, the lower one is its answer.",
        ]
        display(bundle(render("note", lines=lines), "\n".join(lines)), raw=True)

    def _named(self, line: str, example: str, takes_number: bool = False) -> tuple[Exercise, int | None]:
        match line.partition("#")[0].split():
            case [name]:
                return self.workspace.course.exercise(name), None
            case [name, number] if takes_number and number.isdecimal():
                return self.workspace.course.exercise(name), int(number)
        raise UsageError(f"Name one exercise, as in: {example}")
