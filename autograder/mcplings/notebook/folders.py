"""Folders in which a lesson can have its accidents."""

import atexit
import shutil
import tempfile
from pathlib import Path


def temporary_folder() -> Path:
    """A new, empty folder. It is deleted when the kernel stops, so that every cell can be run again until then."""
    folder = Path(tempfile.mkdtemp(prefix="mcplings-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
