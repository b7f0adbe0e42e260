"""Checks that run beside the others, and the clock that a check can put forward."""

import pytest
from mcplings.base.errors import GraderFault
from mcplings.grading.grader import Grader

COUNTER = """
import itertools, time
from fastmcp import FastMCP
mcp, numbers = FastMCP(), itertools.count(1)
@mcp.tool
def count(start: int = 0) -> int:
    return start + next(numbers)
@mcp.tool
def sleep() -> None:
    while True:
        time.sleep(0.01)
mcp.run()
"""
HEAD = """
import threading
import pytest
from mcplings.checking import *
test_starts = common.starts
"""
OWN_FIXTURES = """
made = []

@pytest.fixture(autouse=True)
def told(wttr):
    wttr.told = True

@pytest.fixture(scope="module")
def things(answer):
    made.append(things := [answer.workspace])
    yield things
    things.append("torn down")

def test_shared(server, things, wttr):
    assert server.call("count").text == "1"
    things.append(wttr)

@check(background=True)
@for_all(start=numbers.whole, always=[0], cases=1)
def test_apart(server, answer, things, wttr, start):
    assert things == [answer.workspace] and wttr.told
    call = server.call("count", start=start)
    call.expect(call.text == "1", "1", "start again")

def test_after(server, things):
    assert server.call("count").text == "2"
    assert [each[1:] for each in made if each is not things] == [["torn down"]]
"""


@pytest.fixture
def checks(tmp_path):
    def write(text):
        path = tmp_path / "lesson/test_it.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(HEAD + text, encoding="utf-8")
        return [path]

    return write


def statuses(results):
    return [each.status for each in results]


def test_it_has_fixtures_of_its_own_and_the_same_verdict_without_fork(grader, checks):
    results = grader.run(checks(OWN_FIXTURES), COUNTER, 1)
    assert statuses(results) == ["passed", "passed", "failed", "passed"]
    assert results[2].parts["Next"] == "start again"
    with Grader({"MCPLINGS_RUNNER": "spawn"}) as spawning:
        assert spawning.run(checks(OWN_FIXTURES), COUNTER, 1) == results


needs_fork = pytest.mark.skipif("sys.platform != 'linux'", reason="without fork, checks run one after another")


@needs_fork
def test_it_runs_beside_an_earlier_check(grader, checks):
    text = """
meeting = threading.Barrier(2, timeout=120)
def test_earlier():
    meeting.wait()
@check(background=True)
def test_later():
    meeting.wait()
"""
    assert statuses(grader.run(checks(text), COUNTER, 1)) == ["passed"] * 3


@needs_fork
def test_later_checks_go_on_without_it_and_the_report_keeps_its_order(grader, checks):
    text = """
meeting = threading.Barrier(2, timeout=120)
@check(background=True)
def test_earlier():
    meeting.wait()
def test_later():
    meeting.wait()
def test_last(): pass
"""
    results = grader.run(checks(text), COUNTER, 1)
    assert [each.id for each in results] == ["test_starts", "test_earlier", "test_later", "test_last"]
    assert statuses(results) == ["passed"] * 4


@pytest.mark.parametrize(
    ("rule", "body", "expected"),
    [
        ('needs="test_apart"', "pass", ["failed", "passed", "skipped", "passed"]),
        ('needs="test_apart", background=True', "pass", ["failed", "passed", "skipped", "passed"]),
        ("gate=True", "assert False", ["failed", "passed", "failed", "skipped"]),
        ("gate=True, background=True", "assert False", ["failed", "passed", "failed", "skipped"]),
    ],
)
def test_gates_and_needs_go_by_the_written_order(grader, checks, rule, body, expected):
    text = f"""
@check(background=True)
def test_apart(): assert False
def test_between(): pass
@check({rule})
def test_ruled(): {body}
def test_last(): pass
"""
    assert statuses(grader.run(checks(text), COUNTER, 1))[1:] == expected


@needs_fork
def test_one_that_is_skipped_is_not_waited_for(grader, checks):
    text = """
calling = threading.Event()
def test_needed():
    calling.wait(120)
    assert False
@check(background=True, needs="test_needed")
def test_endless(answer):
    while True:
        server = answer.serve()
        server.begin("sleep", {})
        calling.set()
        server.wait_until(lambda: False, idle_seconds=3600)
"""
    assert statuses(grader.run(checks(text), COUNTER, 1)) == ["passed", "failed", "skipped"]


def test_none_starts_for_an_answer_that_cannot(grader, checks, tmp_path):
    text = f"@check(background=True)\ndef test_it():\n    open({str(tmp_path / 'ran')!r}, 'w').close()"
    assert statuses(grader.run(checks(text), "1 / 0", 1)) == ["failed", "skipped"]
    assert not (tmp_path / "ran").exists()


def test_what_its_server_prints_is_seen_by_the_check_of_stdout(grader, checks):
    text = """
@check(background=True)
def test_it(server):
    server.call("count")
test_stdout = common.stdout_is_clean
"""
    results = grader.run(
        checks(text), COUNTER.replace("    return start", "    print('counting')\n    return start"), 1
    )
    assert statuses(results) == ["passed", "passed", "failed"] and "counting" in results[2].parts["Received"]


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize(("stream", "status"), [("stdout", "failed"), ("stderr", "passed")])
def test_the_check_of_stdout_sees_a_server_that_had_other_settings(grader, checks, background, stream, status):
    text = f"""
@check(background={background})
def test_it(answer):
    answer.serve(env={{"ROLE": "typo"}}).call("count")
test_stdout = common.stdout_is_clean
"""
    answer = f"import os, sys\nif 'ROLE' in os.environ:\n    print('No such role', file=sys.{stream}){COUNTER}"
    results = grader.run(checks(text), answer, 1)
    assert statuses(results) == ["passed", "passed", status]
    if status == "failed":
        assert "No such role" in results[2].parts["Received"] and results[2].line == 3


def test_a_fixture_that_it_cannot_have_is_named(grader, checks):
    with pytest.raises(GraderFault, match="not tmp_path"):
        grader.run(checks("@check(background=True)\ndef test_it(tmp_path): pass"), COUNTER, 1)


def test_a_clock_that_is_put_forward_ends_a_long_wait(grader, checks):
    answer = """
import asyncio
from fastmcp import FastMCP
mcp = FastMCP()
@mcp.tool
async def wait(seconds: float) -> str:
    await asyncio.sleep(seconds)
    return "done"
mcp.run()
"""
    text = """
def test_it(answer):
    clock = Clock(answer)
    server = answer.serve(env=clock.env)
    short, long = (server.begin("wait", {"seconds": seconds}) for seconds in (1000, 5000))
    server.wait_until(lambda: False, idle_seconds=0.5)
    clock.advance(1001)
    server.tools()
    assert short.result().text == "done" and not long.done
"""
    assert statuses(grader.run(checks(text), answer, 1)) == ["passed"] * 2
