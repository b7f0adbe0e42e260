"""`mcplings build`."""

from pathlib import Path

import click

from mcplings.authoring.build import build_exercises, build_lesson, build_solutions
from mcplings.authoring.current import authored_course, course_root, migrate
from mcplings.authoring.stamp import Side
from mcplings.base.errors import UsageError


@click.command()
@click.argument("names", metavar="[LESSON]...", nargs=-1)
@click.option("--run", is_flag=True, help="Run each lesson, even if its code and quiz have not changed.")
@click.option("--keep", type=click.Choice(["text", "notebook"]), help="Which wins where both have changed.")
def command(names: tuple[str, ...], run: bool, keep: Side | None) -> None:
    """For authors: build the notebooks from the text in course/.

    By default, those of every lesson. What you edited in a notebook is taken back into its text.
    """
    root = course_root()
    if root is None:
        raise UsageError(f"{Path.cwd()} is not in a clone or a class. `mcplings teach init DIR` makes a class.")

    def report(paths: list[Path]) -> None:
        for path in paths:
            click.echo(f"Wrote {path.relative_to(root)}")

    course = authored_course(root)
    lessons = [course.lesson(name) for name in names] or course.lessons
    for lesson in lessons:
        report(build_solutions(lesson, keep))
        migrate(lesson)
        report(build_lesson(lesson, keep, run))
    report(build_exercises(root, lessons))
