"""For the course's authors: edit a notebook as Markdown, store a lesson's outputs, generate exercises/."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import jupytext
import nbformat
from mcplings.course.answers import MAGIC
from mcplings.course.catalog import KIT, TEST_CELL_SUFFIX, Course, Lesson
from mcplings.workspace import Workspace
from nbclient import NotebookClient
from nbformat import NotebookNode

METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python"},
}
WIDGET = "application/vnd.jupyter.widget-view+json"
CELL_SECONDS = 300


def execute(notebook: NotebookNode, place: str, allow: tuple[str, ...] = ()) -> None:
    """Run a notebook from top to bottom as if it stood at `place` in a new workspace."""
    with tempfile.TemporaryDirectory() as root:
        Workspace.create(Path(root)).update()
        folder = (Path(root) / place).parent
        folder.mkdir(parents=True, exist_ok=True)
        client = NotebookClient(
            notebook,
            timeout=CELL_SECONDS,
            startup_timeout=CELL_SECONDS,
            allow_error_names=list(allow),
            record_timing=False,
            coalesce_streams=True,
        )
        client.execute(cwd=str(folder))


def generate_exercises(lesson_id: str, into: Path) -> None:
    """nbgrader writes the learner's notebook of one lesson, or of all for "*"."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(KIT / "solutions", Path(scratch, "solutions"))
        shutil.copy(KIT / "nbgrader_config.py", scratch)
        command = [sys.executable, "-m", "nbgrader", "generate_assignment", lesson_id, "--no-db", "--quiet"]
        subprocess.run(command, cwd=scratch, check=True)
        shutil.copytree(Path(scratch, "exercises"), into, dirs_exist_ok=True)


def add_grading(cells: list[NotebookNode]) -> list[NotebookNode]:
    """An answer cell drafted with `points=10` gets its nbgrader metadata, and a test cell under it."""
    done = []
    for cell in cells:
        done.append(cell)
        if "points" in cell.metadata and (magic := MAGIC.match(cell.source)):
            name, points = magic[1], cell.metadata.pop("points")
            test = nbformat.v4.new_code_cell(
                f"%verify {name}\n### BEGIN HIDDEN TESTS\n%verify {name} --all\n### END HIDDEN TESTS"
            )
            both = {"schema_version": 3, "task": False}
            cell.metadata.nbgrader = both | {"grade_id": name, "solution": True, "grade": False, "locked": False}
            test.metadata.nbgrader = both | {"grade_id": name + TEST_CELL_SUFFIX, "points": points}
            test.metadata.nbgrader |= {"solution": False, "grade": True, "locked": True}
            done.append(test)
    return done


def save(notebook: NotebookNode, path: Path) -> None:
    notebook.metadata, notebook.nbformat_minor = nbformat.from_dict(METADATA), 5
    for number, cell in enumerate(notebook.cells, start=1):
        cell.id = f"cell-{number}"
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)  # A widget dies with its kernel; its static form stays.
    text = nbformat.writes(notebook)
    for folder in (sys.prefix, sys.base_prefix, str(KIT)):
        text = text.replace(folder, "…")
    text = re.sub(re.escape(tempfile.gettempdir()) + r"/(mcplings-|tmp)\w+", "…", text)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def load(draft: Path | None, stored: Path) -> NotebookNode:
    notebook: NotebookNode = jupytext.read(draft, fmt="md") if draft else nbformat.read(stored, as_version=4)
    return notebook


lesson_argument = click.argument("lesson", type=lambda name: Course().lesson(name))
draft_argument = click.argument("draft", type=click.Path(exists=True, path_type=Path), required=False)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("notebook", type=click.Path(exists=True))
def draft(notebook: str) -> None:
    """Print a notebook as Markdown."""
    loaded = nbformat.read(notebook, as_version=4)
    loaded.metadata["jupytext"] = {"notebook_metadata_filter": "-all"}
    click.echo(jupytext.writes(loaded, fmt="md"), nl=False)


@main.command()
@lesson_argument
@draft_argument
def lesson(lesson: Lesson, draft: Path | None) -> None:
    """Run a lesson, or a Markdown draft of it, store it with its outputs, and print those."""
    notebook = load(draft, KIT / lesson.lesson_notebook)
    execute(notebook, lesson.lesson_notebook)
    save(notebook, KIT / lesson.lesson_notebook)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            text = output.get("text") or output.get("data", {}).get("text/plain", "")
            click.echo(f"[{cell.execution_count}] {text.rstrip()}")


@main.command()
@lesson_argument
@draft_argument
def exercises(lesson: Lesson, draft: Path | None) -> None:
    """Store a lesson's source notebook, or a Markdown draft of it, and generate the learner's from it."""
    notebook = load(draft, lesson.source)
    notebook.cells = add_grading(notebook.cells)
    save(notebook, lesson.source)
    generate_exercises(lesson.id, KIT / "exercises")


if __name__ == "__main__":
    main()
