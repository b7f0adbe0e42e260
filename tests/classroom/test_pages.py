"""The feedback and the report."""

from dataclasses import replace

from bs4 import BeautifulSoup
from classroom.school import LESSON, MARKER, answered, enrol, grade, hand_in, mark, teach

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"


def page(path):
    """It needs nothing from outside, and holds nothing that runs."""
    soup = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    assert not soup.select("script, img, link, iframe, [src]")
    return soup


def test_feedback_says_what_failed_and_shows_nothing_secret(class_, grader):
    teach(class_, "due", "01", "2027-03-01T12:00Z")
    wrong = ("return a + b", f"if a > 1000 or a % 1: raise ValueError({SCRIPT!r})\n    return a + b")
    hand_in(class_, "s1", answered(class_, wrong, why=SCRIPT), at="2027-03-01 13:00:00")
    hand_in(class_, "unmarked", answered(class_, why="Because."))
    for student in ("s1", "unmarked"):
        grade(class_, grader, student)
    mark(class_, "s1", 6, f"You wrote {SCRIPT}")
    assert "needs marking, so no feedback (1): unmarked" in teach(class_, "feedback", "01")

    (path,) = class_.root.glob("feedback/**/*.html")
    text = " ".join(page(path).main.text.split())
    assert "18 of 25 points That is 20, less 2 for lateness" in text
    for words in (
        "✗ It adds fractions",
        "✗ It adds millions",
        "put no limit on a and b",
        f"Comment: You wrote {SCRIPT}",
    ):
        assert words in text
    for file in filter(lambda each: each.is_file(), class_.root.glob("feedback/**/*")):
        for secret in (MARKER, str(class_.seed), "expect_sum", "rng"):
            assert secret not in file.read_text("utf-8")


def test_report(class_, grader):
    enrol(class_, f"id,name\nright,R\nbare1,I\nbare2,J\nblank,{SCRIPT}\nabsent,A\nbroken,B\n")
    starter = (class_.handout(LESSON) / f"{LESSON}.ipynb").read_text("utf-8")
    undescribed = answered(class_, ('"""Add two numbers."""', "# Adds."))
    for student, notebook in {
        "right": answered(class_),
        "bare1": undescribed,
        "blank": starter,
        "broken": "{",
    }.items():
        hand_in(class_, student, notebook)
        submission = grade(class_, grader, student)
        if student == "bare1":
            hand_in(class_, "bare2", notebook)
            class_.record(replace(submission, student="bare2"))
    teach(class_, "report")
    report = page(class_.root / "report.html")
    assert "Median 19 of 25 · 4 graded" in report.text
    assert report.svg["aria-label"].endswith("1, 0, 0, 0, 0, 0, 0, 2, 1, 0, 0")
    assert [part.text for part in report.select("[data-exercise=calculate_sum] span")] == ["✓ 1", "◐ 2", "✗ 1"]
    mistakes, stuck = (
        [" ".join(row.text.split()) for row in table.select("tr")[1:]] for table in report.select("table")
    )
    assert mistakes[0].startswith("2 of 4 calculate_sum The tool has a description") and mistakes[0].endswith(LESSON)
    assert len(stuck) == 2 and stuck[0].endswith("nothing handed in") and stuck[1].startswith(SCRIPT)
    assert "its JSON is broken" in report.text
