"""Takes an LMS's zip of uploads into the record."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath

from mcplings.base.errors import UsageError
from mcplings.batch.handed_in import MAX_NOTEBOOKS
from mcplings.classroom import sync
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.intake import TOO_MUCH, canvas_serial, is_notebook, take
from mcplings.classroom.owners import Owner, Owners, Unplaced, upload_name
from mcplings.course.answers import MAX_NOTEBOOK_BYTES
from mcplings.course.catalog import Lesson
from mcplings.record.facts import BY_TEACHER, HandIn, UnplacedUpload, every, local
from mcplings.record.hand_ins import counted, is_usable, times_of
from mcplings.record.store import Record

MAX_UNPACKED_BYTES = 5_000_000_000
UPLOAD_TAKES = timedelta(minutes=5)
BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, OSError, ValueError)
Upload = list[tuple[Owner, zipfile.ZipInfo]]


def collect_zip(class_: ClassCourse, lesson: Lesson, path: Path, worksheet: Path | None) -> list[str]:
    """In one transaction. Gives what the teacher must know."""
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise UsageError(f"Cannot read {path} as a zip: {error}.") from None
    with archive, sync.editing(class_, [lesson]) as record:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UsageError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        uploads, problems = _sort_out(record, lesson, list(filter(_is_work, archive.infolist())), worksheet)
        for student, upload in sorted(uploads.items()):
            problems += (
                f"The upload of {student} {what}" for what in _take(record, lesson, archive, upload, worksheet)
            )
    return problems


def _sort_out(
    record: Record, lesson: Lesson, members: list[zipfile.ZipInfo], worksheet: Path | None
) -> tuple[dict[str, Upload], list[str]]:
    students = record.students()
    facts = [fact for student in students.everyone for fact in record.facts(lesson.id, student.id)]
    owners = Owners(students, [member.filename for member in members], worksheet, every(HandIn, facts))
    open_uploads = {(each.student, each.name): each for each in every(UnplacedUpload, facts)}
    uploads: dict[str, Upload] = defaultdict(list)
    problems, placed = [], set()
    for member in members:
        name = upload_name(member.filename)
        try:
            owner = owners.of(member.filename)
            uploads[owner.student].append((owner, member))
            placed.add(name)
        except Unplaced as error:
            problems.append(f"{member.filename!r} was not collected: {error}.")
            for student in error.candidates:
                if (student, name) not in open_uploads:
                    open_uploads[student, name] = UnplacedUpload(student=student, lesson=lesson.id, name=name)
                    record.add(open_uploads[student, name])
    record.add(
        *(replace(each, settled=True) for each in open_uploads.values() if each.name in placed and not each.settled)
    )
    return uploads, problems


def _take(
    record: Record, lesson: Lesson, archive: zipfile.ZipFile, upload: Upload, worksheet: Path | None
) -> Iterator[str]:
    owner = max((owner for owner, _ in upload), key=lambda owner: canvas_serial(owner.prefix) or 0)
    notebooks: dict[str, bytes] = {}
    refusal = f"it holds no notebook, only {PurePosixPath(upload[0][1].filename).name!r}"
    try:
        for each, member in upload:
            _unpack(archive, member, each.prefix, notebooks, nested=False)
    except (UsageError, *BROKEN_ZIP) as error:
        notebooks, refusal = {}, str(error)
    serial = canvas_serial(owner.prefix) if owner.lms == "canvas" else None
    about = {"time": owner.time, "seen": _date_of(upload), "serial": serial, "lms": owner.lms, "prefix": owner.prefix}
    hand_in = take(record, lesson, owner.student, notebooks, f"The upload cannot be graded: {refusal}.", **about)
    if not notebooks:
        yield f"cannot be graded: {refusal}."

    earlier = every(HandIn, record.facts(lesson.id, owner.student))
    same = [each for each in earlier if each.work == hand_in.work]
    if _has_anothers_time(hand_in, earlier):
        hand_in = replace(hand_in, time=None)
        if not any(each.time for each in same):
            yield "gets no time, since the worksheet's is that of another of their uploads. Download both again."
    elif worksheet and not hand_in.time and not any(each.time for each in same):
        yield "has no time in the worksheet, so it gets no late penalty."
    # Bytes that we have are news only with a time or a number that we have not had.
    told = [(name, getattr(hand_in, name)) for name in ("serial", "prefix") if getattr(hand_in, name)]
    new_time = hand_in.time and times_of(hand_in.work, earlier) != times_of(hand_in.work, [*earlier, hand_in])
    if not same or new_time or any(all(getattr(each, name) != value for each in same) for name, value in told):
        record.add(hand_in)
    counts = counted(record.facts(lesson.id, owner.student))
    if is_usable(hand_in) and counts and counts.work != hand_in.work:
        if not same:
            yield "is older than work that was collected before. It is kept, and the newer work counts."
        elif hand_in.seen > counts.seen and counts.origin != BY_TEACHER and not (hand_in.time or hand_in.serial):
            yield "is one that they had replaced, and the other still counts. If they went back, use `teach hand-ins`."


def _has_anothers_time(hand_in: HandIn, earlier: list[HandIn]) -> bool:
    """The zip and the worksheet may be of different days. Work downloaded before a time is not from then."""
    if not hand_in.time or hand_in.time in times_of(hand_in.work, earlier):
        return False
    rivals = [each for each in earlier if each.time == hand_in.time and each.work != hand_in.work and not each.origin]
    return any(each.seen >= min(hand_in.seen, local(hand_in.time) - UPLOAD_TAKES) for each in rivals)


def _date_of(upload: Upload) -> datetime:
    """When it was uploaded or downloaded. Either way, an older download has an older date."""
    try:
        return min(datetime(*max(member.date_time for _, member in upload)), datetime.now())
    except (ValueError, OverflowError):
        return datetime.min


def _is_work(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return bool(parts) and not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)


def _unpack(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, prefix: str, into: dict[str, bytes], nested: bool
) -> None:
    """Notebooks only, also out of a student's own zip. No path in an archive is used as a path."""
    name = re.sub(r"[^\w. -]", "_", PurePosixPath(member.filename).name.removeprefix(prefix))[-60:].lstrip(".")
    is_zip = name.lower().endswith(".zip") and not nested
    if not is_zip and not is_notebook(name):
        return
    if member.file_size + sum(map(len, into.values())) > MAX_NOTEBOOK_BYTES or len(into) >= MAX_NOTEBOOKS:
        raise UsageError(TOO_MUCH)
    with archive.open(member) as source:
        if is_zip:
            with zipfile.ZipFile(source) as inner:
                for each in filter(_is_work, inner.infolist()):
                    _unpack(inner, each, "", into, nested=True)
        else:
            into[f"{len(into)} {name}" if name.lower() in map(str.lower, into) else name] = source.read()
