"""In a class, a student's file runs in the sandbox or not at all; and a proof says what it could not prove."""

import shutil
import subprocess
import sys

import pytest
from classroom.school import edit, run
from mcplings.base.errors import UsageError
from mcplings.course.catalog import KIT, SEED_FILE
from support import mcplings, need_program
from support.submissions import copy_lesson


@pytest.fixture
def root(tmp_path, course):
    root = copy_lesson(course.lesson("01"), tmp_path / "class")
    (root / SEED_FILE).write_text("1")
    return root


@pytest.fixture
def nosy(root, course):
    """A right answer, which also writes `touched` in the class's folder if it can."""
    path = root / "submitted/s1/01_first_server/mine.py"
    path.parent.mkdir(parents=True)
    top = f"import contextlib\nwith contextlib.suppress(OSError): open({str(root / 'touched')!r}, 'w').close()\n"
    path.write_text(top + course.exercise("calculate_sum").solution, encoding="utf-8")
    return path


def test_check_is_sandboxed_wherever_the_teacher_or_the_file_is(root, nosy, tmp_path):
    need_program("bwrap")
    for folder, file in [(tmp_path, nosy), (root / "solutions", shutil.copy(nosy, tmp_path))]:
        assert "passed, 10 of 10" in run(folder, "check", "calculate_sum", file)
        assert not (root / "touched").exists()
    run(root, "check", "calculate_sum", nosy, "--no-sandbox")
    assert (root / "touched").exists()


def test_so_is_watching(root, nosy, monkeypatch):
    need_program("bwrap")
    monkeypatch.setattr("mcplings.study.watch.saves", lambda file: [None])
    assert "passed, 10 of 10" in run(root, "check", "calculate_sum", nosy, "--watch")
    assert not (root / "touched").exists()


def test_with_no_sandbox_to_be_had_nothing_runs(root, nosy, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(UsageError, match="pass --no-sandbox"):
        run(root, "check", "calculate_sum", nosy)
    assert not (root / "touched").exists()


@pytest.mark.parametrize("words", [["serve"], ["review"], ["review", sys.executable], ["connect", "claude"]])
def test_commands_that_cannot_be_sandboxed_refuse(root, nosy, words):
    ran = mcplings(*words, nosy.relative_to(root), cwd=root, input="")
    assert ran.returncode == 2 and "is a student's work" in ran.stderr
    assert not (root / "touched").exists()


def test_plain_pytest_refuses(root, nosy):
    command = [sys.executable, "-m", "pytest", "autograder/checks/01_first_server/test_calculate_sum.py"]
    ran = subprocess.run([*command, f"--answer={nosy}"], cwd=root, capture_output=True, encoding="utf-8")
    assert ran.returncode == 2 and "is a student's work" in ran.stdout
    assert not (root / "touched").exists()


@pytest.fixture
def words(root):
    """The checks and the wrong answers of a teacher's new exercise."""
    shutil.copytree(KIT / "course/01_first_server", root / "course/01_first_server")
    run(root, "teach", "new-exercise", "words", "--lesson", "week_1")
    return root / "autograder/checks/week_1/test_words.py", root / "course/week_1/words/proof/wrong.toml"


def test_a_skipped_check_is_not_proved(root, words):
    edit(words[0], 'two words."""', 'two words."""\n    __import__("pytest").skip("no tabs here")')
    assert run(root, "prove", "words", status=1).splitlines() == [
        "– words: not proved here",
        "    test_white_space is not proved here, since it was skipped: no tabs here",
    ]


def test_a_proof_holds_a_failure_to_its_kind_tag_and_words(root, words):
    right = {"kind": "exit", "tag": "never_runs", "says": "mcp.run()"}
    wrong = {"kind": "crash", "tag": "placeholder", "says": "no such words"}
    with words[1].open("a", encoding="utf-8") as file:
        for name, details in [("as_meant", right), *((f"other_{key}", {key: wrong[key]}) for key in wrong)]:
            file.write(f'\n[{name}]\nfails = "test_starts"\nedits = [["mcp.run()", "pass"]]\n')
            file.writelines(f'{key} = "{value}"\n' for key, value in details.items())
    edit(words[0], "test_example = visible.test_example", "")
    said = run(root, "prove", "words", status=1)
    assert "as_meant" not in said and all(f"other_{key} must fail test_starts" in said for key in wrong)
    assert "test_example goes to students" in said
