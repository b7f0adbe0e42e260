"""The steps that nbgrader itself carries out, run as Formgrader's buttons run them."""

import logging
import shutil
import zipfile
from pathlib import Path
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.converters import GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory

from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.recording import fingerprint
from mcplings.classroom.uploads import Collected
from mcplings.course.catalog import Lesson


class Overheard(logging.Handler):
    """nbgrader logs the cause of an error, and raises only "see above"."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage().strip())

    @property
    def cause(self) -> str:
        trace = next((line for line in self.lines if line.startswith("Traceback")), "")
        last = trace.rpartition("\n  File ")[2].split("\n")[1:]
        return "\n".join(last[next((n for n, line in enumerate(last) if line[:1] != " "), 0) :]).partition(": ")[2]


def run(step: Any, log: logging.Logger) -> list[str]:
    """Run one of nbgrader's converters or exchange steps, and give its warnings."""
    overheard, step.log = Overheard(), log
    log.addHandler(overheard)
    try:
        step.start()
    except (NbGraderException, ExchangeError, OSError) as error:
        raise UsageError(overheard.cause or str(error)) from None
    finally:
        log.removeHandler(overheard)
    return overheard.lines


def _convert(class_: ClassCourse, kind: type, lesson: Lesson, **filters: str) -> None:
    class_.gradebook.db.commit()  # It exists now, and nbgrader's own connections find it unlocked.
    coursedir = CourseDirectory(config=class_.config, assignment_id=lesson.id, **filters)
    run(kind(coursedir=coursedir, config=class_.config.copy(), force=True), class_.log)


def _exchange(class_: ClassCourse, name: str, lesson: Lesson, **options: bool) -> list[str]:
    class_.gradebook.db.commit()
    kind = getattr(ExchangeFactory(config=class_.config), name)
    coursedir = CourseDirectory(config=class_.config, assignment_id=lesson.id)
    step = kind(coursedir=coursedir, authenticator=Authenticator(config=class_.config), config=class_.config, **options)
    return run(step, class_.log)


def release(class_: ClassCourse, lesson: Lesson) -> Path:
    """Generate the students' folder and put it in the exchange, if there is one. Gives the same as a zip."""
    _convert(class_, GenerateAssignment, lesson)
    folder, path = class_.handout(lesson.id), class_.root / "outbox" / f"{lesson.id}.zip"
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder.parent))
    if class_.exchange:
        _exchange(class_, "ReleaseAssignment", lesson, force=True)
    return path


def collect(class_: ClassCourse, lesson: Lesson) -> Collected:
    """Each student's latest submission in the exchange."""

    def present() -> dict[str, str]:
        return {folder.parent.name: fingerprint(folder) for folder in class_.root.glob(f"submitted/*/{lesson.id}")}

    if not class_.exchange:
        raise UsageError("This class has no exchange. Name your LMS's zip of uploads after the lesson.")
    before = present()
    warnings = [line for line in _exchange(class_, "Collect", lesson, update=True) if "No submissions" not in line]
    collected = Collected(problems=warnings)
    for student, work in sorted(present().items()):
        (collected.unchanged if before.get(student) == work else collected.new).append(student)
    return collected


def give_feedback(class_: ClassCourse, lesson: Lesson, ready: list[str]) -> None:
    """Write the pages of these students, and return them through the exchange if there is one."""
    others = {folder.parent.name for folder in class_.root.glob(f"*/*/{lesson.id}")} - set(ready)
    for student in others:  # An old page must not go out for new work.
        shutil.rmtree(class_.folder("feedback", student, lesson.id), ignore_errors=True)
    _convert(class_, GenerateFeedback, lesson, student_id_exclude=",".join(others))
    if class_.exchange:
        _exchange(class_, "ReleaseFeedback", lesson)
