"""What a learner has practised, and which family fits the checks that they miss most."""

from collections import defaultdict
from dataclasses import dataclass

from mcplings.course.catalog import Course
from mcplings.course.families import Family, families_of
from mcplings.course.variants import PRACTICE_ID
from mcplings.progress.store import Attempt


@dataclass(frozen=True)
class Practised:
    family: Family
    passed: list[str]
    tried: list[str]
    """The ids of its variants that are not passed yet."""
    reason: str
    """Why it is the one to practise next. Only one has a reason."""

    def to_json(self) -> dict[str, object]:
        return {"family": self.family.id, "passed": self.passed, "tried": self.tried, "suggested": bool(self.reason)}


def practised(course: Course, attempts: list[Attempt]) -> list[Practised]:
    """A family's misses are those in its lessons and its variants. Passing a new variant wipes them out."""
    if not (families := families_of(course.root)):
        return []
    by_id = {family.id: family for family in families}
    by_lesson = {number: family for family in reversed(families) for number in family.lessons}
    exercises = {exercise.id: exercise for exercise in course.exercises}
    starters: dict[str, str] = {}
    variants: dict[Family, dict[str, bool]] = defaultdict(dict)
    misses: dict[Family, dict[tuple[str, str], str]] = defaultdict(dict)
    latest = None
    for attempt in attempts:
        name = attempt.report.exercise
        if name in exercises:
            family = by_lesson.get(exercises[name].lesson.id.partition("_")[0])
        elif family := by_id.get(named[1]) if (named := PRACTICE_ID.fullmatch(name)) else None:
            if attempt.report.passed and not variants[family].get(name):
                misses[family].clear()
            variants[family][name] = variants[family].get(name, False) or attempt.report.passed
        latest = family or latest
        if family and attempt.report.failures:
            if name not in starters:
                starters[name] = (exercises.get(name) or course.exercise(name)).starter
            if attempt.source != starters[name]:  # Running the starter, or the same answer again, is no miss.
                misses[family] |= {(check.id, attempt.source): check.title for check in attempt.report.failures}

    chosen = max(families, key=lambda family: (len(misses[family]), family == latest))
    if titles := list(misses[chosen].values()):
        times = "once" if len(titles) == 1 else f"{len(titles)} times"
        reason = f"Checks on this subject caught you {times}, most often: {max(titles, key=titles.count)}."
    else:
        reason = "It goes with what you last worked on." if latest else "It comes first in the course."
    return [
        Practised(
            family,
            passed=[name for name, passed in variants[family].items() if passed],
            tried=[name for name, passed in variants[family].items() if not passed],
            reason=reason if family == chosen else "",
        )
        for family in families
    ]
