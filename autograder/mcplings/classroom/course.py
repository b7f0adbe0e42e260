"""A teacher's folder: an nbgrader course whose solutions/ holds mcplings lessons."""

import functools
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import filelock
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from mcplings.base.errors import UsageError
from mcplings.course.answers import read_text
from mcplings.course.catalog import CONFIG_FILE, SEED_FILE, Course
from mcplings.record.store import DATABASE, Record

# Importing nbgrader takes over a second, which grading a bare folder of submissions need not pay.
if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory

MAX_SEED_BYTES = 1000
LOCK_SECONDS = 600


class ClassCourse:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        """`config` is for when nbgrader is the caller, and has read its files and options already."""
        self.root = root
        self.course = Course(root)
        self.backups = root / "backups"
        self._config = config
        self._lock = filelock.FileLock(root / ".mcplings.lock", is_singleton=True)

    @functools.cached_property
    def config(self) -> Config:
        if self._config is not None:
            return self._config
        try:
            loaded: Config = PyFileConfigLoader(str(self.root.absolute() / CONFIG_FILE)).load_config()
        except Exception as error:
            raise UsageError(f"{self.root / CONFIG_FILE} cannot be loaded: {type(error).__name__}: {error}") from None
        return loaded

    @functools.cached_property
    def seed(self) -> int:
        """One for the whole class, so that all meet the same hidden inputs. The kit's own folder draws one."""
        path = self.root / SEED_FILE
        if not path.exists():
            return self.record.verdicts.seed()
        try:
            return int(read_text(path, MAX_SEED_BYTES))
        except ValueError:
            raise UsageError(f"{path} must hold one whole number.") from None

    @functools.cached_property
    def coursedir(self) -> "CourseDirectory":
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    @functools.cached_property
    def log(self) -> logging.Logger:
        """For nbgrader's classes. Their errors come back as exceptions, and their progress is noise."""
        log = logging.getLogger("mcplings.nbgrader")
        log.addHandler(logging.NullHandler())
        log.propagate = False
        return log

    @functools.cached_property
    def record(self) -> Record:
        """Change it only through `sync.editing`."""
        folder = self.root / "record"
        record = Record(folder)
        if record.is_new and any(self.backups.glob(f"*/{DATABASE}")):
            record.close()
            raise UsageError(f"{record.path} is missing or empty. Put the newest one from {self.backups} in its place.")
        return record

    @functools.cached_property
    def gradebook(self) -> "Gradebook":
        from mcplings.classroom.gradebook.opening import open_gradebook

        with self.locked():
            return open_gradebook(self.coursedir.db_url, self.coursedir.course_id)

    @contextmanager
    def locked(self, seconds: float = LOCK_SECONDS) -> Iterator[None]:
        """One process at a time changes a class. What goes wrong with the disk meanwhile is told in one line."""
        from sqlalchemy.exc import DatabaseError

        try:
            with self._lock.acquire(timeout=seconds), self.disk_errors():
                yield
        except filelock.Timeout:
            raise UsageError(f"Another command is still changing {self.root}. Try again when it ends.") from None
        except DatabaseError as error:
            advice = _advice(error.orig, "Move it away, and the next command makes it again from the record.")
            raise UsageError(f"Cannot use the gradebook of {self.root}: {error.orig}. {advice}") from None

    @contextmanager
    def disk_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            advice = _advice(error, f"Put the newest copy from {self.backups} in its place.")
            raise UsageError(f"Cannot use {self.root / 'record' / DATABASE}: {error}. {advice}") from None
        except OSError as error:
            raise UsageError(f"Cannot change {error.filename or self.root}: {error.strerror or error}.") from None

    @property
    def exchange(self) -> Path | None:
        root = self.config.Exchange.get("root")
        return Path(root) if root else None

    @property
    def private_folders(self) -> list[Path]:
        """What submitted code must not see."""
        return [self.root, *([self.exchange] if self.exchange else [])]

    def handout(self, lesson_id: str) -> Path:
        return self.root / "exercises" / lesson_id

    def folder(self, step: str, student: str, lesson_id: str) -> Path:
        """`step` is submitted, replaced, autograded or feedback."""
        return self.root / step / student / lesson_id

    def result_path(self, student: str, lesson_id: str) -> Path:
        return self.root / "results" / lesson_id / f"{student}.json"

    def close(self) -> None:
        for name in ("gradebook", "record"):
            if opened := self.__dict__.pop(name, None):
                opened.close()


def _advice(error: BaseException | None, if_damaged: str) -> str:
    damaged = getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return if_damaged if damaged else "Nothing is lost: run the command again once that is fixed."


def find_class(path: Path) -> ClassCourse | None:
    """The class whose folder, or whose submitted/ folder, this is."""
    path = path.resolve()
    root = path.parent if path.name == "submitted" else path
    return ClassCourse(root) if (root / CONFIG_FILE).is_file() and any(root.glob("solutions/*/lesson.toml")) else None


def require_class() -> ClassCourse:
    """The class that `teach init` made in the current folder or above it."""
    here = Path.cwd()
    for place in (here, *here.parents):
        if (place / SEED_FILE).is_file():
            return ClassCourse(place)
    raise UsageError(f"{here} is not in a class's folder. Go to yours, or make one with `mcplings teach init DIR`.")
