"""What the lessons promise, the routes through them, and the magics when things are not as usual."""

import math
import re

import pytest
from mcplings.base.errors import UsageError
from mcplings.course.answers import read_cells, source_of
from mcplings.course.catalog import KIT
from mcplings.course.parts import routes_of
from mcplings.notebook import magics
from mcplings.progress.store import Progress


def promises(lesson):
    """The numbers of the lessons that it needs, and its minutes."""
    text = (lesson.text / "lesson.md").read_text("utf-8")
    assert text.split("\n")[2] == "~~~mermaid" and "**You will learn to**" in text
    needs, reading, doing = re.search(r"\*\*You need\*\* (.+) \*\*Allow\*\* (\d+) .+ (\d+) for", text).groups()
    spans = re.findall(r"(\d+)(?: to (\d+))?", needs)
    return {n for first, last in spans for n in range(int(first), int(last or first) + 1)}, int(reading) + int(doing)


def test_a_route_has_what_its_lessons_need_and_their_hours(course):
    routes = routes_of(course)
    assert len(routes) == 3 and routes[-1].lessons == course.lessons
    for route in routes:
        done = set()
        for lesson in route.lessons:
            assert promises(lesson)[0] <= done, (route.title, lesson.id)
            done.add(int(lesson.id[:2]))
        assert route.hours == math.ceil(sum(promises(lesson)[1] for lesson in route.lessons) / 60)


def test_the_glossary_links_to_lessons():
    links = re.findall(r"\[(\d+)\]\((.+?)\)", (KIT / "lessons/glossary.md").read_text("utf-8"))
    assert links and all((KIT / "lessons" / name).exists() and int(name[:2]) == int(number) for number, name in links)


def test_an_exercises_link_leads_to_its_own_heading(course):
    for exercise in course.exercises:
        notebook, _, cell_id = exercise.link.partition("#cell-id=")
        cells = {cell["id"]: source_of(cell) for cell in read_cells(KIT / notebook)}
        heading = re.search("^## .+", (exercise.lesson.text / exercise.id / "task.md").read_text("utf-8"), re.M)[0]
        assert heading in cells[cell_id], exercise.id


@pytest.fixture
def run(workspace, grader, monkeypatch):
    """The magics, and the text of what they have shown."""
    shown = []
    monkeypatch.setattr(magics, "Grader", lambda: grader)
    monkeypatch.setattr("mcplings.notebook.verdict.display", lambda data, **_: shown.append(data["text/plain"]))
    return magics.CourseMagics(None), shown


def test_a_full_disk_does_not_hide_the_verdict(run, course, monkeypatch):
    def refuse(*_):
        raise UsageError("No space left on device.")

    monkeypatch.setattr("mcplings.workspace.folder.write_atomically", refuse)
    monkeypatch.setattr(Progress, "record_attempt", refuse)
    with pytest.raises(UsageError, match=r"(?s)not saved.*not recorded"):
        run[0].exercise("calculate_sum", course.exercise("calculate_sum").solution)
    assert "calculate_sum: passed" in run[1][0]


def test_validate_records_nothing_and_gets_the_whole_failure(run, workspace, course, monkeypatch):
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    run[0].exercise("calculate_sum", course.exercise("calculate_sum").starter)
    with pytest.raises(magics.ChecksFailed, match="Expected"):
        run[0].verify("calculate_sum")
    assert workspace.progress.attempts() == []


def test_an_empty_progress_file_is_reported_and_a_missing_one_is_not(workspace, caplog):
    workspace.progress.record_hint("weather", 1)
    assert not workspace.progress.damaged_copies()
    workspace.progress.path.write_bytes(b"")
    assert workspace.progress.size() == 0
    assert len(workspace.progress.damaged_copies()) == 1 and "was empty" in caplog.text
