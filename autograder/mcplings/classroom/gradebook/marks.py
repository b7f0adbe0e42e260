"""What the teacher has typed into a student's rows since we last wrote them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from mcplings.classroom.gradebook.entries import Entry, GradeRow
from mcplings.record.facts import Basis, Comment, Extension, Fact, Mark
from mcplings.record.standing import Standing


def basis_of(standing: Standing) -> dict[str, list[Any]]:
    """For each part, what a mark given now would rest on."""
    if not (grading := standing.grading):
        return {}
    return {each.part.name: [grading.work, each.auto_score, each.part.points] for each in standing.parts}


def snapshot(entry: Entry, basis: dict[str, list[Any]]) -> dict[str, Any]:
    """What `edits` compares with."""
    return {
        "basis": basis,
        "grades": {name: list(row) for name, row in entry.grades.items()},
        "comments": {name: row.manual_comment for name, row in entry.comments.items()},
        "extension": entry.extension and entry.extension.total_seconds(),
    }


def edits(student: str, lesson: str, entry: Entry, shown: dict[str, Any], due: datetime | None) -> Iterator[Fact]:
    for name, row in entry.grades.items():
        before = GradeRow(*shown.get("grades", {}).get(name, ()))
        typed = row.manual_score, row.extra_credit
        resolved = before.needs_manual_grade and not row.needs_manual_grade and "grades" in shown
        if typed != (before.manual_score, before.extra_credit) or resolved:
            known = shown.get("basis", {}).get(name)
            # With no snapshot, a mark that nbgrader still flags was already waiting for a second look.
            basis = Basis(*known) if known and ("grades" in shown or not row.needs_manual_grade) else None
            yield Mark(student=student, lesson=lesson, part=name, score=typed[0], extra_credit=typed[1], basis=basis)
    for name, comment in entry.comments.items():
        if comment.manual_comment != shown.get("comments", {}).get(name):
            work = shown.get("basis", {}).get(name, [None])[0]
            yield Comment(student=student, lesson=lesson, part=name, text=comment.manual_comment, work=work)
    if due and (entry.extension.total_seconds() if entry.extension else None) != shown.get("extension"):
        time = (due + entry.extension).replace(microsecond=0) if entry.extension else None
        yield Extension(student=student, lesson=lesson, time=time)
