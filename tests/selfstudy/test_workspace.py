"""`start` over an older workspace, files written whole, and .env as people type it."""

import os

import nbformat
import pytest
from mcplings.base.errors import UsageError
from mcplings.base.files import write_atomically
from mcplings.workspace import Workspace


def kit_of(folder, **lessons):
    (folder / "lessons").mkdir(parents=True)
    for name, text in lessons.items():
        (folder / "lessons" / f"{name}.ipynb").write_text(text, encoding="utf-8")
    return folder


def lessons_in(workspace):
    return {path.stem: path.read_text(encoding="utf-8") for path in (workspace.root / "lessons").iterdir()}


@pytest.mark.parametrize("ledger", [None, b"{broken"], ids=["with its ledger", "with its ledger damaged"])
def test_a_newer_kit_loses_none_of_the_learners_work(tmp_path, ledger):
    workspace = Workspace.create(tmp_path / "mine")
    workspace.update(kit_of(tmp_path / "old", unread="old", both="old", edited="old", dropped="old", gone="old"))
    for name in ("both", "edited", "dropped", "own"):
        (workspace.root / "lessons" / f"{name}.ipynb").write_text("mine", encoding="utf-8")
    expected = dict.fromkeys(["both", "edited", "dropped", "own"], "mine") | {"added": "new", "both (updated)": "new"}
    if ledger:
        (workspace.root / ".mcplings/kit.json").write_bytes(ledger)
        expected |= {"gone": "old", "unread": "old", "unread (updated)": "new", "edited (updated)": "old"}
    else:
        expected |= {"unread": "new"}
    new = kit_of(tmp_path / "new", unread="new", both="new", edited="old", added="new")
    assert {path.stem for path in workspace.update(new)} == {name for name in expected if "updated" in name}
    assert workspace.update(new) == []
    assert lessons_in(workspace) == expected


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "answer.py").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UsageError, match="No space left"):
        write_atomically(tmp_path / "answer.py", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"answer.py": b"old"}


@pytest.mark.parametrize(
    "typed",
    [
        "KEY=abc",
        "KEY =abc\n",
        "  KEY = abc  \n",
        'KEY="abc"\n',
        "KEY = 'abc' # mine\n",
        "export KEY=abc\n",
        "# keys\r\n\r\nKEY=abc\r\nEMPTY=\r\n",
        '\ufeffexport KEY ="abc"\r\n',
    ],
)
def test_dotenv_as_people_type_it(tmp_path, typed):
    (tmp_path / ".env").write_bytes(typed.encode())
    assert Workspace(tmp_path).dotenv() == {"KEY": "abc"}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_dotenv_from_powershell_names_the_cause(tmp_path, encoding):
    (tmp_path / ".env").write_text("KEY=abc\n", encoding=encoding)
    with pytest.raises(UsageError, match="encoding UTF-8"):
        Workspace(tmp_path).dotenv()


def test_one_cell_at_the_end_verifies_all_the_answers(workspace, course):
    for lesson in course.lessons:
        notebook = nbformat.read(workspace.root / lesson.exercise_notebook, as_version=4)
        nbformat.validate(notebook)
        (cell,) = [cell for cell in notebook.cells if cell.cell_type == "code" and "%verify" in cell.source]
        assert cell is notebook.cells[-1] and cell.metadata.nbgrader.locked
        assert cell.source.splitlines()[1:] == [f"%verify {each.id} --all" for each in lesson.exercises]
