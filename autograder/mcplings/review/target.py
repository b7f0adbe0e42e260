"""What is to be reviewed: a program to start, or an address."""

import io
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values

from mcplings.base.errors import UnknownName, UsageError
from mcplings.base.proxies import proxy_variables
from mcplings.course.answers import read_text
from mcplings.course.handed_in import refuse_students_file
from mcplings.review.secrets import Secrets
from mcplings.workspace.folder import MAX_DOTENV_BYTES, Workspace
from mcplings.workspace.programs import find_program

INTERPRETER = re.compile(r"(?i)python[\d.]*|node")
PROJECT_RUNNER = re.compile(
    r"(?i)npx|npm|pnpm|yarn|bunx?|deno|uv|poetry|pdm|pipenv|hatch|pixi|cargo|go|dotnet|mvnw?|gradlew?|make|just|docker"
)


@dataclass(frozen=True)
class Program:
    label: str
    command: list[str]
    env: dict[str, str]
    secrets: Secrets
    script: Path | None = None
    """The file that an interpreter runs, where that is known."""
    ours: bool = False
    """Whether the user named only the file, and we chose how to run it."""

    def by_fastmcp(self, entry: str = "") -> "Program":
        """Our Python file as `fastmcp run` starts it. `entry` names the server in it, or a function that makes one."""
        python, file, *args = self.command
        run = [
            "-P",
            "-m",
            "fastmcp.cli",
            "run",
            f"{file}:{entry}" if entry else file,
            "--transport=stdio",
            "--no-banner",
        ]
        return replace(self, command=[python, *run, *(["--", *args] if args else [])], ours=False)

    @property
    def needs_its_project(self) -> bool:
        """In another folder `npx NAME` would mean another program, and might even download one."""
        return bool(PROJECT_RUNNER.fullmatch(Path(self.command[0]).stem))

    def anchored(self) -> "Program":
        """The same program for any working folder: the paths that we were given no longer count from this one."""
        command = [self.command[0]]
        for before, word in zip(self.command, self.command[1:], strict=False):
            option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
            # A bare word such as `serve` may be a subcommand, even if a folder has that name.
            surely_a_value = bool(option or before.startswith("--") or word == self.command[1] and self.script)
            command.append(option + equals + (value if before == "-m" else _absolute(value, surely_a_value)))
        env = {name: _absolute(value) for name, value in self.env.items()}
        if path := self.env.get("PYTHONPATH"):
            env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, path.split(os.pathsep)))
        return replace(self, command=command, env=env)


@dataclass(frozen=True)
class Address:
    label: str
    secrets: Secrets
    headers: dict[str, str] = field(default_factory=dict)


Target = Program | Address


def find_target(words: Sequence[str], env: Mapping[str, str], headers: Mapping[str, str]) -> Target:
    """`env` is added to our own environment. A command may come as several words or as one."""
    words = list(words)
    if len(words) == 1 and not os.path.exists(_file_and_entry(words[0])[0]):
        words = split(words[0])
    if not words:
        raise UsageError("Name a server to review: a Python file, a command or a URL.")
    secrets = Secrets()
    secrets.add_words(words)
    for name, value in headers.items():
        secrets.add(name, value, always=True)
    if "://" in words[0]:
        if env or len(words) > 1:
            raise UsageError("Arguments, --env and --simulate are for a server that the review starts, not for a URL.")
        return _address(words[0], dict(headers), secrets)
    if headers:
        raise UsageError("--header is for a URL. To give a program a key, use --env.")
    return _program(words, env, secrets)


def split(line: str) -> list[str]:
    """Words as a shell finds them, except that a backslash is itself, as in a Windows path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        raise UsageError("A quotation mark is not closed.") from None


def _address(url: str, headers: dict[str, str], secrets: Secrets) -> Address:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return Address(url, secrets, headers)
    raise UsageError(f"{secrets.hide(url)!r} is not an address such as http://127.0.0.1:8000/mcp.")


def _program(words: list[str], given: Mapping[str, str], secrets: Secrets) -> Program:
    name, entry = _file_and_entry(words[0])
    for word in filter(os.path.exists, [name, *words[1:]]):
        refuse_students_file(Path(word))
    workspace, ours = Workspace.find(), False
    env = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_SHOW_SERVER_BANNER": "false", **os.environ, **given}
    script: Path | None
    try:
        script = find_program(name, workspace)
        command, ours = [sys.executable, str(script), *words[1:]], script.is_file()
        env = (workspace.dotenv() if workspace else {}) | env  # As `mcplings serve` does.
    except UsageError as error:
        if not (program := shutil.which(name)):
            if os.path.isdir(name):
                raise UsageError(f"{error} Or put its command after --.") from None
            if name.endswith(".py"):
                raise
            nearest = error.suggestion if isinstance(error, UnknownName) and name.isidentifier() else ""
            problem = f"{secrets.hide(name)!r} is not a Python file, a command, a URL or a server of the course."
            raise UsageError(problem + nearest) from None
        command = [os.path.abspath(program), *words[1:]]  # Not resolved: a virtual environment's python is a link.
        runs_a_file = INTERPRETER.fullmatch(Path(program).stem) and words[1:] and os.path.isfile(words[1])
        script = Path(words[1]).resolve() if runs_a_file else None
    env |= proxy_variables(env)
    for variable, value in env.items():
        # What was typed for this server alone may be a key, whatever it is called.
        secrets.add(variable, value, always=variable in given and len(value) >= 8 and not os.path.exists(value))
    # The server may load one of these by itself.
    for folder in [Path.cwd(), *([script, *script.parents] if script else [])]:
        with suppress(UsageError):
            text = read_text(folder / ".env", MAX_DOTENV_BYTES)
            for variable, setting in dotenv_values(stream=io.StringIO(text)).items():
                secrets.add(variable, setting or "")
    target = Program(" ".join(words), command, env, secrets, script, ours)
    return target.by_fastmcp(entry) if entry else target


def _file_and_entry(word: str) -> tuple[str, str]:
    """`server.py:create_server` has both, as `fastmcp run` takes it."""
    both = re.fullmatch(r"(.+\.py):(\w+)", word)
    return (both[1], both[2]) if both else (word, "")


def _absolute(word: str, surely_a_value: bool = False) -> str:
    is_a_path = (surely_a_value or re.search(r"[./\\]", word)) and os.path.exists(word)
    return os.path.abspath(word) if is_a_path and not os.path.isabs(word) else word
