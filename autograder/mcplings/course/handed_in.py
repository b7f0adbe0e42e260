"""Telling a student's work from one's own, so that it is never run with the teacher's rights by accident."""

import os
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.course.catalog import SEED_FILE

STUDENTS_FOLDERS = ("submitted", "replaced", "autograded", "feedback", "record")


def class_around(path: Path) -> Path | None:
    """The folder of the class that this is in."""
    return next((place for place in _places(path) if os.path.isfile(place / SEED_FILE)), None)


def is_students_file(path: Path) -> bool:
    return any(place.name in STUDENTS_FOLDERS and os.path.isfile(place.parent / SEED_FILE) for place in _places(path))


def refuse_students_file(path: Path) -> None:
    """For commands that give a program the network and your files, and so can have no sandbox."""
    if is_students_file(path):
        raise UsageError(
            f"{path} is a student's work, and this would run it with all your rights. "
            "`mcplings check` grades it in the sandbox. To run it all the same, read it and copy it elsewhere."
        )


def _places(path: Path) -> list[Path]:
    """A link may lead into a class, or out of one."""
    ends = Path(os.path.abspath(path)), Path(os.path.realpath(path))
    return [place for end in ends for place in (end, *end.parents)]
