"""An exercise's checks as one value, for a worker that cannot see the course: in a sandbox or on another machine."""

import base64
import functools
import hashlib
import io
import os
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mcplings.base.errors import GraderFault
from mcplings.course.check_files import upgrade_checks


@dataclass(frozen=True)
class Packed:
    names: tuple[str, ...]
    """The files to run, inside the archive."""
    digest: str
    archive: str
    """The course's whole folder of checks, since they share code: a zip, in base 64."""


def files_under(root: Path) -> list[str]:
    """In order, without hidden files and caches."""
    files = []
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = [name for name in subfolders if name != "__pycache__" and name[0] != "."]
        files += [os.path.join(folder, name) for name in names if name[0] != "."]
    return sorted(files)


def pack(checks: Sequence[Path]) -> Packed:
    root = checks[0].parent.parent
    upgrade_checks(root)
    try:
        stamps = tuple((file, (stat := os.stat(file)).st_ctime_ns, stat.st_mtime_ns) for file in files_under(root))
        return Packed(tuple(path.relative_to(root).as_posix() for path in checks), *_archive(root, stamps))
    except OSError as error:
        raise GraderFault(f"the checks cannot be read: {error}") from None


@functools.lru_cache(maxsize=4)
def _archive(root: Path, stamps: tuple[tuple[str, int, int], ...]) -> tuple[str, str]:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in (Path(stamp[0]) for stamp in stamps):
            # ZipInfo's own date is fixed, so the same checks give the same digest.
            name = zipfile.ZipInfo(file.relative_to(root).as_posix())
            archive.writestr(name, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return hashlib.sha256(buffer.getvalue()).hexdigest(), base64.b64encode(buffer.getvalue()).decode()


def unpack(archive: str, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(archive))) as files:
        files.extractall(folder)
