"""router: the model picks a tool as JSON, and a bad reply is survived."""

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


def expect_no_tool(run, next_step):
    printed = run.expect_object(*KEYS, next_step=next_step)
    holds = printed["tool"] in ("none", None) and printed["params"] == {}
    run.expect(holds, 'the route to no tool: "tool": "none" and "params": {}', next_step)


@check(gate=True, weight=0.5, visible=True)
def test_mumbai(agent):
    """A question about Mumbai goes to the model, and its route is printed."""
    run = ask(agent, QUESTION, json.dumps(MUMBAI))
    run.expect_asked(QUESTION)
    expect_route(run, MUMBAI, "decode the text of the model's reply with json.loads, and return that")


@check(gate=True, weight=3)
def test_the_model_decides(agent, rng):
    """The model is told of both tools, and its choice is the route."""
    errand, name = agent.search_errand(rng), f"model-{rng.randrange(10**6)}"
    run = ask(agent, errand.question, json.dumps(errand.route), env={"OPENAI_MODEL": name})
    run.expect_asked(errand.question)
    request = run.prompts[0].body
    run.expect(request["model"] == name, f"the model {name}", "pass model=MODEL", f"the model {request['model']}")
    missing = [word for word in ("get_weather", "city", "web_search", "query", *KEYS) if word not in show(request)]
    run.expect(
        not missing,
        received=f"a request that never mentions {', '.join(missing)}",
        expected="a prompt that names both tools, their parameters, and the three keys of the reply",
        next_step="the model knows only what you send it: describe the tools and the JSON in a system message",
    )
    expect_route(run, errand.route, "return the route that the model chose")


def test_no_tool(agent, rng):
    """The model may choose no tool, and its reason is kept."""
    route = {"tool": "none", "params": {}, "reason": f"It is greeting number {rng.randrange(1000)}."}
    run = ask(agent, "Lovely weather for a search party!", json.dumps(route))
    expect_route(run, route, '"none" is a good route too, and it has no parameter to check')


@check(weight=1.5)
def test_wrapped_json(agent, rng):
    """JSON with words or a code fence around it is still read."""
    errand = agent.weather_errand(rng)
    fenced = f"Sure!\n```json\n{json.dumps(errand.route, indent=1)}\n```\nAnything else?"
    for reply in (fenced, f"My choice is {json.dumps(errand.route)}."):
        run = ask(agent, errand.question, reply)
        expect_route(run, errand.route, "decode only the part from the first { to the last }")


@check(weight=2)
def test_not_json(agent, rng):
    """A reply that is not JSON leads to no tool."""
    errand = agent.weather_errand(rng)
    for reply in (json.dumps(errand.route)[:-9], "I think that it will be sunny."):
        expect_no_tool(ask(agent, errand.question, reply), "catch the ValueError that decoding raises")


@check(weight=2, needs="test_not_json")
def test_unusable_route(agent, rng):
    """JSON that no tool could run leads to no tool."""
    errand = agent.weather_errand(rng)
    city = errand.arguments["city"]
    for route, next_step in (
        (errand.route | {"tool": "book_flight"}, "a model can invent a tool: accept only the ones that exist"),
        (errand.route | {"tool": ["get_weather", "web_search"]}, "see that tool is a str before you look it up"),
        (errand.route | {"params": {"query": city}}, "see that params has the chosen tool's own parameter"),
        (errand.route | {"params": f"city={city}"}, "see that params is a dict"),
        ({"params": errand.arguments, "tool": errand.tool}, "see that the reply has all three keys"),
    ):
        expect_no_tool(ask(agent, errand.question, json.dumps(route)), next_step)
