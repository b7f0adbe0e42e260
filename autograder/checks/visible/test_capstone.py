"""capstone: the learner's own project. Students get every check, since none has anything to hide."""

import json
import re
from pathlib import Path, PurePosixPath

import pytest
from mcplings.checking import Observation, check, install, joined, review_of, run_tests, shorten, tagged
from packages import expect_dependencies, expect_listing

EXAMPLE = "count_days"
LEAST, MOST = 3, 12
NOT_DATA = re.compile(r"(^|/)(test|readme|licen[cs]e|pyproject|server\.json|uv\.lock)|\.py$", re.IGNORECASE)


@pytest.fixture(scope="module")
def installed(answer):
    return install(answer)


@pytest.fixture(scope="module")
def command(installed):
    return next(iter(installed.commands)) if len(installed.commands) == 1 else installed.distribution.metadata["Name"]


@pytest.fixture(scope="module")
def tools(installed, command):
    return installed.serve(command).tools()


@pytest.fixture(scope="module")
def review(answer, installed, command):
    return review_of(answer, **installed.starting(command))


@pytest.fixture(scope="module")
def runs(answer, tools):
    faults = ["", "errors", *(f"result {name}" for name in tools)]
    plugin = {"planting.py": Path(__file__).with_name("planting.py").read_text("utf-8")}
    return dict(zip(faults, run_tests(answer, [{"PLANTED": each} for each in faults], plugin, "planting"), strict=True))


@check(gate=True, weight=2, visible=True)
def test_own_server(tools):
    """It installs, and its command serves 3 to 12 tools of your own."""
    Observation("tools/list, after installing your wheel").expect(
        len(set(tools) - {EXAMPLE}) >= LEAST and len(tools) <= MOST,
        f"{LEAST} to {MOST} tools, without counting {EXAMPLE}",
        tagged("few_tools", "write each in tools.py, and list it in server.py"),
        f"these tools: {', '.join(tools) or 'none'}",
    )


@check(visible=True)
def test_dependencies(installed):
    """Installing it brings every library that it imports."""
    expect_dependencies(installed)


@check(visible=True)
def test_listing(answer, installed):
    """server.json is valid, and agrees with the wheel."""
    expect_listing(answer, installed)


@check(weight=3, visible=True)
def test_review(review):
    """The review finds no error and no warning."""
    for finding in review.findings:
        look = Observation(joined("mcplings review, of your installed server", finding.sent))
        received = joined(finding.message, finding.evidence, f"{len(review.findings)} found in all", separator="\n")
        raise look.failure("no errors and no warnings", tagged(finding.rule, finding.fix), received)
    Observation("mcplings review, which calls only the tools that are marked read-only").expect(
        review.called,
        "at least one such tool",
        tagged("none_read_only", 'give each tool that changes nothing annotations={"readOnlyHint": True}'),
        "a server that has none",
    )


def data_files(answer, installed, tools):
    """The project's files that its code names, or whose folder it names. One in a schema is a caller's to name."""
    code = "".join(path.read_text("utf-8", "replace") for path in installed.site.rglob("*.py"))
    schemas = json.dumps([tool.input_schema for tool in tools.values()], ensure_ascii=False)
    packages = {path.parent.name for path in installed.site.rglob("*.py")} | {""}

    def is_named(path):
        folder = path.parent.name not in packages and re.search(rf"""["'/]{re.escape(path.parent.name)}["'/]""", code)
        return (path.name in code or folder) and path.name not in schemas

    return {
        name: data for name, data in answer.files.items() if not NOT_DATA.search(name) and is_named(PurePosixPath(name))
    }


@check(visible=True)
def test_any_folder(answer, installed, command, tools, review):
    """Its read-only tools find their data from any folder."""
    away = review.tried
    # A tool may have good reason to refuse all that the review sends. Then it does so beside the files too.
    if away.succeeded < away.called and (files := data_files(answer, installed, tools)):
        home = review_of(answer, **installed.starting(command), cwd_files=files).tried
        Observation("the review's calls to your installed server, in an empty folder and then beside your data").expect(
            home.succeeded <= away.succeeded,
            "the same tools work in both",
            tagged("data_from_cwd", "keep data in the package's folder, and read it with importlib.resources.files"),
            f"{away.succeeded} of {away.called} tools work in the empty one, "
            f"and {home.succeeded} in the one with {shorten(', '.join(files), 200)}",
        )


@check(weight=1, visible=True)
def test_own_tests_pass(runs):
    """Its own tests pass."""
    runs[""].expect_pass("pytest, in your project's folder", "run pytest there yourself, with no keys and no network")


@check(weight=4, needs="test_own_tests_pass", visible=True)
def test_wrong_results_are_caught(runs, tools):
    """For each tool, a test fails when its results are wrong."""
    for name in tools:
        Observation(f"your tests, with the values in each result of {name} changed").expect(
            runs[f"result {name}"].failed,
            "a test that fails",
            f"call {name} through a Client in memory, and compare the result with values that you have written down",
            "every test passes",
        )


@check(weight=2, needs="test_own_tests_pass", visible=True)
def test_lost_errors_are_caught(runs):
    """A test fails when errors turn into successes."""
    Observation("your tests, with each tool error turned into a success with the same text").expect(
        runs["errors"].failed,
        "a test that fails",
        "make a call that must be refused, inside pytest.raises(ToolError): its text does not show that it is an error",
        "every test passes",
    )
