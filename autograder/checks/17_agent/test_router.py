"""router: the model picks a tool as JSON, and a bad reply is survived."""

import json

from mcplings.checking import check, show, tagged
from visible import test_router as visible
from visible.test_router import KEYS, ask, expect_route


def expect_no_tool(run, next_step):
    printed = run.expect_object(*KEYS, next_step=next_step)
    holds = printed["tool"] in ("none", None) and printed["params"] == {}
    run.expect(holds, 'the route to no tool: "tool": "none" and "params": {}', next_step)


test_mumbai = visible.test_mumbai


@check(gate=True, weight=3)
def test_the_model_decides(agent, rng):
    """The model is told of both tools, and its choice is the route."""
    scenario, name = agent.search_scenario(rng), f"model-{rng.randrange(10**6)}"
    run = ask(agent, scenario.question, json.dumps(scenario.route), env={"OPENAI_MODEL": name})
    run.expect_asked(scenario.question)
    request = run.prompts[0].body
    run.expect(request["model"] == name, f"the model {name}", "pass model=MODEL", f"the model {request['model']}")
    missing = [word for word in ("get_weather", "city", "web_search", "query", *KEYS) if word not in show(request)]
    run.expect(
        not missing,
        received=tagged("prompt_names_no_tools", f"a request that never mentions {', '.join(missing)}"),
        expected="a prompt that names both tools, their parameters, and the three keys of the reply",
        next_step="the model knows only what you send it: describe the tools and the JSON in a system message",
    )
    expect_route(run, scenario.route, "return the route that the model chose")


def test_no_tool(agent, rng):
    """The model may choose no tool, and its reason is kept."""
    route = {"tool": "none", "params": {}, "reason": f"It is greeting number {rng.randrange(1000)}."}
    run = ask(agent, "Lovely weather for a search party!", json.dumps(route))
    expect_route(run, route, '"none" is a good route too, and it has no parameter to check')


@check(weight=1.5)
def test_wrapped_json(agent, rng):
    """JSON with words or a code fence around it is still read."""
    scenario = agent.weather_scenario(rng)
    fenced = f"Sure!\n```json\n{json.dumps(scenario.route, indent=1)}\n```\nAnything else?"
    for reply in (fenced, f"My choice is {json.dumps(scenario.route)}."):
        run = ask(agent, scenario.question, reply)
        expect_route(
            run,
            scenario.route,
            tagged("decodes_the_whole_reply", "decode only the part from the first { to the last }"),
        )


@check(weight=2)
def test_not_json(agent, rng):
    """A reply that is not JSON leads to no tool."""
    scenario = agent.weather_scenario(rng)
    for reply in (json.dumps(scenario.route)[:-9], "I think that it will be sunny."):
        expect_no_tool(
            ask(agent, scenario.question, reply),
            tagged("crashes_on_prose", "catch the ValueError that decoding raises"),
        )


@check(weight=2, needs="test_not_json")
def test_unusable_route(agent, rng):
    """JSON that no tool could run leads to no tool."""
    scenario = agent.weather_scenario(rng)
    city = scenario.arguments["city"]
    for route, next_step in (
        (
            scenario.route | {"tool": "book_flight"},
            tagged("trusts_any_tool", "a model can invent a tool: accept only the ones that exist"),
        ),
        (
            scenario.route | {"tool": ["get_weather", "web_search"]},
            tagged("a_list_of_tools", "see that tool is a str before you look it up"),
        ),
        (scenario.route | {"params": {"query": city}}, "see that params has the chosen tool's own parameter"),
        (scenario.route | {"params": f"city={city}"}, tagged("params_may_be_text", "see that params is a dict")),
        ({"params": scenario.arguments, "tool": scenario.tool}, "see that the reply has all three keys"),
    ):
        expect_no_tool(ask(agent, scenario.question, json.dumps(route)), next_step)
