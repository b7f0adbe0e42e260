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
    real = Path(os.path.realpath(spelt))
    if not real.is_relative_to(root):
        raise outside
    names = real.parts[len(root.parts) :]
    # At a loop of links realpath gives up, and may hand back a path that still holds a link.
    if any(os.path.islink(os.path.join(root, *names[: n + 1])) for n in range(len(names))):
        raise outside
    # A protected name may be a link to an innocent one, so the spelling counts as well.
    written = PurePath(os.path.normpath(spelt))
    as_written = written.parts[len(root.parts) :] if written.is_relative_to(root) else ()
    if is_named(names, folder) or (as_written != names and is_named(as_written, folder)) or is_alias(real, folder):
        raise Protected("paths", f"{given!r} is protected. No tool may read or change it.")
    return real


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


def is_alias(real: Path, folder: Folder) -> bool:
    """Is this the file, or inside the folder, that a protected name is a symbolic or hard link to?"""
    depth = len(folder.root.parts)
    with suppress(OSError):
        if real.is_file() and (status := real.stat()).st_nlink > 1:
            for entry in entries_below(folder.root):
                if entry.inode() == status.st_ino and is_named(Path(entry.path).parts[depth:], folder):
                    return True
    for link in links_near(real, folder):
        target = Path(os.path.realpath(link))
        same_file = real.is_file() and target.is_file() and real.samefile(target)
        if same_file or real.is_relative_to(target):
            inside = () if same_file else real.parts[len(target.parts) :]
            if is_named(link.parts[depth:] + inside, folder):
                return True
    return False


def links_near(real: Path, folder: Folder) -> Iterator[Path]:
    """The links in the root, in the folders on the way to the file, and in those that a pattern names."""
    below = real.parts[len(folder.root.parts) : -1]
    on_the_way = {os.path.join(*below[: n + 1]) for n in range(len(below))}
    named = {pattern.rpartition("/")[0] for pattern in folder.protected if "/" in pattern}
    top = entries(folder.root)
    present = {entry.name for entry in top}
    others = [name for name in on_the_way | named if name in on_the_way or name.partition("/")[0] in present]
    for entry in [*top, *(entry for name in others for entry in entries(folder.root / name))]:
        if entry.is_symlink():
            yield Path(entry.path)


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
