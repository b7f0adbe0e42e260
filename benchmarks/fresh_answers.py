"""How the checks fare on answers whose author has not seen them: DIR/ID/right_*.py and DIR/ID/wrong_*.py.

Where the answer is a folder, so is each of those.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from mcplings.course.catalog import Course, Exercise
from mcplings.course.folders import pack_folder
from mcplings.grading.grader import Grader

LABELS = ("right", "wrong")


def grade(grader: Grader, exercise: Exercise, path: Path, seed: int) -> dict[str, Any]:
    row = {"answer": f"{exercise.id}/{path.name}", "label": path.name.partition("_")[0]}
    try:
        report = grader.grade(exercise, pack_folder(path) if path.is_dir() else path.read_text("utf-8-sig"), seed)
    except Exception as error:  # With no verdict, a wrong answer is not caught and a right one has not passed.
        return row | {"verdict": "none", "why": f"{type(error).__name__}: {error}"}
    why = next((f"{check.id}\n{check.message}" for check in report.checks if check.status == "failed"), "")
    return row | {"verdict": "passed" if report.passed else "failed", "why": why, "score": report.score}


def summary(rows: list[dict[str, Any]]) -> dict[str, Any]:
    wrong, right = ([row for row in rows if row["label"] == label] for label in ("wrong", "right"))
    missed = [row for row in wrong if row["verdict"] != "failed"]
    return {
        "wrong": len(wrong),
        "caught": len(wrong) - len(missed),
        "missed": missed,
        "no_points": [row for row in wrong if row.get("score") == 0],
        "right": len(right),
        "right_failed": [row for row in right if row["verdict"] != "passed"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--json", action="store_true", help="print the summary, and every verdict, as JSON")
    parser.add_argument("--exercise", metavar="ID", action="append", default=[])
    parser.add_argument("--lesson", metavar="NN", action="append", default=[])
    parser.add_argument("--seed", type=int, default=4711)
    options, course = parser.parse_args(), Course()
    named = [*options.exercise, *(each.id for name in options.lesson for each in course.lesson(name).exercises)]
    present = [path.parent.name for label in LABELS for path in options.folder.glob(f"*/{label}_*")]
    ids = dict.fromkeys(named or sorted(present))
    answers = [
        (course.exercise(name), path)
        for name in ids
        for label in LABELS
        for path in sorted((options.folder / name).glob(f"{label}_*"))
    ]
    if not answers:
        parser.error(f"{options.folder} has no ID/right_*.py or ID/wrong_*.py to grade")
    with Grader() as grader:
        rows = [grade(grader, exercise, path, options.seed) for exercise, path in answers]
    found = summary(rows)
    if options.json:
        print(json.dumps(found | {"seed": options.seed, "answers": rows}, indent=1))
        return
    share = f" ({found['caught'] / found['wrong']:.1%})" if found["wrong"] else ""
    print(f"Wrong answers caught: {found['caught']} of {found['wrong']}{share}, on seed {options.seed}")
    for row in found["missed"]:
        print(f"  missed {row['answer']} {row['why']}".rstrip())
    print(f"Wrong answers whose one mistake cost every point: {len(found['no_points'])}")
    for row in found["no_points"]:
        print(f"  {row['answer']} {row['why'].splitlines()[0]}")
    print(f"Right answers failed: {len(found['right_failed'])} of {found['right']}")
    for row in found["right_failed"]:
        print(f"  {row['answer']}: {row['why']}".replace("\n", "\n    "))


if __name__ == "__main__":
    main()
