"""Due dates, extensions and late penalties, kept in nbgrader's own columns."""

import json
import math
from datetime import UTC, datetime, timedelta

from nbgrader.api import SubmittedAssignment
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Float

from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.classroom.course import ClassCourse, read_record

EXTENSIONS = "extensions.json"
"""nbgrader keeps an extension with a graded submission, but a teacher grants it before there is one."""
DAY = timedelta(days=1)


class LatePenalty(LateSubmissionPlugin):
    percent_per_day = Float(0, min=0, max=100, help="The share of the score lost for each day begun.").tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float | None:
        days = math.ceil(total_seconds_late / DAY.total_seconds())
        stock = super().late_submission_penalty(student_id, score, total_seconds_late)
        return round(stock or score * days * self.percent_per_day / 100, 2)


def assign_penalty(class_: ClassCourse, entry: SubmittedAssignment) -> None:
    """With whichever plugin nbgrader_config.py names. The caller commits."""
    due = entry.assignment.duedate
    own = read_record(class_.root / EXTENSIONS).get(entry.assignment.name, {}).get(entry.student_id)
    if due is None or own:
        entry.extension = datetime.fromisoformat(own) - due if due and own else None
    for notebook in entry.notebooks:
        notebook.late_submission_penalty = None
        if seconds := entry.total_seconds_late:
            class_.gradebook.db.flush()
            class_.gradebook.db.expire(notebook, ["score"])
            plugin = AssignLatePenalties(config=class_.config).plugin_class(config=class_.config, log=class_.log)
            penalty = plugin.late_submission_penalty(entry.student_id, notebook.score, seconds)
            notebook.late_submission_penalty = min(max(penalty or 0, 0), notebook.score)


def refresh_penalties(class_: ClassCourse, lesson_id: str) -> None:
    """A penalty is a share of the score, which manual marks change after the autograder has run."""
    for entry in class_.gradebook.assignment_submissions(lesson_id):
        assign_penalty(class_, entry)
    class_.gradebook.db.commit()


def set_due(class_: ClassCourse, lesson_id: str, when: datetime, student: str | None) -> None:
    assignment = class_.gradebook.find_assignment(lesson_id)
    if student is None:
        assignment.duedate = as_stored(when)
    elif assignment.duedate is None:
        raise UsageError(f"{lesson_id} has no due date to extend. Give the class's first, without --student.")
    else:
        extensions = read_record(class_.root / EXTENSIONS)
        extensions.setdefault(lesson_id, {})[student] = as_stored(when).isoformat()
        write_atomically(class_.root / EXTENSIONS, json.dumps(extensions, indent=1).encode())
    refresh_penalties(class_, lesson_id)


def parse_due(text: str) -> datetime:
    """ISO 8601 only, since 03/04 is two different days. With no zone it is local time, and a bare date is its end."""
    try:
        when = datetime.fromisoformat(text.strip())
    except ValueError:
        raise UsageError(f"{text!r} is not a date such as 2027-03-01, or a time such as '2027-03-01 17:00'.") from None
    if len(text.strip()) <= len("2027-03-01"):
        when += DAY - timedelta(microseconds=1)
    return when if when.tzinfo else when.astimezone()


def as_stored(when: datetime) -> datetime:
    return when.astimezone(UTC).replace(tzinfo=None)
