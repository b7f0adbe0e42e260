"""`mcplings mutate`, on a teacher's own exercise."""

import shutil

from classroom.school import edit, run
from mcplings.classroom.course import ClassCourse
from mcplings.classroom.scaffold import add_exercise
from mcplings.course.catalog import KIT


def test_a_mutant_that_passes_is_shown_until_it_has_a_reason(tmp_path):
    (tmp_path / "autograder/checks").mkdir(parents=True)
    shutil.copy(KIT / "autograder/checks/pytest.ini", tmp_path / "autograder/checks")
    shutil.copy(KIT / "nbgrader_config.py", tmp_path)
    add_exercise(ClassCourse(tmp_path), "words", "week_1", 10)
    folder = tmp_path / "course/week_1/words"
    edit(folder / "answer.py", "return len(text.split())", "return len(text[:1000].split())")

    shown = run(tmp_path, "mutate", "words", "--memory", tmp_path, status=1)
    assert "  + return len(text[:1001].split())\n" in shown and "0 harmless, 1 missed" in shown
    reason = '[[group]]\nwhy = "No limit is stated."\nmutants = ["return len(text[:1001].split())"]\n'
    (folder / "proof/harmless.toml").write_text(reason, encoding="utf-8")
    assert "1 harmless, 0 missed" in run(tmp_path, "mutate", "words", "--memory", tmp_path)
