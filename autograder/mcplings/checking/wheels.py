"""Builds an answer that is a project, installs its wheel in an empty folder, and starts the wheel's command."""

import tomllib
import zipfile
from dataclasses import dataclass
from importlib.metadata import Distribution, EntryPoint
from pathlib import Path
from typing import Any

from mcplings.base.text import shorten
from mcplings.checking.answer import Answer
from mcplings.checking.drivers import driver
from mcplings.checking.failure import Failure, tagged
from mcplings.checking.server import Server
from mcplings.client.protocol import as_object

BACKEND = "hatchling.build"
"""The one that comes with the course. Any other would have to be downloaded."""
MAX_WHEEL_BYTES = 20_000_000
BUILD = "a build of your project, as `uv build` makes"


@dataclass(frozen=True)
class Installed:
    answer: Answer
    site: Path
    distribution: Distribution

    @property
    def commands(self) -> dict[str, EntryPoint]:
        return {each.name: each for each in self.distribution.entry_points.select(group="console_scripts")}

    def starting(self, command: str) -> dict[str, Any]:
        """For `answer.launch` and its like. The project's own folder is not there."""
        if command not in self.commands:
            raise Failure(
                sent=f"the command {command}, after installing your wheel",
                received=f"a wheel whose commands are: {', '.join(self.commands) or 'none'}",
                expected=f"a command called {command}",
                next_step=tagged("no_command", f'under [project.scripts], write {command} = "package.module:function"'),
            )
        return {"args": [str(self.site), command, self.commands[command].value], "main": driver("entry_point")}

    def serve(self, command: str, **options: Any) -> Server:
        try:
            return self.answer.serve(**self.starting(command), **options)
        except Failure as failure:
            failure.sent = f"the command {command}, from another folder, after installing your wheel"
            failure.received = failure.received.replace(str(self.site), "site-packages")
            if failure.kind in ("crash", "exit"):
                failure.next_step = tagged(
                    "command_fails",
                    "let [project.scripts] name a function that calls mcp.run(), and keep all that it reads inside the "
                    "package's folder. To see what the wheel holds, build it and open it as a zip file",
                )
            raise


def install(answer: Answer) -> Installed:
    files, target = answer.files, answer.new_folder()
    if as_object(_pyproject(files).get("build-system")).get("build-backend") != BACKEND:
        lines = f'requires = ["hatchling"] and build-backend = "{BACKEND}"'
        raise _failure("a pyproject.toml that does not name hatchling", f"under [build-system], write {lines}")
    project = {f"project/{name}": data for name, data in files.items()}
    built = answer.run(BUILD, args=[BACKEND, str(target)], files=project, main=driver("build_wheel"))
    if built.crash or built.status:
        cause = built.crash.received.removeprefix("the program crashed with ") if built.crash else built.stderr[-300:]
        raise _failure(cause, "fix what this names in pyproject.toml")
    site = answer.new_folder()
    try:
        (wheel,) = (path for path in target.glob("*.whl") if path.is_file() and not path.is_symlink())
        with zipfile.ZipFile(wheel) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_WHEEL_BYTES:
                raise ValueError(f"it holds over {MAX_WHEEL_BYTES:,} bytes")
            archive.extractall(site)
        (info,) = site.glob("*.dist-info")
        installed = Installed(answer, site, Distribution.at(info))
        _ = installed.commands, installed.distribution.metadata["Name"]
    except (ValueError, TypeError, OSError, zipfile.BadZipFile) as error:
        raise _failure(f"a wheel that cannot be installed: {error}", "build it with hatchling's defaults") from None
    return installed


def _pyproject(files: dict[str, bytes]) -> dict[str, Any]:
    if "pyproject.toml" not in files:
        raise _failure(f"only {shorten(', '.join(files), 300)}", "put pyproject.toml at the top of the project")
    try:
        return tomllib.loads(files["pyproject.toml"].decode())
    except ValueError as error:
        raise _failure(f"a pyproject.toml that is not TOML: {error}", "fix that line of the file") from None


def _failure(received: str, next_step: str) -> Failure:
    return Failure(sent=BUILD, received=received, expected="a wheel", next_step=tagged("no_wheel", next_step))
