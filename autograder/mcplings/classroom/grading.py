"""Grades the hand-ins that count, and adds the verdicts to the record."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from mcplings.base.logins import student_key
from mcplings.batch.jobs import Pool
from mcplings.batch.run import Batch, Entry, Task, list_submissions
from mcplings.batch.submission import Submission
from mcplings.classroom import sync
from mcplings.classroom.backups import back_up
from mcplings.classroom.checks_digest import checks_digest
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.gradebook.assignment import parts_of
from mcplings.classroom.written import written_answers
from mcplings.course.catalog import SEED_FILE, Lesson
from mcplings.record.facts import Checks, Grading, HandIn, Release, latest
from mcplings.record.hand_ins import counted, seed_of, seed_round
from mcplings.record.standing import Standing


@dataclass(frozen=True)
class Planned:
    """What is being graded for one student, fixed at the start. Work that comes in later waits for the next run."""

    task: Task
    work: str
    checks: str


class ClassRun:
    def __init__(
        self,
        class_: ClassCourse,
        lessons: Sequence[Lesson],
        seed: int | None,
        sandbox: bool,
        only: Collection[str] = (),
    ) -> None:
        self.class_, self.lessons = class_, list[Lesson]()
        self.unreleased: list[str] = []
        """The lessons whose points have been edited since they were released."""
        self._planned: dict[tuple[str, str], Planned] = {}
        self._only = set(map(student_key, only))
        with sync.editing(class_, lessons) as record:
            self.seed = class_.seed if seed is None else seed
            self.batch = Batch(class_.course, sandbox, record.verdicts)
            students = [each.id for each in record.students().present if self._includes(each.id)]
            for lesson in lessons:
                self._plan(lesson, students)

    def __len__(self) -> int:
        return len(self._planned)

    @property
    def tasks(self) -> list[Task]:
        return [planned.task for planned in self._planned.values()]

    def _includes(self, student: str) -> bool:
        return not self._only or student_key(student) in self._only

    def _plan(self, lesson: Lesson, students: list[str]) -> None:
        record, checks = self.class_.record, ""
        for student in students:
            facts = record.facts(lesson.id, student)
            if not (hand_in := counted(facts)):
                continue
            checks = checks or self._declare(lesson)
            self._add(hand_in, student, checks, seed_of(self.seed, lesson.id, seed_round(facts, hand_in.work)))

    def _add(self, hand_in: HandIn, student: str, checks: str, seed: int) -> None:
        if not hand_in.error:
            task = Task(student, hand_in.lesson, self.class_.record.work(hand_in.folder), seed)
            self._planned[student, hand_in.lesson] = Planned(task, hand_in.work, checks)

    def _declare(self, lesson: Lesson) -> str:
        """Record the lesson's checks. Work may come in for a lesson that went out some other way than by `release`."""
        record = self.class_.record
        facts, now = record.facts(lesson.id), Release(lesson=lesson.id, parts=parts_of(lesson, lesson.cells))
        released = latest(Release, facts)
        if released is None or (released != now and not (self.class_.root / SEED_FILE).exists()):
            record.add(now)
        elif set(released.parts) != set(now.parts):
            self.unreleased.append(lesson.id)
        if (checks := Checks(lesson=lesson.id, digest=checks_digest(lesson))) != latest(Checks, facts):
            record.add(checks)
        self.lessons.append(lesson)
        return checks.digest

    def grade(self, pool: Pool) -> Iterator[Task]:
        """Gives each task once its verdicts are in the record and the gradebook."""
        with self.class_.disk_errors():
            for entry in self.batch.run(self.tasks, pool):
                planned = self._planned[entry.submission.student, entry.submission.lesson]
                self._record(planned, entry)
                yield planned.task
        sync.refresh(self.class_, self.lessons)
        back_up(self.class_)

    def results(self) -> Iterator[Standing | Submission]:
        """The standing of each who has handed something in, and then the folders that belong to no lesson."""
        students = [each for each in self.class_.record.students().present if self._includes(each.id)]
        for student in students:
            for lesson in self.lessons:
                yield from (
                    each for each in sync.each_standing(self.class_, lesson, [student]) if each.state != "missing"
                )
        for name, folder in list_submissions(self.class_.root / "submitted", self.class_.course):
            if folder not in self.batch.lessons and not self._only:
                yield self.batch.misplaced(name, folder, self.seed)

    def _record(self, planned: Planned, entry: Entry) -> None:
        student, lesson = planned.task.student, self.batch.lessons[planned.task.lesson]
        fault = next((str(self.batch.faults[key]) for key in entry.keys if key in self.batch.faults), None)
        fault = fault or entry.submission.error
        written = {} if fault else written_answers(lesson, entry.submission.notebook)
        grading = Grading(
            student=student,
            lesson=lesson.id,
            work=planned.work,
            checks=planned.checks,
            seed=planned.task.seed,
            verdicts={} if fault else {each.id: key for each, key in zip(lesson.exercises, entry.keys, strict=True)},
            unanswered=tuple(name for name, answer in written.items() if answer.blank),
            notes=entry.submission.notes,
            fault=fault,
        )
        record = self.class_.record
        with self.class_.locked():
            if grading != latest(Grading, record.facts(lesson.id, student)):
                with record.transaction():
                    record.add(grading)
                sync.refresh(self.class_, [lesson], student)
