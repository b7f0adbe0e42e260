"""The one way to read or change a class's record.

Each use first takes in what the teacher did in Formgrader or in submitted/, and ends with the gradebook and the
folders showing the record. A kill at any point loses nothing, and the next use finishes the job.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mcplings.base.errors import UsageError
from mcplings.base.logins import student_key
from mcplings.classroom import handout, results, submitted
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.gradebook import marks
from mcplings.classroom.gradebook.assignment import Assignment
from mcplings.classroom.gradebook.entries import Entries, entry_for
from mcplings.classroom.gradebook.roster import Roster
from mcplings.classroom.gradebook.shown import Shown, writing
from mcplings.classroom.lateness import penalty_rule
from mcplings.classroom.migration import migrate
from mcplings.course.catalog import Lesson
from mcplings.record.facts import DueDate, Release, latest
from mcplings.record.standing import Standing, class_due, standing
from mcplings.record.store import Record
from mcplings.record.students import Student


@contextmanager
def editing(class_: ClassCourse, lessons: Sequence[Lesson], student: str | None = None) -> Iterator[Record]:
    """A transaction for adding facts about these lessons, or about one student's work on them."""
    with class_.locked():
        refresh(class_, lessons, student)
        before = class_.record.last_id
        with class_.record.transaction():
            yield class_.record
        if class_.record.last_id != before:
            refresh(class_, lessons, student)


def standings(class_: ClassCourse, lesson: Lesson) -> list[Standing]:
    """For the roster, and for anyone else who has handed something in. Every lesson's list is in one order."""
    with class_.locked():
        refresh(class_, [lesson])
        return list(each_standing(class_, lesson, class_.record.students().present))


def each_standing(class_: ClassCourse, lesson: Lesson, students: Sequence[Student]) -> Iterator[Standing]:
    """As the record has them now."""
    record, rule = class_.record, penalty_rule(class_)
    for student in students:
        yield standing(student, record.facts(lesson.id, student.id), record.verdicts.__getitem__, rule)


def is_released(class_: ClassCourse, lesson: Lesson) -> bool:
    return bool(latest(Release, class_.record.facts(lesson.id)))


def assigned(class_: ClassCourse, names: tuple[str, ...] = ()) -> list[Lesson]:
    """The lessons named, each of which must have been released, or else all that have."""
    lessons = [class_.course.lesson(name) for name in names]
    refresh(class_, [])
    released = [lesson for lesson in class_.course.lessons if is_released(class_, lesson)]
    for lesson in lessons:
        if lesson not in released:
            raise UsageError(f"{lesson.id} has not been released. Run `mcplings teach release {lesson.id}`.")
    if not released:
        raise UsageError("No lesson has been released. Run `mcplings teach release LESSON`.")
    return list(dict.fromkeys(lessons)) or released


def refresh(class_: ClassCourse, lessons: Sequence[Lesson], only: str | None = None) -> None:
    with class_.locked():
        if class_.record.is_new:
            migrate(class_)
        names = [only] if only else submitted.spellings(class_)
        for lesson in lessons:
            submitted.take_placed(class_, lesson, names, only)
        if _refresh_roster(class_, names, only):
            lessons = class_.course.lessons
        for lesson in lessons:
            _refresh_lesson(class_, lesson, only)


def _refresh_roster(class_: ClassCourse, names: list[str], only: str | None) -> bool:
    """Whether the change reaches every lesson."""
    record = class_.record
    with writing(class_) as connection:
        roster = Roster(connection, only)
        if edits := roster.edits(record.students(only)):
            with record.transaction():
                record.add(*edits)
        students = record.students(only)
        roster.show(students, {lesson.id for lesson in class_.course.lessons})
    others = {name: known.id for name in names if (known := students.find(name)) and known.id != name}
    if edits or others:
        for lesson in class_.course.lessons:  # Before any folder moves, the record has what is in it.
            submitted.take_placed(class_, lesson, names, only)
    for name, student in others.items():
        submitted.merge_spelling(class_, name, student)
    return bool(edits or others)


def _refresh_lesson(class_: ClassCourse, lesson: Lesson, only: str | None) -> None:
    record = class_.record
    release, students = latest(Release, record.facts(lesson.id)), record.students(only).everyone
    parts, found = release.parts if release else (), []
    with writing(class_) as connection:
        assignment, shown = Assignment(connection, lesson.id), Shown(connection, lesson.id, only)
        if not only:
            _take_due_date(record, assignment, shown)
        due = class_due(record.facts(lesson.id))
        if not only and (release or due or assignment.id):
            assignment.show(class_.coursedir.course_id, due, parts)
            shown.put("", {"due": str(due)})
        if not release or not assignment.notebook:
            return
        entries = Entries(assignment, parts, only)
        with record.transaction():
            for name, entry in entries.rows.items():
                record.add(*marks.edits(name, lesson.id, entry, shown.rows.get(student_key(name), {}), due))
        for each in each_standing(class_, lesson, students):
            name, key = each.student.id, student_key(each.student.id)
            entry_wanted = None if each.student.withdrawn else entry_for(each, due)
            if not each.grading and name not in entries.rows:
                entry_wanted = None
            entries.show(name, entry_wanted)
            # Until new work is graded, a page of Formgrader that is open still shows the old.
            basis = marks.basis_of(each) or shown.rows.get(key, {}).get("basis", {})
            shown.put(key, marks.snapshot(entry_wanted, basis) if entry_wanted else None)
            found.append(each)

    written = record.written(lesson.id, only)
    with record.transaction():
        for each in found:
            noted = written[key := student_key(each.student.id)]
            before = dict(noted)
            submitted.show(class_, lesson.id, each.student, None if each.student.withdrawn else each.hand_in, noted)
            results.show(class_, lesson, each, noted)
            if noted != before:
                record.note_written(lesson.id, key, noted)
    if not only:
        handout.show_due_date(class_, lesson, due)


def _take_due_date(record: Record, assignment: Assignment, shown: Shown) -> None:
    if assignment.id and str(assignment.due) != shown.rows.get("", {}).get("due", "None"):
        time = assignment.due and assignment.due.replace(microsecond=0)
        with record.transaction():
            record.add(DueDate(lesson=assignment.name, time=time))
