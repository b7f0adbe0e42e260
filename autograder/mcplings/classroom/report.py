"""The teacher's page: how the scores fall, which mistakes are commonest, who is stuck, and similar work."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from mcplings.classroom.course import ClassCourse
from mcplings.classroom.pages import render
from mcplings.classroom.similar_pairs import similar_pairs
from mcplings.classroom.sync import standings
from mcplings.course.catalog import Lesson
from mcplings.record.standing import PartScore, Standing
from mcplings.verdict.report import CheckResult, Report

BINS = 10
MISTAKES_SHOWN = 10
PAIRS_DRAWN = 100
STUCK_BELOW = 0.5
"""Of the points that are settled, and before any penalty: unmarked prose and lateness make nobody look stuck."""


@dataclass(frozen=True)
class Overview:
    lesson: Lesson
    standings: list[Standing]

    @property
    def points(self) -> float:
        return self.standings[0].points

    @property
    def graded(self) -> list[Standing]:
        """Those that the checks have run on."""
        return [standing for standing in self.standings if standing.grading]

    @property
    def final(self) -> list[float]:
        return [standing.score for standing in self.standings if standing.state == "graded"]

    @property
    def states(self) -> Counter[str]:
        return Counter(standing.state for standing in self.standings)

    @property
    def untimed(self) -> int:
        return sum(each.untimed for each in self.graded)

    @property
    def median(self) -> float:
        return statistics.median(self.final)

    @property
    def histogram(self) -> list[int]:
        """Students in each tenth of the points, and then those who have them all."""
        bins = Counter(min(int(round(score * BINS / (self.points or 1), 6)), BINS) for score in self.final)
        return [bins[number] for number in range(BINS + 1)]

    @property
    def outcomes(self) -> dict[str, Counter[str]]:
        outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        for each in (each for standing in self.graded for each in standing.parts if each.read_report):
            outcomes[each.part.name]["passed" if _is_full(each) else "partly" if each.score else "nothing"] += 1
        return outcomes


@dataclass
class Mistake:
    overview: Overview
    exercise: str
    title: str
    students: set[str] = field(default_factory=set)
    advice: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Trouble:
    lesson: Lesson
    standing: Standing

    @property
    def share(self) -> float:
        settled = [each for each in self.standing.parts if each.score is not None]
        points = sum(each.part.points for each in settled)
        return sum(each.score or 0 for each in settled) / points if points else 1

    @property
    def first_failure(self) -> tuple[Report, CheckResult] | None:
        weakest = sorted(self.standing.parts, key=lambda each: (each.score or 0) / (each.part.points or 1))
        return next(((report, report.failures[0]) for report in _failed(weakest)), None)


def _is_full(result: PartScore) -> bool:
    if result.part.points or not (report := result.report):
        return (result.score or 0) >= result.part.points
    return report.passed


def _failed(parts: Iterable[PartScore]) -> list[Report]:
    """An exercise that the teacher gave full marks for holds no mistake."""
    reports = (each.report for each in parts if not _is_full(each))
    return [report for report in reports if report and report.failures]


def mistakes(overviews: list[Overview]) -> list[Mistake]:
    found: dict[tuple[str, str], Mistake] = {}
    for overview in overviews:
        for standing in overview.graded:
            for report in _failed(standing.parts):
                for check in report.failures:
                    new = Mistake(overview, report.exercise, check.title)
                    mistake = found.setdefault((report.exercise, check.title), new)
                    mistake.students.add(standing.student.id)
                    mistake.advice[check.parts.get("Next", "")] += 1
    return sorted(found.values(), key=lambda mistake: -len(mistake.students))[:MISTAKES_SHOWN]


def stuck(overviews: list[Overview]) -> list[list[Trouble]]:
    """For each student who has any, the lessons missed or failed. Nobody has missed a lesson until some are graded."""
    troubles = defaultdict(list)
    for overview in overviews:
        begun = bool(overview.graded)
        for trouble in (Trouble(overview.lesson, standing) for standing in overview.standings):
            if (trouble.standing.grading and trouble.share < STUCK_BELOW) or (
                trouble.standing.state == "missing" and begun
            ):
                troubles[trouble.standing.student.id].append(trouble)
    return sorted(troubles.values(), key=lambda each: (-len(each), sum(_share_or_none(one) for one in each)))


def _share_or_none(trouble: Trouble) -> float:
    return trouble.share if trouble.standing.grading else -1


def report_page(class_: ClassCourse, lessons: list[Lesson]) -> str:
    overviews = [Overview(lesson, standings(class_, lesson)) for lesson in lessons]
    pairs = [pair for each in overviews for pair in similar_pairs(class_, each.lesson, each.standings)]
    return render(
        "report.html",
        name=class_.coursedir.course_id,
        overviews=overviews,
        mistakes=mistakes(overviews),
        stuck=stuck(overviews),
        pairs=sorted(pairs, key=lambda pair: -pair.match.share),
        pairs_drawn=PAIRS_DRAWN,
    )
