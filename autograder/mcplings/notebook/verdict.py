"""A Report in a notebook, and the buttons under it."""

import time
from contextlib import suppress

import ipywidgets
from IPython.display import display

from mcplings.course.catalog import Exercise
from mcplings.grading.grader import Grader
from mcplings.notebook.debugging import FailedCall, replay_button
from mcplings.notebook.html import bundle, render
from mcplings.study.attempts import hints_seen, take_hint
from mcplings.verdict.report import MARKS, Report
from mcplings.verdict.text import as_text, waiting_line
from mcplings.workspace import Workspace

DOUBLE_CLICK_SECONDS = 0.7


def show_verdict(exercise: Exercise, report: Report, footer: str, first_line: int, metadata: dict[str, str]) -> None:
    """Plain HTML and no widget, so that it is still there when the notebook is opened again."""
    values = {"waiting": waiting_line(report), "footer": footer, "first_line": first_line}
    html = render("verdict", exercise=exercise, report=report, marks=MARKS, **values)
    display(bundle(html, as_text(report, first_line)), raw=True, metadata=metadata)


def hints_view(exercise: Exercise, hints: tuple[str, ...]) -> dict[str, str]:
    return bundle(render("hints", hints=hints, total=len(exercise.hints)), "\n".join(hints))


def offer_help(workspace: Workspace, grader: Grader, exercise: Exercise, source: str, report: Report) -> None:
    rows = [_hint_button(workspace, exercise)] if exercise.hints else []
    if call := next((check.replay for check in report.failures if check.replay), None):
        with suppress(RuntimeError):  # IPython in a terminal has no event loop, and draws no buttons.
            rows.append(replay_button(FailedCall(grader, exercise, source, report.seed, call)))
    if rows:
        text = f"For a hint, run: %hint {exercise.id}" if exercise.hints else ""
        display(ipywidgets.VBox(rows)._repr_mimebundle_() | {"text/plain": text}, raw=True)


def _hint_button(workspace: Workspace, exercise: Exercise) -> ipywidgets.VBox:
    shown_at = -DOUBLE_CLICK_SECONDS
    panel = ipywidgets.HTML()
    button = ipywidgets.Button(icon="lightbulb-o", layout={"width": "auto", "align_self": "flex-start"})

    def show(hints: tuple[str, ...]) -> None:
        panel.value = hints_view(exercise, hints)["text/html"]
        button.disabled = hints == exercise.hints
        button.description = (
            "No more hints" if button.disabled else f"Show hint {len(hints) + 1} of {len(exercise.hints)}"
        )

    def click(_: object) -> None:
        nonlocal shown_at
        if time.monotonic() - shown_at >= DOUBLE_CLICK_SECONDS:
            show(take_hint(workspace, exercise))
            shown_at = time.monotonic()

    show(hints_seen(workspace, exercise))
    button.on_click(click)
    return ipywidgets.VBox([panel, button])
