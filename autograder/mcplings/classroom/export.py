"""Grades as a table for Canvas, for Moodle, or for a spreadsheet. Work without a final score is never a zero."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mcplings.base.files import write_atomically
from mcplings.classroom.table import as_csv
from mcplings.record.standing import Standing, State
from mcplings.record.students import Student

Row = list[object]


@dataclass(frozen=True, slots=True)
class Grade:
    """The part of a standing that an export needs, which is small enough to keep for a whole term."""

    student: Student
    lesson: str
    state: State
    submitted: datetime | None
    untimed: bool
    earned: float | None
    penalty: float | None
    score: float | None
    """None unless it is final."""
    points: float
    seed: int | None


def grade_of(standing: Standing, missing_is_zero: bool = False) -> Grade:
    final, grading = standing.state == "graded" or (standing.state == "missing" and missing_is_zero), standing.grading
    return Grade(
        *(standing.student, standing.lesson, standing.state, standing.submitted),
        untimed=bool(grading) and standing.untimed,
        earned=standing.earned if grading else None,
        penalty=standing.penalty if grading else None,
        score=standing.score if final else None,
        points=standing.points,
        seed=grading.seed if grading else None,
    )


def plain(lessons: Sequence[list[Grade]]) -> Iterator[Row]:
    yield [
        *("student_id", "last_name", "first_name", "email", "lesson", "status", "submitted_utc"),
        *("raw_score", "late_penalty", "score", "points", "seed"),
    ]
    for grade in (grade for lesson in lessons for grade in lesson):
        student = grade.student
        yield [
            *(student.id, student.last_name, student.first_name, student.email, grade.lesson, grade.state),
            grade.submitted and grade.submitted.isoformat(" ", "seconds"),
            *(grade.earned, grade.penalty, grade.score, grade.points, grade.seed),
        ]


def canvas(lessons: dict[str, float], rows: list[list[Grade]]) -> Iterator[Row]:
    """Canvas matches a row by ID or else by login, and a column by the assignment's name. It needs these five."""
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *lessons]
    yield ["Points Possible", "", "", "", "", *lessons.values()]
    for row in rows:
        student = row[0].student
        yield [student.name, student.lms_user_id, "", student.id, "", *(grade.score for grade in row)]


def moodle(lessons: dict[str, float], rows: list[list[Grade]]) -> Iterator[Row]:
    yield ["First name", "Last name", "Email address", *lessons]
    for row in rows:
        student = row[0].student
        yield [student.first_name, student.last_name, student.email, *(grade.score for grade in row)]


LMS = {"canvas": canvas, "moodle": moodle}


def unknown_to(lms: str, student: Student) -> bool:
    """Moodle gives up a whole import at one row that it cannot match. Canvas asks the teacher about that row."""
    return lms == "moodle" and not student.email


def write(kind: str, lessons: Sequence[list[Grade]], path: Path, course: Sequence[str]) -> list[Path]:
    """Gives the files written. `course` is the id of every lesson."""
    if kind == "plain":  # Without the mark at its start, Excel takes a file for the local code page.
        write_atomically(path, as_csv(plain(lessons)).encode("utf-8-sig", errors="replace"))
        return [path]
    files = _without_blanks(kind, lessons)
    paths = {name: path.with_stem(f"{path.stem}-{name}") for name in course} | {"": path}
    for name in paths.keys() - files.keys():  # One from an earlier export would now be wrong.
        paths[name].unlink(missing_ok=True)
    for name, (columns, rows) in files.items():
        write_atomically(paths[name], as_csv(LMS[kind](columns, rows)).encode(errors="replace"))
    return [paths[name] for name in files]


def _without_blanks(lms: str, lessons: Sequence[list[Grade]]) -> dict[str, tuple[dict[str, float], list[list[Grade]]]]:
    """Both LMSs take a blank cell as an order to clear the grade, so no file has one.

    Under "" are the students who have a score for every lesson that anyone has. The rest are under each lesson.
    """
    known = [[each for each in lesson if not unknown_to(lms, each.student)] for lesson in lessons]
    begun = [lesson for lesson in known if any(each.score is not None for each in lesson)]
    points = {lesson[0].lesson: lesson[0].points for lesson in begun or known if lesson}
    files: dict[str, tuple[dict[str, float], list[list[Grade]]]] = {"": (points, [])}
    for row in zip(*begun, strict=True):
        scored = [grade for grade in row if grade.score is not None]
        if len(scored) == len(row):
            files[""][1].append(scored)
        else:
            for grade in scored:
                files.setdefault(grade.lesson, ({grade.lesson: grade.points}, []))[1].append([grade])
    return dict(sorted(files.items()))
