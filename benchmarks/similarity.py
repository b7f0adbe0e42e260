"""How often similar work is reported wrongly, how many copies are found, and what a large class costs.

python benchmarks/similarity.py [DIR...]    # each DIR holds ID/right_*.py; by default, the right answers of the proofs
"""

import ast
import sys
import time
from pathlib import Path
from random import Random

from mcplings.authoring.proof import right_answers
from mcplings.course.catalog import Course, Exercise
from mcplings.course.folders import is_folder
from mcplings.similarity.lessons import comparison_for

STUDENTS = 1000


def disguised(source: str) -> str:
    """With other names and words, no comments, and another layout."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        for field in {ast.Name: ["id"], ast.arg: ["arg"], ast.FunctionDef: ["name"]}.get(type(node), []):
            setattr(node, field, f"my_{getattr(node, field)}")
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
            node.value = "Other words."
    return ast.unparse(tree)


def independent(exercise: Exercise, folders: list[Path]) -> list[str]:
    paths = [path for folder in folders for path in sorted(folder.glob(f"{exercise.id}/right_*"))]
    return [path.read_text("utf-8") for path in paths] if folders else list(right_answers(exercise).values())[1:]


def main(folders: list[Path]) -> None:
    answers, alarms, copies, silent = 0, [], 0, []
    for exercise in Course().exercises:
        comparison = comparison_for(exercise)
        for number, source in enumerate(own := independent(exercise, folders)):
            comparison.add(f"{exercise.id} {number}", source)
        answers += len(own)
        alarms += [(student, found[0]) for student, found in comparison.matches().items()]
        comparison = comparison_for(exercise)
        comparison.add("copy", exercise.solution if is_folder(exercise.solution) else disguised(exercise.solution))
        copies += 1
        silent += [] if comparison.matches() else [exercise.id]
    print(f"False alarms: {len(alarms)} of {answers} right answers.", *alarms, sep="\n")
    print(f"Disguised copies of the reference: {copies - len(silent)} of {copies} found. Not: {', '.join(silent)}")

    exercise, rng = Course().exercise("gateway"), Random(0)
    comparison, bases, began = comparison_for(exercise), list(right_answers(exercise).values()), time.process_time()
    for number in range(STUDENTS):
        own_lines = "".join(f"\nx.a{rng.getrandbits(30)}(y, z).b{rng.getrandbits(30)}()" for _ in range(5))
        comparison.add(f"s{number}", rng.choice(bases) + own_lines)
    found = len(comparison.matches())
    print(
        f"{STUDENTS} near copies: {found} found, {comparison.compared} comparisons, {time.process_time() - began:.1f} s"
    )


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
