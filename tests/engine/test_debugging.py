"""What a learner gets for finding the fault: their prints, its true cause, and the failing call to make again."""

import asyncio

import pytest
from mcplings.notebook.debugging import FailedCall, open_replay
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


async def failing_call(grader, exercise, source):
    report = grader.grade(exercise, source, seed=1)
    assert not any("replay" in check for check in report.to_json()["checks"])
    failure = report.failures[0]
    return failure, await open_replay(FailedCall(grader, exercise, source, report.seed, failure.replay))


async def call_with(view, **arguments):
    view.fill(arguments)
    view.button.click()
    await asyncio.wrap_future(view.running)
    return view.result.value


@pytest.mark.anyio
async def test_the_playground_knows_the_city_that_the_check_invented(grader, course):
    weather = course.exercise("weather")
    failure, view = await failing_call(grader, weather, weather.solution.replace("{now['humidity']}", "70"))
    city = view.arguments()["city"]
    assert city in failure.parts["Sent"] and find_city(city) is None
    assert "✓" in view.result.value and "70%" in view.result.value
    assert "Oslo, Norway" in await call_with(view, city="Oslo")


DELETES_ANYTHING = """\
import os, pathlib
from fastmcp import FastMCP
mcp = FastMCP("files")
@mcp.tool
def delete_file(filepath: str) -> str:
    '''Delete.'''
    pathlib.Path(os.environ["WORKSPACE_ROOT"], filepath).unlink()
    return "deleted"
mcp.run()
"""


@pytest.mark.anyio
async def test_the_files_are_as_they_were_before_the_call(grader, course):
    _, view = await failing_call(grader, course.exercise("delete_file"), DELETES_ANYTHING)
    assert "✓" in view.result.value and "✓" in await call_with(view, **view.arguments())
    assert "✗" in await call_with(view, filepath="no such file")


@pytest.mark.anyio
async def test_a_call_that_ends_the_server_can_be_made_again(grader, course):
    source = SERVER.replace("BODY", "print('so far', file=sys.stderr); a == 77 or sys.exit('KEY is not set')")
    _, view = await failing_call(grader, course.exercise("calculate_sum"), source)
    assert "KEY is not set" in view.result.value and "so far" in view.result.value
    assert "70" in await call_with(view, a=77, b=7)


@pytest.mark.anyio
async def test_a_call_of_a_background_check_can_be_made_again(grader, course):
    weather = course.exercise("weather")
    shrugs = '    except httpx.TimeoutException:\n        return {"late": True}\n    except httpx.HTTPError'
    failure, view = await failing_call(grader, weather, weather.solution.replace("    except httpx.HTTPError", shrugs))
    assert "default_timeout" in failure.tags
    assert view.arguments()["city"] in failure.parts["Sent"] and "late" in view.result.value
