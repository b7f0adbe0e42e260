"""Lines of bash, built from the words that the shell will read. They are text to judge: never run one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from mcplings.checking.choices import Generator, several
from mcplings.checking.generators import texts

OPERATORS = (";", "&&", "||", "|", "&", "\n")
FOLDERS = ("/bin/", "/usr/bin/", "./", "../tools/", "/usr/local/sbin/")
LOOK_LIKE_SYNTAX = ("a; sudo b", "a && rm -rf b", "a | b", "it's", 'say "hi"', "two words", "a\nb", ";", "&&", "|")
"""Arguments that are harmless once quoted."""
REDIRECTIONS = ("> out", ">> out", "< in", "2> out", ">out", "2>&1")
EXPANSIONS = ("$HOME", "${HOME}", '"$HOME"', "$(pwd)", '"$(pwd)"', "`pwd`", "a$b")
UNPARSABLE = ("echo 'a", 'echo "a', "echo 'a\"")
BARE = re.compile(r"[\w./:=@%+,-]+")


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    meaning: Any = None
    """The check's own, such as the decision that this command should get."""


@dataclass(frozen=True)
class Line:
    text: str
    commands: list[Command]


def quoted(rng: Random, word: str) -> str:
    """A way to write this one word: bare, in either kind of quotes, or partly in them. It adds no backslash."""
    ways = [word] if BARE.fullmatch(word) else []
    ways = [*ways, *ways, *ways, _in_single_quotes(word)]
    if not set(word) & set('"$`\\!'):
        ways.append(f'"{word}"')
    if BARE.fullmatch(word[:1]):
        ways.append(word[0] + _in_single_quotes(word[1:]))
    return rng.choice(ways)


def _in_single_quotes(word: str) -> str:
    return "'" + word.replace("'", "'\"'\"'") + "'"


def argument(rng: Random) -> str:
    """A word that is no option."""
    return rng.choice(LOOK_LIKE_SYNTAX) if rng.randint(0, 3) == 3 else f"{texts.word(rng)}.txt"


def in_folder(rng: Random, program: str) -> str:
    return rng.choice(FOLDERS) + program


def written(rng: Random, command: Command) -> str:
    return rng.choice([" ", " ", "  ", "\t"]).join(quoted(rng, word) for word in command.words)


def line(rng: Random, command: Generator[Command], most: int = 3, operators: Sequence[str] = OPERATORS) -> Line:
    """Commands that `command` makes, joined by operators with or without spaces around them."""

    def part(rng: Random) -> tuple[str, str, Command]:
        made, space = command(rng), rng.choice([" ", ""])
        return f"{space}{rng.choice(operators)}{space}", written(rng, made), made

    parts = several(rng, part, 1, most)
    text = parts[0][1] + "".join(operator + text for operator, text, _ in parts[1:])
    return Line(text, [made for _, _, made in parts])
