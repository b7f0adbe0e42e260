"""`mcplings unpack`."""

from pathlib import Path

import click

from mcplings.base.errors import UsageError
from mcplings.course.answers import read_answer
from mcplings.course.folders import is_folder, unpack_folder
from mcplings.study.attempts import current_course
from mcplings.workspace import Workspace


@click.command()
@click.argument("exercise_id", metavar="ID")
@click.argument("folder", type=click.Path(path_type=Path))
def command(exercise_id: str, folder: Path) -> None:
    """Write an answer of several files to a new folder: your saved one, or else the starter."""
    exercise, workspace = current_course().exercise(exercise_id), Workspace.find()
    saved = workspace and workspace.answer_place(exercise.id)
    source = read_answer(saved, exercise.id) if saved and saved.exists() else exercise.starter
    if not is_folder(source):
        raise UsageError(f"There is no answer to {exercise.id} that has several files.")
    unpack_folder(source, folder)
    click.echo(f"Wrote {folder}. To grade it: mcplings check {exercise.id} {folder}")
