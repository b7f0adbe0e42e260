"""Makes the record of a class that has none: one from version 1, whose grades were spread over its folders."""

import hashlib
import json
import logging
import shutil
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from mcplings.base.errors import UsageError
from mcplings.base.files import read_bytes, write_atomically
from mcplings.base.logins import student_key
from mcplings.batch.run import folders_in
from mcplings.batch.verdicts import FILE_NAME
from mcplings.classroom.backups import copy_gradebook
from mcplings.classroom.checks_digest import checks_digest
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.gradebook import marks
from mcplings.classroom.gradebook.assignment import Assignment, parts_of, score_cell
from mcplings.classroom.gradebook.entries import Entries, Entry
from mcplings.classroom.gradebook.roster import Roster
from mcplings.classroom.gradebook.shown import Shown, writing
from mcplings.classroom.intake import Files, canvas_serial, read_files, take
from mcplings.course.catalog import Lesson
from mcplings.record.facts import Checks, Choice, DueDate, Extension, Feedback, Grading, HandIn, Release, Withdrawal
from mcplings.record.hand_ins import counted, is_usable
from mcplings.record.students import Students
from mcplings.verdict.report import Report

EXTENSIONS, UPLOAD = "extensions.json", "upload.json"
BEST_SCORE = b"only your best score counts", b"a failed try loses you nothing"
"""Lesson 1 said this in a class too, where it is the last hand-in that counts."""


def migrate(class_: ClassCourse) -> None:
    """All or nothing: the record counts as new until the one transaction ends, and the old files go only after it."""
    record, kept, extensions = class_.record, class_.backups / "version-1", class_.root / EXTENSIONS
    dates = _read_extensions(extensions)
    with record.transaction():
        with writing(class_) as connection:
            roster = Roster(connection)
            assignments = [Assignment(connection, lesson.id) for lesson in class_.course.lessons]
        if any(each.id for each in assignments) and not kept.exists():
            copy_gradebook(class_, kept)
        with writing(class_) as connection:
            record.add(*roster.edits(record.students()))
            students = record.students()
            for lesson in class_.course.lessons:
                _lesson(class_, lesson, Assignment(connection, lesson.id), students)
                for student, time in dates.get(lesson.id, {}).items():
                    record.add(Extension(student=student, lesson=lesson.id, time=time))
        record.declare_ready()
    if extensions.exists():
        kept.mkdir(parents=True, exist_ok=True)
        shutil.move(extensions, kept / EXTENSIONS)
    (class_.root / "submitted" / FILE_NAME).unlink(missing_ok=True)
    for path in [*class_.root.glob("solutions/01_*/*.ipynb"), *class_.root.glob("course/01_*/exercises.md")]:
        if BEST_SCORE[0] in (text := read_bytes(path)):
            write_atomically(path, text.replace(*BEST_SCORE))


def _read_extensions(path: Path) -> dict[str, dict[str, datetime]]:
    try:
        return {
            lesson: {name: datetime.fromisoformat(time).replace(microsecond=0) for name, time in times.items()}
            for lesson, times in (json.loads(read_bytes(path)) if path.exists() else {}).items()
        }
    except (ValueError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is damaged: {error}. Fix it or move it away, and run this again.") from None


def _lesson(class_: ClassCourse, lesson: Lesson, assignment: Assignment, students: Students) -> None:
    record, due = class_.record, assignment.due and assignment.due.replace(microsecond=0)
    shown = Shown(assignment.connection, lesson.id)
    if due:
        record.add(DueDate(lesson=lesson.id, time=due))
        shown.put("", {"due": str(assignment.due)})
    if not assignment.notebook:
        return
    known = [each for each in parts_of(lesson, lesson.cells) if score_cell(each) in assignment.cells]
    parts = tuple(replace(each, points=assignment.points[assignment.cells[score_cell(each)]]) for each in known)
    checks = checks_digest(lesson)
    record.add(Release(lesson=lesson.id, parts=parts), Checks(lesson=lesson.id, digest=checks))

    entries, graded, ungraded = Entries(assignment, parts).rows, {}, []
    names = [path.name for path in folders_in(class_.root / "submitted") if (path / lesson.id).is_dir()]
    for name in names:
        earlier = [path for path in folders_in(class_.folder("replaced", name, lesson.id)) if path.name.isdecimal()]
        for folder in sorted(earlier, key=lambda path: int(path.name)):
            record.add(_hand_in(class_, lesson, name, folder)[0])
        hand_in, files = _hand_in(class_, lesson, name, class_.folder("submitted", name, lesson.id))
        result = _read_json(class_.result_path(name, lesson.id))
        if result.get("work") != _fingerprint(files) or result.get("error"):
            ungraded.append(hand_in)
            continue
        _count(class_, hand_in)
        graded[name] = hand_in.work
        if name in entries:
            with suppress(KeyError, TypeError):  # A damaged file costs only a regrade.
                record.add(_grading(class_, hand_in, checks, result, entries[name]))
        elif not students.get(name):
            record.add(Withdrawal(student=name))
    if any(class_.root.glob(f"feedback/*/{lesson.id}")) or (class_.root / f"outbox/{lesson.id}-feedback.zip").exists():
        record.add(Feedback(lesson=lesson.id, round=0))
    for hand_in in ungraded:
        _count(class_, hand_in)

    # Where a student has rows under two spellings, those of the roster's spelling stay, so they come last.
    for name in sorted(entries, key=lambda name: (student := students.get(name)) is not None and student.id == name):
        entry, key = entries[name], student_key(name)
        scores = {
            each.name: (entry.grades[each.name].auto_score, each.points) for each in parts if each.name in entry.grades
        }
        basis = {part: [graded[name], *score] for part, score in scores.items()} if name in graded else {}
        basis = basis or shown.rows.get(key, {}).get("basis", {})
        record.add(*marks.edits(name, lesson.id, entry, {"basis": basis}, assignment.due))
        shown.put(key, marks.snapshot(entry, basis))


def _hand_in(class_: ClassCourse, lesson: Lesson, student: str, folder: Path) -> tuple[HandIn, Files]:
    files, upload = read_files(folder), _read_json(folder / UPLOAD)
    lms, prefix = str(upload.get("lms", "")), str(upload.get("prefix", ""))
    about = {"time": files.time, "seen": files.modified, "secret": files.secret, "lms": lms, "prefix": prefix}
    serial = canvas_serial(prefix) if lms == "canvas" else None
    return take(class_.record, lesson, student, files.notebooks, " ".join(files.refused), serial=serial, **about), files


def _count(class_: ClassCourse, hand_in: HandIn) -> None:
    """What was in submitted/ goes on counting, unless the student has a folder under another spelling too."""
    record = class_.record
    before = [each for each in record.facts(hand_in.lesson, hand_in.student) if isinstance(each, HandIn)]
    record.add(hand_in)
    if before and is_usable(hand_in) and all(each.student == hand_in.student for each in before):
        record.add(Choice(student=hand_in.student, lesson=hand_in.lesson, number=len(before) + 1))
    counts = counted(record.facts(hand_in.lesson, hand_in.student))
    if counts and (counts.work, counts.time) != (hand_in.work, hand_in.time):
        said = "For %s, an earlier hand-in or its time now counts. See: mcplings teach hand-ins %s %s"
        logging.getLogger("mcplings").warning(said, hand_in.student, hand_in.lesson, hand_in.student)


def _grading(class_: ClassCourse, hand_in: HandIn, checks: str, result: dict[str, Any], entry: Entry) -> Grading:
    verdicts = {}
    for report in map(Report.from_json, result["exercises"]):
        verdicts[report.exercise] = hashlib.sha256(ascii(report).encode()).hexdigest()
        class_.record.verdicts[verdicts[report.exercise]] = report.checks
    return Grading(
        student=hand_in.student,
        lesson=hand_in.lesson,
        work=hand_in.work,
        checks=checks,
        seed=result["seed"],
        verdicts=verdicts,
        unanswered=tuple(name for name, row in entry.grades.items() if name not in verdicts and row.auto_score == 0),
        notes=tuple(result["notes"]),
    )


def _fingerprint(files: Files) -> str:
    """How version 1 tied a verdict to a folder."""
    contents = b"".join(hashlib.sha256(data).digest() for data in files.notebooks.values())
    return hashlib.sha256(str(files.time).encode() + contents).hexdigest()


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
