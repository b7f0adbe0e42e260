"""Collects from the exchange's inbound folder, where a student chooses the name and the time on what they leave."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from nbgrader.utils import parse_utc

from mcplings.base.errors import UsageError
from mcplings.base.logins import HUB_PREFIX, student_key
from mcplings.classroom import sync
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.intake import read_files, take
from mcplings.course.catalog import Lesson
from mcplings.record.facts import Choice, HandIn, every, in_utc, local
from mcplings.record.hand_ins import counted, is_usable
from mcplings.record.standing import due_for
from mcplings.record.store import digests
from mcplings.record.students import Students, is_student_id

LEEWAY = timedelta(seconds=60)
"""Between the time on a hand-in and the disk's own: for the copy, and for clocks that differ."""


class Inbound:
    def __init__(self, class_: ClassCourse, folder: Path, verify: bool, group_shared: bool) -> None:
        self._class, self._folder, self._verify = class_, folder, verify
        self._teachers = {os.geteuid(), 0, class_.root.stat().st_uid}
        for path in (folder.parent, folder) if verify and not group_shared else ():
            if path.lstat().st_uid not in self._teachers:
                raise UsageError(f"{path} belongs to another account, which can read and change all that is in it.")

    def collect(self, lesson: Lesson, wanted: Callable[[str], bool], prefer_on_time: bool = False) -> list[str]:
        """Every hand-in goes into the record, not only the last. Gives what the teacher must know."""
        problems: list[str] = []
        with sync.editing(self._class, [lesson]) as record:
            students = record.students()
            for path in sorted(self._folder.iterdir()):
                name, found, rest = path.name.partition(f"+{lesson.id}+")
                student = known.id if (known := students.find(name)) else name
                if found and (wanted(name) or wanted(student)):
                    try:
                        problems += self._take(lesson, path, name, student, rest, students)
                    except (ValueError, OverflowError, PermissionError, FileNotFoundError) as error:
                        problems.append(f"{path.name!r} was left in the exchange: {error}.")
            for each in record.students().present if prefer_on_time else []:
                self._choose_on_time(lesson, each.id)
        return problems

    def _take(
        self, lesson: Lesson, path: Path, name: str, student: str, rest: str, students: Students
    ) -> Iterator[str]:
        record, status = self._class.record, path.lstat()
        if not is_student_id(name) or path.is_symlink() or not path.is_dir():
            raise ValueError("it is not a student's folder")
        claimed, files = _time_in(rest), read_files(path)
        origin = f"{path.name} {digests(files.notebooks)[1]}"
        if any(each.origin == origin for each in every(HandIn, record.facts(lesson.id, student))) and self._verify:
            record.keep(files.notebooks)  # In case they have been lost.
            return
        time, owners = claimed, {status.st_uid, *(each.st_uid for each in files.stats)}
        if self._verify:
            for owner in owners - self._teachers:
                _refuse_another_owner(owner, name, student, students)
            # No student can set this time.
            changed = in_utc(datetime.fromtimestamp(max(each.st_ctime for each in (status, *files.stats))))
            due = due_for(record.facts(lesson.id, student))
            said = (
                f"{student}'s hand-in is dated {claimed:%Y-%m-%d %H:%M}, but was written {changed:%Y-%m-%d %H:%M} UTC."
            )
            if not owners <= self._teachers and abs(changed - claimed) > LEEWAY:
                time = changed
                yield f"{said} The time of writing counts."
            elif due and changed - LEEWAY > max(claimed, due):  # It may be the teacher's own copy of the folder.
                yield f"{said} Its date counts, since your own account wrote it."
        about = {"time": time, "seen": local(time).replace(microsecond=0), "secret": files.secret, "origin": origin}
        hand_in = take(record, lesson, student, files.notebooks, " ".join(files.refused), **about)
        if hand_in not in record.facts(lesson.id, student):
            record.add(hand_in)
            yield from (f"From {student}, {line}" for line in files.refused)

    def _choose_on_time(self, lesson: Lesson, student: str) -> None:
        facts = self._class.record.facts(lesson.id, student)
        due, hand_ins, now = due_for(facts), every(HandIn, facts), counted(facts)
        in_time = [each for each in hand_ins if due and each.time and each.time.replace(microsecond=0) <= due]
        last = max(filter(is_usable, in_time), key=lambda each: each.time or datetime.min, default=None)
        if last and now and last.work != now.work:
            self._class.record.add(Choice(student=student, lesson=lesson.id, number=hand_ins.index(last) + 1))


def _time_in(text: str) -> datetime:
    """TIME or TIME+RANDOM, where the time may end in a zone such as +0100."""
    for candidate in (text.rpartition("+")[0], text):
        with suppress(ValueError, OverflowError, TypeError):
            time: datetime = parse_utc(candidate)
            return time
    raise ValueError("its name holds no time")


def _refuse_another_owner(owner: int, name: str, student: str, students: Students) -> None:
    """Where all students share an account, as in containers, the owner is nobody on the roster and says nothing."""
    import pwd

    account = None
    with suppress(KeyError):
        account = pwd.getpwuid(owner).pw_name
    if account and (found.id if (found := students.find(account)) else None) == student:
        return
    if account and student_key(account) == student_key(name):
        return
    has_an_account = False
    for spelling in {name, student, student.lower(), HUB_PREFIX + student_key(student), student_key(student)}:
        with suppress(KeyError):
            has_an_account |= bool(pwd.getpwnam(spelling))
    if has_an_account or (account and students.find(account)):
        raise ValueError(f"it names {student}, but the account {account or owner} wrote it")
