"""The quick-check questions of a lesson: the `[[quiz]]` tables of its lesson.toml."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcplings.base.errors import UsageError
from mcplings.course.catalog import Lesson

LETTERS = "ABCDEFGH"


@dataclass(frozen=True)
class Option:
    letter: str
    text: str
    why: str
    correct: bool


@dataclass(frozen=True)
class Question:
    key: str
    """What its answers are recorded under: the lesson's id, a slash, and its own id."""
    text: str
    options: tuple[Option, ...]


def questions(lesson: Lesson) -> tuple[Question, ...]:
    return questions_in(lesson.manifest, lesson, lesson.source.with_name("lesson.toml"))


def questions_in(manifest: dict[str, Any], lesson: Lesson, path: Path) -> tuple[Question, ...]:
    found = tuple(
        _question(lesson, entry, f"{path}, question {number}")
        for number, entry in enumerate(_tables(manifest, "quiz", str(path)), start=1)
    )
    for key, count in Counter(question.key for question in found).items():
        if count > 1:
            raise UsageError(f"{path}: {count} questions have the id {key.partition('/')[2]!r}.")
    return found


def _question(lesson: Lesson, entry: dict[str, Any], place: str) -> Question:
    tables = _tables(entry, "options", place)
    if not 2 <= len(tables) <= len(LETTERS):
        raise UsageError(f"{place} needs 2 to {len(LETTERS)} options, and has {len(tables)}.")
    options = tuple(
        _option(letter, table, f"{place}, option {letter}") for letter, table in zip(LETTERS, tables, strict=False)
    )
    if (right := sum(option.correct for option in options)) != 1:
        raise UsageError(f"{place} needs exactly one option with `correct = true`, and has {right}.")
    if len({option.text for option in options}) < len(options):
        raise UsageError(f"{place} has two options with the same text.")
    return Question(f"{lesson.id}/{_text(entry, 'id', place)}", _text(entry, "question", place), options)


def _option(letter: str, table: dict[str, Any], place: str) -> Option:
    return Option(letter, _text(table, "text", place), _text(table, "why", place), table.get("correct") is True)


def _tables(table: dict[str, Any], name: str, place: str) -> list[dict[str, Any]]:
    value = table.get(name, [])
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise UsageError(f"{place}: `{name}` must be a list of tables.")
    return value


def _text(table: dict[str, Any], name: str, place: str) -> str:
    value = table.get(name)
    if not isinstance(value, str) or not value.strip():
        raise UsageError(f"{place} needs some text for `{name}`.")
    return value.strip()
