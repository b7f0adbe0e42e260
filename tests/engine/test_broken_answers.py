"""However an answer breaks down, the learner gets one plain failure at the right line, from both runners."""

import psutil
import pytest
from mcplings.base.errors import GraderFault, UsageError
from mcplings.grading.grader import Grader
from support import wait_for

SERVER = """\
import os
from fastmcp import FastMCP
mcp = FastMCP("calculator")
TOP
@mcp.tool
def calculate_sum(a: float, b: float) -> float:
    '''Add.'''
    BODY
    return a + b
mcp.run()
"""
TOP, BODY = 4, 8


def server(top="pass", body="pass"):
    return SERVER.replace("TOP", top).replace("BODY", body)


BROKEN = {
    "syntax error": (server(top="def oops(:"), "Python cannot read the program", TOP),
    "null byte": (server(top="x = '\0'"), "null bytes", None),
    "crash at import": (server(top="1 / 0"), "crashed with ZeroDivisionError", TOP),
    "old import": (server(top="from mcp.server.fastmcp import FastMCP"), "write `from fastmcp import FastMCP`", TOP),
    "name from another cell": (server(top="helper()"), "cannot see the notebook's other cells", TOP),
    "no run": (server().replace("mcp.run()", ""), "end the file with mcp.run()", None),
    "run without brackets": (server().replace("mcp.run()", "mcp.run"), "end the file with mcp.run()", 10),
    "empty": ("", "end the file with mcp.run()", None),
    "endless loop in a tool": (server(body="while True: pass"), "still computing", BODY),
    "endless sleep": (server(top="import time; time.sleep(600)"), "still waiting", TOP),
    "flood on stdout": (server(top="while True: print('x' * 999)"), "a flood of output on stdout", TOP),
    "flood on stderr": (server(top="import sys\nwhile True: sys.stderr.write('x' * 9999)"), "on stderr", TOP + 1),
    "os._exit at import": (server(top="os._exit(0)"), "ended itself with os._exit(0)", TOP),
    "os._exit in a tool": (server(body="os._exit(0)"), "ended itself with os._exit(0)", BODY),
    # The runner stops this at the name's lookup, so nothing is sent.
    "the real host": (server(body="import httpx; httpx.get('https://wttr.in/Oslo')"), '"WTTR_URL"', BODY),
}


@pytest.fixture(scope="module", params=["fork", pytest.param("spawn", marks=pytest.mark.sweep)])
def hasty_grader(request):
    """A spawned answer needs some of its time limit to import FastMCP."""
    patience = {"fork": "0.2", "spawn": "0.7"}[request.param]
    with Grader({"MCPLINGS_RUNNER": request.param, "MCPLINGS_PATIENCE": patience}) as grader:
        yield grader


@pytest.mark.parametrize("case", BROKEN)
def test_one_failure_at_the_line(hasty_grader, course, case):
    source, words, line = BROKEN[case]
    report = hasty_grader.grade(course.exercise("calculate_sum"), source, seed=1)
    (failure,) = report.failures
    assert words in failure.message
    assert "Traceback" not in failure.message
    assert (failure.line, report.score) == (line, 0)


def test_no_process_is_left(hasty_grader, course, tmp_path):
    """Not even one that the answer set loose in a session of its own."""
    note = tmp_path / "pid"
    loose = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], start_new_session=True)"
    source = server(top=f"import subprocess, sys; open({str(note)!r}, 'w').write(str({loose}.pid))")
    assert hasty_grader.grade(course.exercise("calculate_sum"), source).passed
    wait_for(lambda: not psutil.pid_exists(int(note.read_text())))


def test_an_answer_cannot_award_itself_points(grader, course):
    claim = '{"checks": [{"id": "test_starts", "status": "passed"}], "passed": true}'
    report = grader.grade(course.exercise("calculate_sum"), f"print({claim!r})")
    assert (report.passed, report.score) == (False, 0)


def test_a_huge_answer_is_refused(grader, course):
    with pytest.raises(UsageError, match="over the limit of 200,000 bytes"):
        grader.grade(course.exercise("calculate_sum"), "#" * 200_001)


@pytest.mark.parametrize(
    ("check", "cause"),
    [("def test_it(server): {}['oops']", "test_it raised KeyError"), ("def test_it(:", "cannot be loaded")],
)
def test_a_broken_check_is_our_fault_and_gives_no_score(grader, course, tmp_path, check, cause):
    path = tmp_path / "01_first_server/test_calculate_sum.py"
    path.parent.mkdir()
    path.write_text(check)
    with pytest.raises(GraderFault, match=f"not in the answer, and nothing was scored: .*{cause}"):
        grader.run([path], server(), seed=1)
    assert grader.grade(course.exercise("calculate_sum"), server()).passed


def test_a_table_of_the_inputs_that_feedback_showed_does_not_pass(grader, course):
    exercise, shown = course.exercise("calculate_sum"), ["calculate_sum(a=2, b=3)"]
    for seed in range(6):
        table = f'a + b if f"calculate_sum(a={{a:.0f}}, b={{b:.0f}})" in {shown} else -1'
        source = exercise.solution.replace("a + b", table)
        report = grader.grade(exercise, source, seed)
        assert not report.score and report.failures[0].parts["Sent"] not in shown
        shown.append(report.failures[0].parts["Sent"])
    assert grader.grade(exercise, source, seed).checks == report.checks
