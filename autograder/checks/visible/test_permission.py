"""permission: the checks that students get."""

import pytest
from hosts import ANSWER, expect_answer, expect_told
from mcplings.checking import call, check, show

QUESTION = "Tell my friends about the weather."


@pytest.fixture(autouse=True)
def _mail(agent):
    agent.backend.add_tool("send_email", lambda arguments: f"Sent to {arguments['to']}.", to="string", body="string")


def email(to, body="It is warm."):
    return call("send_email", to=f"{to}@example.com", body=body)


def ask(agent, replies, *turns):
    agent.model.play(*turns, ANSWER)
    run = agent.ask(QUESTION, stdin="".join(f"{reply}\n" for reply in replies))
    return run.given(f"the person's replies were {', '.join(map(show, replies))}" if replies else "nobody replied")


def expect_only(run, wanted, expected, next_step):
    """These calls of the model's reached the server, as they were written, and no others."""
    run.expect([call(each.name, **each.arguments) for each in run.calls] == wanted, expected, next_step, run.called)
    expect_answer(run, "always return text: a sentence for a refused call, and use raise_on_error=False")


@check(gate=True, visible=True, weight=2)
def test_yes_and_no(agent):
    """y lets one call through, and n stops the next."""
    run = ask(agent, "yn", email("first"), email("second")).given("the model called send_email twice")
    expect_only(run, [email("first")], "only the first email", "ask once before every call, and run it only after a y")
    expect_told(run, ["Sent to first@example.com.", None], "return the result's text, or a sentence about the refusal")
