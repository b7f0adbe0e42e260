"""Tells when a lesson's checks have changed, so that a class is never graded by two versions of them."""

import hashlib
import re
from pathlib import Path

from mcplings.base.files import read_bytes
from mcplings.course.catalog import Lesson
from mcplings.course.check_files import CHECKS, VISIBLE
from mcplings.course.own_variants import families_in
from mcplings.standins import own_files

IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)


def checks_digest(lesson: Lesson) -> str:
    """Of its own files and the shared ones that those import. Work on another lesson leaves it as it is."""
    root = lesson.root / CHECKS
    waiting = [path for each in lesson.exercises for path in (each.visible_checks, *each.checks)]
    waiting += [
        path
        for name, path in own_files(root).items()
        if any(name.encode() in read_bytes(each) for each in waiting if each.is_file())
    ]
    waiting += [path for family in families_in(lesson).values() for path in family.folder.glob("*.py")]
    found: dict[Path, bytes] = {}
    while waiting:
        if (path := waiting.pop()) not in found and path.is_file():
            found[path] = read_bytes(path).replace(b"\r\n", b"\n")
            names = [name.decode() for name in IMPORT.findall(found[path])]
            waiting += [folder / f"{name}.py" for name in names for folder in (root, root / VISIBLE, path.parent)]
    return hashlib.sha256(b"\0".join(found[path] for path in sorted(found))).hexdigest()
