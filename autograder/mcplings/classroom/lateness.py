"""Reading a due date, and the late penalty."""

import functools
import math
import re
from datetime import date, datetime, timedelta

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Float, TraitError

from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse
from mcplings.course.catalog import CONFIG_FILE
from mcplings.record.standing import Penalty

DAY = timedelta(days=1)
WHEN = re.compile(
    r"(?P<day>\d{4}-?(?:\d\d-?\d\d|W\d\d-?\d))(?:[T ]+(?P<time>\d[\d:.,]*))? *(?P<zone>Z|UTC|[+-][\d:]+)?",
    re.IGNORECASE,
)


class LatePenalty(LateSubmissionPlugin):
    percent_per_day = Float(0, min=0, max=100, help="The share of the score lost for each day begun.").tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, total_seconds_late: float) -> float | None:
        days = math.ceil(total_seconds_late / DAY.total_seconds())
        stock = super().late_submission_penalty(student_id, score, total_seconds_late)
        return round(stock or score * days * self.percent_per_day / 100, 2)


@functools.lru_cache(maxsize=1)
def penalty_rule(class_: ClassCourse) -> Penalty:
    """Whichever plugin nbgrader_config.py names."""
    try:
        plugin = AssignLatePenalties(config=class_.config).plugin_class(config=class_.config, log=class_.log)
    except TraitError as error:
        raise UsageError(f"{class_.root / CONFIG_FILE} sets a late penalty that cannot be used: {error}") from None
    rule: Penalty = plugin.late_submission_penalty
    return rule


def parse_time(text: str) -> datetime:
    """ISO 8601 only, since 03/04 is two different days. With no zone it is local time, and a bare date is its end.

    It is in whole seconds, since Formgrader's form drops a date that has more.
    """
    try:
        if not (found := WHEN.fullmatch(text.strip())):
            raise ValueError(text)
        day, zone = date.fromisoformat(found["day"]), (found["zone"] or "").upper().replace("UTC", "Z")
        time = re.sub(r"^\d(?!\d)", r"0\g<0>", found["time"] or "23:59:59")
        when = datetime.fromisoformat(f"{day}T{time}{zone}").replace(microsecond=0)
        return when if when.tzinfo else when.astimezone()
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a date such as 2027-03-01, or a time such as '2027-03-01 17:00'.") from None
