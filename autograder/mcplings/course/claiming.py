"""A student takes their own notebook out of an assignment in which each has another task.

An LMS and nbgrader's exchange give everyone the same files, so those hold every student's task, and no answer:

LESSON/start.ipynb                 runs %claim
LESSON/course/notebook.json        the notebook, without the tasks
LESSON/course/copies/DIGEST.json   one student's tasks, starters, hints and variants
"""

import getpass
import hashlib
import json
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.base.files import keep_copy, write_atomically
from mcplings.base.logins import student_key
from mcplings.course.answers import read_cells
from mcplings.course.cells import markdown_cell, write_notebook
from mcplings.course.check_files import CHECKS, VISIBLE
from mcplings.course.released import ASSIGNMENT, CLAIMED, NOTE_ID, NOTEBOOK, SUPPORT, read_support
from mcplings.course.variants import filled

START, COPIES = "start.ipynb", "copies"
HOW = """\
In this assignment, each student has a task of their own. Run the cell below to get your notebook.

Unless you are on your class's JupyterHub, first add your id after `%claim`. It is the one on your teacher's roster, \
which is usually your login or your email address."""
CLAIM = "%load_ext mcplings\n%claim"
WHOSE = "This copy is for **`{student}`**. Work is graded against the task of the student who hands it in."


def copy_at(folder: Path, student: str) -> Path:
    """By a digest, so that the assignment is no list of the class."""
    digest = hashlib.sha256(student_key(student).encode(errors="replace")).hexdigest()
    return folder / SUPPORT / COPIES / f"{digest[:20]}.json"


def claim(folder: Path, student: str | None = None) -> Path:
    """Gives the notebook. One that is there stays, unless it was another student's: then it goes to earlier/."""
    support, student = folder / SUPPORT, student or getpass.getuser()
    if not (support / NOTEBOOK).is_file():
        raise UsageError(f"{folder} has no tasks to claim. Go to the assignment's folder, which holds {START}.")
    about = read_support(support / ASSIGNMENT, "lesson")
    # Someone who enrols after fetching is only in the exchange's copy.
    outbound = [Path(about["exchange"], about["class"], "outbound", about["lesson"])] if about.get("exchange") else []
    found = next(filter(Path.is_file, (copy_at(place, student) for place in (folder, *outbound))), None)
    if found is None:
        raise UsageError(
            f"This assignment has no task for {student!r}. Give your id on your teacher's roster, as in "
            "`%claim s042` or `mcplings claim s042`. If you joined the class late, download the assignment again."
        )
    tasks, path = read_support(found), folder / f"{about['lesson']}.ipynb"
    before = read_support(support / CLAIMED, "student")["student"] if (support / CLAIMED).exists() else student
    if path.exists() and student_key(before) != student_key(student):
        keep_copy(path, folder / "earlier" / path.name)
        path.unlink()

    cells = read_cells(support / NOTEBOOK)
    for name, own in tasks.items():
        cells = filled(cells, name, own["task"], own["starter"])
        write_atomically(support / CHECKS / VISIBLE / f"test_{name}.json", json.dumps(own["variant"]).encode())
    write_atomically(support / CLAIMED, json.dumps({"student": student, "tasks": tasks}, indent=1).encode())
    if not path.exists():
        start = read_cells(folder / START) if (folder / START).exists() else []
        note = [cell for cell in start if cell.get("id") == NOTE_ID]
        write_notebook(path, [*note, markdown_cell("whose", WHOSE.format(student=student)), *cells])
    return path
