"""Proves an exercise: its checks pass every right answer, and each check catches some wrong one.

The evidence is in course/LESSON/ID/proof/. Each `right_*.py` is a right answer of its own build. `wrong.toml`
has a table for each wrong answer, written as edits to the solution:

    [returns_the_error]
    fails = "test_unknown_city"      # the check that must catch it
    kind = "crash"                   # optional: the kind of the failure
    tag = "raise_the_error"          # optional: the tag of a message that it must hold
    says = "KeyError"                # optional: words that it must hold
    edits = [["raise ToolError(", "return ("]]
    base = "right_requests.py"       # optional: edit this file of the folder in place of the solution
"""

import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mcplings.authoring.trace import gaps
from mcplings.base.errors import UsageError, unknown
from mcplings.course.answers import MAX_ANSWER_BYTES, read_text
from mcplings.course.catalog import Exercise
from mcplings.grading.grader import Grader
from mcplings.verdict.report import CheckResult
from mcplings.verdict.text import as_text

RIGHT_ANSWERS = 2
HINTS = 3
DETAILS = ("kind", "tag", "says")
KEYS = {"fails", "base", "edits", *DETAILS}


@dataclass(frozen=True)
class WrongAnswer:
    name: str
    source: str
    fails: str
    kind: str = ""
    tag: str = ""
    says: str = ""

    def is_caught_by(self, check: CheckResult) -> bool:
        as_meant = self.kind in ("", check.kind) and self.tag in ("", *check.tags) and self.says in check.message
        return check.status == "failed" and as_meant

    @property
    def demand(self) -> str:
        details = "".join(f", {key} = {getattr(self, key)!r}" for key in DETAILS if getattr(self, key))
        return f"{self.name} must fail {self.fails}{details}"


class NotProvedHere(str):
    """A gap in a proof that is this machine's, and not the author's: it cannot run a check."""


def evidence(exercise: Exercise) -> Path:
    return exercise.lesson.text / exercise.id / "proof"


def right_answers(exercise: Exercise) -> dict[str, str]:
    others = sorted([*evidence(exercise).glob("right_*.py"), *evidence(exercise).glob("right_*.txt")])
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
        for key in entry.keys() - KEYS:  # A misspelt one would prove less than it seems to.
            raise UsageError(f"{path}: [{name}]: {unknown('key', key, KEYS)}")
        source = read_text(path.with_name(entry["base"]), MAX_ANSWER_BYTES) if "base" in entry else exercise.solution
        for old, new in entry.get("edits", []):
            if old not in source:
                raise UsageError(f"{path}: [{name}] edits {old!r}, which is not in the answer.")
            source = source.replace(old, new)
        yield WrongAnswer(name, source, entry["fails"], **{key: entry[key] for key in DETAILS if key in entry})


def prove(grader: Grader, exercise: Exercise, seed: int, right: int = RIGHT_ANSWERS) -> Iterator[str]:
    """Every way in which the proof falls short. Nothing means proved."""
    rights, wrongs = right_answers(exercise), list(wrong_answers(exercise))
    if len(exercise.hints) != HINTS or not all(exercise.hints):
        yield f"it needs {HINTS} hints"
    if len(rights) <= right:
        yield f"it needs {right} right_*.py files in {evidence(exercise)}"

    starter = grader.grade(exercise, exercise.starter, seed)
    if starter.passed or starter.score:
        yield f"the starter must score nothing:\n{as_text(starter)}"
    if starter.checks[0].status == "failed" and not starter.checks[0].weight:
        yield f"the starter must run:\n{as_text(starter)}"
    if all(check.hidden for check in starter.checks):
        yield "it needs a visible check"
    for check in sorted({_function(check.id) for check in starter.checks} - {wrong.fails for wrong in wrongs}):
        yield f"no wrong answer is meant to fail {check}"

    yield from gaps(exercise, _functions(starter.checks))

    if exercise.visible_checks.exists():
        sent = {check.id for check in grader.run([exercise.visible_checks], "", seed)}
        for check in sorted(sent - {check.id for check in starter.checks if not check.hidden}):
            yield f"{check} goes to students: mark it visible=True, and name it in {exercise.checks[0]}"

    not_run: dict[str, str] = {}
    for name, source in rights.items():
        if not (report := grader.grade(exercise, source, seed)).passed:
            yield f"{name} must pass:\n{as_text(report)}"
        not_run |= _not_run(report.checks)
    for wrong in wrongs:
        report = grader.grade(exercise, wrong.source, seed, only=wrong.fails)
        aimed_at = [check for check in report.checks if _function(check.id) == wrong.fails]
        if not any(map(wrong.is_caught_by, aimed_at)):
            not_run |= _not_run(aimed_at)
            if not _not_run(aimed_at):
                found = "".join(f"\n{each.id}: kind {each.kind!r}, tags {each.tags}" for each in report.failures)
                yield f"{wrong.demand}:\n{as_text(report)}{found}"
    for check, reason in not_run.items():
        yield NotProvedHere(f"{check} is not proved here, since it was skipped: {reason}")


def prove_trace(grader: Grader, exercise: Exercise, seed: int) -> Iterator[str]:
    """Only the part of the proof that holds the task to the checks."""
    return gaps(exercise, _functions(grader.grade(exercise, "", seed).checks))


def prove_right_answers(grader: Grader, exercise: Exercise, seeds: range) -> Iterator[str]:
    """Only that the right answers pass, on each of these seeds. Gives the first failure of each."""
    for name, source in right_answers(exercise).items():
        for seed in seeds:
            if not (report := grader.grade(exercise, source, seed)).passed:
                yield f"{name} must pass on seed {seed}:\n{as_text(report)}"
                break


def _functions(checks: Iterable[CheckResult]) -> list[str]:
    return list(dict.fromkeys(_function(check.id) for check in checks))


def _not_run(checks: Iterable[CheckResult]) -> dict[str, str]:
    return {check.id: " ".join(check.parts.values()) for check in checks if check.kind == "unavailable"}


def _function(check_id: str) -> str:
    return check_id.partition("[")[0]
