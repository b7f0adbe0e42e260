"""What a learner gets for finding the fault: their prints, its true cause, and the failing call to make again."""

import asyncio
import time

import httpx
import pytest
from mcplings.grading.grader import Grader
from mcplings.notebook.debugging import open_replay
from mcplings.standins import Services, replay
from mcplings.standins.cities import find_city

SERVER = """\
import logging, sys
from fastmcp import FastMCP
mcp = FastMCP("calculator")
print("starting", file=sys.stderr)
@mcp.tool
def calculate_sum(a: float, b: float) -> float:
    '''Add.'''
    BODY
    return a - b
mcp.run()
"""
BODY = 8


def first_failure(grader, course, body, kind="def"):
    source = SERVER.replace("BODY", body).replace("def ", f"{kind} ")
    return grader.grade(course.exercise("calculate_sum"), source, seed=1).failures[0]


@pytest.mark.parametrize(
    "body", ["print('a is', a, file=sys.stderr)", "print('a is', a)", "logging.error('a is %s', a)"]
)
def test_only_what_the_failing_call_printed_is_shown(grader, course, body):
    failure = first_failure(grader, course, body)
    (line,) = failure.rows()["Printed"].splitlines()
    assert f"(a={float(line.rpartition('a is ')[2]):g}," in failure.parts["Sent"]


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_an_exit_in_a_tool_is_no_hang(grader, course, kind):
    failure = first_failure(grader, course, "sys.exit('KEY is not set')", kind)
    assert (failure.kind, failure.line) == ("exit", BODY)
    assert "KEY is not set" in failure.message


def test_a_print_loop_is_blamed_on_the_print(grader, course):
    failure = first_failure(grader, course, "while True: print('x' * 9999)")
    assert (failure.kind, failure.line) == ("flood", BODY)
    assert "on stdout" in failure.message


@pytest.mark.parametrize(
    ("right", "wrong", "tag", "line"),
    [
        ('"calculator"', "“calculator”", "pasted_character", 3),
        ("import logging, sys", "!pip install fastmcp", "not_python", 1),
        ("    return", "\treturn", "tabs", 9),
        ("mcp.run()", "await mcp.run_async()", "await_at_the_top", 10),
        ("BODY", "input('a?')", "asks_for_input", BODY),
        ("BODY", "raise 'too big'", "raised_text", BODY),
        ('FastMCP("calculator")', "FastMCP", "server_not_made", 5),
        ("@mcp.tool", "@mcp.tools", "misspelt_decorator", 5),
        ("mcp.run()", 'if __name__ == "main":\n    mcp.run()', "never_runs", 11),
    ],
)
def test_a_beginners_mistake_gets_its_cause_and_line(grader, course, right, wrong, tag, line):
    source = SERVER.replace(right, wrong).replace("BODY", "pass")
    failure = grader.grade(course.exercise("calculate_sum"), source, seed=1).failures[0]
    assert (tag in failure.tags, failure.line) == (True, line)


def test_a_character_that_only_looks_right_is_named(grader, course):
    weather = course.exercise("weather")
    failure = grader.grade(weather, weather.solution.replace("°", "º"), seed=1).failures[0]
    assert "lookalike" in failure.tags and "º" in failure.source
    assert "degree sign" in failure.parts["Next"]


@pytest.mark.anyio
async def test_the_playground_knows_the_city_that_the_check_invented(course):
    weather = course.exercise("weather")
    source = weather.solution.replace("{now['humidity']}", "70")
    with Grader({replay.WANTED: "1"}) as grader:
        report = grader.grade(weather, source, seed=1)
    failure = report.failures[0]
    assert not any("replay" in check for check in report.to_json()["checks"])

    view = await open_replay("weather", source, failure.replay)
    await asyncio.wrap_future(view.running)
    city = view.arguments()["city"]
    assert city in failure.parts["Sent"] and find_city(city) is None
    assert "✓" in view.result.value and "70%" in view.result.value


def test_failures_of_an_upstream_are_replayed_in_their_order(services):
    services.wttr.script(services.wttr.error(429), services.wttr.hang_up)
    began, first = time.perf_counter(), ask_three_times(services)
    recorded = replay.record(services, "get_weather", {}, services.env, began, time.perf_counter())
    with Services() as others:
        assert replay.restore(others, recorded)["env"] == others.env
        assert ask_three_times(others) == first == [429, "hung up", 200]


def ask_three_times(services):
    outcomes = []
    for _ in range(3):
        try:
            outcomes.append(httpx.get(f"{services.wttr.url}/Oslo", trust_env=False).status_code)
        except httpx.TransportError:
            outcomes.append("hung up")
    return outcomes
