"""The feedback and the report."""

import pytest
from bs4 import BeautifulSoup
from classroom.school import LESSON, MARKER, answered, enrol, grade, hand_in, mark, teach
from hypothesis import given
from hypothesis import strategies as st
from mcplings.classroom.feedback import costs
from mcplings.verdict.report import CheckResult, Report

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"


def page(path):
    """It needs nothing from outside, and holds nothing that runs."""
    soup = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    assert not soup.select("script, img, link, iframe, [src]")
    return soup


def test_feedback_says_what_failed_and_shows_nothing_secret(class_, grader):
    teach(class_, "due", "01", "2027-03-01T12:00Z")
    wrong = (
        "return a + b",
        f"if (a >= 10**6 and b == 7) or a % 1: raise ValueError({SCRIPT!r})\n    return a + b",
    )
    hand_in(class_, "s1", answered(class_, wrong, why=SCRIPT), at="2027-03-01 13:00:00")
    hand_in(class_, "unmarked", answered(class_, why="Because."))
    grade(class_, grader)
    mark(class_, "s1", 6, f"You wrote {SCRIPT}\n\n- **bold** ![a](http://127.0.0.1/a.png) [b](javascript:alert(1))")
    assert "needs marking, so no feedback (1): unmarked" in teach(class_, "feedback", "01")

    (path,) = class_.root.glob("feedback/**/*.html")
    text = " ".join(page(path).main.text.split())
    assert "14.94 of 25 points That is 16.6, less 1.66 for lateness" in text
    for words in (
        "due ",
        "✗ It adds fractions −1 point",
        "✗ It adds millions −5 points",
        "Question 1 6 of 5 Why stderr?",
        "put no limit on a and b",
        f"Comment: You wrote {SCRIPT}",
    ):
        assert words in text
    assert page(path).select_one("blockquote li strong").text == "bold" and not page(path).select("a[href^=java]")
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
        "bare2": undescribed,
        "blank": starter,
        "broken": "{",
    }.items():
        hand_in(class_, student, notebook)
    grade(class_, grader)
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


def test_the_report_shows_final_scores_with_overrides(class_, grader):
    teach(class_, "due", "01", "2026-03-01T12:00Z")
    starter = answered(class_, ("a + b", "1 / 0"), ("mcp.run(", "exit(1); mcp.run("))
    hand_in(class_, "raised", starter)
    hand_in(class_, "lowered", answered(class_))
    hand_in(class_, "late", answered(class_), at="2026-03-07 10:00:00")
    hand_in(class_, "unmarked", answered(class_, why="Because."))
    grade(class_, grader)
    for student, pair in {"raised": (10, 9), "lowered": (0.5, 0)}.items():
        for exercise, score in zip(("calculate_sum", "quiet_stdout"), pair, strict=True):
            mark(class_, student, score, cell=f"{exercise}-checks")
    teach(class_, "report")
    report = page(class_.root / "report.html")
    assert "Median 8 of 25 · 3 graded · 1 needs marking" in report.text
    assert report.svg["aria-label"].endswith("1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0")
    assert [part.text for part in report.select("[data-exercise=calculate_sum] span")] == ["✓ 3", "◐ 1"]
    assert [" ".join(row.text.split()) for row in report.select("table")[-1].select("tr")[1:]] == [
        f"lowered {LESSON} scored 0.5 of 25"
    ]


@given(st.lists(st.tuples(st.sampled_from(["passed", "failed", "skipped"]), st.integers(0, 9))), st.integers(0, 60))
def test_the_costs_of_the_checks_add_up_to_the_points_lost(checks, halves):
    results = tuple(CheckResult("id", "title", status, False, weight) for status, weight in [("failed", 1), *checks])
    report = Report("exercise", halves / 2, 1, results)
    shares = costs(report)
    assert sum(shares) == pytest.approx(report.points - report.score) and min(shares) >= 0
    assert not any(share for share, check in zip(shares, results, strict=True) if check.status == "passed")
