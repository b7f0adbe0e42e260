"""`mcplings new`."""

import subprocess
import sys
import tomllib

import pytest
from mcplings.base.errors import UsageError
from mcplings.review.run import review
from mcplings.review.target import find_target
from mcplings.review.text import as_text
from mcplings.review.visit import Options
from mcplings.scaffold import MAX_NAME, create_project, project_files
from support import PATIENT, mcplings


@pytest.mark.sweep
def test_a_new_project_passes_its_tests_the_linter_and_the_review(tmp_path):
    name = "a" * (MAX_NAME - 2) + "-b"
    assert f"cd {name}" in mcplings("new", name, cwd=tmp_path).stdout
    for line in ("pytest", "ruff check", "ruff format --check"):
        command = [sys.executable, "-m", *line.split()]
        run = subprocess.run(command, cwd=tmp_path / name, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout
    found = review(find_target([str(tmp_path / name)], {}, {}), Options(PATIENT))
    assert found.protocol and found.findings == [], as_text(found)


@pytest.mark.parametrize(
    ("name", "project"), [("json", "json-mcp"), ("team_calendar", "team-calendar-mcp"), ("notes-mcp", "notes-mcp")]
)
def test_the_entry_point_names_a_package_that_hides_no_library(name, project):
    files, package = project_files(name), project.replace("-", "_")
    assert tomllib.loads(files["pyproject.toml"])["project"]["scripts"] == {project: f"{package}.cli:main"}
    assert "def main(" in files[f"src/{package}/cli.py"]
    assert [place for place, text in files.items() if "orders" in text or "mcplings" in text] == []


@pytest.mark.parametrize("name", ["", "My Server", "1st", "../up", "a/b", "a--b", "a-", "café", "a\n", "nul", "a" * 33])
def test_a_bad_name_makes_nothing(name, tmp_path):
    with pytest.raises(UsageError, match="name"):
        create_project(name, tmp_path)
    assert not list(tmp_path.iterdir())


def test_what_is_there_is_left_alone(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/README.md").write_text("mine")
    with pytest.raises(UsageError, match="exists already"):
        create_project("notes", tmp_path)
    assert [path.read_text() for path in (tmp_path / "notes").iterdir()] == ["mine"]
