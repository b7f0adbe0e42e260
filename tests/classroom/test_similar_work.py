"""Copies are shown, and independent answers are not."""

import ast
import json

from bs4 import BeautifulSoup
from classroom.school import grade, run, teach
from mcplings.authoring.proof import right_answers
from mcplings.similarity.lessons import comparison_for
from mcplings.similarity.matching import Match
from nbformat.v4 import new_code_cell, new_notebook

SCRIPT = "<script>alert(1)</script>"


def disguised(source):
    for old, new in [("city", "town"), ("response", "r"), ("report", "data"), ("Try again later", SCRIPT)]:
        source = source.replace(old, new)
    return "# All my own work.\nimport sys\n" + ast.unparse(ast.parse(source))


def matches(exercise, **answers):
    comparison = comparison_for(exercise)
    for student, source in answers.items():
        comparison.add(student, source)
    return comparison.matches()


def test_names_comments_layout_and_padding_hide_nothing(course):
    weather = course.exercise("weather")
    reference, own, other = right_answers(weather).values()
    padding = course.exercise("stock_price").solution
    found = matches(weather, a=disguised(reference), b=own, c=padding + disguised(own), d=other)
    assert found == {"a": [Match(None, 1)], "b": [Match("c", 1)], "c": [Match("b", 1)]}


def test_starters_short_answers_and_broken_ones_are_passed_over(course):
    for exercise in course.exercises:
        assert matches(exercise, a=exercise.starter, b=exercise.starter, c="def (", d="def (") == {}
    short = course.exercise("calculate_sum")
    assert matches(short, a=short.solution, b=short.solution) == {}


def test_independent_answers_raise_few_alarms(course):
    answers = {exercise: dict(list(right_answers(exercise).items())[1:]) for exercise in course.exercises}
    alarms = [(exercise.id, name) for exercise, own in answers.items() for name in matches(exercise, **own)]
    assert len(alarms) <= 0.02 * sum(map(len, answers.values())), alarms


def test_a_large_class_is_not_compared_pair_by_pair(course):
    comparison, own = comparison_for(course.exercise("weather")), "".join(f"x.a{n}(y.b, z)\n" for n in range(40))
    for number in range(400):
        comparison.add(f"s{number}", f"{own}x.only{number}(y).again{number}(z).more{number}(z)\n{own}")
    found = comparison.matches()
    assert len(found) == 400 and max(map(len, found.values())) == 5
    assert comparison.compared < 400 * 10


def test_grade_and_the_report_show_it_and_no_score_changes(class_, grader, course):
    weather = course.exercise("weather")
    reference, own, _ = right_answers(weather).values()
    for student, source in {"copies": reference.replace("Try again later", SCRIPT), "works": own}.items():
        folder = class_.folder("submitted", student, weather.lesson.id)
        folder.mkdir(parents=True)
        notebook = new_notebook(cells=[new_code_cell(f"%%exercise weather\n{source}")])
        (folder / "mine.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    grade(class_, grader)
    shown = run(class_.root, "grade", "submitted", "--no-sandbox", "--json")
    rows, _ = json.JSONDecoder().raw_decode(shown, shown.index('{"submissions"'))
    copies, works = (row["exercises"][0] for row in rows["submissions"])
    assert (copies["similar"], works["similar"]) == ([{"to": "reference", "share": 1}], [])
    assert copies["score"] == works["score"] == weather.points

    teach(class_, "report")
    page = BeautifulSoup((class_.root / "report.html").read_text("utf-8"), "html.parser")
    (pair,) = page.select("details")
    left, right = (side.text for side in pair.select("pre"))
    assert "copies and the reference answer: 100%" in pair.summary.text and not page.select("script")
    assert SCRIPT in left and right.strip() == reference.strip() and pair.select("mark")
