"""An exercise notebook as a learner with no class gets it."""

import json
import re

from mcplings.course.answers import grading_of, source_of

TEST = re.compile(r"%verify \S+\s*")
ABOUT = "# Is every exercise of this lesson done? The Validate button runs this cell.\n"
GRADING = {"grade_id": "verify-all", "schema_version": 3, "locked": True, "grade": False, "solution": False}


def for_self_study(data: bytes) -> bytes:
    """A test cell under each answer would only repeat its verdict, and stop Run All. So they become one, at the end."""
    notebook = json.loads(data)
    cells = notebook["cells"]
    tests = [cell for cell in cells if grading_of(cell).get("grade") and TEST.fullmatch(source_of(cell))]
    if not tests:
        return data
    lines = [f"{source_of(cell).strip()} --all" for cell in tests]
    merged = tests[-1] | {"source": ABOUT + "\n".join(lines), "metadata": {"nbgrader": GRADING}}
    notebook["cells"] = [*(cell for cell in cells if cell not in tests), merged]
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()
