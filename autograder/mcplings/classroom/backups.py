"""Daily copies of the record and the gradebook, in backups/."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

from mcplings.classroom.course import ClassCourse
from mcplings.record.store import DATABASE

DAYS_KEPT = 7
GRADEBOOK = "gradebook.db"


def back_up(class_: ClassCourse) -> None:
    """Today's copy is made again if either has changed since. A copy that fails leaves the one before it."""
    with class_.locked():
        days = sorted(path for path in class_.backups.glob("????-??-??") if (path / DATABASE).exists())
        sources = [path for path in (class_.record.path, _gradebook_file(class_)) if path]
        if days and all(path.stat().st_mtime_ns < (days[-1] / DATABASE).stat().st_mtime_ns for path in sources):
            return
        today = class_.backups / date.today().isoformat()
        copy_gradebook(class_, today)
        _copy(class_.record.path, today / DATABASE)
        for old in sorted({*days, today})[:-DAYS_KEPT]:
            shutil.rmtree(old)


def copy_gradebook(class_: ClassCourse, folder: Path) -> None:
    if path := _gradebook_file(class_):
        _copy(path, folder / GRADEBOOK)


def _gradebook_file(class_: ClassCourse) -> Path | None:
    url = class_.gradebook.engine.url
    return Path(url.database) if url.get_backend_name() == "sqlite" else None


def _copy(source: Path, target: Path) -> None:
    draft = target.with_name(f".{target.name}")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(source, timeout=60)) as original, closing(sqlite3.connect(draft)) as copy:
            original.backup(copy)
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
