"""One student's page on one lesson: what failed and why, and the teacher's marks. No check's source, and no seed."""

import re
from dataclasses import dataclass
from pathlib import Path

from mcplings.batch.handed_in import read_folder
from mcplings.classroom.handout import spelled_out
from mcplings.classroom.pages import render
from mcplings.classroom.written import question_of, written_answers
from mcplings.course.answers import MAX_ANSWER_BYTES
from mcplings.course.catalog import Lesson
from mcplings.record.standing import PartScore, Standing
from mcplings.verdict.report import MARKS, Report
from mcplings.verdict.text import waiting_line

HEADING = re.compile(r"\A\s*#+ +(.+)")


@dataclass(frozen=True)
class Section:
    title: str
    question: str
    """In Markdown."""
    answer: str
    result: PartScore


def feedback_page(course_id: str, lesson: Lesson, standing: Standing, folder: Path) -> str:
    found = read_folder(lesson, folder)
    written, titles = written_answers(lesson, found.notebook), {each.id: each.title for each in lesson.exercises}
    sections, questions = [], 0
    for each in standing.parts:
        name = each.part.name
        if each.read_report:
            sections.append(Section(titles.get(name, name), "", found.answers.get(name, "")[:MAX_ANSWER_BYTES], each))
        else:
            question, questions = question_of(lesson, name), questions + 1
            title = heading[1] if (heading := HEADING.match(question)) else f"Question {questions}"
            answer = (written[name].text or "") if name in written and not written[name].blank else ""
            sections.append(Section(title, HEADING.sub("", question), answer, each))
    return render(
        "feedback.html",
        course=course_id,
        lesson=lesson,
        standing=standing,
        sections=sections,
        costs=costs,
        marks=MARKS,
        waiting=waiting_line,
        spelled_out=spelled_out,
    )


def costs(report: Report) -> list[float]:
    """For each check, its share of the points that were lost. The shares are rounded, and add up."""
    weights = [0 if check.status == "passed" else check.weight for check in report.checks]
    if report.passed:
        return [0] * len(weights)
    if not any(weights):
        weights = [check.status == "failed" for check in report.checks]
    lost, total, so_far, shares = report.points - report.score, sum(weights), 0.0, [0.0]
    for weight in weights:
        so_far += weight
        shares.append(lost if so_far == total else min(lost, round(lost * so_far / total, 1)))
    return [round(after - before, 2) for before, after in zip(shares, shares[1:], strict=False)]
