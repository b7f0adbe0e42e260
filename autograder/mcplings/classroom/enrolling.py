"""Adds a roster to the record."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mcplings.classroom import sync
from mcplings.classroom.course import ClassCourse
from mcplings.record.facts import Enrolment
from mcplings.record.students import Student


@dataclass
class Enrolled:
    """Students' ids."""

    listed: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    back: list[str] = field(default_factory=list)
    doubles: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def enrol(class_: ClassCourse, rows: Sequence[Enrolment]) -> Enrolled:
    """An empty cell leaves what is known as it is."""
    done = Enrolled()
    with sync.editing(class_, class_.course.lessons) as record:
        before = record.students()
        taken = {
            value
            for each in before.present
            for value in (each.id.lower(), each.email.lower(), each.lms_user_id)
            if value
        }
        for row in rows:
            known = before.get(row.student) or Student(row.student)
            details = {name: getattr(row, name) or value for name, value in known.details.items()}
            done.listed.append(known.id if known.enrolled else row.student)
            if not known.enrolled or known.withdrawn or details != known.details:
                record.add(replace(row, **details))
            if known.withdrawn:
                done.back.append(known.id)
            elif not known.enrolled:
                done.new.append(row.student)
                done.doubles += [row.student] * bool(taken & {row.email.lower(), row.lms_user_id} - {known.id.lower()})
        done.kept = sorted({each.id for each in record.students().present} - set(done.listed))
    return done
