"""submitted/ shows the hand-in that counts. Notebooks that a teacher puts there are a hand-in too."""

import logging
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mcplings.base.files import read_bytes, write_atomically
from mcplings.base.logins import student_key
from mcplings.batch.run import folders_in
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.intake import SECRET, TIMESTAMP, Files, is_notebook, read_files, take
from mcplings.course.catalog import Lesson
from mcplings.record.facts import BY_TEACHER, Choice, HandIn, every
from mcplings.record.hand_ins import counted
from mcplings.record.students import Student

log = logging.getLogger("mcplings")
STEPS = ("submitted", "autograded", "feedback")


def spellings(class_: ClassCourse) -> list[str]:
    """The students' folders in submitted/."""
    return [path.name for path in folders_in(class_.root / "submitted")]


def take_placed(class_: ClassCourse, lesson: Lesson, names: list[str], only: str | None = None) -> None:
    """Add to the record what differs from the way that we left these students' folders."""
    record = class_.record
    written, students = record.written(lesson.id, only), record.students(only)
    with record.transaction():
        for name in sorted(names, key=lambda name: (known := students.find(name)) is None or known.id != name):
            student = known.id if (known := students.find(name)) else name
            folder, noted = class_.folder("submitted", name, lesson.id), written[student_key(student)]
            if not folder.is_dir():
                continue
            stats, stored = _stats(folder), record.work(noted.get("content", "").partition(" ")[0])
            if noted.get("stats") == stats and stored.is_dir():
                continue
            first = class_.folder("submitted", noted.get("name", name), lesson.id)
            own = name == student and (first == folder or not first.is_dir())
            files = read_files(folder)
            content = f"{record.keep(files.notebooks)[1]} {files.time}"
            if content != noted.get("content"):
                _take(class_, lesson, student, files, content, own)
            if files.time is None and (folder / TIMESTAMP).exists():
                log.warning("%s holds no time such as 2027-03-01 17:00:00 UTC, and is ignored.", folder / TIMESTAMP)
            if own:
                noted.update(name=name, stats=stats, content=content)
                record.note_written(lesson.id, student_key(student), noted)


def _take(class_: ClassCourse, lesson: Lesson, student: str, files: Files, content: str, own: bool) -> None:
    """`own` is false for a folder under another spelling of the id, which is a hand-in like any other."""
    record = class_.record
    facts = record.facts(lesson.id, student)
    before, shown = every(HandIn, facts), counted(facts)
    if shown and (content == _content(shown) or not (files.notebooks or files.refused)):
        return
    about = {"time": files.time, "seen": files.modified, "secret": files.secret, "origin": BY_TEACHER}
    placed = take(record, lesson, student, files.notebooks, " ".join(files.refused), **about)
    if shown and own:  # Feedback goes back the way that the hand-in came.
        placed = replace(placed, lms=shown.lms, prefix=shown.prefix)
        if placed.time == shown.time:  # The file was edited in place, and is no newer an upload for that.
            placed = replace(placed, seen=shown.seen, serial=shown.serial)
        if placed.work != shown.work and placed.work in {each.work for each in before} and not placed.blank:
            log.warning("An earlier hand-in of %s is back in submitted/, so it counts for %s.", student, lesson.id)
    record.add(placed)
    if own and before and not placed.blank:
        record.add(Choice(student=student, lesson=lesson.id, number=len(before) + 1))


def show(class_: ClassCourse, lesson_id: str, student: Student, hand_in: HandIn | None, noted: dict[str, str]) -> None:
    """The new folder is whole before the old one moves, and nothing is deleted."""
    folder = class_.folder("submitted", student.id, lesson_id)
    if hand_in is None:
        set_aside(class_, student.id, lesson_id)
        for name in ("name", "stats", "content"):
            noted.pop(name, None)
        return
    stored = class_.record.work(hand_in.folder)  # If it has been lost, collecting again brings it back.
    if not stored.is_dir() or (folder.is_dir() and noted.get("content") == _content(hand_in)):
        return
    if folder.is_dir() and hand_in.time and noted.get("content", "").startswith(f"{hand_in.folder} "):
        write_stamps(folder, hand_in)
    else:
        draft = Path(tempfile.mkdtemp(dir=class_.root, prefix=".")) / lesson_id
        try:
            draft.mkdir()
            for path in stored.iterdir():
                write_atomically(draft / path.name, read_bytes(path))
            write_stamps(draft, hand_in)
            set_aside(class_, student.id, lesson_id, keep_parent=True)
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft, folder)
        finally:
            shutil.rmtree(draft.parent, ignore_errors=True)
    noted.update(name=student.id, stats=_stats(folder), content=_content(hand_in))


def write_stamps(folder: Path, hand_in: HandIn) -> None:
    """nbgrader compares the times in submitted/, autograded/ and the gradebook to see whether work is graded."""
    for name, text in ((TIMESTAMP, hand_in.time and f"{hand_in.time} UTC"), (SECRET, hand_in.secret)):
        if text:
            write_atomically(folder / name, text.encode())


def set_aside(class_: ClassCourse, name: str, lesson_id: str, student: str = "", keep_parent: bool = False) -> None:
    """Move a folder of submitted/ to replaced/."""
    folder, kept = class_.folder("submitted", name, lesson_id), class_.folder("replaced", student or name, lesson_id)
    if folder.is_dir():
        kept.mkdir(parents=True, exist_ok=True)
        numbers = [int(path.name) for path in kept.iterdir() if path.name.isdecimal()]
        shutil.move(folder, kept / str(max(numbers, default=0) + 1))
        if not keep_parent:
            with suppress(OSError):  # It holds other lessons.
                folder.parent.rmdir()


def merge_spelling(class_: ClassCourse, name: str, student: str) -> None:
    """Move the folders that are under another spelling of a student's id to where nbgrader looks for them."""
    ours = {lesson.id for lesson in class_.course.lessons}
    for step in STEPS:
        for folder in folders_in(class_.root / step / name):
            target = class_.folder(step, student, folder.name)
            if not target.exists():
                target.parent.mkdir(exist_ok=True)
                folder.rename(target)
            elif folder.name in ours and not folder.samefile(target):  # A disk may ignore case.
                if step == "submitted":
                    set_aside(class_, name, folder.name, student)
                else:
                    shutil.rmtree(folder)
        with suppress(OSError):
            (class_.root / step / name).rmdir()
    for lesson_id in ours:
        class_.result_path(name, lesson_id).unlink(missing_ok=True)


def _content(hand_in: HandIn | None) -> str:
    return f"{hand_in.folder} {hand_in.time}" if hand_in else ""


def _stats(folder: Path) -> str:
    """Changes whenever the folder does, and saves reading it."""
    names = sorted(name for name in os.listdir(folder) if is_notebook(name) or name == TIMESTAMP)
    found = [
        (name, (status := os.lstat(folder / name)).st_size, status.st_ctime_ns, status.st_mtime_ns) for name in names
    ]
    return ascii([folder.parent.name, found])
