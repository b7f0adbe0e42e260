"""Which answers a batch grades, and what it does with a fault."""

import pytest
from mcplings.batch.jobs import local_pool
from mcplings.batch.run import FolderRun, find_submissions
from mcplings.batch.verdicts import open_verdicts
from mcplings.course.catalog import Course
from support.submissions import answer, copy_lesson, hand_in


@pytest.fixture
def root(tmp_path, lesson):
    for student in ("a", "twin"):
        hand_in(tmp_path / "submitted" / student / lesson.id, list(map(answer, lesson.exercises)))
    return copy_lesson(lesson, tmp_path)


@pytest.fixture
def grade(root, sandboxed, monkeypatch):
    """Gives how many answers were graded, and the first submission."""
    monkeypatch.setattr("mcplings.batch.jobs.Graders.grade", lambda _, j: sandboxed.run(j.checks, j.source, j.seed))

    def grade(seed=1):
        course, folder = Course(root), root / "submitted"
        with open_verdicts(folder) as verdicts, local_pool(1, True, []) as pool:
            run = FolderRun(folder, course, seed, True, verdicts)
            list(run.grade(pool))
            first, twin = run.results()
            assert first.reports == twin.reports
            return run.batch.graded, first

    return grade


def add_private_check(root, lesson, body):
    path = Course(root).lesson(lesson.id).exercises[0].private_checks
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"def test_private(server):\n    {body}\n", encoding="utf-8")


def test_a_changed_seed_or_check_regrades_and_nothing_else_does(grade, root, lesson):
    assert [grade(seed)[0] for seed in (1, 1, 2)] == [2, 0, 2]
    assert grade(2)[1].reports[0].seed == 2
    add_private_check(root, lesson, "assert False, 'stricter'")
    assert grade()[1].score == 19
    add_private_check(root, lesson, "assert True,  'relented'")
    assert grade()[1].score == 20


def test_a_fault_in_a_check_scores_nothing_and_is_not_remembered(grade, root, lesson):
    add_private_check(root, lesson, "1 / 0")
    graded, submission = grade()
    assert (graded, submission.score) == (1, None) and "ZeroDivisionError" in submission.error
    with open_verdicts(root / "submitted") as verdicts:
        assert verdicts._database.execute("SELECT count(*) FROM verdicts").fetchone() == (1,)


def test_an_ordinary_nbgrader_assignment_is_left_alone(root, lesson):
    (root / "solutions/essay").mkdir()
    hand_in(root / "submitted/a/essay", [])
    assert find_submissions(root / "submitted", Course(root)) == [("a", lesson.id), ("twin", lesson.id)]
