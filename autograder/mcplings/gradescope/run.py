"""Grades /autograder/submission, and writes /autograder/results/results.json. A fault of ours writes no score."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcplings.base.errors import UsageError
from mcplings.batch.handed_in import read_folder
from mcplings.batch.submission import refusal
from mcplings.course.catalog import Exercise, Lesson
from mcplings.course.check_files import CHECKS, VISIBLE
from mcplings.course.released import ReleasedCourse
from mcplings.gradescope.bundle import SETTINGS
from mcplings.grading.grader import Grader
from mcplings.verdict.report import Report
from mcplings.verdict.text import checks_as_text, printable


class RootGrader(Grader):
    WORKER = "mcplings.gradescope.worker"


def results_of(root: Path) -> dict[str, Any]:
    source = root / "source"
    lesson, settings = ReleasedCourse(source).lessons[0], json.loads((source / SETTINGS).read_bytes())
    handed_in = read_folder(lesson, _notebooks_folder(lesson, root / "submission"))
    if handed_in.error:
        return {"score": 0, "output": printable(handed_in.error), "output_format": "text"}

    def grade(exercise: Exercise, checks: list[Path], seed: int) -> Report:
        answer = handed_in.answers.get(exercise.id)
        refused = refusal(exercise, answer)
        return Report(
            exercise.id, exercise.points, seed, (refused,) if refused else grader.run(checks, answer or "", seed)
        )

    # Checks may read files beside the visible ones as they run, and students have those anyway.
    with tempfile.TemporaryDirectory() as scratch, RootGrader() as grader:
        os.chmod(scratch, 0o755)
        checks = Path(shutil.copytree(source / CHECKS, Path(scratch, CHECKS)))
        for path in [checks, *checks.rglob("*")]:
            path.chmod(0o755 if path == checks or path.is_relative_to(checks / VISIBLE) else 0o700)
        # All that is shown at once is graded first, so that no answer can carry a hidden input into it.
        shown = [grade(each, [checks / VISIBLE / each.visible_checks.name], 0) for each in lesson.exercises]
        scored = [
            grade(each, [Path(scratch, name) for name in settings["checks"][each.id]], settings["seed"])
            for each in lesson.exercises
        ]
    tests = [_test(report, "visible checks", "visible") for report in shown]
    for report in scored:
        tests.append(
            _test(report, "all checks", "after_published") | {"score": report.score, "max_score": report.points}
        )
    notes = printable("\n".join(handed_in.notes))
    return {"tests": tests, "output": notes, "output_format": "text", "stdout_visibility": "hidden"}


def _test(report: Report, title: str, visibility: str) -> dict[str, Any]:
    return {
        "name": f"{report.exercise}: {title}",
        "status": "passed" if report.passed else "failed",
        "output": checks_as_text(report, first_line=2),
        "visibility": visibility,
    }


def _notebooks_folder(lesson: Lesson, submission: Path) -> Path:
    """A zip or a repository may have the notebook further down."""
    found = [path for path in submission.rglob(f"{lesson.id}.ipynb") if path.parent.name != "lessons"]
    return min(found, key=lambda path: len(path.parts)).parent if found else submission


def main(root: Path) -> None:
    if os.geteuid():
        raise UsageError("run_autograder must run as root, as it does on Gradescope, to keep the checks from answers.")
    (root / "results" / "results.json").write_text(json.dumps(results_of(root), indent=1), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
