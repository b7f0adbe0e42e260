"""A new server project, of the same shape as servers/orders."""

import re
import shutil
from pathlib import Path
from string import Template

from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT

TEMPLATE = Path(__file__).with_name("template")
NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")
MAX_NAME = 32
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def project_files(name: str) -> dict[str, str]:
    """The text of each file, by its path in the project."""
    if not NAME.fullmatch(name) or len(name) > MAX_NAME:
        raise UsageError(
            f"{name!r} cannot name a project. Use up to {MAX_NAME} small letters (a to z) and digits, with a letter "
            "first and - or _ between words, such as team-calendar."
        )
    if WINDOWS_DEVICES.fullmatch(name):
        raise UsageError(f"Windows allows no folder called {name}. Choose another name.")
    # With its ending, the package cannot hide a library: a project called calendar has calendar_mcp.
    project = name.replace("_", "-").removesuffix("-mcp") + "-mcp"
    names = {"name": name, "project": project, "package": project.replace("-", "_")}
    files = {"src/package/web.py": (KIT / "servers/orders/src/orders_mcp/web.py").read_text("utf-8")}
    for path in sorted(TEMPLATE.rglob("*.in")):
        place = path.relative_to(TEMPLATE).with_suffix("").as_posix()
        files[place] = Template(path.read_text("utf-8")).substitute(names)
    files[".gitignore"] = ".venv/\n__pycache__/\n.*_cache/\ndist/\n.env\n"
    return {place.replace("/package/", f"/{names['package']}/"): text for place, text in files.items()}


def create_project(name: str, parent: Path) -> Path:
    files, root = project_files(name), parent / name
    try:
        root.mkdir()
    except FileExistsError:
        raise UsageError(f"{root} exists already. Choose another name, or move it away.") from None
    except OSError as error:
        raise UsageError(f"Cannot make {root}: {error.strerror}.") from None
    try:
        for place, text in files.items():
            (root / place).parent.mkdir(parents=True, exist_ok=True)
            (root / place).write_text(text, encoding="utf-8")
    except OSError as error:
        shutil.rmtree(root, ignore_errors=True)
        raise UsageError(f"Cannot write in {root}: {error.strerror}.") from None
    return root
