"""The students' copy of a lesson where it goes out: in exercises/, as a zip, and in the exchange."""

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mcplings.base.files import read_bytes, write_atomically
from mcplings.classroom.course import ClassCourse
from mcplings.course.catalog import Lesson
from mcplings.course.claiming import START
from mcplings.course.released import ASSIGNMENT, NOTE_ID, NOTEBOOK, SUPPORT, is_assignment

NOTE = """\
**This is an assignment of {course}{due}.** Running an answer here tries only its visible checks. Your teacher runs \
more, on all that the task states, so test your program yourself as well.

What counts is the last notebook that you hand in, as you had saved it. Hand it in from the Assignment List, or run
`mcplings submit {lesson}` in a terminal."""


def note(class_: ClassCourse, lesson: Lesson, due: datetime | None) -> str:
    when = f", due {spelled_out(due)}" if due else ""
    return NOTE.format(course=class_.coursedir.course_id, lesson=lesson.id, due=when)


def spelled_out(time: datetime) -> str:
    """In this machine's zone."""
    local = time.replace(tzinfo=UTC).astimezone()
    offset = f"{local:%z}"
    return f"{local:%A %Y-%m-%d at %H:%M} UTC" + (f"{offset[:3]}:{offset[3:5]}" if local.utcoffset() else "")


def zip_path(class_: ClassCourse, lesson: Lesson) -> Path:
    return class_.root / "outbox" / f"{lesson.id}.zip"


def write_zip(class_: ClassCourse, lesson: Lesson) -> None:
    folder, data = class_.handout(lesson.id), io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder.parent))
    write_atomically(zip_path(class_, lesson), data.getvalue())


def show_due_date(class_: ClassCourse, lesson: Lesson, due: datetime | None) -> None:
    """In each copy that students can still get. Nothing else of a copy changes."""
    changed = [_restamp(class_, lesson, folder, due) for folder in folders(class_, lesson)]
    if changed[0] and zip_path(class_, lesson).exists():
        write_zip(class_, lesson)


def folders(class_: ClassCourse, lesson: Lesson) -> list[Path]:
    """The class's own, and the exchange's if there is one."""
    outbound = [class_.exchange / class_.coursedir.course_id / "outbound" / lesson.id] if class_.exchange else []
    return [class_.handout(lesson.id), *outbound]


def _restamp(class_: ClassCourse, lesson: Lesson, folder: Path, due: datetime | None) -> bool:
    manifest = folder / SUPPORT / ASSIGNMENT
    path = folder / (START if (folder / SUPPORT / NOTEBOOK).exists() else f"{lesson.id}.ipynb")
    try:
        about: dict[str, Any] = json.loads(read_bytes(manifest)) if is_assignment(folder) else {}
        if not about or about.get("due") == (stamp := due and due.isoformat()):
            return False
        notebook = json.loads(read_bytes(path))
    except ValueError:  # The next release makes it again.
        return False
    if notebook["cells"][0].get("id") == NOTE_ID:
        notebook["cells"][0]["source"] = note(class_, lesson, due)
        write_atomically(path, json.dumps(notebook, indent=1, ensure_ascii=False).encode())
    write_atomically(manifest, json.dumps(about | {"due": stamp}, indent=1).encode())
    return True
