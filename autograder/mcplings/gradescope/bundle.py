"""Writes the zip. It holds the grader and the checks, and no reference answer."""

import hashlib
import io
import json
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from mcplings.base.errors import UsageError
from mcplings.base.files import read_bytes, write_atomically
from mcplings.course.catalog import PACKAGE, Lesson
from mcplings.course.check_files import CHECKS
from mcplings.course.released import ASSIGNMENT, SUPPORT, is_assignment
from mcplings.grading.packed import files_under

SETTINGS = "grading.json"
TEMPLATES = Path(__file__).with_name("templates")


def write_bundle(lesson: Lesson, handout: Path, private_seed: int, path: Path) -> None:
    """`handout` is the students' copy, whose exercises and points are the ones that count."""
    if not is_assignment(handout):
        raise UsageError(f"Release {lesson.id} first: mcplings teach release {lesson.id}")
    checks = {each.id: [file.relative_to(lesson.root).as_posix() for file in each.checks] for each in lesson.exercises}
    seed = int(hashlib.sha256(f"{private_seed}/gradescope/{lesson.id}".encode()).hexdigest()[:12], 16)
    files = {
        **{name: read_bytes(TEMPLATES / name).replace(b"\r\n", b"\n") for name in ("setup.sh", "run_autograder")},
        "python-version": b"%d.%d" % sys.version_info[:2],
        "requirements.txt": "\n".join(_requirements()).encode() + b"\n",
        SETTINGS: json.dumps({"seed": seed, "checks": checks}, indent=1).encode(),
        f"{SUPPORT}/{ASSIGNMENT}": read_bytes(handout / SUPPORT / ASSIGNMENT),
        **{f"{CHECKS.as_posix()}/{name}": data for name, data in _files(lesson.root / CHECKS)},
        **{f"package/mcplings/{name}": data for name, data in _files(PACKAGE) if not name.startswith("kit/")},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_atomically(path, buffer.getvalue(), private=True)


def _files(root: Path) -> Iterator[tuple[str, bytes]]:
    return ((path.relative_to(root).as_posix(), read_bytes(path)) for path in map(Path, files_under(root)))


def _requirements() -> Iterator[str]:
    """At the versions that the teacher has, so that both give the same verdicts."""
    for need in map(Requirement, metadata.requires("mcplings") or []):
        if not need.marker or need.marker.evaluate(
            {"sys_platform": "linux", "platform_machine": "x86_64", "extra": ""}
        ):
            with suppress(metadata.PackageNotFoundError):
                if need.specifier.contains(version := metadata.version(need.name)):
                    need.specifier &= f"=={version}"
            need.marker = None
            yield str(need)
