"""A class in which each student has their own variant."""

import json
import shutil
import zipfile
from contextlib import closing

import nbformat
import pytest
from classroom.school import edit, enrol, run, share, teach, zipped
from mcplings.base.errors import UsageError
from mcplings.classroom.course import ClassCourse
from mcplings.course.catalog import Course
from mcplings.course.own_variants import lesson_for
from playwright.sync_api import expect

pytestmark = pytest.mark.sweep
NAME = "wrap_service"


def own(class_, student, lesson=NAME):
    return lesson_for(Course(class_.root).lesson(lesson), student).exercises[-1]


def download(class_, home, student, lesson=NAME):
    with zipfile.ZipFile(class_.root / f"outbox/{lesson}.zip") as archive:
        archive.extractall(home / student)
    run(home / student / lesson, "claim", student)
    return home / student / lesson


def answer(folder, name, source):
    notebook = nbformat.read(path := folder / f"{folder.name}.ipynb", as_version=4)
    nbformat.validate(notebook)
    next(
        cell for cell in notebook.cells if cell.source.startswith(f"%%exercise {name}")
    ).source = f"%%exercise {name}\n{source}"
    nbformat.write(notebook, path)
    return path.read_text("utf-8")


def graded(class_, uploads, lesson=NAME, where=("--jobs", 1)):
    (class_.root / "uploads.zip").write_bytes(zipped({f"{name}.ipynb": text for name, text in uploads.items()}))
    teach(class_, "collect", lesson, "uploads.zip", status=None)
    printed = run(class_.root, "grade", "submitted", "--json", "--no-sandbox", *where, status=None)
    return {row["student"]: row for row in json.JSONDecoder().raw_decode(printed, printed.index("["))[0]}


def test_a_term(class_, tmp_path):
    share(class_, exchange := tmp_path / "exchange")
    enrol(class_, "id\ns1\ns2\nS3\n")
    teach(class_, "due", NAME, "2098-01-01")
    assert "each of 3 students" in teach(class_, "release", NAME)
    teach(class_, "due", NAME, "2099-03-01")
    folders = {student: download(class_, tmp_path, student) for student in ("s1", "s2", "s3")}
    variants = {student: own(class_, student) for student in folders}
    assert len({json.dumps(each.drawn["rules"]) for each in variants.values()}) == 3

    # The copy has the student's task, and neither an answer nor the seed.
    mine = folders["s1"]
    sources = [cell.source for cell in nbformat.read(mine / f"{NAME}.ipynb", as_version=4).cells]
    assert variants["s1"].task in sources and "2099-03-0" in sources[0]
    everything = "".join(path.read_text("utf-8") for path in mine.rglob("*") if path.is_file())
    for secret in (str(class_.seed), "def fetch_all", "def test_pages", "def draw"):
        assert secret not in everything
    assert run(mine, "starter", NAME) == variants["s1"].starter
    assert variants["s1"].hints[0] in run(mine, "hint", NAME)
    notebooks = {"s1": answer(mine, NAME, variants["s1"].solution)}
    assert "passes its visible checks" in run(mine, "check", NAME)
    for command in (["solution", NAME], ["compare", NAME], ["practice", NAME], ["solution", f"{NAME}_1"]):
        with pytest.raises(UsageError):
            run(mine, *command)
    run(mine, "claim", "jupyter-S1")
    assert (mine / f"{NAME}.ipynb").read_text("utf-8") == notebooks["s1"]

    # Someone who had fetched it, and enrols only now. Nobody else's task changes, even with another seed.
    late = shutil.copytree(exchange / "mcp101/outbound" / NAME, tmp_path / "late" / NAME)
    with pytest.raises(UsageError, match="no task for 's4'"):
        run(late, "claim", "s4")
    with pytest.raises(UsageError, match="own task first"):
        run(late, "hint", NAME)
    (class_.root / "private-seed.txt").write_text("12345")
    assert "own task" in enrol(class_, "id\ns4\n")
    run(late, "claim", "s4")
    assert run(late, "starter", NAME) == run(download(class_, tmp_path, "s4"), "starter", NAME)
    teach(class_, "release", NAME)
    assert own(class_, "s2").drawn == variants["s2"].drawn

    # Two swap whole notebooks, and a stranger hands in someone's.
    notebooks["s2"] = answer(folders["s3"], NAME, variants["s3"].solution)
    notebooks["s3"] = answer(folders["s2"], NAME, variants["s2"].solution)
    notebooks["s4"] = answer(late, NAME, own(class_, "s4").solution)
    shutil.copytree(mine, class_.folder("submitted", "s9", NAME), ignore=shutil.ignore_patterns("course", ".*"))
    rows = graded(class_, notebooks)
    assert rows["s1"]["score"] == rows["s4"]["score"] == 10
    assert rows["s2"]["score"] < 3 and rows["S3"]["score"] < 3
    assert {"to": "reference", "share": 1.0} in rows["s1"]["exercises"][0]["similar"]
    assert "given no variant" in rows["s9"]["error"]
    run(class_.root, "check", NAME, f"submitted/s1/{NAME}/s1.ipynb", "--no-sandbox")
    run(class_.root, "check", NAME, f"submitted/s1/{NAME}/s1.ipynb", "--no-sandbox", "--student", "s2", status=1)
    teach(class_, "feedback", NAME)
    assert "Every page is read" in (class_.root / f"feedback/s1/{NAME}/{NAME}.html").read_text("utf-8")
    shown = nbformat.read(class_.root / f"autograded/s2/{NAME}/{NAME}.ipynb", as_version=4)
    assert variants["s2"].task in [cell.source for cell in shown.cells]
    teach(class_, "report")


def test_a_teachers_family_beside_an_ordinary_exercise(class_, tmp_path, scheduler):
    enrol(class_, "id\ns1\n")
    teach(class_, "new-family", "mine")
    teach(class_, "new-exercise", "word_count", "--lesson", "week_3")
    teach(class_, "new-exercise", "weights", "--lesson", "week_3", "--family", "mine", "--points", 5)
    edit(template := class_.root / "course/families/mine/answer.py.j2", "round(kg, 3)", "round(kg, 3) + 1")
    with pytest.raises(UsageError, match="reference answer to s1's weights fails"):
        teach(class_, "release", "week_3")
    assert not (class_.root / "variants").exists() and not class_.handout("week_3").exists()
    edit(template, "round(kg, 3) + 1", "round(kg, 3)")
    teach(class_, "release", "week_3")

    folder = download(class_, tmp_path, "s1", "week_3")
    untouched = (folder / "week_3.ipynb").read_text("utf-8")
    with closing(ClassCourse(class_.root)) as fresh:
        answer(folder, "word_count", fresh.course.exercise("word_count").solution)
    done = answer(folder, "weights", own(class_, "s1", "week_3").solution)
    assert graded(class_, {"s1": done}, "week_3", ("--scheduler", scheduler))["s1"]["score"] == 15
    assert graded(class_, {"s1": untouched}, "week_3")["s1"]["score"] == 15  # Their own starter is no answer.


def test_a_student_claims_their_notebook(class_, lab):
    enrol(class_, "id\ns1\n")
    teach(class_, "release", NAME)
    with zipfile.ZipFile(class_.root / f"outbox/{NAME}.zip") as archive:
        archive.extractall(lab.root)
    lab.open(f"{NAME}/start.ipynb")
    expect(lab.run("%claim")).to_contain_text("Give your id")
    lab.run("%claim", "%load_ext mcplings\n%claim S1").get_by_role("link").click()
    lab.wait_for_notebook(f"{NAME}.ipynb")
    lab.run("%load_ext")
    expect(lab.run("%%exercise", f"%%exercise {NAME}\n{own(class_, 's1').solution}")).to_contain_text("visible checks")
    assert not lab.errors()
