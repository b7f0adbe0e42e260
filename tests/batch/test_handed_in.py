"""Notebooks as they really arrive."""

import json
import os

import pytest
from mcplings.batch.handed_in import MAX_NOTEBOOKS, read_folder
from mcplings.batch.jobs import serial_pool
from mcplings.batch.run import Batch, Task
from mcplings.batch.verdicts import open_verdicts
from mcplings.course.answers import MAX_ANSWER_BYTES, answers_in, read_cells
from mcplings.course.catalog import Course
from support.submissions import answer, cell, hand_in


def grade_submission(grader, lesson, folder):
    with open_verdicts(folder.parent) as verdicts:
        batch = Batch(Course(), True, verdicts)
        (entry,) = batch.run([Task("s", lesson.id, folder, seed=1)], serial_pool(grader))
        return batch.submission(entry)


@pytest.fixture
def folder(tmp_path, lesson):
    return tmp_path / "Nguyễn Văn A" / lesson.id


@pytest.fixture
def solved(lesson):
    """The released notebook's cells, with the answers filled in."""
    cells = [dict(each) for each in read_cells(lesson.root / lesson.exercise_notebook)]
    for each in cells:
        for name in answers_in([each]):
            each["source"] = answer(next(e for e in lesson.exercises if e.id == name))["source"]
    return cells


@pytest.fixture
def solutions(lesson):
    return {exercise.id: exercise.solution for exercise in lesson.exercises}


def answer_cells(change):
    return lambda cells: [each | change(each) if answers_in([each]) else each for each in cells]


EDITS = {
    "metadata stripped": lambda cells: [cell(each["source"], each["cell_type"]) for each in cells],
    "metadata null": lambda cells: [each | {"metadata": None} for each in cells],
    "only the answers kept": lambda cells: [each for each in cells if answers_in([each])],
    "reordered": lambda cells: cells[::-1],
    "retyped as Markdown": answer_cells(lambda each: {"cell_type": "markdown"}),
    "first line deleted": answer_cells(lambda each: {"source": each["source"].partition("\n")[2]}),
    "comment on top": answer_cells(lambda each: {"source": "#@title Mine\n\n" + each["source"]}),
    "CRLF in the cell": answer_cells(lambda each: {"source": each["source"].replace("\n", "\r\n").splitlines(True)}),
    "huge output": answer_cells(lambda each: {"outputs": [{"output_type": "stream", "text": "x" * 20_000_000}]}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_notebook_gives_the_same_answers(lesson, folder, solved, solutions, edit):
    hand_in(folder, EDITS[edit](solved))
    handed_in = read_folder(lesson, folder)
    assert (handed_in.answers, handed_in.notes, handed_in.error) == (solutions, (), None)


def test_a_renamed_notebook_with_a_bom_among_litter(lesson, folder, solved, solutions):
    path = hand_in(folder, solved, "bài tập (1).IPYNB")
    path.write_text(json.dumps({"cells": solved}, indent=1), encoding="utf-8-sig", newline="\r\n")
    (folder / "._bài tập (1).ipynb").write_bytes(b"\0\5\x16\7")
    hand_in(folder / ".ipynb_checkpoints", [answer(lesson.exercises[0], "old")])
    handed_in = read_folder(lesson, folder)
    assert (handed_in.answers, handed_in.notes, handed_in.notebook) == (solutions, (), path)


def test_of_two_cells_the_last_counts_and_a_note_says_so(lesson, folder, solved):
    hand_in(folder, [*solved, answer(lesson.exercises[0], "print('last')")])
    handed_in = read_folder(lesson, folder)
    assert handed_in.answers["calculate_sum"] == "print('last')\n"
    assert handed_in.notes == ("Two cells answered calculate_sum; the last counted.",)


def test_work_in_a_copy_counts_only_where_the_lessons_notebook_is_untouched(lesson, folder, solved):
    first, second = lesson.exercises
    hand_in(folder, [answer(first, first.starter), answer(second, "print('own')")])
    hand_in(folder, solved, "0 copy.ipynb")
    handed_in = read_folder(lesson, folder)
    assert handed_in.answers == {first.id: first.solution, second.id: "print('own')\n"}
    assert f"The answer to {first.id} was taken from 0 copy.ipynb." in handed_in.notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "JSON is broken"),
        (b'{"cells": [{"source": "%%exer', "JSON is broken"),
        (b"[" * 100_000, "JSON is broken"),
        (b'{"worksheets": []}', "no list of cells"),
        (b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "not UTF-8"),
    ],
    ids=["empty", "cut short", "deep", "no cells", "a PDF"],
)
def test_an_unreadable_notebook_is_not_graded_and_not_a_zero(lesson, folder, content, cause):
    hand_in(folder, []).write_bytes(content)
    submission = grade_submission(None, lesson, folder)
    assert submission.to_json()["score"] is None
    assert cause in submission.error and str(folder) not in submission.error


def test_a_broken_notebook_matters_only_if_it_may_hold_an_answer(lesson, folder, solved):
    hand_in(folder, [], "broken.ipynb").write_bytes(b"{")
    hand_in(folder, solved)
    assert read_folder(lesson, folder).error is None
    hand_in(folder, [answer(each, each.starter) for each in lesson.exercises])
    assert "broken.ipynb" in read_folder(lesson, folder).error


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_a_link_to_the_solutions_and_a_pipe_are_not_read(lesson, folder):
    folder.mkdir(parents=True)
    (folder / "a.ipynb").symlink_to(lesson.source)
    os.mkfifo(folder / "b.ipynb")
    assert read_folder(lesson, folder).error.count("not a notebook") == 2


def test_no_notebook_and_too_many(lesson, folder):
    folder.mkdir(parents=True)
    assert "no notebook" in read_folder(lesson, folder).error
    for number in range(MAX_NOTEBOOKS + 1):
        hand_in(folder, [], f"{number}.ipynb")
    assert "over the limit" in read_folder(lesson, folder).error


@pytest.mark.parametrize("size", [None, MAX_ANSWER_BYTES + 1])
def test_a_deleted_or_oversized_answer_costs_only_its_own_points(sandboxed, lesson, folder, size):
    first, second = lesson.exercises
    hand_in(folder, [*([answer(first, "#" * size)] if size else []), answer(second)])
    submission = grade_submission(sandboxed, lesson, folder)
    assert [report.score for report in submission.reports] == [0, second.points]
    assert ("bytes" if size else "no such cell") in submission.reports[0].failures[0].message
