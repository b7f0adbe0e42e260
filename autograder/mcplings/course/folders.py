"""An answer that is a folder. It is stored, handed in and graded as one text, in which a line begins each file:

    # ---- file: pyproject.toml
    [project]
    # ---- file: src/shop/server.py

In place of that text, a cell or an answer's file may name a folder on disk: `# folder: my-server`.
"""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from mcplings.base.errors import UsageError
from mcplings.base.files import read_bytes, write_atomically

MAX_ANSWER_BYTES = 200_000
HEAD = "# ---- file: "
BINARY = " (base64)"
HEAD_LINE = re.compile(rf"^{HEAD}(.*)\n?", re.MULTILINE)
POINTER = re.compile(r"#\s*folder:(.+)")
NAME = re.compile(r'[^\\/:*?"<>|\x00-\x1f]{1,100}')
MAX_PATH = 150
MADE_BY_TOOLS = re.compile(r"\..*|__pycache__|node_modules|__MACOSX|Thumbs\.db|desktop\.ini|.*\.(egg-info|pyc|lock)")
BUILT = ("build", "dist")


def is_folder(source: str) -> bool:
    head = HEAD_LINE.search(source)
    return head is not None and _comments(source[: head.start()]) is not None


def named_folder(source: str) -> str | None:
    lines = [] if is_folder(source) else _comments(source) or []
    return next((found[1].strip().strip("\"'") for line in lines if (found := POINTER.match(line))), None)


def _comments(text: str) -> list[str] | None:
    """Its lines, if it has only comments."""
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    return lines if all(line.startswith("#") for line in lines) else None


def pack_folder(folder: Path) -> str:
    """Without hidden files, so that neither `.env` nor `.git` is ever handed in, and without what tools make."""
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. `mcplings new NAME` starts a project.")
    files, size = {}, 0
    for path in _own_files(folder):
        if path.is_symlink() or not path.is_file():
            raise UsageError(f"{path} is a link or a device. An answer holds only plain files.")
        if (size := size + path.stat().st_size) > MAX_ANSWER_BYTES:
            raise UsageError(
                f"With {path.relative_to(folder)}, {folder} is over the limit of {MAX_ANSWER_BYTES:,} bytes."
            )
        files[path.relative_to(folder).as_posix()] = read_bytes(path)
    if not files:
        raise UsageError(f"{folder} holds no files.")
    return as_text(files)


def _own_files(folder: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(folder):
        here = Path(place)
        folders[:] = sorted(
            name
            for name in folders
            if not (MADE_BY_TOOLS.fullmatch(name) or (here / name / "pyvenv.cfg").exists())
            and not (here == folder and name in BUILT)
        )
        links = [name for name in folders if (here / name).is_symlink()]
        yield from (here / name for name in sorted(names + links) if not MADE_BY_TOOLS.fullmatch(name))


def as_text(files: Mapping[str, bytes]) -> str:
    parts = []
    for name, data in files.items():
        try:
            text = data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text or "\r" in text or HEAD_LINE.search(text) or name.endswith(BINARY):
            name, text = name + BINARY, base64.encodebytes(data).decode()
        parts.append(f"{HEAD}{name}\n{_tidy(text)}")
    return "\n".join(parts).rstrip() + "\n"


def files_in(source: str) -> dict[str, bytes]:
    """By path. None leads outside the folder."""
    _, *pieces = HEAD_LINE.split(source)
    files: dict[str, bytes] = {}
    for head, text in zip(pieces[::2], pieces[1::2], strict=True):
        name = (head := head.strip()).removesuffix(BINARY)
        if len(name) > MAX_PATH or not all(NAME.fullmatch(part) and part.strip(". ") for part in name.split("/")):
            raise UsageError(
                f"{name[:MAX_PATH]!r} cannot be a file of an answer. Write a path such as src/shop/main.py."
            )
        if name in files:
            raise UsageError(f"The answer holds {name} twice.")
        try:
            files[name] = base64.b64decode(text) if head != name else _tidy(text).encode(errors="replace")
        except ValueError:
            raise UsageError(f"The base64 of {name} is damaged.") from None
    for name in files.keys() & {str(parent) for path in files for parent in PurePosixPath(path).parents}:
        raise UsageError(f"The answer holds {name} both as a file and as a folder.")
    return files


def unpack_folder(source: str, folder: Path) -> None:
    files = files_in(source)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already. Name a new folder.")
    for name, data in files.items():
        write_atomically(folder / name, data)


def _tidy(text: str) -> str:
    """An empty line may stand between two files, so each ends with just one line break."""
    return text.rstrip("\n") + "\n" if text.strip("\n") else ""
