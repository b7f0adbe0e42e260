"""`mcplings list`."""

import click

from mcplings.commands import echo_json, json_option
from mcplings.study.attempts import current_course


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show the lessons and their exercises."""
    lessons = current_course().lessons
    if as_json:
        entries = [
            {
                "id": lesson.id,
                "title": lesson.title,
                "exercises": [{"id": e.id, "title": e.title, "points": e.points} for e in lesson.exercises],
            }
            for lesson in lessons
        ]
        echo_json({"lessons": entries})
        return
    for lesson in lessons:
        click.secho(f"{lesson.id}: {lesson.title}", bold=True)
        for exercise in lesson.exercises:
            click.echo(f"  {exercise.id:<22}{exercise.points:>3g} points  {exercise.title}")
