"""The two servers, the scripted model, and the checks that students get."""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial

import pytest
from mcplings.checking import Agent, Backend, Result, ToolCall, as_object, check, show, variant_of

V = variant_of(__file__)


class Desk:
    """Runs the answer once on many questions, since starting it is the cost, and then judges each question."""

    def __init__(self, answer, services, east, west):
        self.agent, self.west, self.env = Agent(answer, services, east), west, {}
        for place, backend in (("east", east), ("west", west)):
            self.env[f"{place.upper()}_URL"] = backend.url
            for name, tool in V.tools.items():
                if place in tool["versions"]:
                    listing = tool["listing"] | {"_meta": {"version": tool["versions"][place]}}
                    backend.add_tool(name, partial(self.serve, place, name), "", listing)

    def serve(self, place, name, arguments):
        self.made[self.question].append([place, name, arguments])
        failed = place == "east" and arguments.get("id") == V.broken_id
        text = f"{place} {'failed at' if failed else 'ran'} {name} {json.dumps(arguments, sort_keys=True)}"
        return Result.error(text) if failed else text

    def reply(self, cases, prompt):
        if not (held := [case for case in cases if prompt.holds(case["question"])]):
            return "You asked me nothing."
        self.question, turns = held[-1]["question"], held[-1]["turns"]
        turn = turns[min(self.asked[self.question], len(turns) - 1)]
        self.asked[self.question] += 1
        if isinstance(turn, str):
            return turn
        return [ToolCall(name, given if isinstance(given, str) else json.dumps(given)) for name, given in turn]

    def play(self, cases):
        self.question, self.asked, self.made, self.printed = "", Counter(), defaultdict(list), {}
        with self.agent.model.behaving(partial(self.reply, cases)):
            self.run = self.agent.ask(*(case["question"] for case in cases), env=self.env, backends=[self.west])
        for line in self.run.stdout.splitlines():
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                self.printed[json.loads(line)["question"]] = json.loads(line)["results"]
        return self

    def expect(self, case, next_step=""):
        """Without advice of the check's own, it names the rule that the first difference is about."""
        question, wanted = case["question"], case["made"]
        run = replace(self.run, sent=f"{show(question)}, to which the model replied {said(case['turns'][0])}")
        advice = "ignore a call that is not usable, and pass raise_on_error=False to call_tool"
        run.expect(question in self.printed, "a line with this question's results", next_step or advice)
        run.finished = replace(run.finished, crash=None)  # A later question's is not this one's.
        asked, made = self.asked[question], self.made[question]
        advice = "send the question to the model" if not asked else "see rule 5 for how often to ask"
        run.expect(asked == case["asked"], f"{case['asked']} request(s) to the model", advice, f"{asked} request(s)")
        for part, advice in (
            (1, "drop the calls that are not usable; then choose by rule 2 or, if none is left, follow rule 5"),
            (2, "change the arguments just as rule 3 says, and keep all else"),
            (0, "see rule 4 for which server gets the call"),
        ):
            same = [call[part] for call in made] == [call[part] for call in wanted]
            same |= part == 1 and V.server == "failover" and {call[1] for call in made} == {call[1] for call in wanted}
            run.expect(
                same or (part == 2 and len(made) != len(wanted)), calls(wanted), next_step or advice, calls(made)
            )
        advice = "return the text of each call's result, in order" if wanted else "return just what rule 5 says"
        results = self.printed[question]
        run.expect(results == case["results"], show(case["results"]), advice, show(results))


def said(turn):
    return show(turn) if isinstance(turn, str) else f"with calls of {', '.join(f'{n} {show(a)}' for n, a in turn)}"


def calls(made):
    return "; ".join(f"on {place}, {name} with {show(arguments)}" for place, name, arguments in made) or "no call"


@pytest.fixture(scope="module")
def desk(answer, services):
    with Backend("east") as east, Backend("west") as west:
        yield Desk(answer, services, east, west)


def expect_examples(desk, kind, next_step=""):
    if not hasattr(desk, "run"):
        desk.play([case for cases in V.examples.values() for case in cases])
    for case in V.examples[kind]:
        desk.expect(case, next_step)


@check(gate=True, weight=0.5, visible=True)
def test_one_call(desk):
    """The model's one call is made, and its result is returned."""
    expect_examples(desk, "plain", "call the tool that the model named, on the server that has it")


@check(weight=0.45, visible=True)
def test_offered(desk):
    """The model is offered the tools that the task allows."""
    run = replace(desk.run, sent="a question", finished=replace(desk.run.finished, crash=None))
    offered = run.prompts[0].tools
    names, wanted = ", ".join(sorted(offered)) or "no tools", ", ".join(sorted(V.offer))
    run.expect(names == wanted, wanted, "take the tools of both servers, and leave out just what rule 1 names", names)
    for name, tool in offered.items():
        listing = V.tools[name]["listing"]
        properties = as_object(as_object(tool.parameters).get("properties"))
        run.expect(
            tool.description == listing["description"] and properties == listing["inputSchema"]["properties"],
            received=f"{name}, with the description {show(tool.description)} and the schema {show(tool.parameters)}",
            expected="its own description and input schema",
            next_step='pass tool.description as "description", and tool.input_schema as "parameters"',
        )


@check(weight=0.45, visible=True)
def test_calls(desk):
    """Of several calls, the right ones are made."""
    expect_examples(desk, "calls", "choose among the reply's calls as rule 2 says")


@check(weight=0.45, visible=True)
def test_arguments(desk):
    """The arguments are changed as the task says."""
    expect_examples(desk, "arguments", "change the arguments just as rule 3 says, and keep all else")


@check(weight=0.45, visible=True)
def test_server(desk):
    """A tool that is on both servers is called on the right one."""
    expect_examples(desk, "server", "choose the server as rule 4 says, and pass raise_on_error=False to call_tool")


@check(weight=0.45, visible=True)
def test_fallback(desk):
    """A reply with no call is dealt with as the task says."""
    expect_examples(desk, "fallback", "message.tool_calls is None when there are none: then follow rule 5")
