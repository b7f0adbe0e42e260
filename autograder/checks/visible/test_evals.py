"""evals: the checks that students get."""

import json
from dataclasses import dataclass

import pytest
from mcplings.checking import Message, ToolCall, call, check, show

KEYS = ("scored", "failed", "right_tool", "right_call", "unsteady")
REFUND = {"order_id": 1031, "amount_cents": 450}
RIGHT, WRONG_ARGUMENTS, WRONG_TOOL, FAILS = "right", "wrong arguments", "wrong tool", "fails"


@dataclass
class Case:
    tool: str | None
    arguments: dict
    runs: list
    """For each run, what the model does and what that is worth. A failure is an HTTP status, or 0 for a drop."""


def told(turn):
    if isinstance(turn, Message):
        return f"{show(turn.text)} with {told(list(turn.calls))}"
    if isinstance(turn, list):
        return " and ".join(map(told, turn))
    if isinstance(turn, int):
        return f"status {turn}" if turn else "a dropped connection"
    return f"{turn.name}({turn.arguments})" if isinstance(turn, ToolCall) else show(turn)


@pytest.fixture
def evaluate(agent, answer):
    optional = {"status": "any", "limit": 20, "late": False, "email": None}
    schemas = {name: {"default": default} for name, default in optional.items()}
    agent.backend.add_tool("find_orders", lambda _: "none", "List orders.", **schemas)
    agent.backend.add_tool("find_products", lambda _: "none", "List products.", limit={"default": 5})
    agent.backend.add_tool("count_orders", lambda _: "0", "Count orders.", {"inputSchema": {"type": "object"}})
    agent.backend.add_tool("refund_order", lambda _: "paid", "Refund.", order_id="integer", amount_cents="integer")

    def evaluate(cases, next_step):
        """Each case has the same number of runs. The whole report must be right."""
        questions = [f"Café question {99 - number}?" for number in range(len(cases))]
        pairs = list(zip(questions, cases, strict=True))
        left = {question: [turn for turn, _ in case.runs] for question, case in pairs}
        path = answer.new_folder() / "cases.json"
        labels = [{"question": question, "tool": case.tool, "arguments": case.arguments} for question, case in pairs]
        path.write_text(json.dumps(labels), encoding="utf-8")

        def turns_for(text):
            return next((turns for question, turns in left.items() if question[5:] in text), [])

        def next_turn(turns):
            return turns.pop(0) if len(turns) > 1 else turns[0] if turns else "What?"  # A retry meets the last again.

        def respond(request):
            turns = turns_for(request.body.decode(errors="replace"))
            if not turns or not isinstance(turns[0], int):
                return agent.model.respond(request)
            return agent.model.error(status) if (status := next_turn(turns)) else agent.model.hang_up(request)

        with agent.model.answering(respond), agent.model.behaving(lambda prompt: next_turn(turns_for(prompt.text))):
            run = agent.ask(str(path), str(len(cases[0].runs)))
        run.sent = "; ".join(
            f"the label {f'{case.tool}({show(case.arguments)})' if case.tool else 'null'}, "
            f"and from the model {', then '.join(told(turn) for turn, _ in case.runs)}"
            for case in cases
        )
        worth = {question: [mark for _, mark in case.runs if mark != FAILS] for question, case in pairs}
        marks = [mark for each in worth.values() for mark in each]
        wanted = {
            "scored": len(marks),
            "failed": sum(len(case.runs) for case in cases) - len(marks),
            "right_tool": len(marks) - marks.count(WRONG_TOOL),
            "right_call": marks.count(RIGHT),
            "unsteady": [question for question, each in worth.items() if 0 < each.count(RIGHT) < len(each)],
        }
        report = run.expect_object(*KEYS, next_step=next_step)
        run.expect(wanted.items() <= report.items(), show(wanted), next_step, show(report))
        return run, questions

    return evaluate


@check(gate=True, visible=True)
def test_three_runs(evaluate):
    """A right call, a wrong amount and no call are each counted."""
    wrong = call("refund_order", order_id=1031, amount_cents=4)
    runs = [(call("refund_order", **REFUND), RIGHT), (wrong, WRONG_ARGUMENTS), ("Done.", WRONG_TOOL)]
    evaluate([Case("refund_order", REFUND, runs)], "ask once for each run; a right call counts as a right tool too")
