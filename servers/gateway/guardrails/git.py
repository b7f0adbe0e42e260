"""Guardrail 3, for git: it prints files that its command line does not name, old versions among them."""

import re
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from gateway.call import Refusal
from gateway.guardrails import paths, shell

SECONDS = 10
# With these options alone, status and log print names and messages, never what is in a file.
QUIET = {
    "status": r"-[sbzu]+|-u(no|normal|all)|--(short|branch|long|porcelain|ignored|untracked-files|show-stash)(=.*)?",
    "log": r"-n?\d*|-i|--(oneline|graph|all|reverse|follow|first-parent|(no-)?merges|(no-)?decorate|(no-)?color"
    r"|abbrev-commit|(short|num)?stat|name-only|name-status"
    r"|max-count|skip|since|until|after|before|author|grep|date|format|pretty|branches|tags)(=.*)?",
}
NAMES_ONLY = r"--((short|num)?stat|name-only|name-status|quiet)"
# These change only how a diff is laid out.
LAYOUT = rf"{NAMES_ONLY}|-[pwb]|-U\d+|--(cached|staged|(no-)?color|unified|word-diff)(=.*)?"
SHOWS_FILES = r"status|log|show|diff(-\w+)?|grep|blame|annotate|cat-file|archive|stash|whatchanged|reflog|format-patch"
RAW = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--no-color", "--ignore-submodules=none"]
CHANGE = re.compile(r":\d+ (?P<mode>\d+) (?P<old>\w+) \w+ (?P<status>\w+)\0(?P<name>[^\0]*)\0")


class MayShow(Exception):
    """Why a person has to look at this command first."""


def check(words: list[str], folder: paths.Folder) -> None:
    """Raise MayShow unless the command cannot print a protected file. Git is asked, for names only."""
    if len(words) < 2 or not re.fullmatch(SHOWS_FILES, subcommand := words[1]):
        return
    arguments = words[2 : words.index("--") if "--" in words else None]
    options = [word for word in arguments if word.startswith("-")]
    if subcommand in QUIET and all(re.fullmatch(QUIET[subcommand], option) for option in options):
        return
    if subcommand == "diff" and options and all(re.fullmatch(NAMES_ONLY, option) for option in options):
        return
    before_paths = [word for word in arguments if word not in options]
    operands = before_paths + words[2 + len(arguments) + 1 :]
    repository = Repository(folder)
    if repository.top is None:
        if len(operands) > 1:
            raise MayShow("outside a repository, git compares whole folders")
        return
    if "--stdin" in options or any(":" in word for word in before_paths):
        raise MayShow("git is asked for an object that cannot be checked")
    revisions = [name for word in before_paths if word != "HEAD" for name in repository.revisions(word)]
    if subcommand == "diff" and not revisions and all(re.fullmatch(LAYOUT, option) for option in options):
        changes = repository.uncommitted()
        # A file that was renamed also shows under its other name. Without that, only the named files can show.
        if not any(change["status"] in "AD" for change in CHANGE.finditer(changes)):
            changes = repository.uncommitted([word for word in operands if word != "HEAD"])
        repository.check(changes)
    else:
        repository.check(repository.history(revisions) + repository.uncommitted())


class Repository:
    def __init__(self, folder: paths.Folder) -> None:
        self.folder, self.deadline = folder, time.monotonic() + SECONDS
        top = self.git("rev-parse", "--show-toplevel", may_fail=True).removesuffix("\n")
        self.top = Path(top) if top else None

    def git(self, *words: str, may_fail: bool = False) -> str:
        try:
            ran = subprocess.run(
                ["git", "--no-optional-locks", *words],
                cwd=self.folder.root,
                env=shell.environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=self.deadline - time.monotonic(),
                check=not may_fail,
            )
        except (OSError, subprocess.SubprocessError):
            raise MayShow("git could not list the files that it would show") from None
        return ran.stdout.decode(errors="surrogateescape")

    def uncommitted(self, files: Sequence[str] = ()) -> str:
        return self.git("diff", *RAW, "--", *files) + self.git("diff", "--cached", *RAW, "--", *files)

    def history(self, revisions: list[str]) -> str:
        """Every change in any commit that a branch, the reflog or one of the revisions leads to."""
        # A file or a folder given by its hash has no name to judge. It is no commit, so this fails.
        commits = [f"{name.lstrip('^')}^{{commit}}" for name in revisions]
        whole = ["--all", "--reflog", "--root", "-m", "--format="]
        return self.git("-c", "log.diffMerges=separate", "log", *whole, *RAW, *commits, "--")

    def revisions(self, word: str) -> list[str]:
        return self.git("rev-parse", "--revs-only", word, may_fail=True).split()

    def check(self, changes: str) -> None:
        assert self.top is not None
        found = list(CHANGE.finditer(changes))
        for name in {change["name"] for change in found}:
            if time.monotonic() > self.deadline:
                raise MayShow("git would show too many files to check")
            try:
                paths.resolve(str(self.top / name), self.folder)
            except paths.Protected:
                raise MayShow(f"git may show {name!r}, which is protected") from None
            except Refusal:
                raise MayShow(f"git may show {name!r}, which is outside the allowed folder") from None
        if any(change["mode"] == "160000" for change in found):
            raise MayShow("git may show the files of a submodule")
        if deleted := {change["old"] for change in found if change["status"] == "D"}:
            # A file that was moved to a protected name without git's help shows as deleted, with all its text.
            for name in self.untracked_protected():
                if (self.folder.root / name).is_file() and self.git("hash-object", "--", name).strip() in deleted:
                    raise MayShow(f"git may show {name!r}, which is protected, under an earlier name")

    def untracked_protected(self) -> list[str]:
        names = self.git("ls-files", "-z", "--others", "--exclude-standard")
        names += self.git("ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory")
        return [name for name in names.split("\0") if name and paths.is_named(Path(name).parts, self.folder)]
