"""Runs a learner's tests against right servers and faulty ones.

The server that the tests import only passes each call on to us, and the runs are shuffled. So the one way to tell a
faulty server from a right one is to test what it does.
"""

from mcplings.checking import Failure, Reply, StandIn, run_tests, tagged

MAX_CALLS = 500
RELAY = """\
import functools, http.client, itertools, json, os
from contextlib import closing
from fastmcp import FastMCP
from fastmcp.exceptions import ToolError
from fastmcp.server.dependencies import get_server
from fastmcp.tools import Tool

numbers, as_tool = itertools.count(), functools.cache(Tool.from_function)


def serving(name, functions, **setup):
    server = FastMCP(name, tools=list(map(as_tool, functions)), dereference_schemas=False)
    server.about = {"server": next(numbers), "setup": json.loads(json.dumps(setup))}
    return server


def ask(tool, **arguments):
    body = get_server().about | {"run": os.environ["TEST_RUN"], "tool": tool, "arguments": arguments}
    with closing(http.client.HTTPConnection(os.environ["TEST_SERVERS"].removeprefix("http://"))) as connection:
        connection.request("POST", "/", json.dumps(body).encode())
        reply = json.load(connection.getresponse())
    if "refused" in reply:
        raise ToolError(reply["refused"])
    return reply["result"]
"""


class Refused(Exception):
    """A tool error."""


class Servers(StandIn):
    name = "servers"
    title = "the servers under test"
    url_variable = "TEST_SERVERS"

    def __init__(self, runs):
        self.runs, self.made, self.calls = runs, {}, {}
        super().__init__()

    def respond(self, request):
        try:
            asked = request.json
            key, (kind, style) = (asked["run"], asked["server"]), self.runs[asked["run"]]
            self.calls[key] = self.calls.get(key, 0) + 1
            if self.calls[key] > MAX_CALLS:  # A test may loop until a server refuses, which a faulty one never does.
                raise Refused(f"This server has had {MAX_CALLS} calls.")
            if key not in self.made:
                self.made[key] = kind(style, **asked["setup"])
            return Reply.json({"result": getattr(self.made[key], asked["tool"])(**asked["arguments"])})
        except Refused as refusal:
            return Reply.json({"refused": str(refusal)})
        except (TypeError, ValueError, KeyError, AttributeError):
            return Reply.json({"refused": "make_server was not given what the task describes."})


def examine(answer, rng, files, right, faulty):
    """Gives the runs on the right servers, and the run on each faulty one by its class."""
    servers = [(right, 0), (right, 1), *((kind, rng.randint(0, 1)) for kind in faulty)]
    runs = {f"{rng.getrandbits(64):x}": each for each in rng.sample(servers, len(servers))}
    with Servers(runs) as behind:
        variables = [behind.env | {"TEST_RUN": name} for name in runs]
        done = run_tests(answer, variables, files | {"relay.py": RELAY}, processes=2)
    outcomes = dict(zip(runs.values(), done, strict=True))
    return [outcomes[right, 0], outcomes[right, 1]], {kind: run for (kind, _), run in outcomes.items()}


def expect_right_ones_pass(outcomes, example="the words of an error"):
    for run in outcomes[0]:
        advice = f"test only what the task promises: the right servers differ in the rest, such as {example}"
        run.expect_pass("your tests, on a server that does all that the task says", advice)


def expect_caught(outcomes, kind):
    run = outcomes[1][kind]
    if not run.failed:
        raise Failure(
            sent=f"your tests, on a server that {kind.fault}",
            received="your one test passes" if run.passed == 1 else f"all {run.passed} of your tests pass",
            expected="a test that fails",
            next_step=tagged(kind.__name__, kind.advice),
        )
