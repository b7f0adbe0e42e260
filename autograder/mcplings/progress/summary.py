"""Where a learner stands in the course: the one reading of the database that every view shows."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from mcplings.course.catalog import Course, Exercise, Lesson
from mcplings.course.parts import Part, parts_of
from mcplings.progress.practice import Practised, practised
from mcplings.progress.store import Attempt, Progress, QuizAnswer
from mcplings.verdict.report import whole

State = Literal["passed", "tried", "not started"]
MARKS: dict[State, str] = {"passed": "✓", "tried": "◐", "not started": "○"}
SKILLS_SHOWN = 5


@dataclass(frozen=True)
class Standing:
    exercise: Exercise
    state: State
    score: float
    """The best so far."""
    attempts: int
    hints: int


@dataclass(frozen=True)
class QuizResult:
    questions: int
    answered: int
    right: int
    """At the first try, since the explanations then give the answer away."""

    def __str__(self) -> str:
        left = self.questions - self.answered
        return f"{self.right} of {self.answered} right first time" + (f", {left} to go" if left else "")


@dataclass(frozen=True)
class MissedSkill:
    title: str
    """The check's. Exercises that share a check share its count."""
    times: int
    exercise: Exercise
    """Where it is still missed or, if it is fixed, where it was last."""
    fixed: bool


@dataclass(frozen=True)
class Summary:
    parts: list[Part]
    standings: list[Standing]
    quizzes: dict[str, QuizResult]
    """By lesson id."""
    missed: list[MissedSkill]
    next: Exercise | None
    damaged: list[Path]
    """Progress files that were set aside."""
    practice: list[Practised]

    @property
    def score(self) -> float:
        return whole(round(sum(standing.score for standing in self.standings), 1))

    @property
    def points(self) -> float:
        return sum(standing.exercise.points for standing in self.standings)

    @property
    def hints(self) -> int:
        return sum(standing.hints for standing in self.standings)

    @property
    def quiz(self) -> QuizResult:
        results = self.quizzes.values()
        return QuizResult(
            sum(each.questions for each in results),
            sum(each.answered for each in results),
            sum(each.right for each in results),
        )

    @property
    def is_newcomer(self) -> bool:
        return not self.ids("passed") and not self.ids("tried")

    @property
    def next_is_lesson(self) -> bool:
        """Whether nothing shows that the next exercise's lesson has been read."""
        if self.next is None or self.quizzes[self.next.lesson.id].answered:
            return False
        return all(standing.state == "not started" for standing in self.of(self.next.lesson))

    @property
    def next_notebook(self) -> str | None:
        if self.next is None:
            return None
        return self.next.lesson.lesson_notebook if self.next_is_lesson else self.next.lesson.exercise_notebook

    def of(self, *lessons: Lesson) -> list[Standing]:
        return [standing for standing in self.standings if standing.exercise.lesson in lessons]

    def ids(self, state: State) -> list[str]:
        return [standing.exercise.id for standing in self.standings if standing.state == state]

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.ids("passed"),
            "tried": self.ids("tried"),
            "next": self.next.id if self.next else None,
            "next_notebook": self.next_notebook,
            "score": self.score,
            "points": self.points,
            "hints": self.hints,
            "exercises": [
                {
                    "id": standing.exercise.id,
                    "lesson": standing.exercise.lesson.id,
                    "status": standing.state,
                    "score": whole(standing.score),
                    "points": standing.exercise.points,
                    "attempts": standing.attempts,
                    "hints": standing.hints,
                }
                for standing in self.standings
            ],
            "quizzes": [{"lesson": lesson, **asdict(result)} for lesson, result in self.quizzes.items()],
            "missed": [
                {"check": skill.title, "times": skill.times, "exercise": skill.exercise.id, "mended": skill.fixed}
                for skill in self.missed
            ],
            "practice": [each.to_json() for each in self.practice],
            "damaged": list(map(str, self.damaged)),
        }


def summarize(course: Course, progress: Progress) -> Summary:
    """Records of exercises and questions that the course no longer has stay in the file, and are not shown."""
    exercises = {exercise.id: exercise for exercise in course.exercises}
    recorded = progress.attempts()
    attempts = [attempt for attempt in recorded if attempt.report.exercise in exercises]
    hints, answers = progress.hints_shown(), progress.quiz_answers()
    standings = [_standing(exercise, attempts, hints.get(name, 0)) for name, exercise in exercises.items()]
    return Summary(
        parts=parts_of(course),
        standings=standings,
        quizzes={lesson.id: _quiz_result(lesson, answers) for lesson in course.lessons},
        missed=_missed_skills(exercises, attempts)[:SKILLS_SHOWN],
        next=_next(standings, exercises[attempts[-1].report.exercise] if attempts else None),
        damaged=progress.damaged_copies(),
        practice=practised(course, recorded),
    )


def _standing(exercise: Exercise, attempts: list[Attempt], hints: int) -> Standing:
    reports = [attempt.report for attempt in attempts if attempt.report.exercise == exercise.id]
    state: State = "passed" if any(each.passed for each in reports) else "tried" if reports else "not started"
    # As a share, since an older kit may have given the exercise other points.
    share = max((report.score / report.points for report in reports if report.points), default=0)
    return Standing(exercise, state, round(share * exercise.points, 1), len(reports), hints)


def _next(standings: list[Standing], latest: Exercise | None) -> Exercise | None:
    """From the lesson last worked on, so that an exercise left behind comes round only at the end."""
    left = [standing.exercise for standing in standings if standing.state != "passed"]
    onward = [exercise for exercise in left if latest and exercise.lesson.id >= latest.lesson.id]
    return next(iter(onward or left), None)


def _quiz_result(lesson: Lesson, answers: list[QuizAnswer]) -> QuizResult:
    questions = {f"{lesson.id}/{entry['id']}" for entry in lesson.manifest.get("quiz", ())}
    first = {answer.question: answer.correct for answer in reversed(answers) if answer.question in questions}
    return QuizResult(len(questions), len(first), sum(first.values()))


def _missed_skills(exercises: dict[str, Exercise], attempts: list[Attempt]) -> list[MissedSkill]:
    """Most often missed first. Running the starter, or the same answer again, is no miss."""
    starters = {name: exercises[name].starter for name in {attempt.report.exercise for attempt in attempts}}
    misses: dict[str, set[tuple[str, str]]] = defaultdict(set)
    fixed: dict[str, dict[str, bool]] = defaultdict(dict)
    for attempt in attempts:
        name = attempt.report.exercise
        for check in attempt.report.checks if attempt.source != starters[name] else ():
            if check.status == "failed":
                misses[check.title].add((name, attempt.source))
                fixed[check.title][name] = False
            elif check.status == "passed" and name in fixed[check.title]:
                fixed[check.title][name] = True
    skills = []
    for title, answers in misses.items():
        name, is_fixed = min(reversed(fixed[title].items()), key=lambda place: place[1])
        skills.append(MissedSkill(title, len(answers), exercises[name], is_fixed))
    return sorted(skills, key=lambda skill: (-skill.times, skill.fixed))
