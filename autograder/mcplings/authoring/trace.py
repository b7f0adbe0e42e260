"""Holds a task to its checks: each sentence and table row is quoted under a check, or marked as asking nothing.

The quotes are in course/LESSON/ID/proof/trace.toml:

    test_fractions = ["fractions such as 2.5"]     # a few words, found in just one sentence or row
    no_requirement = ["Try running the cell"]
"""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import tomlkit
from markdown_it import MarkdownIt

from mcplings.authoring.source import read_toml
from mcplings.base.errors import UsageError, unknown
from mcplings.course.answers import MAX_ANSWER_BYTES, read_text
from mcplings.course.catalog import Exercise

NO_REQUIREMENT = "no_requirement"
QUOTED_WORDS = 6
CODE = re.compile(r"(`+).+?\1")
SENTENCE_END = re.compile(r"""[.!?][)"”*_]* (?![a-z])|[。！？।]""")


def trace_file(exercise: Exercise) -> Path:
    return exercise.lesson.text / exercise.id / "proof" / "trace.toml"


def statements(task: str) -> list[str]:
    """Its sentences and table rows. Headings, the heads of tables and blocks of code are not among them."""
    found: list[str] = []
    inside: list[str] = []
    for token in MarkdownIt().enable("table").parse(task):
        if token.nesting:
            inside = [*inside, token.tag] if token.nesting > 0 else inside[:-1]
        if token.type == "tr_open" and "tbody" in inside:
            found.append("")
        elif token.type == "inline" and inside[-1] == "td":
            found[-1] += f" | {token.content}" if found[-1] else token.content
        elif token.type == "inline" and inside[-1] == "p":
            found += _sentences(_one_line(token.content))
    return list(dict.fromkeys(filter(None, map(_one_line, found))))


def _sentences(paragraph: str) -> list[str]:
    prose = CODE.sub(lambda code: "`" * len(code[0]), paragraph)
    ends = [end.end() for end in SENTENCE_END.finditer(prose)]
    return [paragraph[start:end] for start, end in zip([0, *ends], [*ends, len(paragraph)], strict=True)]


def _one_line(text: str) -> str:
    return " ".join(text.split())


def gaps(exercise: Exercise, checks: Collection[str]) -> Iterator[str]:
    """Every way in which the trace and the task disagree. An exercise with no trace has none."""
    path = trace_file(exercise)
    if not path.exists():
        return
    stated = statements(read_text(path.parent.with_name("task.md"), MAX_ANSWER_BYTES))
    traced: set[str] = set()
    for check, quotes in read_toml(path).unwrap().items():
        if not isinstance(quotes, list) or not all(isinstance(quote, str) and quote.strip() for quote in quotes):
            raise UsageError(f'{path}: {check} needs a list of quotes, as in {check} = ["words of the task"].')
        if check != NO_REQUIREMENT and check not in checks:
            yield f"{path.name}: {unknown('check', check, {*checks, NO_REQUIREMENT})}"
        for quote in quotes:
            matches = _holding(_one_line(quote), stated)
            traced.update(matches)
            if not matches:
                yield f"{path.name}: {check} quotes {quote!r}, which is in no sentence or row of the task"
            elif len(matches) > 1:
                yield f"{path.name}: {check} quotes {quote!r}, which is in {len(matches)} places: quote more"
    if untraced := [statement for statement in stated if statement not in traced]:
        lines = "".join(f"\n{_quote(statement, stated)},  # {statement}" for statement in untraced)
        keys = ", ".join([*checks, NO_REQUIREMENT])
        yield f"these are traced to no check. List each in {path}, under one of {keys}:{lines}"


def _holding(quote: str, stated: list[str]) -> list[str]:
    return [quote] if quote in stated else [statement for statement in stated if quote in statement]


def _quote(statement: str, stated: list[str]) -> str:
    """Its first words, enough to tell it from the others, as TOML."""
    words = statement.split()
    starts = (" ".join(words[:count]) for count in range(QUOTED_WORDS, len(words)))
    return tomlkit.string(next((start for start in starts if len(_holding(start, stated)) == 1), statement)).as_string()
