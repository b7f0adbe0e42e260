"""Checks that search: what they try, what they show, and how they end on an answer that breaks down."""

import json

import pytest

HEAD = """
import json
from pathlib import Path
from mcplings.checking import *

def note(value):
    with Path(__file__).with_name("tried").open("a") as file:
        print(json.dumps(value), file=file)
"""
ECHO = """
import os
from fastmcp import FastMCP
mcp, seen = FastMCP(), []
@mcp.tool
def echo(text: str) -> str:
    seen.append(text)
    {}
    return text
mcp.run()
"""
ECHOES = """
@for_all(text=texts.awkward, always=["", texts.with_each()], cases=5)
def test_echo(server, text):
    note(text)
    call = server.call("echo", text=text)
    call.expect(call.text == text, text, "return it")
"""


@pytest.fixture
def search(grader, tmp_path):
    def run(check, answer="", seed=1, grader=grader):
        path, log = tmp_path / "lesson/test_it.py", tmp_path / "lesson/tried"
        path.parent.mkdir(exist_ok=True)
        path.write_text(HEAD + check, encoding="utf-8")
        log.write_text("")
        (result,) = grader.run([path], answer, seed)
        return result, [json.loads(line) for line in log.read_text().splitlines()]

    return run


def test_the_seed_alone_chooses_the_cases_and_boundaries_are_always_tried(search):
    check = "@for_all(a=numbers.whole, b=texts.word, always=[(0, ''), (7, ...)])\ndef test_it(a, b): note([a, b])"
    first, other, again = (search(check, seed=seed)[1] for seed in (1, 2, 1))
    assert first == again and len(first) == 12
    assert first[0] == other[0] == [0, ""] and first[1][0] == other[1][0] == 7
    assert not any(case in first for case in other[1:])


def test_the_smallest_case_is_shown(search):
    result, _ = search(ECHOES, ECHO.format("text = text.replace('+', ' ')"))
    assert result.parts["Sent"] == 'echo(text="aaa+x")'


def test_a_sequence_shrinks_to_the_events_at_fault(search):
    check = """
@for_all(events=lists_of(one_of("read", "open", "close"), 0, 12), cases=20)
def test_it(events):
    with history() as earlier:
        for event in events:
            Observation(event).expect(event != "close" or "open" not in earlier, "no fault", "fix it")
            earlier.append(event)
"""
    assert search(check)[0].parts["Sent"] == "(1) open and then close"


def test_a_server_that_ends_is_not_called_again(search):
    result, tried = search(ECHOES, ECHO.format("'+' in text and os._exit(3)"))
    assert (result.kind, len(tried)) == ("exit", 2) and "os._exit(3)" in result.message


def test_a_hang_is_not_shrunk(search):
    check = """
@for_all(text=texts.awkward)
def test_it(answer, text):
    note(text)
    answer.run(text, idle_seconds=0.1)
"""
    result, tried = search(check, "import time; time.sleep(60)")
    assert (result.kind, len(tried)) == ("idle", 1)


@pytest.mark.parametrize("state", ["len(seen) == 2", "len(seen) > 1", "len(seen) % 2 == 0"])
def test_an_answer_with_state_gets_a_true_failure_in_bounded_runs(search, state):
    result, tried = search(ECHOES, ECHO.format(f"if {state}: return 'stale'"))
    assert result.status == "failed" and "stale" in result.parts["Received"] and len(tried) <= 2 + 30


def test_an_error_in_the_check_while_shrinking_keeps_the_verdict(search):
    result, _ = search("@for_all(n=lambda rng: rng.randint(0, 10**9))\ndef test_it(n): assert 1 / n > 1, 'over 1'")
    assert (result.status, result.kind) == ("failed", "assertion")
