"""Every notebook runs from top to bottom, and what is stored of them is current."""

import re
import shutil
from copy import deepcopy
from itertools import pairwise
from urllib.parse import unquote

import nbformat
import pytest
from mcplings.authoring.build import build_exercises, build_lesson, build_solutions
from mcplings.authoring.current import authored_course
from mcplings.authoring.outputs import execute, masked, stale_cells
from mcplings.course.answers import answers_in
from mcplings.course.catalog import KIT, Course

BUILT = ("lessons", "solutions", "exercises")
each_lesson = pytest.mark.parametrize("lesson", Course().lessons, ids=lambda lesson: lesson.id)
quick_at_first = pytest.mark.parametrize(
    "lesson",
    [pytest.param(each, id=each.id, marks=[pytest.mark.sweep] * (each.id >= "03")) for each in Course().lessons],
)


def read(path):
    return nbformat.read(KIT / path, as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@quick_at_first
def test_lesson_shows_what_is_stored_and_every_cell_can_be_run_again(lesson):
    """From top to bottom, and then in the same kernel each cell twice. Going backwards, no earlier cell has been run
    again to restore what a later one closed or renamed."""
    stored = read(lesson.lesson_notebook)
    again = [cell for cell in reversed(stored.cells) if cell.cell_type == "code"]
    notebook = deepcopy(stored)
    notebook.cells += [nbformat.v4.new_code_cell(cell.source) for cell in again for _ in range(2)]
    run = execute(notebook, lesson.lesson_notebook)
    run.cells, repeated = run.cells[: len(stored.cells)], run.cells[len(stored.cells) :: 2]
    for place in stale_cells(stored, run):
        advice = f"stale output; run `mcplings build {lesson.id} --run`:\n{stored.cells[place].source}"
        assert masked(stored.cells[place]) == masked(run.cells[place]), advice
    for first, cell in zip(again, repeated, strict=True):
        assert cell.outputs or not first.outputs, f"it shows nothing now:\n{cell.source}"


def test_the_notebooks_are_built_from_the_text(tmp_path):
    def files(root):
        paths = (path for folder in BUILT for path in (root / folder).rglob("*") if path.is_file())
        return {path.relative_to(root): path.read_bytes() for path in paths if ".ipynb_checkpoints" not in path.parts}

    for folder in ("course", "lessons", "solutions"):
        shutil.copytree(KIT / folder, tmp_path / folder)
    shutil.copy(KIT / "nbgrader_config.py", tmp_path)
    lessons = authored_course(tmp_path).lessons
    for lesson in lessons:
        assert build_solutions(lesson) + build_lesson(lesson) == [], "run: mcplings build"
    build_exercises(tmp_path, lessons)
    built, stored = files(tmp_path), files(KIT)
    assert [path for path in built | stored if built.get(path) != stored.get(path)] == [], "run: mcplings build"
    assert not [path for path in built if path.parts[0] == "exercises" and re.search(b"SOLUTION|HIDDEN", built[path])]


@each_lesson
def test_learners_notebook_holds_the_starters(lesson):
    assert answers_in(read(lesson.exercise_notebook).cells) == {each.id: [each.starter] for each in lesson.exercises}


@quick_at_first
def test_learners_notebook_runs(lesson):
    """Each starter gets a verdict, and only the test cells object. The first answer is the solution, and passes."""
    notebook, solved = read(lesson.exercise_notebook), lesson.exercises[0]
    first = next(cell for cell in notebook.cells if cell.source.startswith(f"%%exercise {solved.id}\n"))
    first.source = f"%%exercise {solved.id}\n{solved.solution}"
    notebook = execute(notebook, lesson.exercise_notebook, allow=("ChecksFailed",))
    shown = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs(notebook))
    assert f"{solved.id}: passed" in shown
    for exercise in lesson.exercises[1:]:
        assert f"{exercise.id}: not yet, 0 of" in shown


@each_lesson
def test_links_lead_somewhere(lesson):
    for path in (lesson.lesson_notebook, lesson.exercise_notebook):
        prose = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
        for target in re.findall(r"\]\((?!https?:|#|attachment:)([^)#\s]+)", prose):
            place = ((KIT / path).parent / unquote(target)).resolve()
            assert place.exists(), f"{path} links to {target}"
            assert place.relative_to(KIT).parts[0] in ("lessons", "exercises", "servers"), "not in a workspace"
    assert f"../{lesson.exercise_notebook}" in read(lesson.lesson_notebook).cells[-2].source


def test_exercises_end_with_a_link_to_the_next_lesson():
    for lesson, following in pairwise(Course().lessons):
        assert f"../../{following.lesson_notebook}" in read(lesson.exercise_notebook).cells[-2].source, lesson.id
