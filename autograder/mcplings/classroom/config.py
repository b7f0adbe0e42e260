"""The nbgrader settings of a course."""

from pathlib import Path

from traitlets.config import Config

OURS = "mcplings.classroom.preprocessors."
STOCK = "nbgrader.preprocessors."


def configure(c: Config, root: Path) -> None:
    c.CourseDirectory.course_id = "mcplings"
    c.CourseDirectory.root = str(root)
    c.CourseDirectory.source_directory = "solutions"
    c.CourseDirectory.release_directory = "exercises"
    c.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback", "answers", "lesson.toml"]

    c.GenerateAssignment.preprocessors = [
        STOCK + "LockCells",
        OURS + "MakeStarters",
        *(STOCK + name for name in ("ClearOutput", "CheckCellMetadata", "ComputeChecksums", "SaveCells")),
        *(STOCK + name for name in ("ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums")),
    ]

    # No Execute: a test cell that shares a kernel with the learner's cells can always be fooled.
    c.Autograde.autograde_preprocessors = [
        OURS + "GradeAnswers",
        *(STOCK + name for name in ("SaveAutoGrades", "AssignLatePenalties", "CheckCellMetadata")),
    ]
    c.GradeAnswers.course_root = str(root)
    c.OverwriteCells.add_missing_cells = True

    c.GenerateFeedback.preprocessors = [
        STOCK + "GetGrades",
        STOCK + "ClearHiddenTests",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]
