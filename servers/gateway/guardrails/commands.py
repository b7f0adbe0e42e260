"""Guardrail 3, for shell commands: allow, ask or deny, decided on what would really run."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import StringConstraints

from gateway.call import Refusal
from gateway.guardrails import git, paths, shell
from gateway.guardrails.shell import Word
from gateway.section import Section

Rule = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish"}
WRAPPERS = {
    *("env", "xargs", "nice", "nohup", "time", "timeout", "watch", "setsid", "stdbuf"),
    *("command", "builtin", "exec", "coproc", "trap", "busybox"),
}
FIND_RUNS = {"-exec", "-execdir", "-ok", "-okdir"}
MAX_NESTING = 4


class Table(Section):
    allow: list[Rule] = [
        *("ls", "pwd", "echo", "cat", "head", "tail", "wc", "grep", "find"),
        *("git status", "git log", "git diff"),
    ]
    # The options with which an allowed program writes, or reads files that the command does not name.
    ask: list[Rule] = [
        *("grep -r", "grep -R", "grep -d", "grep -f", "grep --file", "grep --recursive"),
        *("grep --dereference-recursive", "grep --directories", "grep -S", "wc --files0-from"),
        *("find -delete", "find -fprint*", "find -fls", "find -files0-from", "find -L", "find -follow"),
        *("ls -L", "ls --dereference", "git --output", "git --no-index", "git --ext-diff", "git --help"),
    ]
    deny: list[Rule] = [
        *("sudo", "su", "doas", "eval", "dd", "mkfs*", "shutdown", "reboot"),
        *("rm -r", "rm -R", "rm --recursive", "git push -f", "git push --force"),
        *("curl", "wget", "nc", "ssh", "scp"),
    ]


DEFAULT_TABLE = Table()


class Ruling(NamedTuple):
    decision: Literal["allow", "ask", "deny"]
    reason: str


def classify(command: str, table: Table, folder: paths.Folder) -> Ruling:
    """A command line gets the decision of its strictest part. None of it is run."""
    rulings = judge_script(command, table, folder, depth=0)
    strictness = ("allow", "ask", "deny").index
    return max(rulings, key=lambda r: strictness(r.decision), default=Ruling("deny", "there is no command in it"))


def judge_script(text: str, table: Table, folder: paths.Folder, depth: int) -> Iterator[Ruling]:
    try:
        if depth > MAX_NESTING:
            raise shell.Unreadable("it nests too many shells")
        script = shell.parse(text)
    except shell.Unreadable as error:
        yield Ruling("deny", f"the command cannot be checked: {error}")
        return
    for words in script.commands:
        yield (ruling := judge_program(words, table))
        if ruling.decision == "allow" and program(words) == "git" and None not in words:
            try:
                git.check([str(word) for word in words], folder)
            except git.MayShow as reason:
                yield Ruling("ask", str(reason))
        if launches(words):
            yield Ruling("ask", f"{words[0]} runs another command")
            # Each launcher has options of its own, so try every word as the start of the inner command.
            for start, word in enumerate(words[1:], 1):
                if word and re.search(r"[\s;&|<>$`'\"\\()]", word) and word not in (";", "(", ")"):
                    yield from judge_script(word, table, folder, depth + 1)
                elif word:
                    yield judge_program(words[start:], table)
        if words[:1] != ["echo"]:
            for word in operands(words, folder):
                yield from judge_operand(word, folder, outside="ask")
        elif None in words:
            yield Ruling("ask", "an argument is only known once the shell expands it")
    for word in script.reads + script.writes:
        yield from judge_operand(word, folder, outside="deny")
    if script.writes:
        yield Ruling("ask", "it writes to a file")
    if script.other_syntax:
        yield Ruling("ask", f"it uses {script.other_syntax[0]}")


def judge_program(words: list[Word], table: Table) -> Ruling:
    if not words or words[0] is None:
        return Ruling("deny", "the program's name is only known once the shell expands it")
    name = program(words)
    if name in SHELLS and (None in words or all(str(word).startswith("-") for word in words[1:])):
        return Ruling("deny", "it gives a shell commands that cannot be seen here")
    if rule := next((rule for rule in table.deny if mentions(rule, name, words)), None):
        return Ruling("deny", f"`{rule}` is denied")
    if rule := next((rule for rule in table.ask if mentions(rule, name, words)), None):
        return Ruling("ask", f"`{rule}` needs approval")
    # Refusing is generous but allowing is exact: ./ls is not ls, `git -c x=y status` is not `git status`.
    if rule := next((rule for rule in table.allow if words[: len(rule.split())] == rule.split()), None):
        return Ruling("allow", f"`{rule}` is allowed")
    return Ruling("ask", f"`{words[0]}` is not on the allow list in this form")


def operands(words: list[Word], folder: paths.Folder) -> list[Word]:
    """The arguments, less the pattern in `grep self.key a.py` or `find -name '*.pem'`, where no file has that name."""
    patterns = []
    if program(words) == "grep":
        patterns = [word for word in words[1:] if not re.fullmatch(r"-[inlcvwEF]+", str(word))][:1]
    elif program(words) == "find":
        patterns = [word for before, word in pairwise(words) if before in ("-name", "-iname", "-path")]
    return [word for word in words[1:] if not word or word not in patterns or is_a_path(word, folder)]


def is_a_path(word: str, folder: paths.Folder) -> bool:
    return word.startswith(("-", "/")) or ".." in word or os.path.lexists(os.path.join(folder.root, word))


def judge_operand(word: Word, folder: paths.Folder, outside: Literal["ask", "deny"]) -> Iterator[Ruling]:
    """Any argument may be a path, and `cat` must not be a way round the path guardrail."""
    if word is None:
        yield Ruling("ask", "an argument is only known once the shell expands it")
        return
    if re.match(r"-[^=]*/", word):
        yield Ruling("ask", f"the option {word!r} holds a path")
    for path in filter(None, (word, word.partition("=")[2])):
        try:
            paths.resolve(path, folder)
        except paths.Protected:
            yield Ruling("deny", f"{path!r} is protected")
        except Refusal:
            yield Ruling(outside, f"{path!r} is outside the allowed folder")
        else:
            # A way out and back in, as by /proc/self/cwd, may lead the command elsewhere than it led us.
            if paths.below(folder.root, os.path.normpath(os.path.join(folder.root, path))) is None:
                yield Ruling("ask", f"{path!r} passes through a link outside the allowed folder")


def only_looks(command: str) -> bool:
    """Whatever a policy allows besides, the default table's programs change nothing."""
    script = shell.parse(command)
    return not script.writes and all(
        not launches(words) and judge_program(words, DEFAULT_TABLE).decision == "allow" for words in script.commands
    )


def files_in(command: str, folder: paths.Folder) -> tuple[list[Path], list[Path]]:
    """The files that a line which was not denied names, and among them those that `>` or tee overwrites."""
    script = shell.parse(command)
    arguments = [word for words in script.commands for word in words[1:]]
    teed = [word for words in script.commands if program(words) == "tee" and "-a" not in words for word in words[1:]]

    def files(words: list[Word]) -> list[Path]:
        return [folder.root / word for word in words if word and os.path.isfile(folder.root / word)]

    return files(arguments + script.writes), files(script.overwrites + teed)


def program(words: list[Word]) -> str:
    return re.split(r"[/\\]", words[0] or "")[-1].casefold().removesuffix(".exe") if words else ""


def launches(words: list[Word]) -> bool:
    name = program(words)
    return name in SHELLS or name in WRAPPERS or (name == "find" and not FIND_RUNS.isdisjoint(words))


def mentions(rule: str, name: str, words: list[Word]) -> bool:
    """Is this the rule's program, with each of the rule's words somewhere among its arguments?"""
    listed, *wanted = rule.split()
    if not (fnmatchcase(name, listed.casefold()) if "*" in listed else name == listed.casefold()):
        return False
    return all(any(word and spells(word, part) for word in words[1:]) for part in wanted)


def spells(word: str, part: str) -> bool:
    if part.startswith("--"):  # --rec is short for --recursive
        return len(word) > 2 and word.startswith("--") and part.startswith(word.partition("=")[0])
    if re.fullmatch(r"-\w", part):  # -fr holds -r
        return bool(re.match(rf"-\w*{part[1]}", word))
    return fnmatchcase(word, part)
