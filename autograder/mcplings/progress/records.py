"""What a row must hold, where it comes from outside: from an export, or from a damaged file."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, field_serializer, field_validator

from mcplings.progress.tables import COLUMNS, Row
from mcplings.verdict.report import Report

MAX_NUMBER = 1_000_000


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    id: str
    # Any time between these can be shown as local time, on Windows too.
    at: Annotated[AwareDatetime, Field(gt=datetime(1971, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]

    @field_serializer("at")
    def _sortable(self, at: datetime) -> str:
        return at.astimezone(UTC).isoformat(timespec="microseconds")

    def row(self) -> Row:
        return tuple(json.dumps(value) if isinstance(value, dict) else value for value in self.model_dump().values())


class AttemptRecord(Record):
    exercise: str
    source: str
    report: Report

    @field_validator("report")
    @classmethod
    def _can_be_scored(cls, report: Report) -> Report:
        if not all(0 <= number <= MAX_NUMBER for number in (report.points, *(each.weight for each in report.checks))):
            raise ValueError(f"points and weights must be from 0 to {MAX_NUMBER:,}")
        return report

    @field_serializer("report")
    def _as_graded(self, report: Report) -> dict[str, Any]:
        return report.to_json()


class HintRecord(Record):
    exercise: str
    number: Annotated[int, Field(ge=1, le=MAX_NUMBER)]


class QuizRecord(Record):
    question: str
    choice: str
    correct: bool


KINDS: dict[str, type[Record]] = {"attempts": AttemptRecord, "hints": HintRecord, "quiz_answers": QuizRecord}


def record_of(table: str, row: Row) -> Record:
    """Raises ValueError or TypeError if the row is not sound."""
    values = dict(zip(COLUMNS[table], row, strict=True))
    if "report" in values:
        values["report"] = json.loads(values["report"])
    return KINDS[table].model_validate(values)
