"""An answer that is a folder: packed into one text, named by a cell, and handed in inside the notebook."""

import json

import nbformat
import pytest
from classroom.school import run
from hypothesis import given, settings
from hypothesis import strategies as st
from mcplings.base.errors import UsageError
from mcplings.batch.handed_in import read_folder
from mcplings.course.answers import as_file
from mcplings.course.folders import HEAD, as_text, files_in, is_folder, named_folder, pack_folder, unpack_folder
from mcplings.notebook import magics
from mcplings.scaffold import create_project

LINES = st.sampled_from(["a = 1", "", "  é", f"{HEAD}other.py", "# folder: x", "\0", "a\rb"])
CONTENTS = st.lists(LINES).map(lambda lines: "\n".join([*lines, "end\n"]).encode()) | st.sampled_from(
    [b"", b"\xff\n\n"]
)


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from(["a.py", "b/c d.txt", "b/é.json", "x (base64)"]), CONTENTS, min_size=1))
def test_files_come_back_as_they_were(files):
    text = as_text(files)
    assert is_folder(text) and not named_folder(text) and as_file(text) == text
    assert files_in(text) == files


def test_only_the_learners_own_files_are_packed(tmp_path):
    left_out = [
        ".env",
        ".git/config",
        "env/pyvenv.cfg",
        "dist/a.whl",
        "src/__pycache__/a.pyc",
        "uv.lock",
        "src/.DS_Store",
    ]
    for name in [*left_out, "src/build/a.py"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"\xef\xbb\xbfa = 1\r\nb = 2")
    assert files_in(pack_folder(tmp_path)) == {"src/build/a.py": b"a = 1\nb = 2\n"}


def test_a_link_and_a_large_file_are_refused_by_name(tmp_path):
    (tmp_path / "elsewhere").symlink_to(tmp_path.parent)
    with pytest.raises(UsageError, match="elsewhere is a link"):
        pack_folder(tmp_path)
    (tmp_path / "data.csv").write_bytes(b"0" * 200_001)
    with pytest.raises(UsageError, match="data.csv.*over the limit"):
        pack_folder(tmp_path)


@pytest.mark.parametrize("names", [["../a"], ["/a"], ["C:a"], ["a\\b"], ["a/"], ["a", "a"], ["a", "a/b"], ["a" * 300]])
def test_no_path_leads_outside_or_clashes(tmp_path, names):
    with pytest.raises(UsageError):
        unpack_folder("".join(f"{HEAD}{name}\ntext\n" for name in names), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_from_the_starter_to_a_folder_and_into_the_hand_in(workspace, course, grader, monkeypatch):
    package, shown = course.exercise("package"), []
    notebook = workspace.root / package.lesson.exercise_notebook
    monkeypatch.chdir(notebook.parent)
    monkeypatch.setattr(magics, "Grader", lambda: grader)
    monkeypatch.setattr("mcplings.notebook.verdict.display", lambda data, **more: shown.append((data, more)))
    cell = magics.CourseMagics(None).exercise
    with pytest.raises(UsageError, match="no folder"):
        cell("package", "# folder: my package")

    run(notebook.parent, "unpack", "package", "my package")
    assert pack_folder(notebook.parent / "my package").count(HEAD) == package.starter.count(HEAD)
    with pytest.raises(UsageError, match="exists already"):
        run(notebook.parent, "unpack", "package", "my package")
    cell("package", "# folder: my package")
    data, more = shown[0]
    assert "package: not yet" in data["text/plain"]

    saved = nbformat.read(notebook, as_version=4)
    answer = next(each for each in saved.cells if each.source.startswith("%%exercise package"))
    answer.source = "%%exercise package\n# folder: my package"
    answer.outputs = [nbformat.v4.new_output("display_data", data, metadata=more["metadata"])]
    nbformat.write(saved, notebook)
    assert files_in(read_folder(package.lesson, notebook.parent).answers["package"]) == files_in(package.starter)

    # The cell is not run again.
    (notebook.parent / "my package").rename(notebook.parent / "old")
    unpack_folder(package.solution, notebook.parent / "my package")
    assert workspace.answer_place("package").resolve() == notebook.parent / "my package"
    assert "! package" not in run(notebook.parent, "submit", "29", "--file", "--yes")
    handed_in = notebook.parent / "hand-in"
    nbformat.validate(json.loads((handed_in / notebook.name).read_bytes()))
    assert grader.grade(package, read_folder(package.lesson, handed_in).answers["package"]).passed


def test_a_notebook_without_the_files_says_so(course, grader):
    (failure,) = grader.grade(course.exercise("capstone"), "# folder: /etc\n").failures
    assert "no_files" in failure.tags


def test_a_new_project_earns_nothing_as_it_is(course, grader, tmp_path):
    create_project("mine", tmp_path)
    report = grader.grade(course.exercise("capstone"), pack_folder(tmp_path / "mine"))
    assert report.score == 0 and "few_tools" in report.failures[0].tags
