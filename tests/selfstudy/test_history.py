"""Earlier attempts, a fresh start and the comparison, from a terminal and from a notebook."""

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from mcplings.base.errors import UsageError
from mcplings.notebook.history import HistoryMagics
from support import mcplings
from traitlets.config import Config

FIRST = "print('<b>first</b>')\n"


@pytest.fixture
def mine(workspace, record):
    """The passing answer, after one that failed."""
    source = workspace.course.exercise("weather").solution + "# mine <i>\n"
    record("weather", FIRST, fails="The server starts.")
    record("weather", source)
    workspace.save_answer("weather", source)
    return source


@pytest.fixture
def run(workspace, tmp_path):
    """Runs a cell. Gives its HTML, and the cell that it asked the notebook for, with whether that replaces it."""
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=str(tmp_path))
    shell.register_magics(HistoryMagics(shell, workspace))

    def run(cell):
        offered = []
        shell.set_next_input = lambda text, replace: offered.append((text + "\n", replace))
        with capture_output() as shown:
            shell.run_cell(cell, store_history=True).raise_error()
        return shown.outputs[0].data["text/html"], offered

    yield run
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def saved(workspace):
    return workspace.answer_path("weather").read_text(encoding="utf-8")


def test_any_attempt_is_listed_and_comes_back(workspace, mine):
    first, second = mcplings("attempts", "weather").stdout.splitlines()[:2]
    assert first.split()[0] == "1" and first.endswith("✗ The server starts.") and second.endswith("✓ passed")
    assert mcplings("attempts", "weather", 1).stdout == FIRST
    assert mcplings("restore", "weather", 1).returncode == 0 and saved(workspace) == FIRST
    assert mcplings("restore", "weather").returncode == 0 and saved(workspace) == mine
    assert not (workspace.root / "answers/earlier").exists()


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("restore weather 0", "no attempt 0"),
        ("restore weather 3", "no attempt 3"),
        ("restore search", "no attempt at search"),
        ("reset wether", "Did you mean 'weather'?"),
    ],
)
def test_wrong_use_changes_nothing(workspace, mine, command, says):
    result = mcplings(*command.split())
    assert result.returncode == 2 and says in result.stderr and saved(workspace) == mine


def test_reset_keeps_work_that_was_never_graded(workspace, mine):
    for name, work in [("weather.py", b"# caf\xe9, half done\r\n"), ("weather 2.py", b"# another go\n")]:
        workspace.answer_path("weather").write_bytes(work)
        assert f"answers/earlier/{name}" in mcplings("reset", "weather").stdout
        assert (workspace.root / "answers/earlier" / name).read_bytes() == work
    assert saved(workspace) == workspace.course.exercise("weather").starter
    assert workspace.save_answer("weather", "# the starter is nobody's work\n") is None
    assert len(workspace.progress.attempts("weather")) == 2


def test_compare_waits_for_a_pass_and_shows_the_passing_answer(workspace, mine, record):
    record("search", "# no\n", fails="The server starts.")
    refused = mcplings("compare", "search")
    assert (refused.returncode, refused.stdout) == (2, "") and "Pass search first" in refused.stderr
    record("weather", "# broken again\n", fails="The server starts.")
    lines = mcplings("compare", "weather").stdout.splitlines()[1:]
    assert [line for line in lines if line[0] != " "] == ["- # mine <i>"]
    assert [line[2:] for line in lines] == mine.splitlines()


def test_a_notebook_lists_and_compares_with_code_as_text(mine, run):
    html, _ = run("%attempts weather")
    assert "Attempt 2" in html and "&lt;b&gt;first" in html and "<b>first" not in html
    html, _ = run("%compare weather")
    assert "- # mine &lt;i&gt;" in html
    with pytest.raises(UsageError, match="Pass search first"):
        run("%compare search")


def test_a_notebook_gets_a_cell_back_and_loses_none(workspace, mine, run):
    assert run("%restore weather 1")[1] == [(f"%%exercise weather\n{FIRST}", True)]
    assert saved(workspace) == FIRST
    starter = workspace.course.exercise("weather").starter
    assert run("%start_over weather\nmy_other_work = 1")[1] == [(f"%%exercise weather\n{starter}", False)]
    assert saved(workspace) == starter
    with pytest.raises(UsageError, match="as in: %restore weather 2"):
        run("%restore weather first")
