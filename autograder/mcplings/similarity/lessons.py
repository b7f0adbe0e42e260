"""Compares all that was handed in for one lesson."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from mcplings.batch.handed_in import read_folder
from mcplings.course.catalog import Exercise, Lesson
from mcplings.course.folders import as_text, is_folder
from mcplings.course.own_variants import OwnLesson, lesson_for
from mcplings.scaffold import project_files
from mcplings.similarity.matching import Comparison, Match


def comparison_for(exercise: Exercise, starters: Iterable[str] = ()) -> Comparison:
    reference, given = "" if exercise.lesson.released else exercise.solution, [exercise.starter, *starters]
    if is_folder(reference):
        given.append(as_text({str(name): text.encode() for name, text in project_files("given").items()}))
    return Comparison(reference, given)


class SimilarWork:
    def __init__(self, lesson: Lesson, folders: Mapping[str, Path]) -> None:
        """`folders` has each student's notebooks. Only fingerprints are kept, so a large class takes little memory."""
        self.lesson, self._folders = lesson, folders
        starters = {(name, each.starter) for student in folders for name, each in self._variants(student).items()}
        self.comparisons = {
            exercise.id: comparison_for(exercise, (starter for name, starter in starters if name == exercise.id))
            for exercise in lesson.exercises
        }
        for student, folder in folders.items():
            own = self._variants(student)
            for name, source in read_folder(lesson, folder).answers.items():
                self.comparisons[name].add(student, source, own[name].solution if name in own else None)
        self.matches = {name: comparison.matches() for name, comparison in self.comparisons.items()}

    def of(self, student: str, exercise: str) -> list[Match]:
        return self.matches.get(exercise, {}).get(student, [])

    def reference(self, student: str, exercise: str) -> str:
        own = self._variants(student)
        return own[exercise].solution if exercise in own else self.comparisons[exercise].reference

    def _variants(self, student: str) -> Mapping[str, Exercise]:
        return own.variants if isinstance(own := lesson_for(self.lesson, student), OwnLesson) else {}

    def source(self, student: str, exercise: str) -> str:
        return read_folder(self.lesson, self._folders[student]).answers.get(exercise, "")
