"""Finding a program to run by name: a finished server, the learner's answer, or a file."""

from pathlib import Path

from mcplings.base.errors import UsageError, unknown
from mcplings.course.catalog import KIT
from mcplings.course.handed_in import refuse_students_file
from mcplings.workspace.folder import Workspace


def find_program(name: str, workspace: Workspace | None) -> Path:
    """A path that `python` runs. A finished server goes before an answer of its name, which is `answers/NAME`."""
    file = Path(name)
    if (file.suffix == ".py" and file.is_file()) or (file / "__main__.py").is_file():
        refuse_students_file(file)
        return file.resolve()
    servers = KIT / "servers"
    programs = {path.stem: path for path in servers.glob("[!_]*.py")}
    programs |= {path.parent.name: path.parent for path in servers.glob("*/__main__.py")}
    for path in (workspace.root / "answers").glob("*.py") if workspace else []:
        programs.setdefault(path.stem, path)
        programs[f"answers/{path.stem}"] = path
    if name.removesuffix(".py") not in programs:
        if file.is_dir():
            raise UsageError(f"The folder {name} has no __main__.py. Name the server's Python file.")
        if file.suffix or file.is_absolute():
            raise UsageError(f"{file.absolute()} is not a Python file that exists.")
        raise unknown("server or saved answer", name, programs)
    return programs[name.removesuffix(".py")]
