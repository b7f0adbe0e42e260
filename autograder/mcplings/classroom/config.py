"""The nbgrader settings of a course. They name our classes as strings, so that loading them imports nothing."""

from pathlib import Path

from traitlets.config import Config

OURS = "mcplings.classroom."
STOCK = "nbgrader.preprocessors."


def configure(c: Config, root: Path) -> None:
    c.CourseDirectory.course_id = "mcplings"
    c.CourseDirectory.root = str(root)
    c.CourseDirectory.source_directory = "solutions"
    c.CourseDirectory.release_directory = "exercises"
    c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback", "answers", "lesson.toml"]

    c.GenerateAssignment.preprocessors = [
        STOCK + "LockCells",
        OURS + "preprocessors.MakeStarters",
        *(STOCK + name for name in ("ClearOutput", "CheckCellMetadata", "ComputeChecksums", "SaveCells")),
        *(STOCK + name for name in ("ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums")),
    ]

    # Nothing executes the notebook: a test cell that shares a kernel with the learner's cells can always be fooled.
    c.Autograde.sanitize_preprocessors = []
    c.Autograde.autograde_preprocessors = []
    c.Autograde.pre_convert_hook = OURS + "converters.prepare"
    c.Autograde.exporter_class = OURS + "converters.GradeAnswers"
    c.AssignLatePenalties.plugin_class = OURS + "lateness.LatePenalty"

    c.GenerateFeedback.preprocessors = []
    c.GenerateFeedback.exporter_class = OURS + "converters.WriteFeedback"

    c.ExchangeFactory.collect = OURS + "exchange.Collect"
    c.ExchangeFactory.release_feedback = OURS + "exchange.ReleaseFeedback"


def configure_class(c: Config, root: Path) -> None:
    """A class also sends its students the hints and the visible checks, since they may not be the kit's."""
    configure(c, root)
    c.GenerateAssignment.preprocessors.append(OURS + "bundle.MakeBundle")
