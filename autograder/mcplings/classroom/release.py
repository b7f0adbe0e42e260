"""Makes the students' copy of a lesson. A release that is refused changes nothing."""

import copy
import shutil
import tempfile
from pathlib import Path

import nbformat
from nbconvert.exporters import NotebookExporter
from nbformat.v4 import new_markdown_cell
from nbgrader.nbgraderformat import ValidationError
from nbgrader.utils import find_all_files
from traitlets.config import Config

from mcplings.authoring.current import current_lesson
from mcplings.base.errors import UsageError
from mcplings.base.files import read_bytes, write_atomically
from mcplings.classroom import handout, sync
from mcplings.classroom.bundle import write_support
from mcplings.classroom.config import TO_STUDENTS_COPY
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.drawing import Drawing
from mcplings.classroom.gradebook.assignment import parts_of
from mcplings.classroom.written import is_written
from mcplings.course.catalog import Lesson
from mcplings.course.cells import code_cell, markdown_cell, write_notebook
from mcplings.course.claiming import CLAIM, HOW, START
from mcplings.course.own_variants import families_in
from mcplings.course.released import NOTE_ID, NOTEBOOK, SUPPORT
from mcplings.grading.grader import Grader
from mcplings.record.facts import HandIn, Release, latest


def generate(class_: ClassCourse, lesson: Lesson) -> None:
    """Write exercises/LESSON, and record its points."""
    lesson = current_lesson(lesson)
    with class_.disk_errors(), tempfile.TemporaryDirectory(dir=class_.root, prefix=".") as scratch, Grader() as grader:
        draft, folder = Path(scratch, lesson.id), class_.handout(lesson.id)
        _write(class_, lesson, draft, grader)
        drawing = Drawing(class_, lesson, grader)
        if families_in(lesson):
            drawing.write(draft, [each.id for each in class_.record.students().present])
        with sync.editing(class_, [lesson]) as record:
            release = Release(lesson=lesson.id, parts=parts_of(lesson, lesson.cells))
            if release != (before := latest(Release, record.facts(lesson.id))):
                _refuse_other_parts(class_, lesson, before, release)
                record.add(release)
            drawing.keep()
            folder.parent.mkdir(exist_ok=True)
            if folder.exists():
                folder.rename(Path(scratch, "before"))
            draft.rename(folder)
    sync.refresh(class_, [lesson])


def _refuse_other_parts(class_: ClassCourse, lesson: Lesson, before: Release | None, release: Release) -> None:
    changed = {(each.name, each.kind) for each in release.parts} ^ {
        (each.name, each.kind) for each in (before or release).parts
    }
    students = class_.record.students().present if changed else []
    if any(latest(HandIn, class_.record.facts(lesson.id, student.id)) for student in students):
        raise UsageError(
            f"Students have handed {lesson.id} in, so {min(changed)[0]} cannot be added to it or taken out. "
            "Its points and its checks can change. Nothing was released."
        )


def _write(class_: ClassCourse, lesson: Lesson, folder: Path, grader: Grader) -> None:
    source = lesson.source.parent
    for path in map(Path, find_all_files(str(source), class_.coursedir.ignore)):
        if path.suffix == ".ipynb" and path.parent == source and path != lesson.source:
            raise UsageError(f"{source} may hold one notebook, {lesson.source.name}.")
        if path.suffix != ".ipynb":
            (target := folder / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)

    notebook = _students_notebook(class_, lesson)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and not is_written(cell):  # It will stand one folder higher.
            cell.source = cell.source.replace("](../../", "](../")
    about = {"class": class_.coursedir.course_id, "exchange": class_.exchange and str(class_.exchange)}
    write_support(grader, lesson, notebook.cells, folder, about)
    notebook = nbformat.v4.upgrade(notebook)
    note = new_markdown_cell(handout.note(class_, lesson, None), id=NOTE_ID)
    if families_in(lesson):
        write_atomically(folder / SUPPORT / NOTEBOOK, nbformat.writes(notebook).encode())
        write_notebook(folder / START, [note, markdown_cell("how", HOW), code_cell("claim", CLAIM)])
    else:
        notebook.cells.insert(0, note)
        write_atomically(folder / lesson.source.name, nbformat.writes(notebook).encode())


def _students_notebook(class_: ClassCourse, lesson: Lesson) -> nbformat.NotebookNode:
    config = copy.deepcopy(class_.config)
    config.merge(Config({"Exporter": {"default_preprocessors": [], "preprocessors": TO_STUDENTS_COPY}}))
    try:
        notebook = nbformat.reads(read_bytes(lesson.source).decode("utf-8-sig"), as_version=4)
        text, _ = NotebookExporter(config=config, log=class_.log).from_notebook_node(notebook)
    except (RuntimeError, ValueError, ValidationError) as error:
        raise UsageError(f"{lesson.source} cannot be released: {error.__context__ or error}") from None
    made: nbformat.NotebookNode = nbformat.reads(text, as_version=4)
    return made
