"""`mcplings teach`. The authoring tools are large, so only the commands that use them import them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import click

from mcplings.base.errors import UsageError, unknown
from mcplings.base.files import write_atomically
from mcplings.classroom import collecting, export, handout, returning, sync
from mcplings.classroom.backups import back_up
from mcplings.classroom.course import ClassCourse, require_class
from mcplings.classroom.drawing import draw_for_newcomers
from mcplings.classroom.enrolling import enrol
from mcplings.classroom.exchange import release_to_exchange
from mcplings.classroom.exchange_steps import exchange
from mcplings.classroom.lateness import parse_time
from mcplings.classroom.report import report_page
from mcplings.classroom.roster import Columns, read_roster
from mcplings.classroom.table import as_csv
from mcplings.course.catalog import KIT
from mcplings.course.families import is_family
from mcplings.course.own_variants import families_in
from mcplings.record.facts import DueDate, Extension, HandIn, every, in_utc
from mcplings.record.standing import class_due
from mcplings.verdict.text import printable

NAMES_SHOWN = 10
NONE = "none"
PATH = click.Path(path_type=Path)
lesson_argument = click.argument("name", metavar="LESSON")
lessons_argument = click.argument("names", metavar="[LESSON]...", nargs=-1)


@click.group()
def command() -> None:
    """Run a class. Begin with `mcplings teach init DIR`, and run the rest in that folder."""


def current_class() -> ClassCourse:
    """Open until the command ends, and then backed up."""
    return click.get_current_context().with_resource(_opened())


@contextmanager
def _opened() -> Iterator[ClassCourse]:
    with closing(require_class()) as class_, class_.disk_errors():
        sync.refresh(class_, [])
        yield class_
        back_up(class_)


def student_named(class_: ClassCourse, name: str) -> str:
    students = class_.record.students()
    if not (student := students.find(name)) or student.withdrawn:
        raise unknown("student", name, [each.id for each in students.present])
    return student.id


def make_lesson_of_family(name: str) -> None:
    """If this names a family, and no lesson yet."""
    with closing(require_class()) as class_:
        is_lesson = any((class_.root / folder / name).is_dir() for folder in ("course", "solutions"))
        if not is_lesson and (is_family(class_.root, name) or is_family(KIT, name)):
            from mcplings.classroom import scaffold

            family = scaffold.ensure_family(class_, name)
            scaffold.add_exercise(class_, name, name, family.points, family)


def mention(what: str, students: Sequence[str]) -> None:
    if students:
        more = f" and {len(students) - NAMES_SHOWN} more" if len(students) > NAMES_SHOWN else ""
        click.echo(printable(f"{what} ({len(students)}): {', '.join(students[:NAMES_SHOWN])}{more}"))


def mention_unfinished(grades: list[export.Grade], outcome: str) -> None:
    lesson = grades[0].lesson if grades else ""
    for state in ("needs marking", "not graded"):
        mention(f"{lesson}: {state}, so {outcome}", [each.student.id for each in grades if each.state == state])
    mention(
        f"{lesson}: no time of handing in, so no late penalty", [each.student.id for each in grades if each.untimed]
    )


@command.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--id", "course_id", help="The class's id; by default the folder's name.")
@click.option("--exchange", "shared", type=PATH, help="A folder that you share with your students, as on JupyterHub.")
@click.option("--late-penalty", type=click.FloatRange(0, 100), default=0, help="Per cent lost for each day begun.")
def init(folder: Path, course_id: str | None, shared: Path | None, late_penalty: float) -> None:
    """Make a class's folder, with its own copy of the exercises and a private seed."""
    from mcplings.classroom import scaffold

    with closing(scaffold.make_class(folder, course_id, shared, late_penalty)) as class_:
        sync.refresh(class_, [])  # Formgrader cannot make a gradebook unless the environment has been activated.
    click.echo(f"The class {class_.coursedir.course_id} is in {class_.root}. Keep that folder from your students.")
    click.echo("The kit's own solutions are public: for marks that matter, release a family, or add your own.")
    if "[" in str(class_.root):
        click.echo("Formgrader finds nothing under a path with [ in it. To use it, move the folder.")
    click.echo("Next, in that folder: mcplings teach roster FILE.csv")


@command.command()
@click.argument("file", type=PATH, required=False)
@click.option("--id-column", "id", metavar="HEADING", help="The column that holds each student's id.")
@click.option("--first-name-column", "first_name", metavar="HEADING")
@click.option("--last-name-column", "last_name", metavar="HEADING", help="Or the column of the whole name.")
@click.option("--email-column", "email", metavar="HEADING")
@click.option("--encoding", help="Such as gbk or cp1251, if the file is not Unicode or Western European.")
def roster(file: Path | None, encoding: str | None, **headings: str | None) -> None:
    """Add or update students from a plain, Canvas or Moodle CSV. With no file, print the roster."""
    class_ = current_class()
    if file is None:
        columns = ["id", "last_name", "first_name", "email", "lms_user_id"]
        students = sorted(class_.record.students().present, key=lambda each: (each.last_name, each.first_name))
        click.echo(
            as_csv([columns, *([getattr(each, name) for name in columns] for each in students)]).encode(), nl=False
        )
        return
    read = read_roster(file, Columns(**headings), encoding)
    done = enrol(class_, read.students)
    click.echo(
        f"Read {len(read.students)} students, of whom {len(done.new)} are new. Ids look like {min(done.listed)!r}."
    )
    if not read.encoding.startswith(("utf", "ascii")):
        click.echo(f"The file was read as {read.encoding}. If names look wrong, run this again with --encoding.")
    mention(
        "No names were read. If these columns hold any, give --first-name-column and --last-name-column", read.unread
    )
    mention("Removed before, and now back with their work", done.back)
    mention("New, but with another student's email address or Canvas ID. Is --id-column needed?", done.doubles)
    mention("Not in this file, and kept", done.kept)
    for lesson in class_.course.lessons:
        new = draw_for_newcomers(class_, lesson)
        mention(f"Now have their own task in {lesson.id}. If you posted its zip, post it again", new)


@command.command()
@lesson_argument
@click.argument("when")
@click.option("--student", help="Give this one student an extension.")
def due(name: str, when: str, student: str | None) -> None:
    """Set when a lesson is due: 2027-03-01 (its end), '2027-03-01 17:00', 2027-03-01T17:00+01:00, or none."""
    make_lesson_of_family(name)
    class_ = current_class()
    lesson, time = class_.course.lesson(name), None if when.lower() == NONE else parse_time(when)
    student, stored = student and student_named(class_, student), time and in_utc(time)
    with sync.editing(class_, [lesson]) as record:
        before = class_due(record.facts(lesson.id))
        if student and time and before is None:
            raise UsageError(f"{lesson.id} has no due date to extend. Give the class's first, without --student.")
        record.add((Extension if student else DueDate)(student=student or "", lesson=lesson.id, time=stored))
    if time and stored:
        whose = f" for {student}" if student else ""
        click.echo(f"{lesson.id} is due{whose} {time:%A %Y-%m-%d %H:%M %z} ({stored:%Y-%m-%d %H:%M} UTC).")
    else:
        click.echo(f"{student} has no extension on {lesson.id}." if student else f"{lesson.id} has no due date.")
    if student and stored and before and stored < before:
        click.echo(f"The class's date is later, so that one counts for {student} too: {before:%Y-%m-%d %H:%M} UTC.")
    if not student and stored != before and handout.zip_path(class_, lesson).exists():
        click.echo("The students' copy now says so. Tell those who have theirs already.")


@command.command()
@click.argument("names", metavar="LESSON...", nargs=-1, required=True)
def release(names: tuple[str, ...]) -> None:
    """Make the students' copy of a lesson, as a zip and in the exchange. A family's name makes a lesson of it."""
    from mcplings.authoring.current import authored_course, current_lesson
    from mcplings.classroom.release import generate

    for name in names:
        make_lesson_of_family(name)
        current_lesson(authored_course(require_class().root).lesson(name))
    class_ = current_class()
    for lesson in [class_.course.lesson(name) for name in names]:
        generate(class_, lesson)
        handout.write_zip(class_, lesson)
        for warning in release_to_exchange(class_, lesson) if class_.exchange else []:
            click.echo(printable(f"! {warning}"))
        where = " to the exchange" if class_.exchange else ""
        click.echo(f"Released {lesson.id}{where}. For your LMS: {handout.zip_path(class_, lesson)}")
        if families_in(lesson):
            count = len(class_.record.students().present)
            click.echo(f"It holds a task for each of {count} students. `teach roster` adds those who come later.")


@command.command()
@lesson_argument
@click.argument("archive", metavar="[ZIP]", type=PATH, required=False)
@click.option("--worksheet", type=PATH, help="Moodle's grading worksheet, which says who uploaded and when.")
def collect(name: str, archive: Path | None, worksheet: Path | None) -> int:
    """Bring work in, from the exchange or from an LMS's zip of uploads."""
    class_ = current_class()
    (lesson,) = sync.assigned(class_, (name,))
    found = collecting.collect(class_, lesson, archive, worksheet)
    click.echo(f"Collected {len(found.new)} new submissions of {lesson.id}; {len(found.unchanged)} are unchanged.")
    mention("Nothing from", found.missing)
    mention("Not on the roster", found.strangers)
    mention("Removed from the class, so kept but not graded", found.withdrawn)
    mention("No time of handing in, so no late penalty. Moodle's --worksheet gives times", found.untimed)
    mention("Late work now counts in place of work that was in time; see `teach hand-ins`", found.now_late)
    for problem in found.problems:
        click.echo(printable(f"! {problem}"))
    click.echo("Next: mcplings grade submitted")
    return 1 if found.problems else 0


@command.command()
@lesson_argument
@click.argument("student")
@click.option("--use", metavar="NUMBER", help="Count this hand-in, or `none`, until newer work comes in.")
@click.option("--time", "when", metavar="WHEN", help="Count it as handed in at this time.")
def hand_ins(name: str, student: str, use: str | None, when: str | None) -> None:
    """List all that a student has handed in for a lesson, or choose what counts."""
    class_ = current_class()
    (lesson,) = sync.assigned(class_, (name,))
    sync.refresh(class_, [lesson])
    student = student_named(class_, student)
    if use or when:
        number = collecting.counted_number(class_, lesson, student)
        number = number if use is None else None if use.lower() == NONE else click.INT(use)
        if when and number is None:
            raise UsageError("--time needs a hand-in. Name one with --use NUMBER.")
        collecting.choose(class_, lesson, student, number, in_utc(parse_time(when)) if when else None)
    found = every(HandIn, class_.record.facts(lesson.id, student))
    counts = collecting.counted_number(class_, lesson, student)
    for number, each in enumerate(found, 1):
        time = f"{each.time:%Y-%m-%d %H:%M:%S} UTC" if each.time else "no time"
        remarks = ["counts"] * (number == counts) + ["cannot be read"] * bool(each.error) + ["blank"] * each.blank
        path = class_.record.work(each.folder).relative_to(class_.root)
        click.echo(f"{number:>2}  {time:<23}  {path}  {', '.join(remarks)}".rstrip())
    if counts is None:
        click.echo(f"{student} has no hand-in of {lesson.id}{' that counts' * bool(found)}.")


@command.command()
@lesson_argument
def feedback(name: str) -> None:
    """Write each graded student's page, return it through the exchange, and zip them all for an LMS."""
    class_ = current_class()
    (lesson,) = sync.assigned(class_, (name,))
    path = class_.root / "outbox" / f"{lesson.id}-feedback.zip"
    with class_.locked():
        everyone = returning.write_pages(class_, lesson)
        mention_unfinished(list(map(export.grade_of, everyone)), "no feedback")
        if not (ready := [each for each in everyone if each.state == "graded"]):
            path.unlink(missing_ok=True)
            raise UsageError(f"No submission of {lesson.id} is fully graded yet.")
        returning.write_zip(class_, ready, path)
        if class_.exchange:
            exchange(class_, "ReleaseFeedback", lesson)
    sent = " and to the exchange" if class_.exchange else ""
    click.echo(f"Wrote feedback for {len(ready)} students to feedback/{sent}. For your LMS: {path}")


@command.command("export")
@lessons_argument
@click.option(
    "--format", "kind", type=click.Choice(["plain", *export.LMS, "gradescope"]), default="plain", show_default=True
)
@click.option("--missing-as-zero", is_flag=True, help="Give 0 to those who handed nothing in.")
@click.option("--output", "-o", type=PATH, help="By default, outbox/grades-FORMAT.csv.")
def export_grades(names: tuple[str, ...], kind: str, missing_as_zero: bool, output: Path | None) -> None:
    """Write the grades of some or all released lessons as a CSV; or, for gradescope, one lesson's autograder."""
    class_ = current_class()
    if kind == "gradescope":
        return export_autograder(class_, names, output)
    with class_.locked():
        lessons = sync.assigned(class_, names)
        sync.refresh(class_, lessons)
        students = class_.record.students().present
        grades = [
            [export.grade_of(each, missing_as_zero) for each in sync.each_standing(class_, lesson, students)]
            for lesson in lessons
        ]
    strangers = [each.id for each in students if export.unknown_to(kind, each)]
    if strangers and len(strangers) == len(students):
        raise UsageError("Moodle needs email addresses, and there are none. Add them with `mcplings teach roster`.")
    for lesson_grades in grades:
        mention_unfinished(lesson_grades, "left blank" if kind == "plain" else "left out")
    mention("No email address, so left out", strangers)
    if any(each.enrolled for each in students):
        mention("Not on the roster", [each.id for each in students if not each.enrolled])
    path = output or class_.root / "outbox" / f"grades-{kind}.csv"
    written = export.write(kind, grades, path, [lesson.id for lesson in class_.course.lessons])
    if len(written) > 1:
        click.echo(
            "A blank cell would clear a grade in your LMS, so some scores have a file of their own. Import each."
        )
    for each in written:
        click.echo(f"Wrote {each}")


def export_autograder(class_: ClassCourse, names: tuple[str, ...], output: Path | None) -> None:
    from mcplings.gradescope.bundle import write_bundle

    if len(names) != 1:
        raise UsageError("An autograder is for one lesson, as in: mcplings teach export 02 --format gradescope")
    lesson = class_.course.lesson(names[0])
    if families_in(lesson):
        raise UsageError(f"In {lesson.id} each student has their own task, which only `mcplings grade` can grade.")
    path = output or class_.root / "outbox" / f"{lesson.id}-gradescope.zip"
    write_bundle(lesson, class_.handout(lesson.id), class_.seed, path)
    click.echo(f"Wrote {path}. It holds your hidden checks, so upload it only as Gradescope's autograder.")
    click.echo(f"Give the assignment {sum(each.points for each in lesson.exercises):g} autograder points.")


@command.command()
@lessons_argument
@click.option("--output", "-o", type=PATH, help="By default, report.html in the class's folder.")
def report(names: tuple[str, ...], output: Path | None) -> None:
    """Write one HTML page: scores, the commonest mistakes, and who is stuck."""
    class_ = current_class()
    path = output or class_.root / "report.html"
    write_atomically(path, report_page(class_, sync.assigned(class_, names)).encode(errors="replace"))
    click.echo(f"Wrote {path}")


@command.command()
@click.argument("exercise_id", metavar="ID")
@click.option("--lesson", help="The lesson to add it to, or the id of a new one; by default a new one called ID.")
@click.option("--points", type=click.FloatRange(0, 1000, min_open=True), default=10, show_default=True)
@click.option("--family", help="Give each student their own variant of this family.")
def new_exercise(exercise_id: str, lesson: str | None, points: float, family: str | None) -> None:
    """Add a small working exercise, to edit into your own."""
    from mcplings.classroom import scaffold

    class_ = current_class()
    drawn_from = scaffold.ensure_family(class_, family) if family else None
    for path in scaffold.add_exercise(class_, exercise_id, lesson or exercise_id, points, drawn_from):
        click.echo(path.relative_to(class_.root))
    if family:
        click.echo(f"Next: mcplings teach release {lesson or exercise_id}")
    else:
        click.echo(f"Edit those, and then run: mcplings prove {exercise_id}")


@command.command()
@click.argument("name")
@click.option("--like", default="wrap_service", show_default=True, help="The kit's family to begin from.")
def new_family(name: str, like: str) -> None:
    """Add a working family of exercises, to edit into your own."""
    from mcplings.classroom import scaffold

    class_ = current_class()
    for path in scaffold.add_family(class_, name, like):
        click.echo(path.relative_to(class_.root))
    click.echo(f"Edit those, read one with `mcplings practice {name}`, and then run: mcplings prove {name}")


@command.command()
@lesson_argument
@click.option("--questions", type=PATH, help="A TOML file of [[quiz]] tables. By default, the lesson's lesson.toml.")
@click.option("--points", type=click.FloatRange(0, 1000, min_open=True), help="By default, one for each question.")
def quiz(name: str, questions: Path | None, points: float | None) -> None:
    """Make a lesson's quiz count, as one more exercise. Run it again after you change a question."""
    from mcplings.classroom.quizzes import add_quiz

    exercise = add_quiz(current_class(), name, questions, points)
    click.echo(f"{exercise.id} is worth {exercise.points:g} points. Next: mcplings teach release {exercise.lesson.id}")
    if not questions:
        click.echo("The kit's own questions show their answers in its lessons. For marks that matter, write your own.")


@command.command()
@click.argument("exercise_id", metavar="ID")
def new_check(exercise_id: str) -> None:
    """Add a file of private checks to an exercise."""
    from mcplings.classroom import scaffold

    class_ = current_class()
    path, wrong = (path.relative_to(class_.root) for path in scaffold.add_private_checks(class_, exercise_id))
    click.echo(f"Write the check in {path}, and a wrong answer that it catches in {wrong}.")
    click.echo(f"Then run: mcplings prove {exercise_id}")
