"""The nbgrader settings of a course."""

from pathlib import Path

from sqlalchemy import URL
from traitlets.config import Config

from mcplings.classroom import formgrader

OURS = "mcplings.classroom."
STOCK = "nbgrader.preprocessors."
TO_STUDENTS_COPY = [
    STOCK + "LockCells",
    OURS + "preprocessors.MakeStarters",
    *(STOCK + name for name in ("ClearOutput", "CheckCellMetadata", "ClearHiddenTests", "ClearMarkScheme")),
    STOCK + "ComputeChecksums",
]


def configure(c: Config, root: Path) -> None:
    """For the kit's own folder, whose exercises/ holds the notebooks for self-study."""
    _configure(c, root)
    c.GenerateAssignment.preprocessors = TO_STUDENTS_COPY


def configure_class(c: Config, root: Path) -> None:
    """A class also sends its students the hints and the visible checks, since they may not be the kit's."""
    _configure(c, root)
    c.GenerateAssignment.exporter_class = OURS + "converters.MakeHandouts"


def _configure(c: Config, root: Path) -> None:
    c.CourseDirectory.course_id = "mcplings"
    c.CourseDirectory.root = str(root)
    c.CourseDirectory.db_url = str(URL.create("sqlite", database=str(root / "gradebook.db")))
    c.CourseDirectory.source_directory = "solutions"
    c.CourseDirectory.release_directory = "exercises"
    c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback", "answers", "lesson.toml"]

    c.Autograde.exporter_class = OURS + "converters.GradeAnswers"
    c.GenerateFeedback.exporter_class = OURS + "converters.WriteFeedback"
    c.AssignLatePenalties.plugin_class = OURS + "lateness.LatePenalty"
    c.ExportApp.plugin_class = OURS + "nbgrader_export.NbgraderExport"
    c.ExchangeFactory.collect = OURS + "exchange.Collect"
    c.ExchangeFactory.release_feedback = OURS + "exchange.ReleaseFeedback"
    formgrader.follow(root, c)
