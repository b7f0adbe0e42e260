"""The report's section on similar work: who has any, and the closest pairs side by side."""

from dataclasses import dataclass

from mcplings.classroom.course import ClassCourse
from mcplings.course.catalog import Lesson
from mcplings.record.standing import Standing
from mcplings.similarity.lessons import SimilarWork
from mcplings.similarity.matching import Match

LINES_SHOWN = 400


@dataclass(frozen=True)
class Pair:
    work: SimilarWork
    exercise: str
    student: str
    match: Match

    @property
    def sides(self) -> list[tuple[str, list[tuple[str, bool]]]]:
        """For each: whose it is, and its lines, each with whether a shared run of code begins on it."""
        owners = [self.student, self.match.student]
        sources = [
            self.work.source(owner, self.exercise) if owner else self.work.reference(self.student, self.exercise)
            for owner in owners
        ]
        shown = []
        for owner, source, other in zip(owners, sources, reversed(sources), strict=True):
            shared = self.work.comparisons[self.exercise].shared_lines(source, other)
            lines = enumerate(source.rstrip().expandtabs(4).split("\n")[:LINES_SHOWN], 1)
            shown.append((owner or "the reference answer", [(line, number in shared) for number, line in lines]))
        return shown


def similar_pairs(class_: ClassCourse, lesson: Lesson, standings: list[Standing]) -> list[Pair]:
    """Each student with their first match. Those who are like the reference are like each other, which adds nothing."""
    folders = {each.student.id: class_.record.work(each.hand_in.folder) for each in standings if each.hand_in}
    work = SimilarWork(lesson, folders)
    pairs: dict[object, Pair] = {}
    for exercise, students in work.matches.items():
        for student, (match, *_) in sorted(students.items()):
            pairs.setdefault((exercise, frozenset([student, match.student])), Pair(work, exercise, student, match))
    return list(pairs.values())
