"""A learner's folder: their copy of the course, their answers and their progress."""

import hashlib
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dotenv import dotenv_values

from mcplings.base.errors import UsageError
from mcplings.base.files import keep_copy, read_bytes, unused_name, write_atomically
from mcplings.course.answers import read_answer, read_text
from mcplings.course.catalog import KIT, Course
from mcplings.course.folders import named_folder
from mcplings.course.released import course_at, is_assignment
from mcplings.progress.store import Progress
from mcplings.workspace.self_study import for_self_study

MARKER = ".mcplings"
MAX_DOTENV_BYTES = 1_000_000
DEFAULT_NAME = "mcplings-workspace"
COPIED_FOLDERS = ("lessons", "exercises", "servers")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def find(cls) -> Self | None:
        """The current folder or its nearest parent that is one; failing that, the one that `start` made here."""
        here = Path.cwd()
        places = [here, *here.parents, here / DEFAULT_NAME]
        return next((cls(place) for place in places if _is_workspace(place)), None)

    @classmethod
    def require(cls) -> Self:
        if found := cls.find():
            return found
        raise UsageError(f"{Path.cwd()} is not in a workspace. Go to yours, or make one with `mcplings start`.")

    @classmethod
    def at(cls, root: Path) -> Self:
        if _is_workspace(root):
            return cls(root.resolve())
        raise UsageError(f"{root} is not a workspace. Has it been moved?")

    @classmethod
    def create(cls, root: Path) -> Self:
        try:
            (root / MARKER).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"Cannot make a workspace in {root}: {error.strerror}.") from None
        return cls(root.resolve())

    @property
    def course(self) -> Course:
        return course_at(self.root)

    @property
    def progress(self) -> Progress:
        if is_assignment(self.root):  # It arrives without the folder.
            self.create(self.root)
        return Progress(self.root / MARKER / "progress.db")

    def dotenv(self) -> dict[str, str]:
        """The settings in the workspace's .env file."""
        path = self.root / ".env"
        text = read_text(path, MAX_DOTENV_BYTES) if path.is_file() else ""
        if "\0" in text:  # No variable can hold one.
            raise UsageError(f"{path} is not plain text. Save it again with the encoding UTF-8.")
        return {name: value for name, value in dotenv_values(stream=io.StringIO(text)).items() if value}

    def answer_path(self, exercise_id: str) -> Path:
        return self.root / "answers" / f"{exercise_id}.py"

    def answer_place(self, exercise_id: str) -> Path:
        """The answer's file, or the folder that this file names."""
        path = self.answer_path(exercise_id)
        named = path.is_file() and named_folder(read_answer(path, exercise_id))
        return path.parent / named if named else path

    def save_answer(self, exercise_id: str, source: str) -> Path | None:
        """Write the answer. What it replaces, if no attempt holds that, is kept in the file that this returns."""
        path, kept = self.answer_path(exercise_id), None
        if path.exists():
            known = {source, *(attempt.source for attempt in self.progress.attempts(exercise_id))}
            held = read_bytes(path).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
            if held not in known and held != self.course.exercise(exercise_id).starter and not named_folder(held):
                kept = keep_copy(path, path.parent / "earlier" / path.name)
        write_atomically(path, source.encode())
        return kept

    def update(self, kit: Path = KIT) -> list[Path]:
        """Copy the course in. Where the learner changed a file that the kit has changed too, the kit's goes
        beside it; those are the paths returned. A file that the kit has dropped goes, unless they changed it."""
        ledger = self.root / MARKER / "kit.json"
        try:
            delivered = dict(json.loads(ledger.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            delivered = {}  # Then every file that differs counts as the learner's.
        beside, files = [], dict(_course_files(kit))
        for name in delivered.keys() - files.keys():  # A module that the kit has dropped could hide its successor.
            target = self.root / name
            ours = name.startswith(tuple(f"{folder}/" for folder in COPIED_FOLDERS)) and ".." not in name
            if ours and target.is_file() and _digest(read_bytes(target)) == delivered.pop(name):
                target.unlink()
        for name, data in files.items():
            target = self.root / name
            theirs = _digest(read_bytes(target)) if target.exists() else None
            if theirs != _digest(data):
                if theirs in (None, delivered.get(name)):
                    write_atomically(target, data)
                elif delivered.get(name) != _digest(data):
                    beside.append(unused_name(target.with_stem(f"{target.stem} (updated)")))
                    write_atomically(beside[-1], data)
            delivered[name] = _digest(data)
        write_atomically(ledger, json.dumps(delivered, indent=1).encode())
        return beside


def _is_workspace(folder: Path) -> bool:
    return (folder / MARKER).is_dir() or is_assignment(folder)


def _course_files(kit: Path) -> Iterator[tuple[str, bytes]]:
    for folder in COPIED_FOLDERS:
        for path in sorted((kit / folder).rglob("*")):
            relative = path.relative_to(kit)
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in relative.parts):
                data = path.read_bytes()
                yield relative.as_posix(), for_self_study(data) if relative.match("exercises/*/*.ipynb") else data


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
