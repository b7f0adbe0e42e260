"""Guardrail 8: "done" comes with something that can be checked."""

import difflib
import hashlib
from pathlib import Path
from typing import Any

from gateway.call import Refusal

MAX_DIFF_LINES = 5000


def measure(path: Path) -> dict[str, Any] | None:
    """The hash and size of the bytes on disk, or None where there is no file to read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return {"sha256": hashlib.file_digest(file, "sha256").hexdigest(), "bytes": file.tell()}
    except OSError:
        return None


def diff(before: str, after: str, name: str) -> str:
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    if max(len(old), len(new)) > MAX_DIFF_LINES:  # difflib takes quadratic time.
        return f"No diff: the file has more than {MAX_DIFF_LINES:,} lines."
    lines = difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def reported(result: dict[str, Any], fields: list[str]) -> dict[str, Any]:
    """What only the backend can know, such as an exit status. A success must include all of it."""
    structured = result.get("structuredContent")
    found = {name: structured[name] for name in fields if isinstance(structured, dict) and name in structured}
    if not result.get("isError") and (missing := [name for name in fields if name not in found]):
        raise Refusal("evidence", f"The tool ran, but did not report {', '.join(missing)}. Check what it did.")
    return found
