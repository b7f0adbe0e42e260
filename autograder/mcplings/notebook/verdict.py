"""A Report in a notebook, and the button that uncovers hints."""

import ipywidgets
from IPython.display import display

from mcplings.course.catalog import Exercise
from mcplings.notebook.html import bundle, render
from mcplings.study.attempts import hints_seen, take_hint
from mcplings.verdict.report import MARKS, Report
from mcplings.verdict.text import as_text, waiting_line
from mcplings.workspace import Workspace


def show_verdict(report: Report, footer: str) -> None:
    """Plain HTML and no widget, so that it is still there when the notebook is opened again."""
    html = render("verdict", report=report, marks=MARKS, waiting=waiting_line(report), footer=footer)
    display(bundle(html, as_text(report, first_line=2)), raw=True)


def hints_view(exercise: Exercise, hints: tuple[str, ...]) -> dict[str, str]:
    return bundle(render("hints", hints=hints, total=len(exercise.hints)), "\n".join(hints))


def offer_hints(workspace: Workspace, exercise: Exercise) -> None:
    panel = ipywidgets.HTML()
    button = ipywidgets.Button(icon="lightbulb-o", layout={"width": "auto", "align_self": "flex-start"})

    def show(hints: tuple[str, ...]) -> None:
        panel.value = hints_view(exercise, hints)["text/html"]
        button.disabled = hints == exercise.hints
        button.description = (
            "No more hints" if button.disabled else f"Show hint {len(hints) + 1} of {len(exercise.hints)}"
        )

    show(hints_seen(workspace, exercise))
    button.on_click(lambda _: show(take_hint(workspace, exercise)))
    box = ipywidgets.VBox([panel, button])
    display(box._repr_mimebundle_() | {"text/plain": f"For a hint, run: %hint {exercise.id}"}, raw=True)
