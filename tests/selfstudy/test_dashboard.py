"""The dashboard and `mcplings progress`."""

import json

import httpx
import nbformat
import pytest
from bs4 import BeautifulSoup
from mcplings.notebook.dashboard import NAME, dashboard_view, write_dashboard
from mcplings.notebook.trust import trust
from mcplings.progress.summary import summarize
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from playwright.sync_api import expect
from support import mcplings, screenshot

UNKNOWN_CITY = "An unknown city is an error."


@pytest.fixture(autouse=True)
def own_signatures(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "signatures"))


@pytest.fixture
def under_way(workspace, record):
    record("weather", workspace.course.exercise("weather").starter, fails="The server starts.")
    for source in ("one", "two", "two"):
        record("weather", source, fails=UNKNOWN_CITY)
    record("weather", "right")
    record("search", "one", fails="<script>alert(1)</script>")
    workspace.progress.record_hint("search", 1)
    workspace.progress.record_hint("search", 2)
    for question, correct in [("hash_in_url", False), ("hash_in_url", True), ("returned_error", True), ("gone", True)]:
        workspace.progress.record_quiz_answer(f"02_weather_search/{question}", "", correct)


def page_of(workspace):
    return BeautifulSoup(dashboard_view(workspace)["text/html"], "html.parser").select_one(".mcplings-board")


def is_trusted(path):
    with NotebookNotary() as notary:
        return notary.check_signature(nbformat.read(path, as_version=4))


def test_a_newcomer_is_welcomed_and_every_notebook_is_linked(workspace, monkeypatch):
    monkeypatch.chdir(workspace.root / "exercises/02_weather_search")
    page = page_of(workspace)
    assert "Welcome" in page.h1.text and page.select_one("a.next")["href"] == "../../lessons/01_first_server.ipynb"
    states = {each["data-exercise"]: "not started" in each.text for each in page.select("[data-exercise]")}
    assert states == {exercise.id: True for exercise in workspace.course.exercises}
    notebooks = {path for each in workspace.course.lessons for path in (each.lesson_notebook, each.exercise_notebook)}
    linked = {link["href"].partition("#")[0] for link in page.select("a")}
    assert linked == {f"../../{path}" for path in [*notebooks, "lessons/glossary.md"]}


def test_the_page_the_terminal_and_the_json_agree(workspace, under_way):
    data = json.loads(mcplings("progress", "--json").stdout)
    assert (data["passed"], data["tried"], data["next"], data["hints"]) == (["weather"], ["search"], "search", 2)
    assert {"lesson": "02_weather_search", "questions": 3, "answered": 2, "right": 1} in data["quizzes"]
    assert data["missed"] == [
        {"check": UNKNOWN_CITY, "times": 2, "exercise": "weather", "mended": True},
        {"check": "<script>alert(1)</script>", "times": 1, "exercise": "search", "mended": False},
    ]
    page, terminal = page_of(workspace), mcplings("progress").stdout
    for words in (f"2× {UNKNOWN_CITY}", "<script>", "1 of 2 right first time", f"{data['score']} of {data['points']}"):
        assert words in page.text and words in terminal
    assert page.select("script") == []
    assert "passed" in page.select_one('[data-exercise="weather"]').text
    assert "tried" in (search := page.select_one('[data-exercise="search"]').text) and "2 hints" in search
    assert page.select_one("a.next")["href"].startswith(data["next_notebook"] + "#cell-id=")
    assert data["next_notebook"] == "exercises/02_weather_search/02_weather_search.ipynb"


def test_what_was_skipped_comes_round_at_the_end(workspace, record):
    skipped, *others = workspace.course.exercises
    for exercise in others:
        record(exercise.id, "right")
    assert summarize(workspace.course, workspace.progress).next.id == skipped.id
    record(skipped.id, "right")
    record(skipped.id, "a later mistake takes nothing away", fails=UNKNOWN_CITY)
    summary = summarize(workspace.course, workspace.progress)
    assert summary.next is None and summary.score == summary.points
    assert "every exercise" in page_of(workspace).h1.text


@pytest.mark.parametrize("trusted", [True, False])
def test_start_keeps_the_learners_cells_and_vouches_for_no_strangers(workspace, record, trusted):
    path = workspace.root / NAME
    write_dashboard(workspace)
    assert is_trusted(path)
    notebook = nbformat.read(path, as_version=4)
    drawing = new_code_cell("draw()", outputs=[new_output("display_data", {"text/html": "<script></script>"})])
    notebook.cells = [notes := new_markdown_cell("My notes"), *notebook.cells, drawing]
    nbformat.write(notebook, path)
    if trusted:
        trust([path])
    record("weather", "right")
    write_dashboard(workspace)
    first, ours, last = nbformat.read(path, as_version=4).cells
    assert (first, last) == (notes, drawing) and "Your progress" in ours.outputs[0].data["text/html"]
    assert is_trusted(path) == trusted


def test_our_cell_is_the_learners_once_they_edit_it(workspace):
    path = workspace.root / NAME
    write_dashboard(workspace)
    notebook = nbformat.read(path, as_version=4)
    notebook.cells[0].source += "\nprint('mine')"
    nbformat.write(notebook, path)
    write_dashboard(workspace)
    write_dashboard(workspace)
    assert nbformat.read(path, as_version=4).cells[1:] == notebook.cells


@pytest.mark.parametrize("data", [b'{"cells": [{"source": "my no', b"[]", b"{}", b'{"nbformat": 4, "cells": 3}'])
def test_an_unreadable_dashboard_is_kept(workspace, data):
    (workspace.root / NAME).write_bytes(data)
    assert write_dashboard(workspace).read_bytes() == data
    assert is_trusted(workspace.root / NAME)


def test_in_a_browser_it_is_filled_keeps_up_and_works_by_keyboard(lab, workspace, record):
    page, board = lab.page, lab.page.locator(".mcplings-board")
    weather = board.locator('[data-exercise="weather"]')
    expect(board).to_contain_text("Welcome to mcplings")
    expect(weather).to_contain_text("not started")
    lab.wait_until_idle()
    screenshot(page, "dashboard-new")

    board.locator("a.next").focus()
    page.keyboard.press("Tab")
    expect(board.get_by_role("link", name="glossary")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    tabs = page.locator("#jp-main-dock-panel .lm-TabBar-tab")
    expect(tabs.and_(page.locator(".jp-mod-current"))).to_contain_text("01_first_server.ipynb")

    record("calculate_sum", "right")
    record("quiet_stdout", "right")
    record("weather", "one", fails=UNKNOWN_CITY)
    record("weather", "right")
    record("search", "one", fails="The key goes in the X-API-KEY header.")
    workspace.progress.record_hint("search", 1)
    workspace.progress.record_quiz_answer("02_weather_search/returned_error", "A successful call", True)
    tabs.get_by_text(NAME).click()
    expect(weather).to_contain_text("passed")
    expect(board.locator("a.next")).to_contain_text("Search the web")
    screenshot(page, "dashboard")

    light = weather.evaluate("item => getComputedStyle(item).color")
    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(weather).not_to_have_css("color", light)
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    screenshot(page, "dashboard-dark")

    board.locator("a.next").press("Enter")
    expect(tabs.and_(page.locator(".jp-mod-current"))).to_contain_text("02_weather_search.ipynb")
    assert page.request.get(f"{lab.url}/mcplings/dashboard?stamp=another-0").status == 204

    tabs.get_by_text(NAME).click()
    workspace.progress.use(lambda db: db.execute("PRAGMA user_version = 2").close())
    expect(board.locator(".notice")).to_contain_text("newer mcplings")
    # Not from the page: any of its requests would bring a cleared cookie back.
    assert httpx.get(f"{lab.url}/mcplings/dashboard?stamp=0", trust_env=False).status_code == 302
