"""Waiting for a file to be saved."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

LOOK_ANYWAY_MS = 1000
"""Shared and network folders send no events, and a save may come before the watcher is ready."""


def saves(path: Path) -> Iterator[None]:
    """Yields at once, and then whenever the file has changed.

    It watches the folder, since many editors save by putting a new file in the old one's place. For a folder, it
    also yields when nothing has changed.
    """
    target = path.resolve()
    if target.is_dir():
        yield
        yield from (None for _ in watchfiles.watch(target, rust_timeout=LOOK_ANYWAY_MS, yield_on_timeout=True))
        return
    seen = _version(target)
    yield
    for _ in watchfiles.watch(
        target.parent,
        watch_filter=lambda _, changed: Path(changed).name == target.name,
        recursive=False,
        rust_timeout=LOOK_ANYWAY_MS,
        yield_on_timeout=True,
    ):
        if (version := _version(target)) and version != seen:
            seen = version
            yield


def _version(path: Path) -> tuple[int, int, int] | None:
    """None in the midst of a save, when the file is gone or empty."""
    with suppress(OSError):
        if (status := path.stat()).st_size:
            return status.st_ino, status.st_mtime_ns, status.st_size
    return None
