"""The teacher's steps in nbgrader's exchange. For our lessons they go through the record."""

import fnmatch
import os
import stat
from contextlib import closing
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import notebook_hash

from mcplings.base.errors import McplingsError
from mcplings.base.files import read_bytes, write_atomically
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.exchange_steps import exchange
from mcplings.classroom.inbound import Inbound
from mcplings.classroom.results import feedback_path
from mcplings.classroom.returning import write_pages
from mcplings.course.catalog import Lesson
from mcplings.record.facts import HandIn, every
from mcplings.record.hand_ins import passed_over
from mcplings.record.standing import Standing


def release_to_exchange(class_: ClassCourse, lesson: Lesson) -> list[str]:
    """Gives what the teacher must know."""
    exchange(class_, "ReleaseAssignment", lesson, force=True)
    root = class_.exchange
    if root and root.is_dir() and not (mode := root.stat().st_mode) & stat.S_ISVTX and mode & stat.S_IWOTH:
        try:
            root.chmod(mode | stat.S_ISVTX)
        except PermissionError:
            return [f"Any student can swap your folder in the exchange for theirs. Run: sudo chmod +t {root}"]
    return []


class OurLessons:
    """For one of nbgrader's exchange steps."""

    def start(self: ExchangeCollect) -> None:
        with closing(ClassCourse(Path(self.coursedir.root), self.config)) as self.class_:
            self.lessons = [each for each in self.class_.course.lessons if each.id == self.coursedir.assignment_id]
            try:
                with self.class_.disk_errors():
                    super().start()  # type: ignore[misc]
            except McplingsError as error:
                self.fail(str(error))

    def is_wanted(self: ExchangeCollect, student: str) -> bool:
        excluded = student in self.coursedir.student_id_exclude.split(",")
        pattern = self.coursedir.student_id or "*"
        return not excluded and (student == pattern or fnmatch.fnmatchcase(student, pattern))


class Collect(OurLessons, ExchangeCollect):
    def init_src(self) -> None:
        inbound = Path(self.root, self.coursedir.course_id, "inbound")
        if not inbound.is_dir():
            self.fail(f"Nothing has been released to the exchange: there is no {inbound}.")
        if not self.lessons:
            super().init_src()
            return
        self.inbound = Inbound(self.class_, inbound, self.check_owner, self.coursedir.groupshared)

    def copy_files(self) -> None:
        if not self.lessons:
            super().copy_files()
            return
        for problem in self.inbound.collect(self.lessons[0], self.is_wanted, self.before_duedate):
            self.log.warning("%s", problem)


class ReleaseFeedback(OurLessons, ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        """The pages are written afresh, so none goes out that is stale or about unmarked work."""
        if not self.lessons:
            super().copy_files()
            return
        everyone = write_pages(self.class_, self.lessons[0], self.is_wanted)
        for each in everyone:
            if each.state == "graded":
                self._release(self.lessons[0], each)
            elif each.hand_in:
                self.log.warning("No feedback for %s, whose status is: %s.", each.student.id, each.state)
        if not any(each.state == "graded" for each in everyone):
            self.fail("Feedback is released only for work that is fully graded and marked.")

    def _release(self, lesson: Lesson, standing: Standing) -> None:
        """A student's Assignment List asks by the secret of a hand-in, and the name that its notebook had."""
        record, page = self.class_.record, read_bytes(feedback_path(self.class_, standing))
        facts = record.facts(lesson.id, standing.student.id)
        works = {each.work for each in (standing.hand_in, passed_over(facts)) if each}
        for hand_in in every(HandIn, facts):
            for notebook in record.work(hand_in.folder).glob("*") if hand_in.secret and hand_in.work in works else []:
                path = Path(self.dest_path, f"{notebook_hash(secret=hand_in.secret, notebook_id=notebook.stem)}.html")
                write_atomically(path, page)
                os.chmod(path, 0o644)  # The folder cannot be listed, so the name keeps it private.
        self.log.info("Released feedback on %s to %s", lesson.id, standing.student.id)
