"""Uploads come in from Canvas and Moodle, and feedback and grades go back."""

import io
import json
import zipfile
from datetime import UTC, datetime

import nbformat
import pytest
from classroom.school import LESSON, answered, enrol, exported, grade, grades, hand_in, teach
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


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return data.getvalue()


def collect(class_, files, *options, status=0):
    (class_.root / "uploads.zip").write_bytes(zipped(files))
    return teach(class_, "collect", "01", "uploads.zip", *options, status=status)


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
            {"x/a.ipynb": answered(class_, ("float", "int")), "x/.ipynb_checkpoints/a.ipynb": ""}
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
    for student in ("s1", "s2", "s3"):
        grade(class_, grader, student)
    assert exported(class_, "--format=canvas", "--missing-as-zero") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", LESSON],
        ["Points Possible", "", "", "", "", "25"],
        ["One, Student", "501", "", "s1", "", "20"],
        ["'=1+1, Student", "502", "", "s2", "", "9"],
        ["Three, Student", "503", "", "s3", "", ""],
        ["Four, Student", "504", "", "s4", "", ""],
    ]
    returned = feedback(class_)
    assert list(returned) == ["onestudent_501_9001_feedback.ipynb", "11student_LATE_502_9002_feedback.ipynb"]
    assert "20 of 25 points" in nbformat.reads(next(iter(returned.values())), 4).cells[0].outputs[0].data["text/html"]
    with pytest.raises(UsageError, match="Moodle needs email addresses"):
        teach(class_, "export", "--format=moodle")
    enrol(class_, "id,name\nlatecomer,Five\n")
    assert ["Five", "", "", "latecomer", "", ""] in exported(class_, "--format=canvas")


def test_moodle(class_, grader):
    enrol(class_, MOODLE)
    files = {
        "Học Sinh_71_assignsubmission_file/a.ipynb": answered(class_),
        "Same Name_72_assignsubmission_file_/b.ipynb": answered(class_),
    }
    assert "s2@example.edu and s3@example.edu have that name" in collect(class_, files, status=1)
    (class_.root / "worksheet.csv").write_text(WORKSHEET, encoding="utf-8-sig")
    collect(class_, files, "--worksheet", "worksheet.csv")
    for student in ("s1@example.edu", "s3@example.edu"):
        grade(class_, grader, student)
    uploaded = datetime(2027, 3, 1, 17, 30).astimezone(UTC)
    assert grades(class_)["s1@example.edu"]["submitted_utc"] == f"{uploaded:%Y-%m-%d %H:%M:%S}"
    hand_in(class_, "stranger", "{")
    assert exported(class_, "--format=moodle") == [
        ["First name", "Last name", "Email address", LESSON],
        ["Học", "Sinh", "s1@example.edu", "20"],
        ["Same", "Name", "s2@example.edu", "-"],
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
