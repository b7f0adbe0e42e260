"""The commands, their JSON and their exit statuses; and plain pytest as another way to the same checks."""

import json
import subprocess
import sys

import nbformat
import pytest
from support import mcplings


def test_list(course, tmp_path):
    lessons = json.loads(mcplings("list", "--json", cwd=tmp_path).stdout)["lessons"]
    assert [lesson["id"] for lesson in lessons] == [lesson.id for lesson in course.lessons]
    assert {"id": "weather", "points": 10}.items() <= lessons[1]["exercises"][0].items()


def test_starter_and_solution_are_the_files(course, tmp_path):
    weather = course.exercise("weather")
    assert mcplings("starter", "weather", cwd=tmp_path).stdout == weather.starter
    assert mcplings("solution", "weather", cwd=tmp_path).stdout == weather.solution


def test_a_file_from_windows_passes_and_is_recorded(course, workspace):
    path = workspace.root / "bài làm 答案.py"
    source = "# Tổng 总和\n" + course.exercise("calculate_sum").solution
    path.write_text(source, encoding="utf-8-sig", newline="\r\n")
    ran = mcplings("check", "calculate_sum", path, "--json", "--seed", 7)
    report = json.loads(ran.stdout)
    assert (ran.returncode, report["passed"], report["score"], report["points"], report["seed"]) == (0, True, 10, 10, 7)
    assert {check["hidden"] for check in report["checks"]} == {True, False}
    assert [attempt.source for attempt in workspace.progress.attempts("calculate_sum")] == [source]


def test_pytest_and_check_agree_on_a_notebook(course, tmp_path):
    exercise = course.exercise("calculate_sum")
    cell = nbformat.v4.new_code_cell("%%exercise calculate_sum\n" + exercise.solution.replace("float", "int"))
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path := tmp_path / "mine.ipynb")
    ran = mcplings("check", "calculate_sum", path, "--json", "--seed", 7, cwd=tmp_path)
    report = json.loads(ran.stdout)
    (failed,) = [check for check in report["checks"] if check["status"] == "failed"]
    assert (ran.returncode, report["score"], failed["id"]) == (1, 8, "test_fractions")

    command = [sys.executable, "-m", "pytest", *exercise.checks, f"--answer={path}", "--seed=7", "-pno:cacheprovider"]
    plain = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)
    assert f"1 failed, {len(report['checks']) - 1} passed" in plain.stdout
    assert failed["parts"]["Sent"] in plain.stdout


def test_hints_come_one_at_a_time(course, workspace):
    hints = course.exercise("weather").hints
    first, second = mcplings("hint", "weather").stdout, mcplings("hint", "weather").stdout
    assert hints[0] in first and hints[1] not in first
    assert hints[1] in second and hints[2] not in second


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["check", "wether", "latin.py"], "Did you mean 'weather'?"),
        (["chek"], "Did you mean 'check'?"),
        (["check", "weather", "missing.py", "--json"], "Cannot read missing.py"),
        (["check", "weather", "."], "Cannot read ."),
        (["check", "weather", "latin.py"], "not UTF-8"),
        (["check", "weather", "cut.ipynb"], "its JSON is broken"),
        (["check", "weather"], "not in a workspace"),
        (["check", "weather", "latin.py", "--seed", "x"], "not a valid integer"),
        (["serve", "weather_serch"], "Did you mean 'weather_search'?"),
    ],
)
def test_wrong_use_is_one_line(tmp_path, args, words):
    (tmp_path / "latin.py").write_text("# Zürich", encoding="latin-1")
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    ran = mcplings(*args, cwd=tmp_path)
    assert (ran.returncode, ran.stdout) == (2, "")
    (line,) = ran.stderr.splitlines()
    assert words in line
