"""Grades as a table for Canvas, for Moodle, or for a spreadsheet. Work without a final score is never a zero."""

from collections.abc import Iterator
from dataclasses import dataclass

from mcplings.classroom.standing import Standing
from mcplings.verdict.report import whole

Row = list[object]


@dataclass(frozen=True)
class Column:
    lesson: str
    points: float
    standings: list[Standing]
    missing_is_zero: bool = False

    def score(self, standing: Standing, none: str = "") -> float | str:
        counts = standing.state == "graded" or (standing.state == "missing" and self.missing_is_zero)
        return standing.score if counts else none


def unknown_to(lms: str, standing: Standing) -> bool:
    """Moodle gives up a whole import at one row that it cannot match. Canvas asks the teacher about that row."""
    return lms == "moodle" and not standing.student.email


def plain(columns: list[Column]) -> Iterator[Row]:
    yield [
        *("student_id", "last_name", "first_name", "email", "lesson", "status", "submitted_utc"),
        *("raw_score", "late_penalty", "score", "points", "seed"),
    ]
    for column in columns:
        for standing in column.standings:
            student, ran = standing.student, bool(standing.reports)
            yield [
                *(student.id, student.last_name, student.first_name, student.email, column.lesson, standing.state),
                standing.submitted and standing.submitted.isoformat(" ", "seconds"),
                *(whole(round(number, 2)) if ran else "" for number in (standing.earned, standing.penalty)),
                *(column.score(standing), column.points, standing.reports[0].seed if ran else ""),
            ]


def canvas(columns: list[Column]) -> Iterator[Row]:
    """Canvas matches a row by ID or else by login, and a column by the assignment's name. It needs these five."""
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *(column.lesson for column in columns)]
    yield ["Points Possible", "", "", "", "", *(column.points for column in columns)]
    for standing, scores in _by_student(columns, "canvas", none=""):
        yield [standing.name, standing.student.lms_user_id, "", standing.student.id, "", *scores]


def moodle(columns: list[Column]) -> Iterator[Row]:
    """In a new grade item, Moodle reads only a dash as no grade."""
    yield ["First name", "Last name", "Email address", *(column.lesson for column in columns)]
    for standing, scores in _by_student(columns, "moodle", none="-"):
        yield [standing.student.first_name, standing.student.last_name, standing.student.email, *scores]


def _by_student(columns: list[Column], lms: str, none: str) -> Iterator[tuple[Standing, list[float | str]]]:
    for row in zip(*(column.standings for column in columns), strict=True):
        if not unknown_to(lms, row[0]):
            yield row[0], [column.score(standing, none) for column, standing in zip(columns, row, strict=True)]


FORMATS = {"plain": plain, "canvas": canvas, "moodle": moodle}
