"""One student's page on one lesson: what failed and why, and the teacher's marks. No check's source, and no seed."""

from dataclasses import dataclass

from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.pages import render
from mcplings.course.answers import grading_of, read_cells, source_of
from mcplings.course.catalog import TEST_CELL_SUFFIX, Lesson
from mcplings.verdict.report import MARKS, Report
from mcplings.verdict.text import waiting_line


@dataclass(frozen=True)
class Part:
    title: str
    score: float | None
    """None while it waits for the teacher."""
    points: float
    answer: str
    comment: str | None
    report: Report | None
    """None for an answer that the teacher marks."""


def feedback_page(class_: ClassCourse, lesson: Lesson, student: str) -> str:
    result = class_.result(student, lesson.id)
    if result is None:
        raise UsageError(f"{student} has no verdict on {lesson.id}. Run `mcplings grade submitted`.")
    notebook = class_.gradebook.find_submission_notebook(lesson.id, lesson.id, student)
    grades = {grade.name: grade for grade in notebook.grades}
    comments = {comment.name: comment.comment for comment in notebook.comments}
    reports = {each["exercise"]: Report.from_json(each) for each in result["exercises"]}
    titles = {exercise.id: exercise.title for exercise in lesson.exercises}

    parts = []
    for cell in read_cells(class_.folder("autograded", student, lesson.id) / f"{lesson.id}.ipynb"):
        name = grading_of(cell).get("grade_id", "")
        if name in comments and (grade := grades.get(name + TEST_CELL_SUFFIX if name in reports else name)):
            marked = grade.manual_score is not None or grade.auto_score is not None
            title = titles.get(name) or name.replace("_", " ").replace("-", " ").capitalize()
            answer = source_of(cell) if name in reports else cell["metadata"].get("submitted") or ""
            score = grade.score if marked else None
            parts.append(Part(title, score, grade.max_score, answer, comments[name], reports.get(name)))
    penalty = notebook.late_submission_penalty or 0
    return render(
        "feedback.html",
        course=class_.coursedir.course_id,
        lesson=lesson,
        entry=notebook.assignment,
        score=notebook.score - penalty,
        points=notebook.max_score,
        penalty=penalty,
        notes=result["notes"],
        parts=parts,
        marks=MARKS,
        waiting=waiting_line,
    )
