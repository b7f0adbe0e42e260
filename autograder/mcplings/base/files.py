"""Writing a file so that no work is lost."""

import itertools
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from mcplings.base.errors import UsageError


def unused_name(path: Path) -> Path:
    numbered = (path.with_stem(f"{path.stem} {number}") for number in itertools.count(2))
    return next(name for name in itertools.chain([path], numbered) if not name.exists())


def write_atomically(path: Path, data: bytes, like: Path | None = None, private: bool = False) -> None:
    """A kill in mid-write leaves the old file whole. A link is written through, and the file keeps its
    permissions, or takes those of `like`; a `private` one is for its owner alone."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            if private:
                draft.chmod(0o600)
            elif (like or target).exists():
                shutil.copymode(like or target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def keep_copy(path: Path, as_path: Path) -> Path:
    """Copy a file to this name or, if it is taken, to one like it."""
    copy = unused_name(as_path)
    write_atomically(copy, read_bytes(path), like=path)
    return copy


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
