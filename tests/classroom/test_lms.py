"""Uploads come in from Canvas and Moodle, and feedback and grades go back."""

import csv
import shutil
import zipfile
from datetime import UTC, datetime

import nbformat
import pytest
from classroom.school import (
    INTEGERS,
    LESSON,
    PARTLY,
    answered,
    collect,
    edit,
    enrol,
    exported,
    grade,
    grades,
    hand_in,
    scores,
    teach,
    zipped,
)
from mcplings.base.errors import UsageError

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section
"One, Student",501,,s1,A
"=1+1, Student",502,,s2,A
"Three, Student",503,,s3,A
"Four, Student",504,,s4,A
"""
MOODLE = """First name,Last name,ID number,Email address
Học,Sinh,,s1@example.edu
Same,Name,,s2@example.edu
Same,Name,,s3@example.edu
"""
WORKSHEET = """Identifier,Full name,Email address,Last modified (submission)
Participant 71,Học Sinh,s1@example.edu,"Monday, 1 March 2027, 5:30 PM"
Participant 72,Same Name,s3@example.edu,-
"""


def submitted(class_):
    return sorted(
        path.relative_to(class_.root / "submitted").as_posix() for path in class_.root.glob("submitted/**/*.ipynb")
    )


def feedback(class_):
    teach(class_, "feedback", "01")
    with zipfile.ZipFile(class_.root / "outbox" / f"{LESSON}-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas(class_, grader):
    enrol(class_, CANVAS)
    files = {
        f"onestudent_501_9001_{LESSON}-1.ipynb": answered(class_),
        "11student_LATE_502_9002_all.zip": zipped(
            {"x/a.ipynb": answered(class_, INTEGERS), "x/.ipynb_checkpoints/a.ipynb": ""}
        ),
        "threestudent_503_9003_cut_short.ipynb": "{",
        "fourstudent_504_9004_print.pdf": "",
        f"stranger_600_9005_{LESSON}.ipynb": "",
        "__MACOSX/._onestudent_501_9001_x.ipynb": "",
    }
    said = collect(class_, files, status=1)
    assert "no Canvas ID 600" in said and "s4 cannot be graded: it holds no notebook" in said
    assert submitted(class_) == [
        f"s1/{LESSON}/{LESSON}-1.ipynb",
        f"s2/{LESSON}/a.ipynb",
        f"s3/{LESSON}/cut_short.ipynb",
    ]
    grade(class_, grader)
    assert exported(class_, "--format=canvas", "--missing-as-zero") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", LESSON],
        ["Points Possible", "", "", "", "", "25"],
        ["One, Student", "501", "", "s1", "", "20"],
        ["'=1+1, Student", "502", "", "s2", "", f"{PARTLY}"],
    ]
    returned = feedback(class_)
    assert list(returned) == ["onestudent_501_9001_feedback.ipynb", "11student_LATE_502_9002_feedback.ipynb"]
    assert "20 of 25 points" in nbformat.reads(next(iter(returned.values())), 4).cells[0].outputs[0].data["text/html"]
    with pytest.raises(UsageError, match="Moodle needs email addresses"):
        teach(class_, "export", "--format=moodle")
    enrol(class_, "id,name\nlatecomer,Five\n")
    assert ["Five", "", "", "latecomer", "", "0"] in exported(class_, "--format=canvas", "--missing-as-zero")


def test_moodle(class_, grader):
    enrol(class_, MOODLE)
    files = {
        "Học Sinh_71_assignsubmission_file/a.ipynb": answered(class_),
        "Same Name_72_assignsubmission_file_/b.ipynb": answered(class_),
    }
    assert "s2@example.edu and s3@example.edu have that name" in collect(class_, files, status=1)
    assert {status for status, _ in scores(class_).values()} == {"not graded"}, "neither namesake is missing"
    (class_.root / "worksheet.csv").write_text(WORKSHEET, encoding="utf-8-sig")
    assert "s3@example.edu has no time in the" in collect(class_, files, "--worksheet", "worksheet.csv", status=1)
    grade(class_, grader)
    uploaded = datetime(2027, 3, 1, 17, 30).astimezone(UTC)
    assert grades(class_)["s1@example.edu"]["submitted_utc"] == f"{uploaded:%Y-%m-%d %H:%M:%S}"
    hand_in(class_, "stranger", "{")
    assert exported(class_, "--format=moodle") == [
        ["First name", "Last name", "Email address", LESSON],
        ["Học", "Sinh", "s1@example.edu", "20"],
        ["Same", "Name", "s3@example.edu", "20"],
    ]
    assert exported(class_, "--format=moodle", "--missing-as-zero")[2][-1] == "0"
    assert "Same Name_72_assignsubmission_file_feedback.html" in feedback(class_)


def test_collecting_again_keeps_what_it_replaces_and_no_path_leads_out(class_):
    enrol(class_, "id\ns1\ns2\n")
    collect(class_, {"s1/work.ipynb": "first", "s2.ipynb": "same", "/s1/deep/work.ipynb": "other"})
    said = collect(class_, {"s1/work.ipynb": "second", "s2.ipynb": "same", "s1/../../../out.ipynb": ""})
    assert "1 new submissions" in said and "1 are unchanged" in said
    assert (class_.folder("submitted", "s1", LESSON) / "work.ipynb").read_text("utf-8") == "second"
    assert {path.read_text("utf-8") for path in class_.root.glob("replaced/s1/*/1/*.ipynb")} == {"first", "other"}
    assert not list(class_.root.parent.rglob("out.ipynb"))


def worksheet(class_, participant, time):
    text = f"Identifier,Email address,Last modified (submission)\nParticipant {participant},s1@example.edu,{time}\n"
    (class_.root / "worksheet.csv").write_text(text, encoding="utf-8")
    return "--worksheet", "worksheet.csv"


def test_a_time_is_never_erased_and_its_lack_is_never_silent(class_, grader):
    enrol(class_, MOODLE)
    teach(class_, "due", "01", "2026-03-01")
    files = {"Học Sinh_71_assignsubmission_file/a.ipynb": answered(class_)}
    assert "no late penalty. Moodle's --worksheet gives times (1)" in collect(class_, files)
    grade(class_, grader)
    assert "no time of handing in, so no late penalty (1)" in teach(class_, "export")
    with pytest.raises(UsageError, match="lists none of the uploads"):
        collect(class_, files, *worksheet(class_, 99, "2026-03-01 10:00"))

    collect(class_, files, *worksheet(class_, 71, "2026-03-02 10:00"), date=(2026, 3, 3, 0, 0, 0))
    assert "no late penalty" not in collect(class_, files, date=(2026, 3, 9, 0, 0, 0))
    assert scores(class_)["s1@example.edu"] == ("graded", "18")

    newer = {"Học Sinh_71_assignsubmission_file/a.ipynb": answered(class_, ("a + b", "b + a"))}
    said = collect(class_, newer, "--worksheet", "worksheet.csv", status=1, date=(2026, 3, 9, 0, 0, 0))
    assert "the worksheet's is that of another of their uploads" in said
    collect(class_, newer, *worksheet(class_, 71, "2026-03-04 10:00"))
    grade(class_, grader)
    assert scores(class_)["s1@example.edu"] == ("graded", "14")


@pytest.mark.parametrize("order", ["old new old", "new old", "new old new"])
@pytest.mark.parametrize(
    ("name", "old_day"),
    [("onestudent_501_{}_a.ipynb", 2), ("Student One_7_assignsubmission_file/a.ipynb", 1), ("s1.ipynb", 1)],
)
def test_an_older_download_never_replaces_newer_work(class_, order, name, old_day):
    enrol(class_, CANVAS)
    for which in order.split():
        serial, day = (9001, old_day) if which == "old" else (9002, 2)
        collect(class_, {name.format(serial): answered(class_, why=which)}, date=(2026, 3, day, 0, 0, 0), status=None)
    (path,) = class_.folder("submitted", "s1", LESSON).glob("*.ipynb")
    assert nbformat.read(path, as_version=4).cells[-1].source == "new"
    assert len(teach(class_, "hand-ins", "01", "S1").splitlines()) == 2


@pytest.mark.parametrize("path", ["01/{}.ipynb", "{}/01.ipynb", "01/{}/01.ipynb", "all/{}/02/03.ipynb"])
def test_a_lessons_number_is_not_taken_for_a_student(class_, path):
    enrol(class_, "id\n01\n02\n03\n")
    collect(class_, {path.format(name): name for name in ("01", "02", "03")})
    found = {each.parts[-3]: each.read_text("utf-8") for each in class_.root.glob("submitted/*/*/*.ipynb")}
    assert found == {"01": "01", "02": "02", "03": "03"}


def test_a_path_that_names_two_students_goes_to_neither(class_):
    enrol(class_, "id\n01\n02\n03\n")
    assert "names both 01 and 02" in collect(class_, {"01/02.ipynb": ""}, status=1)
    assert [status for status, _ in scores(class_).values()] == ["not graded", "not graded", "missing"]
    collect(class_, {"02.ipynb": answered(class_)})
    teach(class_, "hand-ins", "01", "01", "--use", "none")
    assert scores(class_)["01"][0] == "missing"


def test_no_file_for_an_lms_has_a_blank(class_, grader):
    enrol(class_, CANVAS)
    teach(class_, "new-exercise", "words", "--lesson", "week_2")
    teach(class_, "release", "week_2")
    for student in ("s1", "s2"):
        hand_in(class_, student, answered(class_))
    for student in ("s1", "s3"):
        shutil.copytree(class_.handout("week_2"), class_.folder("submitted", student, "week_2"))
    grade(class_, grader)

    def files(*options):
        teach(class_, "export", "--format=canvas", *options)
        tables = {
            path.stem: list(csv.reader(path.read_text("utf-8").splitlines()))
            for path in class_.root.glob("outbox/*.csv")
        }
        return {name: [(row[3], *row[5:]) for row in rows[2:]] for name, rows in tables.items()}

    assert files() == {
        "grades-canvas": [("s1", "20", "0")],
        f"grades-canvas-{LESSON}": [("s2", "20")],
        "grades-canvas-week_2": [("s3", "0")],
    }
    assert list(files("--missing-as-zero")) == ["grades-canvas"]


def test_collecting_again_puts_a_wrong_time_right(class_):
    enrol(class_, MOODLE)
    first, second = ({"Học Sinh_71_assignsubmission_file/a.ipynb": answered(class_, why=why)} for why in "AB")

    def time():
        return grades(class_)["s1@example.edu"]["submitted_utc"]

    for told in ("2026-03-01 03:00", "2026-03-01 08:00", "2026-03-01 03:00"):  # As in one zone, and then in another.
        collect(class_, first, *worksheet(class_, 71, f"{told} UTC"))
        assert time() == f"{told}:00"
    # A new worksheet with the old zip, and then with its own.
    collect(class_, first, *worksheet(class_, 71, "2026-03-05 10:00 UTC"))
    collect(class_, second, "--worksheet", "worksheet.csv", date=(2026, 3, 6, 0, 0, 0))
    assert time() == "2026-03-05 10:00:00"


def test_a_file_that_the_teacher_fixed_gives_way_to_the_students_next_upload(class_):
    enrol(class_, CANVAS)
    collect(class_, {"one_501_100_a.ipynb": answered(class_, why="First.")})
    path = class_.folder("submitted", "s1", LESSON) / "a.ipynb"
    edit(path, "First.", "Fixed.")
    collect(class_, {"one_501_200_a.ipynb": answered(class_, why="Third.")}, date=(2026, 3, 2, 0, 0, 0))
    assert "Third." in path.read_text("utf-8")


def test_a_strangers_file_does_not_go_to_the_folder_around_the_zip(class_):
    enrol(class_, "id\n01\n02\n03\n")
    assert "'01/x.ipynb' was not collected" in collect(
        class_, {f"01/{name}.ipynb": "" for name in ("02", "03", "x")}, status=1
    )
    assert scores(class_)["01"][0] == "missing"
