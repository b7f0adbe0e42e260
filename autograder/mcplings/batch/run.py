"""Grades every submission of a folder laid out as STUDENT/LESSON/*.ipynb."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from pathlib import Path

from mcplings.base.errors import GraderFault, UsageError, unknown
from mcplings.batch.handed_in import HandedIn, read_folder
from mcplings.batch.jobs import Job, Pool, Verdict
from mcplings.batch.submission import Submission, refusal, ungraded
from mcplings.batch.verdicts import Verdicts
from mcplings.course.catalog import Course, Exercise, Lesson
from mcplings.course.own_variants import lesson_to_grade
from mcplings.course.variants import Variant
from mcplings.grading.packed import Packed, pack
from mcplings.verdict.report import Report

NOT_WORK = (".", "__MACOSX", "__pycache__")


@dataclass(frozen=True)
class Task:
    student: str
    lesson: str
    folder: Path
    """It holds the notebooks."""
    seed: int


@dataclass(frozen=True)
class Entry:
    """A submission with keys in place of its reports, small enough to keep for a whole class."""

    submission: Submission
    keys: tuple[str, ...] = ()


def find_submissions(directory: Path, course: Course) -> list[tuple[str, str]]:
    found = list_submissions(directory, course)
    if not {lesson for _, lesson in found} & {lesson.id for lesson in course.lessons}:
        example = directory / "STUDENT" / course.lessons[0].id / "NOTEBOOK.ipynb"
        raise UsageError(f"{directory} holds no submission to a lesson of the course, such as {example}.")
    return found


def list_submissions(directory: Path, course: Course) -> list[tuple[str, str]]:
    """Each student and lesson. A student with no lesson folder has an empty name there, and so is not overlooked."""
    ours = {lesson.id for lesson in course.lessons}
    # An nbgrader course may also have assignments of the ordinary kind.
    others = {path.name for path in folders_in(course.root / "solutions")} - ours
    return [
        (student.name, lesson)
        for student in folders_in(directory)
        for lesson in [path.name for path in folders_in(student)] or [""]
        if lesson not in others
    ]


def folders_in(parent: Path) -> list[Path]:
    try:
        return sorted(path for path in parent.iterdir() if path.is_dir() and not path.name.startswith(NOT_WORK))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise UsageError(f"Cannot read {parent}: {error.strerror}.") from None


class Batch:
    def __init__(self, course: Course, sandbox: bool, verdicts: Verdicts) -> None:
        self.lessons = {lesson.id: lesson for lesson in course.lessons}
        self.graded = 0
        """How many answers this run has had to grade."""
        self.faults: dict[str, GraderFault] = {}
        """By key. These are not stored, so the next run tries again."""
        self._sandbox, self._verdicts = sandbox, verdicts
        self._checks: dict[str, Packed] = {}
        self._running: dict[str, Future[Verdict]] = {}

    def run(self, tasks: Iterable[Task], pool: Pool) -> Iterator[Entry]:
        """Gives each one as soon as all its answers have verdicts, which is in no fixed order."""
        waiting: list[Entry] = []
        for task in tasks:
            waiting.append(self._begin(task, pool))
            yield from self._finished(waiting, leave=pool.width)
        yield from self._finished(waiting, leave=0)

    def submission(self, entry: Entry) -> Submission:
        if not entry.keys:
            return entry.submission
        if faults := [self.faults[key] for key in entry.keys if key in self.faults]:
            return replace(entry.submission, error=str(faults[0]))
        reports = tuple(
            Report(exercise.id, exercise.points, entry.submission.seed, self._verdicts[key])
            for exercise, key in zip(self.lessons[entry.submission.lesson].exercises, entry.keys, strict=True)
        )
        return replace(entry.submission, reports=reports)

    def misplaced(self, student: str, folder: str, seed: int) -> Submission:
        """For a folder that is named after no lesson."""
        error = unknown("lesson", folder, self.lessons) if folder else "There is no folder for a lesson."
        return Submission(student, folder, 0, seed, error=str(error))

    def _begin(self, task: Task, pool: Pool) -> Entry:
        if task.lesson not in self.lessons:
            return Entry(self.misplaced(task.student, task.lesson, task.seed))
        lesson = self.lessons[task.lesson]
        try:
            lesson = lesson_to_grade(lesson, task.student)
            handed_in = read_folder(lesson, task.folder)
        except UsageError as error:
            handed_in = HandedIn(error=str(error))
        keys = () if handed_in.error else tuple(self._submit(lesson, handed_in.answers, task.seed, pool))
        return Entry(ungraded(lesson, task.student, handed_in, task.seed), keys)

    def _submit(self, lesson: Lesson, answers: dict[str, str], seed: int, pool: Pool) -> Iterator[str]:
        for exercise in lesson.exercises:
            job = Job(self._checks_of(exercise), answers.get(exercise.id, ""), seed, self._sandbox)
            key = job.key
            if key not in self._verdicts and key not in self._running and key not in self.faults:
                if refused := refusal(exercise, answers.get(exercise.id)):
                    self._verdicts[key] = (refused,)
                else:
                    self._running[key] = pool.submit(job)
            yield key

    def _checks_of(self, exercise: Exercise) -> Packed:
        if isinstance(exercise, Variant):  # Each student has their own.
            return pack(exercise.checks)
        if exercise.id not in self._checks:
            self._checks[exercise.id] = pack(exercise.checks)
        return self._checks[exercise.id]

    def _finished(self, waiting: list[Entry], leave: int) -> Iterator[Entry]:
        """Takes from `waiting`, and waits until no more than `leave` jobs are on their way."""
        while True:
            for key in [key for key, future in self._running.items() if future.done()]:
                try:
                    self._verdicts[key] = self._running.pop(key).result()
                    self.graded += 1
                except GraderFault as fault:
                    self.faults[key] = fault
            for entry in [entry for entry in waiting if self._running.keys().isdisjoint(entry.keys)]:
                waiting.remove(entry)
                yield entry
            if len(self._running) <= leave:
                return
            wait(self._running.values(), return_when=FIRST_COMPLETED)


class FolderRun:
    """Grades a folder of submissions that is not a class's."""

    def __init__(self, directory: Path, course: Course, seed: int | None, sandbox: bool, verdicts: Verdicts) -> None:
        self.seed = verdicts.seed() if seed is None else seed
        self.batch = Batch(course, sandbox, verdicts)
        found = find_submissions(directory, course)
        self.tasks = [Task(student, lesson, directory / student / lesson, self.seed) for student, lesson in found]
        self._entries: list[Entry] = []

    def __len__(self) -> int:
        return len(self.tasks)

    def grade(self, pool: Pool) -> Iterator[Entry]:
        for entry in self.batch.run(self.tasks, pool):
            self._entries.append(entry)
            yield entry

    def results(self) -> Iterator[Submission]:
        in_order = sorted(self._entries, key=lambda entry: (entry.submission.student, entry.submission.lesson))
        return map(self.batch.submission, in_order)
