"""Proves a family: each variant can be solved, and an answer to one is of no use for another."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from mcplings.authoring.proof import evidence, prove, right_answers
from mcplings.base.files import write_atomically
from mcplings.course.catalog import Course
from mcplings.course.families import Drawn, Family, family_named, is_family
from mcplings.course.regions import solution_of
from mcplings.course.variants import Variant, practice
from mcplings.grading.grader import Grader
from mcplings.verdict.text import as_text

SEEDS = 50
IN_FULL = 2
"""So many variants also get the proof of an ordinary exercise, which costs as much as ten others."""
MOST_FOR_A_COPY = 0.3
POPULATION = 200
"""So many variants are drawn, and not graded, to see how much they differ and to find others' answers."""
MOST_ALIKE = 0.01
"""The chance that two of them have the same rules."""
MAX_PROBLEMS = 5


def family_behind(root: Path, name: str) -> Family | None:
    """The family of this name, or the one that a class's exercise of this name is drawn from."""
    if is_family(root, name):
        return family_named(root, name)
    entries = (lesson.manifest.get("exercises", {}).get(name, {}) for lesson in Course(root).lessons)
    return next((family_named(root, entry["family"]) for entry in entries if "family" in entry), None)


class FamilyProof:
    def __init__(self, grader: Grader, family: Family, seeds: range) -> None:
        self._grader, self._family, self._seeds = grader, family, seeds
        self._others = [practice(family, seeds.stop + step).drawn for step in range(POPULATION)]
        self.best_copy: float | None = None
        """The largest share of the points that another seed's reference earned."""

    def __str__(self) -> str:
        copies = "" if self.best_copy is None else f"; another seed's reference earns at most {self.best_copy:.0%}"
        return f"{len(self._seeds)} seed{'s' * (len(self._seeds) > 1)}{copies}"

    def problems(self) -> Iterator[str]:
        """The first few ways in which the proof falls short. Nothing means proved."""
        return itertools.islice(self._problems(), MAX_PROBLEMS)

    def right_answers(self) -> Iterator[str]:
        for seed in self._seeds:
            yield from self._rights(self._variant(seed), seed)

    def _problems(self) -> Iterator[str]:
        pairs = [one["rules"] == two["rules"] for one, two in itertools.combinations(self._others, 2)]
        if (alike := sum(pairs) / len(pairs)) > MOST_ALIKE:
            yield f"two variants have the same rules {alike:.0%} of the time, and the limit is {MOST_ALIKE:.0%}"
            return
        if len({tuple(sorted(each["rules"])) for each in self._others}) > 1:
            yield "every variant must have one rule of each kind, so that they are equally hard"
            return
        met: set[str] = set()
        for place, seed in enumerate(self._seeds):
            exercise = self._variant(seed)
            rules = set(map(json.dumps, exercise.drawn["rules"].items()))
            found: Iterator[str]
            if place < IN_FULL:
                found = itertools.chain(prove(self._grader, exercise, seed, right=1), self._each_rule(exercise, seed))
            else:  # The other right answers are tried on each rule that they have not met.
                found = self._rights(exercise, seed, only_reference=rules <= met)
                found = itertools.chain(found, self._starter(exercise, seed))
            met |= rules
            for problem in itertools.chain(found, self._copy(exercise, seed, place)):
                yield f"{exercise.id}: {problem}"

    def _variant(self, seed: int) -> Variant:
        exercise = practice(self._family, seed)
        for path in self._family.folder.glob("proof/*.j2"):
            text = self._family.render(f"proof/{path.name}", exercise.drawn)
            write_atomically(evidence(exercise) / path.stem, text.encode())
        return exercise

    def _rights(self, exercise: Variant, seed: int, only_reference: bool = False) -> Iterator[str]:
        for name, source in itertools.islice(right_answers(exercise).items(), 1 if only_reference else None):
            if not (report := self._grader.grade(exercise, source, seed)).passed:
                yield f"{name} must pass on seed {seed}:\n{as_text(report)}"

    def _starter(self, exercise: Variant, seed: int) -> Iterator[str]:
        if (report := self._grader.grade(exercise, exercise.starter, seed)).score:
            yield f"the starter must score nothing:\n{as_text(report)}"

    def _copy(self, exercise: Variant, seed: int, place: int) -> Iterator[str]:
        """Another's reference, with this variant's names, and on the first few also as it stands."""
        turned = self._others[place % POPULATION :] + self._others
        other = next(each for each in turned if each["rules"] != exercise.drawn["rules"])
        for drawn in [exercise.drawn | {"rules": other["rules"]}, *[other] * (place < IN_FULL)]:
            if (share := self._share(exercise, self._reference(drawn), seed)) >= MOST_FOR_A_COPY:
                rules = f"{other['rules']} earns {share:.0%} where the rules are {exercise.drawn['rules']}"
                yield f"the answer for {rules}. It must earn under {MOST_FOR_A_COPY:.0%}"

    def _each_rule(self, exercise: Variant, seed: int) -> Iterator[str]:
        """An answer that follows all rules but one is the nearest that a classmate's can be."""
        rules = exercise.drawn["rules"]
        for name, own in rules.items():
            others = [each["rules"][name] for each in self._others if each["rules"][name] != own]
            for value in others[:1]:
                source = self._reference(exercise.drawn | {"rules": rules | {name: value}})
                if self._share(exercise, source, seed) >= MOST_FOR_A_COPY:
                    yield f"the answer for {name} = {value!r} must earn under {MOST_FOR_A_COPY:.0%} where it is {own!r}"

    def _share(self, exercise: Variant, source: str, seed: int) -> float:
        share = self._grader.grade(exercise, source, seed).score / (exercise.points or 1)
        self.best_copy = max(self.best_copy or 0, share)
        return share

    def _reference(self, drawn: Drawn) -> str:
        return solution_of(self._family.render("answer.py.j2", drawn))
