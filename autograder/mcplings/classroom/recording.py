"""Writes a verdict where nbgrader's own autograder would have, so that Formgrader and its exports work."""

import hashlib
import json
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import nbformat
from nbgrader import api, utils
from nbgrader.preprocessors import ComputeChecksums, LockCells, SaveCells

from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.batch.submission import Submission
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.graded_notebook import graded_notebook
from mcplings.classroom.lateness import assign_penalty
from mcplings.classroom.preprocessors import MakeStarters
from mcplings.classroom.written import Written, written_answers
from mcplings.course.catalog import TEST_CELL_SUFFIX, Lesson

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
MAX_STAMP_BYTES = 1000


def record(class_: ClassCourse, submission: Submission) -> None:
    """results/ is written last, so a verdict that is there is whole, and a kill before that costs only a regrade."""
    lesson, student = class_.course.lesson(submission.lesson), submission.student
    submitted, autograded = (class_.folder(step, student, lesson.id) for step in ("submitted", "autograded"))
    assignment = registered(class_, lesson)
    work = fingerprint(submitted)
    resubmitted = (class_.result(student, lesson.id) or {}).get("work") != work
    class_.result_path(student, lesson.id).unlink(missing_ok=True)
    if autograded.exists():
        utils.rmtree(str(autograded))
    try:
        if submission.error:
            _withdraw_scores(class_, assignment, student)
        else:
            written = written_answers(lesson, submission.notebook)
            _save_scores(class_, assignment, submission, written, resubmitted)
            notebook = graded_notebook(lesson, submission, submitted, written)
            write_atomically(autograded / f"{lesson.id}.ipynb", json.dumps(notebook, indent=1).encode())
            for path in filter(_is_stamp, (submitted / TIMESTAMP, submitted / SECRET)):
                shutil.copyfile(path, autograded / path.name)
    finally:
        class_.gradebook.db.rollback()  # Ends the transaction, so that Formgrader's changes are seen next time.
    result = submission.to_json() | {"work": work}
    write_atomically(class_.result_path(student, lesson.id), json.dumps(result, indent=1).encode())


def fingerprint(folder: Path) -> str:
    """Changes when a student hands in again."""
    digest = hashlib.sha256(str(submitted_at(folder)).encode())
    for path in sorted(folder.glob("*.[iI][pP][yY][nN][bB]")):
        if path.is_file() and not path.is_symlink():
            with suppress(OSError), path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def registered(class_: ClassCourse, lesson: Lesson) -> api.Assignment:
    """The lesson in the gradebook. The kit's exercises/ is committed, so nobody need have generated it."""
    gradebook = class_.gradebook
    assignment = gradebook.db.query(api.Assignment).filter_by(name=lesson.id).one_or_none()
    if assignment is None or not assignment.notebooks:
        assignment = gradebook.update_or_create_assignment(lesson.id)
        notebook = nbformat.read(lesson.source, as_version=4)
        resources = {"nbgrader": {"notebook": lesson.id, "assignment": lesson.id, "db_url": class_.coursedir.db_url}}
        for step in (LockCells, MakeStarters, ComputeChecksums, SaveCells):
            step(config=class_.config, log=class_.log).preprocess(notebook, resources)
        gradebook.db.expire_all()
    return assignment


def submitted_at(folder: Path) -> datetime | None:
    """In UTC with no zone, as the gradebook keeps times. An upload to an LMS may have none."""
    path = folder / TIMESTAMP
    try:
        when: datetime | None = utils.parse_utc(path.read_text(encoding="utf-8").strip()) if _is_stamp(path) else None
    except (ValueError, OverflowError):
        return None
    return when


def _is_stamp(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_STAMP_BYTES


def _entry(class_: ClassCourse, assignment: api.Assignment, student: str) -> api.SubmittedAssignment | None:
    query = class_.gradebook.db.query(api.SubmittedAssignment)
    return query.filter_by(assignment_id=assignment.id, student_id=student).one_or_none()


def _new_entry(class_: ClassCourse, assignment: api.Assignment, student: str) -> api.SubmittedAssignment:
    """Gradebook.add_submission would commit, and a kill just after that would leave a zero in the gradebook."""
    db, (source,) = class_.gradebook.db, assignment.notebooks
    if db.get(api.Student, student) is None:
        db.add(api.Student(id=student))
    notebook = api.SubmittedNotebook(
        notebook_id=source.id,
        grades=[api.Grade(cell_id=cell.id) for cell in source.grade_cells + source.task_cells],
        comments=[api.Comment(cell_id=cell.id) for cell in source.solution_cells + source.task_cells],
    )
    entry = api.SubmittedAssignment(assignment_id=assignment.id, student_id=student, notebooks=[notebook])
    db.add(entry)
    db.flush()
    return entry


def _save_scores(
    class_: ClassCourse,
    assignment: api.Assignment,
    submission: Submission,
    written: dict[str, Written],
    resubmitted: bool,
) -> None:
    (source,) = assignment.notebooks
    names = {cell.id: cell.name for cell in source.grade_cells + source.task_cells + source.solution_cells}
    points = {cell.name: cell.max_score for cell in source.grade_cells}
    scores: dict[str, float] = {name: 0 for name, answer in written.items() if answer.blank}
    for report in submission.reports:
        if points.get(report.exercise + TEST_CELL_SUFFIX) != report.points:
            raise UsageError(
                f"The gradebook and solutions/ disagree on the points of {report.exercise}. "
                f"Run `mcplings teach release {submission.lesson}` again."
            )
        scores[report.exercise + TEST_CELL_SUFFIX] = report.score

    entry = _entry(class_, assignment, submission.student) or _new_entry(class_, assignment, submission.student)
    entry.timestamp = submitted_at(class_.folder("submitted", submission.student, submission.lesson))
    (notebook,) = entry.notebooks
    for grade in notebook.grades:
        score = scores.get(names[grade.cell_id])
        if grade.manual_score is None:
            grade.needs_manual_grade = score is None
        elif resubmitted or score not in (None, grade.auto_score):  # The mark stays, but wants a second look.
            grade.needs_manual_grade = True
        grade.auto_score = score
    for comment in notebook.comments:
        answer = written.get(names[comment.cell_id])
        comment.auto_comment = "No response." if answer and answer.blank else None
    assign_penalty(class_, entry)
    class_.gradebook.db.commit()


def _withdraw_scores(class_: ClassCourse, assignment: api.Assignment, student: str) -> None:
    """nbgrader shows a row with no scores as 0, so it goes, unless it holds something that a teacher typed."""
    if (entry := _entry(class_, assignment, student)) is None:
        return
    (notebook,) = entry.notebooks
    marked = any(grade.manual_score is not None or grade.extra_credit for grade in notebook.grades)
    if marked or any(comment.manual_comment for comment in notebook.comments):
        for grade in notebook.grades:
            grade.auto_score, grade.needs_manual_grade = None, True
        class_.gradebook.db.commit()
    else:
        class_.gradebook.remove_submission(assignment.name, student)
