"""Runs a step of nbgrader's exchange, as Formgrader's buttons do."""

import logging
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory

from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse
from mcplings.course.catalog import Lesson


class Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage().strip())


def run(step: Any, log: logging.Logger) -> list[str]:
    """Gives the step's warnings."""
    warnings, step.log = Warnings(), log
    log.addHandler(warnings)
    try:
        step.start()
    except (ExchangeError, OSError) as error:
        raise UsageError(str(error)) from None
    finally:
        log.removeHandler(warnings)
    return warnings.lines


def exchange(class_: ClassCourse, name: str, lesson: Lesson, **options: bool) -> list[str]:
    """`name` is that of the step in nbgrader's ExchangeFactory."""
    kind = getattr(ExchangeFactory(config=class_.config), name)
    coursedir = CourseDirectory(config=class_.config, assignment_id=lesson.id)
    step = kind(coursedir=coursedir, authenticator=Authenticator(config=class_.config), config=class_.config, **options)
    return run(step, class_.log)
