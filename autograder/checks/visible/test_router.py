"""router: the checks that students get."""

import json

from mcplings.checking import check, show

KEYS = ("tool", "params", "reason")
QUESTION = "What is the weather in Mumbai?"
MUMBAI = {"tool": "get_weather", "params": {"city": "Mumbai"}, "reason": "It asks about the weather."}


def ask(agent, question, reply, **launch):
    with agent.model.behaving(lambda _: reply):
        return agent.ask(question, **launch).given(f"the model replied {reply or 'with no text'}")


def expect_route(run, route, next_step):
    printed = run.expect_object(*KEYS, next_step=next_step)
    run.expect(all(printed[key] == route[key] for key in KEYS), f"the model's route: {show(route)}", next_step)
    run.expect(len(printed) == len(KEYS), "only the three keys", "build a dict of tool, params and reason")


@check(gate=True, weight=0.5, visible=True)
def test_mumbai(agent):
    """A question about Mumbai goes to the model, and its route is printed."""
    run = ask(agent, QUESTION, json.dumps(MUMBAI))
    run.expect_asked(QUESTION)
    expect_route(run, MUMBAI, "decode the text of the model's reply with json.loads, and return that")
