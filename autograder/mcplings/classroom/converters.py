"""What `nbgrader autograde`, `nbgrader generate_feedback` and Formgrader's buttons run in this course.

These are exporters, not preprocessors, because nbgrader would first read the submitted notebook itself, and
refuse it over a flaw that has no bearing on its answers.
"""

import atexit
import functools
from contextlib import closing
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from traitlets import Bool, Int

from mcplings.base.errors import UsageError
from mcplings.batch.submission import class_grader, grade_submission
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.feedback import feedback_page
from mcplings.classroom.lateness import assign_penalty
from mcplings.classroom.recording import registered
from mcplings.grading.grader import Grader

Resources = dict[str, Any]


def prepare(assignment: str, student: str, notebooks: list[str]) -> None:
    """Runs in the course's folder before each submission. nbgrader would skip a renamed notebook, so the list of
    notebooks is made to hold the lesson's name alone; GradeAnswers reads the whole folder."""
    folder = Path(notebooks[0]).parent
    notebooks[:] = [str(folder / f"{folder.name}.ipynb")]
    with closing(ClassCourse(Path.cwd())) as class_:
        registered(class_, class_.course.lesson(folder.name))


@functools.cache
def _grader(sandbox: bool, *hide: Path) -> Grader:
    """Each click in Formgrader makes a new exporter, and the worker should outlast them."""
    grader = class_grader(sandbox, hide)
    atexit.register(grader.close)
    return grader


class ClassExporter(Exporter):
    @functools.cached_property
    def class_(self) -> ClassCourse:
        assert self.parent
        return ClassCourse(Path(self.parent.coursedir.root), self.config)


class GradeAnswers(ClassExporter):
    sandbox = Bool(True, help="Whether submitted code runs in a sandbox.").tag(config=True)
    seed = Int(None, allow_none=True, help="The seed of the hidden inputs; by default the class's.").tag(config=True)

    def from_filename(self, filename: str, resources: Resources | None = None, **_: Any) -> tuple[Any, Resources]:
        """nbgrader comes twice: with the file in submitted/, and then with the one in autograded/."""
        assert resources
        class_, student = self.class_, resources["nbgrader"]["student"]
        lesson = class_.course.lesson(resources["nbgrader"]["assignment"])
        graded = class_.folder("autograded", student, lesson.id) / f"{lesson.id}.ipynb"
        if Path(filename) != graded:
            seed = class_.seed if self.seed is None else self.seed
            grader = _grader(self.sandbox, *class_.private_folders)
            submission = grade_submission(grader, lesson, student, Path(filename).parent, seed)
            class_.record(submission)
            if submission.error:
                raise UsageError(f"{student} is not graded: {submission.error}")
            self.log.info("%s: %g of %g points (seed %d)", student, submission.score, submission.points, seed)
        return graded.read_text(encoding="utf-8"), resources | {"output_extension": ".ipynb"}


class WriteFeedback(ClassExporter):
    """nbgrader's own page fetches scripts from the internet, and draws comments as live HTML."""

    def from_filename(self, filename: str, resources: Resources | None = None, **_: Any) -> tuple[Any, Resources]:
        assert resources
        class_, student = self.class_, resources["nbgrader"]["student"]
        lesson = class_.course.lesson(resources["nbgrader"]["assignment"])
        assign_penalty(class_, class_.gradebook.find_submission(lesson.id, student))
        class_.gradebook.db.commit()
        return feedback_page(class_, lesson, student), resources | {"output_extension": ".html"}
