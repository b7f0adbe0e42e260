"""A teacher's folder: an nbgrader course whose solutions/ holds mcplings lessons."""

import functools
import json
import logging
import os
import shutil
import sysconfig
from pathlib import Path
from typing import TYPE_CHECKING, Any

from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from mcplings.base.errors import UsageError
from mcplings.batch.submission import Submission
from mcplings.course.answers import read_text
from mcplings.course.catalog import CONFIG_FILE, SEED_FILE, Course
from mcplings.verdict.report import new_seed

# Importing nbgrader takes over a second, which grading a bare folder of submissions need not pay.
if TYPE_CHECKING:
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory

MAX_RECORD_BYTES = 50_000_000


class ClassCourse:
    def __init__(self, root: Path, config: Config | None = None) -> None:
        """`config` is for when nbgrader is the caller, and has read its files and options already."""
        self.root = root
        self.course = Course(root)
        self._config = config

    @functools.cached_property
    def config(self) -> Config:
        if self._config is not None:
            return self._config
        try:
            loaded: Config = PyFileConfigLoader(CONFIG_FILE, str(self.root)).load_config()
        except Exception as error:
            raise UsageError(f"{self.root / CONFIG_FILE} cannot be loaded: {type(error).__name__}: {error}") from None
        return loaded

    @functools.cached_property
    def seed(self) -> int:
        """One for the whole class, so that all meet the same hidden inputs. The kit's own folder keeps none."""
        path = self.root / SEED_FILE
        if not path.exists():
            return new_seed()
        try:
            return int(read_text(path, MAX_RECORD_BYTES))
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
    def gradebook(self) -> "Gradebook":
        from nbgrader.api import Gradebook
        from sqlalchemy.exc import DatabaseError

        # nbgrader runs `alembic` to make a new gradebook, and the environment may not have been activated.
        if not shutil.which("alembic"):
            os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
        try:
            return Gradebook(self.coursedir.db_url, self.coursedir.course_id)
        except DatabaseError as error:
            raise UsageError(f"Cannot open the gradebook {self.coursedir.db_url}: {error.orig}.") from None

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
        """`step` is submitted, autograded or feedback."""
        return self.root / step / student / lesson_id

    def result_path(self, student: str, lesson_id: str) -> Path:
        return self.root / "results" / lesson_id / f"{student}.json"

    def result(self, student: str, lesson_id: str) -> dict[str, Any] | None:
        """The last verdict, as `mcplings grade --json` gives it."""
        return read_record(self.result_path(student, lesson_id)) or None

    def record(self, submission: Submission) -> None:
        """Write a verdict into the gradebook, autograded/ and results/. Manual marks and comments stay."""
        from mcplings.classroom.recording import record

        record(self, submission)

    def close(self) -> None:
        if gradebook := self.__dict__.pop("gradebook", None):
            gradebook.close()


def read_record(path: Path) -> dict[str, Any]:
    """One of the class's own JSON files, or nothing if it has not been written yet."""
    try:
        return dict(json.loads(read_text(path, MAX_RECORD_BYTES))) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise UsageError(f"{path} is damaged: {error}.") from None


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
