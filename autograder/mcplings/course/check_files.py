"""Where a course keeps its checks, and bringing those of version 1 up to date.

A class and a student's assignment hold copies of the kit's checks. In version 1 those imported the grader's insides.
"""

import functools
import re
from pathlib import Path

from mcplings.base.files import keep_copy, read_bytes, write_atomically

CHECKS = Path("autograder", "checks")
VISIBLE = "visible"
"""The one folder of checks that students get."""
BACKUP = "checks-before-upgrade"

MOVED = r"runner\.(?:session|deadline|failure)|checking\.(?:call|slips|tool)|standins\._places"
REWRITES = {
    rf"\bfrom mcplings\.(?:{MOVED}) import": "from mcplings.checking import",
    r"(?m)^(from mcplings\.checking\.agent import .*)\bErrand\b(?! as)": r"\1Scenario as Errand",
    r"\.session\.era\b": ".session.mode",
    r"\.(weather|search)_errand\(": r".\1_scenario(",
    r"""\.next_step\.startswith\((?:\(["']mend the line["'], ["']look for["']\)|["']look for["'])\)""": ".general",
    r"""["']crashed["'] in (self\.breakdown)\.received""": r'\1.kind == "crash"',
    r"(?m)^pythonpath = \.(?=\r?$)": f"pythonpath = . {VISIBLE}",
}


@functools.cache
def upgrade_checks(root: Path) -> None:
    """Rewrite the lines that name what has moved. No check changes its meaning."""
    for path in filter(Path.is_file, [*root.rglob("*.py"), root / "pytest.ini"]):
        before = after = read_bytes(path)
        for pattern, replacement in REWRITES.items():
            after = re.sub(pattern.encode(), replacement.encode(), after)
        if after != before:
            rewrite(root, path, after)


def rewrite(root: Path, path: Path, data: bytes) -> None:
    """The file as it first was is kept, in a folder beside the checks."""
    backup = root.with_name(BACKUP) / path.relative_to(root)
    if not backup.exists():
        keep_copy(path, backup)
    write_atomically(path, data)
