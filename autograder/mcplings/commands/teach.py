"""`mcplings teach`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from mcplings.authoring.current import authored_course, current_lesson
from mcplings.base.errors import UsageError, unknown
from mcplings.base.files import write_atomically
from mcplings.classroom import cycle, export, lateness, scaffold, uploads
from mcplings.classroom.course import ClassCourse, require_class
from mcplings.classroom.report import report_page
from mcplings.classroom.roster import read_roster
from mcplings.classroom.standing import Standing, assigned, points_of, standings
from mcplings.classroom.table import as_csv
from mcplings.verdict.text import printable

NAMES_SHOWN = 10
PATH = click.Path(path_type=Path)
lesson_argument = click.argument("name", metavar="LESSON")
lessons_argument = click.argument("names", metavar="[LESSON]...", nargs=-1)


@click.group()
def command() -> None:
    """Run a class. Begin with `mcplings teach init DIR`, and run the rest in that folder."""


def current_class() -> ClassCourse:
    class_ = require_class()
    click.get_current_context().call_on_close(class_.close)
    return class_


def mention(what: str, students: Sequence[str]) -> None:
    if students:
        more = f" and {len(students) - NAMES_SHOWN} more" if len(students) > NAMES_SHOWN else ""
        click.echo(printable(f"{what} ({len(students)}): {', '.join(students[:NAMES_SHOWN])}{more}"))


def mention_unfinished(lesson_id: str, everyone: list[Standing], outcome: str) -> None:
    for state in ("needs marking", "not graded"):
        mention(f"{lesson_id}: {state}, so {outcome}", [each.student.id for each in everyone if each.state == state])


@command.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--id", "course_id", help="The class's id; by default the folder's name.")
@click.option("--exchange", type=PATH, help="A folder that you share with your students, as on JupyterHub.")
@click.option("--late-penalty", type=click.FloatRange(0, 100), default=0, help="Per cent lost for each day begun.")
def init(folder: Path, course_id: str | None, exchange: Path | None, late_penalty: float) -> None:
    """Make a class's folder, with its own copy of the exercises and a private seed."""
    class_ = scaffold.make_class(folder, course_id, exchange, late_penalty)
    class_.gradebook.close()  # Formgrader cannot make one unless the environment has been activated.
    click.echo(f"The class {class_.coursedir.course_id} is in {class_.root}. Keep that folder from your students.")
    click.echo("The kit's own solutions are public: for marks that matter, add exercises of your own.")
    click.echo("Next, in that folder: mcplings teach roster FILE.csv")


@command.command()
@click.argument("file", type=PATH, required=False)
@click.option("--id-column", help="The heading of the column that holds each student's id.")
@click.option("--encoding", help="Such as gbk or cp1251, if the file is not Unicode or Western European.")
def roster(file: Path | None, id_column: str | None, encoding: str | None) -> None:
    """Add or update students from a plain, Canvas or Moodle CSV. With no file, print the roster."""
    gradebook = current_class().gradebook
    if file is None:
        columns = ["id", "last_name", "first_name", "email", "lms_user_id"]
        rows = [[getattr(student, name) for name in columns] for student in gradebook.students]
        click.echo(as_csv([columns, *rows]).encode(), nl=False)
        return
    read, before = read_roster(file, id_column, encoding), {student.id for student in gradebook.students}
    for student in read.students:
        details = {name: value for name, value in asdict(student).items() if value and name != "id"}
        gradebook.update_or_create_student(student.id, **details)
    listed = {student.id for student in read.students}
    click.echo(f"Read {len(listed)} students, of whom {len(listed - before)} are new. Ids look like {min(listed)!r}.")
    if not read.encoding.startswith(("utf", "ascii")):
        click.echo(f"The file was read as {read.encoding}. If names look wrong, run this again with --encoding.")
    mention("Not in this file, and kept", sorted(before - listed))


@command.command()
@lesson_argument
@click.argument("when")
@click.option("--student", help="Give this one student another date.")
def due(name: str, when: str, student: str | None) -> None:
    """Set when a lesson is due: 2027-03-01 (its end), '2027-03-01 17:00' or 2027-03-01T17:00+01:00."""
    class_ = current_class()
    lesson, time = class_.course.lesson(name), lateness.parse_due(when)
    if student and student not in (known := [each.id for each in class_.gradebook.students]):
        raise unknown("student", student, known)
    class_.gradebook.update_or_create_assignment(lesson.id)
    lateness.set_due(class_, lesson.id, time, student)
    whose = f" for {student}" if student else ""
    click.echo(
        f"{lesson.id} is due{whose} {time:%A %Y-%m-%d %H:%M %z} ({lateness.as_stored(time):%Y-%m-%d %H:%M} UTC)."
    )


@command.command()
@click.argument("names", metavar="LESSON...", nargs=-1, required=True)
def release(names: tuple[str, ...]) -> None:
    """Make the students' copy of a lesson, as a zip and in the exchange."""
    for name in names:
        current_lesson(authored_course(require_class().root).lesson(name))
    class_ = current_class()
    for lesson in [class_.course.lesson(name) for name in names]:
        path = cycle.release(class_, lesson)
        click.echo(f"Released {lesson.id}{' to the exchange' if class_.exchange else ''}. For your LMS: {path}")


@command.command()
@lesson_argument
@click.argument("archive", metavar="[ZIP]", type=PATH, required=False)
@click.option("--worksheet", type=PATH, help="Moodle's grading worksheet, which says who uploaded and when.")
def collect(name: str, archive: Path | None, worksheet: Path | None) -> int:
    """Bring work into submitted/, from the exchange or from an LMS's zip of uploads."""
    class_ = current_class()
    (lesson,) = assigned(class_, (name,))
    if worksheet and not archive:
        raise UsageError("--worksheet goes with Moodle's zip of uploads. Name that after the lesson.")
    found = uploads.collect_zip(class_, lesson.id, archive, worksheet) if archive else cycle.collect(class_, lesson)
    click.echo(f"Collected {len(found.new)} new submissions of {lesson.id}; {len(found.unchanged)} are unchanged.")
    everyone = standings(class_, lesson)
    mention("Nothing from", [each.student.id for each in everyone if each.state == "missing"])
    enrolled = {student.id for student in class_.gradebook.students}
    mention("Not on the roster", [student for student in found.new if enrolled and student not in enrolled])
    for problem in found.problems:
        click.echo(printable(f"! {problem}"))
    click.echo("Next: mcplings grade submitted")
    return 1 if found.problems else 0


@command.command()
@lesson_argument
def feedback(name: str) -> None:
    """Write each graded student's page, return it through the exchange, and zip them all for an LMS."""
    class_ = current_class()
    (lesson,) = assigned(class_, (name,))
    everyone = standings(class_, lesson)
    ready = [each.student.id for each in everyone if each.state == "graded"]
    mention_unfinished(lesson.id, everyone, "no feedback")
    if not ready:
        raise UsageError(f"No submission of {lesson.id} is fully graded yet.")
    cycle.give_feedback(class_, lesson, ready)
    path = class_.root / "outbox" / f"{lesson.id}-feedback.zip"
    uploads.write_feedback_zip(class_, lesson.id, ready, path)
    sent = " and to the exchange" if class_.exchange else ""
    click.echo(f"Wrote feedback for {len(ready)} students to feedback/{sent}. For your LMS: {path}")


@command.command("export")
@lessons_argument
@click.option("--format", "kind", type=click.Choice(list(export.FORMATS)), default="plain", show_default=True)
@click.option("--missing-as-zero", is_flag=True, help="Give 0, not a blank, to those who handed nothing in.")
@click.option("--output", "-o", type=PATH, help="By default, outbox/grades-FORMAT.csv.")
def export_grades(names: tuple[str, ...], kind: str, missing_as_zero: bool, output: Path | None) -> None:
    """Write the grades of some or all released lessons as a CSV."""
    class_ = current_class()
    columns = [
        export.Column(lesson.id, points_of(class_, lesson), standings(class_, lesson), missing_as_zero)
        for lesson in assigned(class_, names)
    ]
    strangers = [each.student.id for each in columns[0].standings if export.unknown_to(kind, each)]
    if strangers and len(strangers) == len(columns[0].standings):
        raise UsageError("Moodle needs email addresses, and there are none. Add them with `mcplings teach roster`.")
    path = output or class_.root / "outbox" / f"grades-{kind}.csv"
    # Without the mark at its start, Excel takes a file for the local code page.
    write_atomically(path, as_csv(export.FORMATS[kind](columns)).encode("utf-8-sig" if kind == "plain" else "utf-8"))
    for column in columns:
        mention_unfinished(column.lesson, column.standings, "left blank")
    mention("No email address, so left out", strangers)
    click.echo(f"Wrote {path}")


@command.command()
@lessons_argument
@click.option("--output", "-o", type=PATH, help="By default, report.html in the class's folder.")
def report(names: tuple[str, ...], output: Path | None) -> None:
    """Write one HTML page: scores, the commonest mistakes, and who is stuck."""
    class_ = current_class()
    path = output or class_.root / "report.html"
    write_atomically(path, report_page(class_, assigned(class_, names)).encode())
    click.echo(f"Wrote {path}")


@command.command()
@click.argument("exercise_id", metavar="ID")
@click.option("--lesson", help="The lesson to add it to, or the id of a new one; by default a new one called ID.")
@click.option("--points", type=click.FloatRange(0, 1000, min_open=True), default=10, show_default=True)
def new_exercise(exercise_id: str, lesson: str | None, points: float) -> None:
    """Add a small working exercise, to edit into your own."""
    class_ = current_class()
    for path in scaffold.add_exercise(class_, exercise_id, lesson or exercise_id, points):
        click.echo(path.relative_to(class_.root))
    click.echo(f"Edit those, and then run: mcplings prove {exercise_id}")


@command.command()
@click.argument("exercise_id", metavar="ID")
def new_check(exercise_id: str) -> None:
    """Add a file of private checks to an exercise."""
    class_ = current_class()
    path, wrong = (path.relative_to(class_.root) for path in scaffold.add_private_checks(class_, exercise_id))
    click.echo(f"Write the check in {path}, and a wrong answer that it catches in {wrong}.")
    click.echo(f"Then run: mcplings prove {exercise_id}")
