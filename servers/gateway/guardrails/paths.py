"""Guardrail 3, for files: a path is judged by where it leads, not by how it is spelt."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import translate
from functools import cache
from pathlib import Path, PurePath

from pydantic import DirectoryPath, Field, field_validator

from gateway.call import Refusal
from gateway.section import Section

MAX_PATH_CHARS = 4096
PROTECTED = [
    *(".env", ".env[._-]*", ".env~", ".envrc", ".flaskenv", ".dev.vars", "config/production_keys.json"),
    *(f"{name}.env" for name in ("prod", "production", "staging", "dev", "local", "secret", "secrets")),
    *(f"!.env*[._-]{name}" for name in ("example", "sample", "template", "dist")),
    *(".git", ".git-credentials", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd"),
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", "kubeconfig", ".docker/config.json", ".config/gcloud", ".config/gh"),
    *(".cargo/credentials*", ".gem/credentials", "huggingface/token", ".vault-token", ".s3cfg", ".boto", ".secrets"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "!id_*.pub"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
    *("credentials.json", "*_credentials.json", ".credentials.json", "client_secret*.json", "service[_-]account*.json"),
    *("secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "token.json", "kaggle.json"),
    *(".credentials", "credentials.yaml", "credentials.yml", "credentials.toml", ".dockercfg", ".mozilla"),
    *("sftp.json", "sftp-config.json", ".ftpconfig"),
    *("*.tfstate", "*.tfstate.backup", "*.tfvars", ".terraformrc", ".*_history"),
]


class Protected(Refusal):
    """The path is inside the folder, but is one of the files that no tool may touch."""


class Folder(Section):
    root: DirectoryPath = Field(strict=False)
    protected: list[str] = PROTECTED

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
    real = os.path.realpath(spelt)
    if (names := below(root, real)) is None:
        raise outside
    # At a loop of links realpath gives up, and may hand back a path that still holds a link.
    if any(os.path.islink(os.path.join(root, *names[: n + 1])) for n in range(len(names))):
        raise outside
    # A protected name may be a link to an innocent one, so the spelling counts as well.
    written = below(root, os.path.normpath(spelt)) or names
    if is_named(names, folder) or (written != names and is_named(written, folder)) or is_alias(real, names, folder):
        raise Protected("paths", f"{given!r} is protected. No tool may read or change it.")
    return Path(real)


def below(folder: Path | str, path: str) -> list[str] | None:
    """The names that lead from a folder to a normalised path, or None if it is outside. pathlib is slow at this."""
    start, parts = str(folder).rstrip(os.sep).split(os.sep), path.rstrip(os.sep).split(os.sep)
    inside = list(map(os.path.normcase, parts[: len(start)])) == list(map(os.path.normcase, start))
    return parts[len(start) :] if inside else None


def is_named(names: Sequence[str], folder: Folder) -> bool:
    """Does a pattern match some stretch of the path? A protected folder protects all that is in it."""
    protected, excepted = compiled(tuple(folder.protected))
    # macOS and Windows ignore case; Windows also ignores trailing dots, spaces and a :stream.
    plain = [name.casefold().partition(":")[0].rstrip(". ") for name in names]
    plain = ["" if excepted.match(name) else name for name in plain]
    return any(
        pattern.match("/".join(plain[start : start + length]))
        for length, pattern in protected.items()
        for start in range(len(plain) - length + 1)
        if plain[start + length - 1]
    )


@cache
def compiled(patterns: tuple[str, ...]) -> tuple[dict[int, re.Pattern[str]], re.Pattern[str]]:
    """One expression for the patterns of each number of parts, and one for the exceptions, which begin with !."""
    groups: dict[int, list[str]] = {}
    for pattern in map(str.casefold, patterns):
        length = 0 if pattern.startswith("!") else pattern.count("/") + 1
        groups.setdefault(length, []).append(translate(pattern.removeprefix("!")))
    expressions = {length: re.compile("|".join(group)) for length, group in groups.items()}
    return expressions, expressions.pop(0, re.compile("(?!)"))


def is_alias(real: str, names: list[str], folder: Folder) -> bool:
    """Is this the file, or inside the folder, that a protected name is a symbolic or hard link to?"""
    with suppress(OSError):
        if os.path.isfile(real) and (status := os.stat(real)).st_nlink > 1:
            for entry in entries_below(folder.root):
                if entry.inode() == status.st_ino and is_named(below(folder.root, entry.path) or [], folder):
                    return True
    for link in links_near(names, folder):
        target = os.path.realpath(link)
        same_file = os.path.isfile(real) and os.path.isfile(target) and os.path.samefile(real, target)
        inside = [] if same_file else below(target, real)
        if inside is not None and is_named([*(below(folder.root, link) or []), *inside], folder):
            return True
    return False


def links_near(names: list[str], folder: Folder) -> list[str]:
    """The links in the root, in the folders on the way to the file, and in those that a pattern names."""
    found = entries(folder.root)
    present = {entry.name for entry in found}
    named = [pattern.split("/")[:-1] for pattern in folder.protected if pattern.partition("/")[0] in present]
    for way in filter(None, [*(names[:depth] for depth in range(len(names))), *named]):
        found += entries(os.path.join(folder.root, *way))
    return [entry.path for entry in found if entry.is_symlink()]


def entries(directory: Path | str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(directory))
    except OSError:
        return []


def entries_below(directory: Path) -> Iterator[os.DirEntry[str]]:
    stack = entries(directory)
    while stack:
        yield (entry := stack.pop())
        if entry.is_dir(follow_symlinks=False):
            stack += entries(entry.path)
