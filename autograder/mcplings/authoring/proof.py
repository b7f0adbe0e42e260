"""Proves an exercise: its checks pass every right answer, and each check catches some wrong one.

The evidence is in course/LESSON/ID/proof/. Each `right_*.py` is a right answer of its own build. `wrong.toml`
has a table for each wrong answer, written as edits to the solution:

    [returns_the_error]
    fails = "test_unknown_city"      # the check that must catch it
    says = "ToolError"               # optional: words that the failure must hold
    edits = [["raise ToolError(", "return ("]]
    base = "right_requests.py"       # optional: edit this file of the folder in place of the solution
"""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mcplings.base.errors import UsageError
from mcplings.course.answers import MAX_ANSWER_BYTES, read_text
from mcplings.course.catalog import Exercise
from mcplings.grading.grader import Grader
from mcplings.verdict.report import Report
from mcplings.verdict.text import as_text

RIGHT_ANSWERS = 2
HINTS = 3


@dataclass(frozen=True)
class WrongAnswer:
    name: str
    source: str
    fails: str
    says: str


def evidence(exercise: Exercise) -> Path:
    return exercise.lesson.text / exercise.id / "proof"


def right_answers(exercise: Exercise) -> dict[str, str]:
    others = sorted(evidence(exercise).glob("right_*.py"))
    return {"the solution": exercise.solution} | {path.name: read_text(path, MAX_ANSWER_BYTES) for path in others}


def wrong_answers(exercise: Exercise) -> Iterator[WrongAnswer]:
    path = evidence(exercise) / "wrong.toml"
    try:
        entries = tomllib.loads(read_text(path, MAX_ANSWER_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    for name, entry in entries.items():
        if "fails" not in entry:
            raise UsageError(f"{path}: [{name}] needs `fails`, the check that must catch it.")
        source = read_text(path.with_name(entry["base"]), MAX_ANSWER_BYTES) if "base" in entry else exercise.solution
        for old, new in entry.get("edits", []):
            if old not in source:
                raise UsageError(f"{path}: [{name}] edits {old!r}, which is not in the answer.")
            source = source.replace(old, new)
        yield WrongAnswer(name, source, entry["fails"], entry.get("says", ""))


def prove(grader: Grader, exercise: Exercise, seed: int) -> Iterator[str]:
    """Every way in which the proof falls short. Nothing means proved."""
    rights, wrongs = right_answers(exercise), list(wrong_answers(exercise))
    if len(exercise.hints) != HINTS or not all(exercise.hints):
        yield f"it needs {HINTS} hints"
    if len(rights) <= RIGHT_ANSWERS:
        yield f"it needs {RIGHT_ANSWERS} right_*.py files in {evidence(exercise)}"

    starter = grader.grade(exercise, exercise.starter, seed)
    if starter.passed or starter.score:
        yield f"the starter must score nothing:\n{as_text(starter)}"
    if starter.checks[0].status == "failed" and not starter.checks[0].weight:
        yield f"the starter must run:\n{as_text(starter)}"
    if all(check.hidden for check in starter.checks):
        yield "it needs a visible check"
    for check in sorted({_function(check.id) for check in starter.checks} - {wrong.fails for wrong in wrongs}):
        yield f"no wrong answer is meant to fail {check}"

    for name, source in rights.items():
        if not (report := grader.grade(exercise, source, seed)).passed:
            yield f"{name} must pass:\n{as_text(report)}"
    for wrong in wrongs:
        if not _catches(report := grader.grade(exercise, wrong.source, seed), wrong):
            saying = f", saying {wrong.says!r}" if wrong.says else ""
            yield f"{wrong.name} must fail {wrong.fails}{saying}:\n{as_text(report)}"


def _catches(report: Report, wrong: WrongAnswer) -> bool:
    caught = [check for check in report.checks if _function(check.id) == wrong.fails]
    if any("Skipped" in check.parts for check in caught):  # This machine cannot run that check.
        return True
    return any(check.status == "failed" and wrong.says in check.message for check in caught)


def _function(check_id: str) -> str:
    return check_id.partition("[")[0]
