import shutil
from contextlib import closing

import nbformat
import pytest
from classroom.school import LESSON, MARKER, edit, run, teach
from mcplings.classroom.course import ClassCourse
from mcplings.course.catalog import SEED_FILE
from mcplings.verdict.report import new_seed
from nbformat.v4 import new_markdown_cell

PRIVATE_CHECK = f'''
from mcplings.checking import check
from sums import expect_sum


@check(weight=10)
def test_millions(server, rng):
    """It adds millions."""
    secret = "{MARKER}"
    expect_sum(server, rng.randint(10**6, 2 * 10**6), len(secret[:7]), "put no limit on a and b")
'''


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A class that has released lesson 1, with a written answer, a private check, and markers in all that is secret."""
    root = tmp_path_factory.mktemp("school") / "mcp101"
    run(root.parent, "teach", "init", root, "--late-penalty", 10)
    (root / SEED_FILE).write_text(f"{271_828_182_845_904 + new_seed()}\n", encoding="utf-8")
    for folder in [*root.glob("solutions/*/"), *root.glob("autograder/checks/[0-9]*/"), *root.glob("course/*/")]:
        if not folder.name.startswith(("01_", "02_")):  # Less to copy for each test.
            shutil.rmtree(folder)
    with closing(ClassCourse(root)) as class_:
        lesson = class_.course.lesson(LESSON)
        notebook = nbformat.read(lesson.source, as_version=4)
        grading = {"grade_id": "why_stderr", "points": 5, "grade": True, "solution": True, "locked": False}
        metadata = {"nbgrader": grading | {"schema_version": 3, "task": False}}
        notebook.cells += [new_markdown_cell("Why stderr?"), new_markdown_cell(MARKER, metadata=metadata)]
        nbformat.write(notebook, lesson.source)
        edit(lesson.source, '"    return a + b\\n",\n    "### END', f'"    return a + b  # {MARKER}\\n",\n    "### END')
        edit(lesson.source, "calculate_sum --all", f"calculate_sum --all  # {MARKER}")
        edit(lesson.source.with_name("lesson.toml"), 'title = "Your', f'notes = "{MARKER}"\ntitle = "Your')

        exercise = class_.course.exercise("calculate_sum")
        edit(exercise.checks[0], '"""It adds fractions."""', f'"""It adds fractions."""\n    assert "{MARKER}"')
        teach(class_, "new-check", exercise.id)
        exercise.private_checks.write_text(PRIVATE_CHECK, encoding="utf-8")
        teach(class_, "release", "01")
    return root


@pytest.fixture
def class_(released, tmp_path, monkeypatch):
    """A copy of its own for each test, which also keeps Jupyter's folders to itself."""
    for kind in ("config", "data"):
        monkeypatch.setenv(f"JUPYTER_{kind.upper()}_DIR", str(tmp_path / "jupyter" / kind))
    root = shutil.copytree(released, tmp_path / "lớp học 课")
    with closing(ClassCourse(root)) as copy:
        yield copy


@pytest.fixture
def scheduler():
    """The address of a Dask scheduler on loopback, with one worker."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address
