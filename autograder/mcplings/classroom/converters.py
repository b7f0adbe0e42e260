"""What `nbgrader generate_assignment`, `autograde` and `generate_feedback`, and their buttons, do with our lessons.

nbgrader's converter cannot be replaced, and it deletes a folder before it knows that it can make a new one. It does
let us name its exporter, which it builds before it touches anything. So each exporter here takes our lessons off the
converter's list and deals with them itself. For any other assignment it is nbgrader's own.
"""

import atexit
import functools
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import BaseConverter, NbGraderException
from traitlets import Bool, Int

from mcplings.base.errors import McplingsError, UsageError
from mcplings.base.logins import student_key
from mcplings.batch.jobs import serial_pool
from mcplings.batch.submission import class_grader
from mcplings.classroom import release
from mcplings.classroom.backups import back_up
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.grading import ClassRun
from mcplings.classroom.returning import write_pages
from mcplings.course.catalog import Lesson
from mcplings.grading.grader import Grader


class TakesOurLessons:
    parent: BaseConverter

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        converter = self.parent
        with closing(ClassCourse(Path(converter.coursedir.root), converter.config)) as class_:
            lessons, taken = {lesson.id: lesson for lesson in class_.course.lessons}, defaultdict(list)
            excluded = converter.coursedir.student_id_exclude.split(",")
            for path in sorted(map(Path, converter.assignments)):
                if path.name in lessons and path.parent.name not in excluded:
                    taken[path.name].append(path.parent.name)
            others = {path: found for path, found in converter.assignments.items() if Path(path).name not in lessons}
            converter.assignments = others
            try:
                problems = [line for name in taken for line in self.deal_with(class_, lessons[name], taken[name])]
                if taken:
                    back_up(class_)
            except McplingsError as error:
                problems = [str(error)]
        for line in problems:
            converter.log.error("%s", line)
        if problems:
            raise NbGraderException(problems[0])

    def deal_with(self, class_: ClassCourse, lesson: Lesson, students: list[str]) -> list[str]:
        """Gives what could not be done."""
        raise NotImplementedError


class MakeHandouts(TakesOurLessons, NotebookExporter):
    def deal_with(self, class_: ClassCourse, lesson: Lesson, students: list[str]) -> list[str]:
        if self.parent.force or not class_.handout(lesson.id).exists():
            release.generate(class_, lesson)
        else:
            self.parent.log.info("%s exists. To make it again, add --force.", class_.handout(lesson.id))
        return []


class GradeAnswers(TakesOurLessons, NotebookExporter):
    """Nothing runs the notebook: a test cell that shares a kernel with the student's cells can always be fooled."""

    sandbox = Bool(True, help="Whether submitted code runs in a sandbox.").tag(config=True)
    seed = Int(None, allow_none=True, help="The seed of the hidden inputs; by default the class's.").tag(config=True)

    def deal_with(self, class_: ClassCourse, lesson: Lesson, students: list[str]) -> list[str]:
        run = ClassRun(class_, [lesson], self.seed, self.sandbox, only=students)
        for task in run.grade(serial_pool(_grader(self.sandbox, *class_.private_folders))):
            self.parent.log.info("Graded %s", task.student)
        problems = [str(fault) for fault in run.batch.faults.values()]
        for row in (each.to_json() for each in run.results()):
            if "error" in row:
                problems.append(f"{row['student']} is not graded: {row['error']}")
            else:
                self.parent.log.info("%(student)s: %(score)g of %(points)g points, %(status)s", row)
        return problems


class WriteFeedback(TakesOurLessons, HTMLExporter):
    """nbgrader's own page fetches scripts from the internet, and draws comments as live HTML."""

    def deal_with(self, class_: ClassCourse, lesson: Lesson, students: list[str]) -> list[str]:
        keys = set(map(student_key, students))
        everyone = write_pages(class_, lesson, lambda name: student_key(name) in keys)
        for each in everyone:
            if each.state != "graded":
                self.parent.log.warning("No feedback for %s, whose status is: %s.", each.student.id, each.state)
        if not any(each.state == "graded" for each in everyone):
            raise UsageError("Feedback is written only for work that is fully graded and marked.")
        return []


@functools.cache
def _grader(sandbox: bool, *hide: Path) -> Grader:
    """Each click in Formgrader makes a new exporter, and the worker should outlast them."""
    grader = class_grader(sandbox, hide)
    atexit.register(grader.close)
    return grader
