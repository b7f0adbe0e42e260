"""Collects a lesson by either route, says what that changed, and lets the teacher say which hand-in counts."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.classroom import sync
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.exchange_steps import exchange
from mcplings.classroom.uploads import collect_zip
from mcplings.course.catalog import Lesson
from mcplings.record.facts import BY_TEACHER, Choice, HandIn, every
from mcplings.record.hand_ins import counted, is_usable, passed_over


@dataclass
class Collected:
    """Students' ids, but for the problems."""

    new: list[str]
    unchanged: list[str]
    missing: list[str]
    strangers: list[str]
    withdrawn: list[str]
    untimed: list[str]
    now_late: list[str]
    """They also have work that was in time."""
    problems: list[str]


def collect(class_: ClassCourse, lesson: Lesson, archive: Path | None, worksheet: Path | None) -> Collected:
    if worksheet and not archive:
        raise UsageError("--worksheet goes with Moodle's zip of uploads. Name that after the lesson.")
    if not archive and not class_.exchange:
        raise UsageError("This class has no exchange. Name your LMS's zip of uploads after the lesson.")
    record = class_.record
    with class_.locked():
        sync.refresh(class_, [lesson])
        before = {each.id: record.facts(lesson.id, each.id) for each in record.students().everyone}
        if archive:
            problems = collect_zip(class_, lesson, archive, worksheet)
        else:
            problems = exchange(class_, "Collect", lesson, update=True)
            sync.refresh(class_, [lesson])  # Another kind of exchange writes into submitted/.

        found, students = Collected([], [], [], [], [], [], [], problems), record.students().everyone
        has_roster = any(student.enrolled for student in students)
        for each in sync.each_standing(class_, lesson, students):
            name = each.student.id
            facts, earlier = record.facts(lesson.id, name), before.get(name, [])
            if each.student.withdrawn:
                found.withdrawn += [name] * (every(HandIn, facts) != every(HandIn, earlier))
            elif each.hand_in:
                was = counted(earlier)
                is_new = not was or (was.work, was.time) != (each.hand_in.work, each.hand_in.time)
                (found.new if is_new else found.unchanged).append(name)
                found.strangers += [name] * (has_roster and not each.student.enrolled)
                found.untimed += [name] * each.untimed
                times = [one.time for one in every(HandIn, facts) if one.time and is_usable(one)]
                found.now_late += [name] * bool(
                    is_new and each.seconds_late and each.due and times and min(times) <= each.due
                )
                if (later := passed_over(facts)) and later != passed_over(earlier):
                    why = later.error or "It answers nothing."
                    problems.append(f"An earlier hand-in of {name} counts, and not the last. {why}")
            elif each.state == "missing":
                found.missing.append(name)
    return found


def choose(class_: ClassCourse, lesson: Lesson, student: str, number: int | None, time: datetime | None) -> None:
    """Make this hand-in count, or none of them. With a time, it counts as handed in then."""
    with sync.editing(class_, [lesson], student) as record:
        hand_ins = every(HandIn, record.facts(lesson.id, student))
        if number is not None and not 1 <= number <= len(hand_ins):
            raise UsageError(f"{student} has {len(hand_ins)} hand-ins of {lesson.id}, so there is no number {number}.")
        if number and time:
            record.add(replace(hand_ins[number - 1], time=time, origin=BY_TEACHER))
            number = len(hand_ins) + 1
        record.add(Choice(student=student, lesson=lesson.id, number=number))


def counted_number(class_: ClassCourse, lesson: Lesson, student: str) -> int | None:
    facts = class_.record.facts(lesson.id, student)
    counts, numbered = counted(facts), list(enumerate(every(HandIn, facts), 1))
    same = [number for number, each in numbered if counts and (each.work, each.time) == (counts.work, counts.time)]
    return max(same, default=None)
