"""`mcplings check`."""

import json
from pathlib import Path

import click

from mcplings.base.errors import McplingsError, UsageError
from mcplings.commands import echo_json, json_option
from mcplings.course.answers import read_answer
from mcplings.course.catalog import Exercise
from mcplings.course.handed_in import class_around, is_students_file
from mcplings.course.own_variants import families_in, lesson_to_grade
from mcplings.grading.grader import Grader
from mcplings.study.attempts import NotRecorded, attempt, current_course
from mcplings.verdict.report import Report
from mcplings.verdict.text import as_text
from mcplings.workspace import Workspace


@click.command()
@click.argument("exercise_id", metavar="ID")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--seed", type=int, help="Repeat the hidden inputs of an earlier run.")
@click.option("--watch", is_flag=True, help="Grade it again at each save, until Ctrl+C.")
@click.option("--no-sandbox", is_flag=True, help="In a class, run the answer with all your own rights.")
@click.option("--student", help="In a class, whose variant to grade; by default, theirs whose folder FILE is in.")
@json_option
def command(
    exercise_id: str,
    file: Path | None,
    seed: int | None,
    watch: bool,
    no_sandbox: bool,
    student: str | None,
    as_json: bool,
) -> int:
    """Grade one answer: a .py, a folder, or a notebook that holds it. By default, the workspace's."""
    exercise = own_variant(current_course().exercise(exercise_id), file, student)
    if file and file.is_dir() and not exercise.takes_a_folder:
        raise UsageError(f"Cannot read {file}: it is a folder, and the answer to {exercise.id} is one file.")
    if watch:
        keep_grading(exercise, file or editable_answer(exercise), seed, no_sandbox, as_json)
        return 0
    file = file or saved_answer(exercise)
    source = read_answer(file, exercise.id)
    with grader_for(file, no_sandbox) as grader:
        try:
            report = attempt(own_workspace(file), grader, exercise, source, seed)
        except NotRecorded as error:
            if not as_json:
                echo_verdict(error.report, file)
            raise
    if as_json:
        echo_json(report.to_json())
    else:
        echo_verdict(report, file)
    return 0 if report.passed else 1


def own_variant(exercise: Exercise, file: Path | None, student: str | None) -> Exercise:
    if exercise.id not in families_in(exercise.lesson):
        return exercise
    if not student and file and (folder := file.resolve().parent).name == exercise.lesson.id and is_students_file(file):
        student = folder.parent.name
    if not student:
        raise UsageError(f"Each student has their own {exercise.id}. Say whose with --student.")
    return next(each for each in lesson_to_grade(exercise.lesson, student).exercises if each.id == exercise.id)


def keep_grading(exercise: Exercise, file: Path, seed: int | None, no_sandbox: bool, as_json: bool) -> None:
    """With `as_json`, each verdict is one line."""
    from mcplings.study.watch import saves

    read_answer(file, exercise.id)  # A wrong path is wrong use; a bad save later on is only reported.
    workspace, graded, trouble = own_workspace(file), None, ""
    with grader_for(file, no_sandbox) as grader:
        for _ in saves(file):
            try:
                source = read_answer(file, exercise.id)
                if source == graded:
                    continue
                report, graded = attempt(workspace, grader, exercise, source, seed), source
            except McplingsError as error:
                if str(error) != trouble:
                    click.echo(f"mcplings: {error}", err=True)
                trouble = str(error)
                continue
            trouble = ""
            if as_json:
                click.echo(json.dumps(report.to_json()))
                continue
            click.clear()
            echo_verdict(report, file)
            if workspace:
                click.echo(f"See also: mcplings {'compare' if report.passed else 'hint'} {exercise.id}")
            click.echo(f"\nWatching {file}. Save it to grade it again, or press Ctrl+C to stop.\n")


def grader_for(file: Path, no_sandbox: bool) -> Grader:
    """In a class any file may be a student's, wherever it was saved."""
    classes = [root for root in map(class_around, (Path.cwd(), file)) if root]
    if no_sandbox or not classes:
        return Grader()
    from mcplings.sandbox.grader import SandboxedGrader

    return SandboxedGrader(hide=classes)


def own_workspace(file: Path) -> Workspace | None:
    """Where the attempt is recorded. A student's is no part of the teacher's progress."""
    return None if is_students_file(file) else Workspace.find()


def echo_verdict(report: Report, file: Path) -> None:
    click.echo(as_text(report, first_line=2 if file.suffix == ".ipynb" else 1))


def editable_answer(exercise: Exercise) -> Path:
    """The answer's file. If there is none yet, it begins as the notebook's cell, or else as the starter."""
    workspace = Workspace.require()
    if not workspace.answer_path(exercise.id).exists():
        try:
            source = read_answer(workspace.root / exercise.lesson.exercise_notebook, exercise.id)
        except UsageError:
            source = exercise.starter
        workspace.save_answer(exercise.id, source)
    return workspace.answer_place(exercise.id)


def saved_answer(exercise: Exercise) -> Path:
    """The answer's file or, if its cell has never been run, its notebook."""
    workspace = Workspace.require()
    path = workspace.answer_place(exercise.id)
    for place in (path, workspace.root / exercise.lesson.exercise_notebook):
        if place.exists():
            return place
    raise UsageError(f"There is no answer at {path} yet. `mcplings reset {exercise.id}` makes one to begin with.")
