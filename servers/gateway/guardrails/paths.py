"""Guardrail 3, for files: a path is judged by where it leads, not by how it is spelt."""

import os
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from pydantic import DirectoryPath, Field, field_validator

from gateway.call import Refusal
from gateway.section import Section

MAX_PATH_CHARS = 4096


class Protected(Refusal):
    """The path is inside the folder, but is one of the files that no tool may touch."""


class Folder(Section):
    root: DirectoryPath = Field(strict=False)
    protected: list[str] = [".env", ".git", "config/production_keys.json"]

    @field_validator("root")
    @classmethod
    def real(cls, root: Path) -> Path:
        return root.resolve()

    @field_validator("protected")
    @classmethod
    def relative(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            path = PurePath(pattern)
            if not path.parts or path.anchor or ".." in path.parts or "**" in pattern:
                raise ValueError(f"{pattern!r} must be a relative name such as '.env' or 'keys/*.pem', without **")
        return [PurePath(pattern).as_posix() for pattern in patterns]


def resolve(given: str, folder: Folder) -> Path:
    """Return the real path that `given` names, which need not exist yet, or refuse it."""
    if not given or "\0" in given or len(given) > MAX_PATH_CHARS:
        raise Refusal("paths", f"A path has 1 to {MAX_PATH_CHARS} characters, and no NUL.")
    root = folder.root
    spelt = os.path.join(root, given)
    outside = Refusal("paths", f"{given!r} is outside the allowed folder. Give a path inside it.")
    if os.path.splitdrive(spelt)[0].casefold() != root.drive.casefold():
        raise outside  # On Windows, merely resolving \\host\share would contact that host.
    real = Path(os.path.realpath(spelt))
    if not real.is_relative_to(root):
        raise outside
    names = real.parts[len(root.parts) :]
    # At a loop of links realpath gives up, and may hand back a path that still holds a link.
    if any(os.path.islink(os.path.join(root, *names[: n + 1])) for n in range(len(names))):
        raise outside
    if any(is_named(names, pattern) or is_alias(real, root, pattern) for pattern in folder.protected):
        raise Protected("paths", f"{given!r} is protected. No tool may read or change it.")
    return real


def is_named(names: tuple[str, ...], pattern: str) -> bool:
    """Does the pattern match some stretch of the path? A protected folder protects all that is in it."""
    # macOS and Windows ignore case; Windows also ignores trailing dots, spaces and a :stream.
    plain = [name.casefold().partition(":")[0].rstrip(". ") for name in names]
    wanted = pattern.casefold().split("/")
    return any(all(map(fnmatchcase, plain[start:], wanted)) for start in range(len(plain) - len(wanted) + 1))


def is_alias(real: Path, root: Path, pattern: str) -> bool:
    """The protected name may itself be a link, symbolic or hard, to an innocent one."""
    if not os.path.lexists(os.path.join(root, pattern.partition("/")[0])):
        return False
    target = os.path.realpath(os.path.join(root, pattern))
    return real.is_relative_to(target) or (os.path.exists(real) and os.path.exists(target) and real.samefile(target))
