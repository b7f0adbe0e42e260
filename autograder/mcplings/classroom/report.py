"""The teacher's page: how the scores fall, which mistakes are commonest, and who is stuck."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from mcplings.classroom.course import ClassCourse
from mcplings.classroom.pages import render
from mcplings.classroom.standing import Standing, points_of, standings
from mcplings.course.catalog import Lesson
from mcplings.verdict.report import CheckResult, Report

BINS = 10
MISTAKES_SHOWN = 10
STUCK_BELOW = 0.5
"""Of the points that the checks give, so that unmarked prose and lateness make nobody look stuck."""


@dataclass(frozen=True)
class Overview:
    lesson: Lesson
    points: float
    standings: list[Standing]

    @property
    def graded(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.reports]

    @property
    def states(self) -> Counter[str]:
        return Counter(standing.state for standing in self.standings)

    @property
    def median(self) -> float:
        return statistics.median(standing.score for standing in self.graded)

    @property
    def histogram(self) -> list[int]:
        """Students in each tenth of the points, and then those who have them all."""
        bins = Counter(min(int(round(each.score * BINS / (self.points or 1), 6)), BINS) for each in self.graded)
        return [bins[number] for number in range(BINS + 1)]

    @property
    def outcomes(self) -> dict[str, Counter[str]]:
        outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        for report in (report for standing in self.graded for report in standing.reports):
            outcomes[report.exercise]["passed" if report.passed else "partly" if report.score else "nothing"] += 1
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
    def first_failure(self) -> tuple[Report, CheckResult] | None:
        weakest = sorted(self.standing.reports, key=lambda report: report.score / (report.points or 1))
        return next(((report, report.failures[0]) for report in weakest if report.failures), None)


def mistakes(overviews: list[Overview]) -> list[Mistake]:
    found: dict[tuple[str, str], Mistake] = {}
    for overview in overviews:
        for standing in overview.graded:
            for report in standing.reports:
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
        for standing in overview.standings:
            score, points = (sum(getattr(each, name) for each in standing.reports) for name in ("score", "points"))
            if score < points * STUCK_BELOW or (standing.state == "missing" and overview.graded):
                troubles[standing.student.id].append(Trouble(overview.lesson, standing))
    return sorted(troubles.values(), key=lambda each: -len(each))


def report_page(class_: ClassCourse, lessons: list[Lesson]) -> str:
    overviews = [Overview(lesson, points_of(class_, lesson), standings(class_, lesson)) for lesson in lessons]
    return render(
        "report.html",
        name=class_.coursedir.course_id,
        overviews=overviews,
        mistakes=mistakes(overviews),
        stuck=stuck(overviews),
    )
