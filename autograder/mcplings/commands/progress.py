"""`mcplings progress`."""

from collections.abc import Iterator

import click

from mcplings.commands import echo_json, json_option
from mcplings.course.catalog import Lesson
from mcplings.progress.summary import MARKS, Summary, summarize
from mcplings.verdict.text import printable
from mcplings.workspace import Workspace

COLOURS = {"passed": "green", "tried": "yellow", "not started": None}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show what is passed, what is tried and what is next."""
    workspace = Workspace.require()
    summary = summarize(workspace.course, workspace.progress)
    if as_json:
        echo_json(summary.to_json())
        return
    for part in summary.parts:
        click.secho(part.title, bold=True)
        for lesson in part.lessons:
            click.echo("\n".join(_lesson(summary, lesson)))
        click.echo()
    click.echo(printable("\n".join(_totals(summary))))


def _lesson(summary: Summary, lesson: Lesson) -> Iterator[str]:
    quiz = summary.quizzes[lesson.id]
    yield f"  {lesson.id.partition('_')[0]} {lesson.title}" + (f" (quiz: {quiz})" if quiz.answered else "")
    for standing in summary.of(lesson):
        mark = click.style(MARKS[standing.state], fg=COLOURS[standing.state])
        score = f"{standing.score:>4g} of {standing.exercise.points:g}"
        hints = f", hints: {standing.hints}" if standing.hints else ""
        yield f"     {mark} {standing.exercise.id:<22}{standing.state:<12}{score}{hints}"


def _totals(summary: Summary) -> Iterator[str]:
    if summary.missed:
        yield "Missed most often"
        for skill in summary.missed:
            yield f"  {skill.times}× {skill.title} ({skill.exercise.id}, {'fixed' if skill.fixed else 'still open'})"
        yield ""
    passed = f"{len(summary.ids('passed'))} of {len(summary.standings)} exercises passed"
    yield f"{passed}, {summary.score:g} of {summary.points:g} points. Hints used: {summary.hints}."
    if any(standing.exercise.lesson.released for standing in summary.standings):
        yield "This counts only the visible checks, so it is not your grade: your teacher runs more."
    if summary.quiz.answered:
        yield f"Quiz: {summary.quiz}."
    for each in (each for each in summary.practice if each.passed or each.tried):
        still_open = f", and still open: {', '.join(each.tried)}" if each.tried else ""
        yield f"Practice, {each.family.id}: {len(each.passed)} passed{still_open}."
    for path in summary.damaged:
        yield f"A damaged progress file is kept as {path}."
    if summary.next is None:
        yield "You have passed every exercise."
    elif summary.next_is_lesson:
        yield f"Next: read {summary.next_notebook}, then try {summary.next.id}"
    else:
        yield f"Next: {summary.next.id}, in {summary.next_notebook}"
