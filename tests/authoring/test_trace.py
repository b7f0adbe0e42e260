"""A task's sentences and rows, and the trace that ties them to checks."""

import tomllib
from types import SimpleNamespace

import pytest
from mcplings.authoring.trace import gaps, statements, trace_file
from mcplings.base.errors import UsageError

TASK = """## A title

Write `f(a. B)`, e.g. for 2.5. It "adds". (Really.) It gives
this:

| key | holds |
| --- | --- |
| `sum` | the sum. Always. |

- It adds zero.

~~~python
shown = "Not a sentence."
~~~
"""


@pytest.fixture
def exercise(tmp_path):
    (tmp_path / "it/proof").mkdir(parents=True)
    (tmp_path / "it/task.md").write_text(TASK, encoding="utf-8-sig", newline="\r\n")
    return SimpleNamespace(id="it", lesson=SimpleNamespace(text=tmp_path))


def problems(exercise, trace):
    trace_file(exercise).write_text(trace, encoding="utf-8")
    return list(gaps(exercise, ["test_sum"]))


def test_statements():
    sentences = ["Write `f(a. B)`, e.g. for 2.5.", 'It "adds".', "(Really.)", "It gives this:"]
    assert statements(TASK) == [*sentences, "`sum` | the sum. Always.", "It adds zero."]


def test_no_trace_is_no_gap(exercise):
    assert list(gaps(exercise, ["test_sum"])) == []


def test_what_is_untraced_can_be_pasted(exercise):
    (untraced,) = problems(exercise, "")
    trace = "test_sum = [\n" + untraced.partition("\n")[2] + "\n]"
    assert len(tomllib.loads(trace)["test_sum"]) == 6
    assert problems(exercise, trace) == []


def test_a_trace_that_does_not_fit(exercise):
    missing, gone, vague, untraced = problems(exercise, 'test_add = ["Write"]\nno_requirement = ["subtracts", "It"]')
    assert "test_add" in missing and "in no sentence" in gone and "in 3 places" in vague
    assert "(Really.)" in untraced and "Write" not in untraced
    with pytest.raises(UsageError, match="needs a list"):
        problems(exercise, 'test_sum = "Write"')
