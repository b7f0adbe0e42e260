"""A student's side of a class: find the assignment, look it over, and hand it in."""

import hashlib
import json
import logging
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from traitlets.config import Config

from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.batch.handed_in import read_folder
from mcplings.classroom.written import written_answers
from mcplings.course.answers import FILES, Cell, answers_in, as_file, read_answer, read_cells
from mcplings.course.catalog import Course, Lesson
from mcplings.course.folders import named_folder, pack_folder
from mcplings.course.released import ReleasedCourse, is_assignment
from mcplings.workspace import Workspace


@dataclass(frozen=True)
class Work:
    lesson: Lesson
    notebook: Path
    workspace: Workspace | None
    """Where running a cell of this notebook saves its answer."""

    def doubts(self) -> list[str]:
        """What the student would want to know before it goes."""
        cells = read_cells(self.notebook)
        answers, doubts = {name: found[-1] for name, found in answers_in(cells).items()}, []
        named = {name for cell in cells if self._folder_of(cell) for name in answers_in([cell])}
        for exercise in self.lesson.exercises:
            answer = answers.get(exercise.id)
            ran = self.workspace and self.workspace.answer_path(exercise.id)
            if exercise.id in named:
                continue  # Its files are taken from the folder, as they are now.
            if answer and (folder := named_folder(answer)):
                doubts.append(f"{exercise.id}: its cell names the folder {folder}, and there is no such folder.")
            elif ran and ran.is_file() and as_file(read_answer(ran, exercise.id)) not in (answer, exercise.starter):
                doubts.append(
                    f"{exercise.id}: the saved notebook differs from answers/{ran.name}, which you last ran or "
                    "edited. Only the notebook is graded, so put your work in its cell and save it."
                )
            elif answer is None:
                doubts.append(f"{exercise.id}: no cell starts with %%exercise {exercise.id}.")
            elif answer == exercise.starter:
                doubts.append(f"{exercise.id}: not answered; the saved notebook still holds the starter.")
        for name, written in written_answers(self.lesson, self.notebook).items():
            if written.blank or written.text is None:
                doubts.append(f"{name}: the written answer is {'empty' if written.blank else 'missing'}.")
        return doubts

    def data(self) -> bytes:
        """The notebook. A cell that names a folder gets the files that are there now."""
        cells = [dict(cell) for cell in read_cells(self.notebook)]
        folders = [(cell, folder) for cell in cells if (folder := self._folder_of(cell))]
        for cell, folder in folders:
            shown = {"text/plain": f"The files of {folder.name} are in this notebook."}
            cell["outputs"] = [{"output_type": "display_data", "data": shown, "metadata": {FILES: pack_folder(folder)}}]
        data = self.notebook.read_bytes()
        return json.dumps(json.loads(data) | {"cells": cells}, indent=1).encode() if folders else data

    def _folder_of(self, cell: Cell) -> Path | None:
        for (answer,) in answers_in([{**cell, "outputs": []}]).values():
            if (named := named_folder(answer)) and (folder := self.notebook.parent / Path(named).expanduser()).is_dir():
                return folder
        return None


def find_work(name: str) -> Work:
    """An assignment here or nearby, by its folder, id or number; failing that, the lesson's notebook in the kit."""
    here, workspace = Path.cwd(), Workspace.find()
    roots = [here, *([workspace.root] if workspace else [])]
    nearby = [folder for root in roots for folder in (root, *root.glob("*/"), *root.glob("*/*/"))]
    assignments = {folder.resolve() for folder in nearby if _is_assignment_of(folder, name)}
    if is_assignment(Path(name)):
        assignments = {Path(name).resolve()}
    elif workspace and workspace.root in assignments:
        assignments = {workspace.root}
    if len(assignments) > 1:
        raise UsageError(f"Name the folder to hand in: {' or '.join(sorted(map(str, assignments)))}.")
    if assignments:
        folder = assignments.pop()
        lesson, workspace = ReleasedCourse(folder).lessons[0], Workspace(folder)
    else:
        lesson = Course().lesson(name)
        folders = (root / place for root in roots for place in (lesson.id, Path(lesson.exercise_notebook).parent))
        folder = next(filter(Path.is_dir, folders), here)
    handed_in = read_folder(lesson, folder)
    if handed_in.error or not handed_in.notebook or not handed_in.answers:
        raise UsageError(f"Found no notebook of {lesson.id} to hand in at {folder}. {handed_in.error or ''}".strip())
    return Work(lesson, handed_in.notebook, workspace)


def _is_assignment_of(folder: Path, name: str) -> bool:
    try:
        return is_assignment(folder) and bool(ReleasedCourse(folder).lesson(name))
    except (UsageError, OSError):
        return False


def exchange_settings(work: Work) -> Config | None:
    """The assignment names its exchange. The student's own nbgrader_config.py, as a hub provides, has the last word."""
    from nbgrader.apps import NbGrader

    app = NbGrader(log=_quiet())
    app.load_config_file()
    config, about = app.config, work.lesson.manifest
    if "class" in about:
        config.CourseDirectory.course_id = about["class"]
    config.Exchange.root = config.Exchange.get("root") or about.get("exchange") or ""
    return config if config.Exchange.root and config.CourseDirectory.get("course_id") else None


def due_date(work: Work, config: Config | None) -> datetime | None:
    """The class's, in UTC. The exchange has it as it is now, and the student's own copy as it was."""
    lesson = work.lesson
    if config:
        folder = Path(config.Exchange.root, config.CourseDirectory.course_id, "outbound", lesson.id)
        lesson = ReleasedCourse(folder).lessons[0] if _is_assignment_of(folder, lesson.id) else lesson
    return datetime.fromisoformat(due) if (due := lesson.manifest.get("due")) else None


def send(work: Work, config: Config) -> str:
    """Through nbgrader's exchange, under the lesson's name whatever the student called it. Gives the receipt."""
    from nbgrader.auth import Authenticator
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.exchange import ExchangeFactory

    from mcplings.classroom.exchange_steps import run

    data, name = work.data(), work.lesson.id
    with tempfile.TemporaryDirectory() as scratch:
        write_atomically(Path(scratch, name, f"{name}.ipynb"), data)
        coursedir = CourseDirectory(config=config, assignment_id=name)
        options: dict[str, Any] = {"assignment_dir": scratch, "path_includes_course": False}
        submit = ExchangeFactory(config=config).Submit
        step = submit(coursedir=coursedir, authenticator=Authenticator(config=config), config=config, **options)
        try:
            run(step, _quiet())
        except UsageError as error:
            raise UsageError(f"Nothing was handed in. {error} (With --file you get a file to upload.)") from None
    return _receipt(work, data, f"Handed in {name} to {coursedir.course_id} at {step.timestamp}.")


def pack(work: Work) -> str:
    """As one file for an LMS. Gives the receipt."""
    data, path = work.data(), work.notebook.parent / "hand-in" / f"{work.lesson.id}.ipynb"
    write_atomically(path, data)
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S %Z}"
    return _receipt(work, data, f"Packed {work.lesson.id} at {now}. It is not handed in until you upload\n{path}")


def _receipt(work: Work, data: bytes, headline: str) -> str:
    path = work.notebook.parent / "receipts.txt"
    receipt = f"{headline}\nSHA-256 {hashlib.sha256(data).hexdigest()}\n"
    write_atomically(path, (path.read_bytes() + b"\n" if path.exists() else b"") + receipt.encode())
    return f"{receipt}This receipt is kept in {path}."


def _quiet() -> logging.Logger:
    log = logging.Logger("nbgrader")
    log.addHandler(logging.NullHandler())
    return log
