"""Finds a student's answers in a submitted folder, however the notebooks were named, edited or saved."""

from dataclasses import dataclass, field
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.course.answers import answers_in, read_cells
from mcplings.course.catalog import Lesson

MAX_NOTEBOOKS = 20


@dataclass(frozen=True)
class HandedIn:
    answers: dict[str, str] = field(default_factory=dict)
    """The program that counts, for each exercise that has one."""
    notes: tuple[str, ...] = ()
    error: str | None = None
    notebook: Path | None = None
    """The notebook that gave the most answers."""


def read_folder(lesson: Lesson, folder: Path) -> HandedIn:
    """The lesson's own notebook comes first. Another one supplies only what that leaves unanswered."""
    try:
        paths = _notebooks(lesson, folder)
    except UsageError as error:
        return HandedIn(error=str(error))
    notebooks, unreadable = {}, []
    for path in paths:
        try:
            notebooks[path] = _answers(path)
        except UsageError as error:
            unreadable.append(str(error).replace(str(path), path.name))

    answers, notes, used = {}, [], []
    for exercise in lesson.exercises:
        found = {path: cells[exercise.id] for path, cells in notebooks.items() if exercise.id in cells}
        worked = [path for path, cells in found.items() if cells[-1] != exercise.starter]
        if unreadable and not worked:  # The answer may be in there.
            return HandedIn(error=" ".join(unreadable))
        if not found:
            notes.append(f"No cell answered {exercise.id}.")
            continue
        path = (worked or list(found))[0]
        answers[exercise.id] = found[path][-1]
        used.append(path)
        if sum(map(bool, notebooks.values())) > 1 and worked:
            notes.append(f"The answer to {exercise.id} was taken from {path.name}.")
        if (count := len(found[path])) > 1:
            notes.append(f"{'Two' if count == 2 else count} cells answered {exercise.id}; the last counted.")
    return HandedIn(answers, (*notes, *unreadable), notebook=max(notebooks, key=used.count, default=None))


def _notebooks(lesson: Lesson, folder: Path) -> list[Path]:
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() == ".ipynb" and path.name[0] != "."]
    except OSError as error:
        raise UsageError(f"Cannot read the submission's folder: {error.strerror}.") from None
    if not paths:
        raise UsageError("The submission holds no notebook (.ipynb).")
    if len(paths) > MAX_NOTEBOOKS:
        raise UsageError(f"The submission holds {len(paths)} notebooks, which is over the limit of {MAX_NOTEBOOKS}.")
    return sorted(paths, key=lambda path: (path.stem != lesson.id, path.name))


def _answers(path: Path) -> dict[str, list[str]]:
    if path.is_symlink() or not path.is_file():  # A link could lead to the solutions, and a pipe would never end.
        raise UsageError(f"{path} is a link, a folder or a device, not a notebook.")
    return answers_in(read_cells(path))
