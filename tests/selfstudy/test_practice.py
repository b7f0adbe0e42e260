"""Fresh exercises for a learner, and the choice of their family."""

import json

import nbformat
import pytest
from classroom.school import run
from mcplings.base.errors import UsageError
from mcplings.progress import transfer
from mcplings.progress.practice import practised
from mcplings.study.practice import begin_practice
from mcplings.workspace import Workspace
from playwright.sync_api import expect
from support.axe import serious_faults


def suggested(workspace):
    return next(each for each in practised(workspace.course, workspace.progress.attempts()) if each.reason)


@pytest.mark.sweep
def test_a_fresh_one_is_an_exercise_like_any_other(workspace, tmp_path):
    name = json.loads(run(workspace.root, "practice", "wrap_service", "--json"))["id"]
    assert name != json.loads(run(workspace.root, "practice", "wrap_service", "--json"))["id"]
    exercise, path = workspace.course.exercise(name), workspace.root / f"practice/{name}.ipynb"
    nbformat.validate(notebook := nbformat.read(path, as_version=4))
    assert notebook.cells[-1].source == f"%%exercise {name}\n{exercise.starter}".rstrip()
    assert exercise.hints[0] in run(workspace.root, "hint", name)

    path.write_text(mine := path.read_text("utf-8").replace("NotImplementedError", "ValueError"), "utf-8")
    assert "made before" in run(workspace.root, "practice", "wrap_service", "--seed", name.rpartition("_")[2])
    assert path.read_text("utf-8") == mine

    workspace.save_answer(name, exercise.solution)
    assert "passed, 10 of 10" in run(workspace.root, "check", name)
    transfer.export(workspace.progress, tmp_path / "progress.json")
    transfer.merge((other := Workspace.create(tmp_path / "other")).progress, tmp_path / "progress.json")
    assert "passed" in run(other.root, "attempts", name)
    progress = json.loads(run(other.root, "progress", "--json"))
    assert progress["score"] == 0 and progress["practice"][0]["passed"] == [name]


def test_the_suggestion_follows_the_misses(workspace, record):
    assert suggested(workspace).family.id == "wrap_service"
    for _ in range(3):
        record("weather", "the same answer", fails="A")
        record("resources", workspace.course.exercise("resources").starter, fails="B")
    record("hide_tools", "one", fails="A refused call stays out")
    record("hide_tools", "two", fails="A refused call stays out")
    record("router", "right")
    assert suggested(workspace).family.id == begin_practice(workspace).exercise.family.id == "enforce_policy"
    assert "2 times, most often: A refused call stays out" in suggested(workspace).reason
    record("enforce_policy_5", "right")
    assert suggested(workspace).family.id == "wrap_service"
    for source in ("one", "two"):
        record("expose_database_5", source, fails="C")
    assert (suggested(workspace).family.id, suggested(workspace).tried) == ("expose_database", ["expose_database_5"])


@pytest.mark.parametrize("name", ["wrap_servce", "../families/wrap_service", "weather", ""])
def test_an_unknown_family(workspace, name):
    with pytest.raises(UsageError, match="There is no family"):
        begin_practice(workspace, name)


def test_the_button(lab):
    lab.page.get_by_role("button", name="New exercise: Wrap a service").click()
    lab.wait_for_notebook("wrap_service_")
    (path,) = lab.root.glob("practice/*.ipynb")
    lab.run("%load_ext")
    expect(lab.run("%%exercise")).to_contain_text("not yet")

    lab.page.locator("#jp-main-dock-panel .lm-TabBar-tab", has_text="dashboard").click()
    go_on = lab.page.get_by_role("button", name=f"Go on with {path.stem}")
    go_on.scroll_into_view_if_needed()
    assert not serious_faults(lab, "practice")
    go_on.click()
    lab.wait_for_notebook(path.name)
    solution = Workspace(lab.root).course.exercise(path.stem).solution
    expect(lab.run("%%exercise", f"%%exercise {path.stem}\n{solution}")).to_contain_text("10 of 10")
    lab.run("%load_ext", "%practice wrap_service --seed 7").get_by_role("link").click()
    lab.wait_for_notebook("wrap_service_7.ipynb")
