"""The eval of lesson 25 scores scripted replies as it should. What a real model scores is a benchmark's matter."""

import subprocess
import sys

import pytest
from fastmcp import Client
from mcplings.course.catalog import KIT
from mcplings.standins.model import ToolCall, call

sys.path.insert(0, str(KIT / "servers"))

from agent.model import Model
from agent.tools import Toolbox
from agent.trace import Trace
from tool_eval import tool_sets
from tool_eval.scoring import QUESTIONS, Question, score

REFUND = Question("Refund $4.50 on order 1031.", "refund_order", {"order_id": 1031, "amount_cents": 450})


@pytest.fixture
def model(services, monkeypatch):
    for name, value in services.model.env.items():
        monkeypatch.setenv(name, value)
    return services.model


async def scores(server, questions):
    async with Model() as model, Client(server) as client:
        toolbox = await Toolbox.of(client, Trace())
        return [await score(model, toolbox, question) for question in questions]


@pytest.mark.anyio
@pytest.mark.parametrize("name", ["vague", "clear"])
async def test_either_set_can_get_full_marks(model, name):
    server = getattr(tool_sets, name)
    tools = {tool_sets.ACTIONS.get(tool.name, tool.name): tool for tool in await server.list_tools()}
    for question in QUESTIONS:
        if tool := tools.get(question.tool):
            values = [label[0] if isinstance(label, list) else label for label in question.arguments.values()]
            model.play(call(tool.name, **dict(zip(tool.parameters["properties"], values, strict=True))))
        else:
            model.play("Hello.")
    assert [each.right_call for each in await scores(server, QUESTIONS)] == [True] * 36
    assert len({str((prompt.body["tools"], prompt.messages[:-1])) for prompt in model.prompts}) == 1


@pytest.mark.anyio
async def test_each_kind_of_mistake_costs_what_it_should(model):
    right = call("credit", id="1031", amount=450)
    turns = [
        (right, True, True),
        (call("credit", id=1031, amount=4), True, False),
        (call("credit", id=1031, amount=4.5), True, False),
        (ToolCall("credit", '{"id": 10'), True, False),
        (call("refund_order", **REFUND.arguments), False, False),
        (call("void", id=1031), False, False),
        ([right, right], False, False),
        ("Done.", False, False),
    ]
    model.play(*(turn for turn, *_ in turns))
    found = await scores(tool_sets.vague, [REFUND] * len(turns))
    assert [(each.right_tool, each.right_call) for each in found] == [tuple(wanted) for _, *wanted in turns]


@pytest.mark.sweep
def test_the_benchmark_counts_a_model_that_never_calls(model):
    with model.behaving(lambda prompt: "Hello."):
        command = [sys.executable, KIT / "benchmarks/tool_design.py", f"{model.url}/v1"]
        run = subprocess.run(command, capture_output=True, text=True)
    assert run.stdout.endswith("| vague | 36 | 6 | 6 | 0 |\n| clear | 36 | 6 | 6 | 0 |\n"), run.stderr
