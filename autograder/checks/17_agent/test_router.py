"""router: the model picks a tool as JSON, and a bad reply is survived."""

import json

from mcplings.checking import Reply, as_object, check, for_all, replies, show, tagged, texts
from visible import test_router as visible
from visible.test_router import KEYS, ask, expect_route

REASON = "That is what was asked."
OSLO = {"tool": "get_weather", "params": {"city": "Oslo"}, "reason": REASON}
NONE = {"tool": "none", "params": {}, "reason": REASON}
SYNTAX = {
    "tool": "web_search",
    "params": {"query": 'Is "}" in ```json é, “None” or https://a.example/?'},
    "reason": " Has }, } and {.\nSo. ",
}
LONG = {"tool": "web_search", "params": {"query": f" A  {'long ' * 2000}one "}, "reason": f"{'And so on. ' * 1000}Yes."}


def expect_no_tool(run, next_step):
    printed = run.expect_object(*KEYS, next_step=next_step)
    holds = printed["tool"] in ("none", None) and printed["params"] == {}
    run.expect(holds, 'the route to no tool: "tool": "none" and "params": {}', next_step)
    own = isinstance(printed["reason"], str) and printed["reason"] not in ("", REASON)
    run.expect(own, "NO_TOOL, with its own reason", next_step)


def a_route(rng):
    tool, parameter = rng.choice([("get_weather", "city"), ("web_search", "query")])
    return {"tool": tool, "params": {parameter: texts.awkward(rng)}, "reason": texts.awkward(rng)}


def wrapped(rng):
    route = a_route(rng)
    return route, replies.json_in_prose(rng, route)


def without(key, route):
    return {name: value for name, value in route.items() if name != key}


def refusing(model):
    """In this block, an empty reply becomes a refusal, which has no text at all. A stream stays empty."""

    def respond(request):
        reply, words = model.respond(request), "I cannot help with that."
        if reply.status != 200 or request.json is None or request.json.get("stream"):
            return reply
        body = json.loads(reply.body)
        for choice in body.get("choices", []):
            choice["message"] |= {"content": None, "refusal": words}
        for item in body.get("output", []):
            item["content"] = [{"type": "refusal", "refusal": words}]
        return Reply.json(body)

    return model.answering(respond)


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
    run.expect(not run.calls, "no call to a tool", "only return the choice", run.called)


@check(weight=0.5)
def test_more_than_usual(agent):
    """A long question is sent whole, and a reply with other keys is still a route."""
    question = f"{'Tell me more. ' * 1500}Is {{0}} 100% in Zürich?"
    params = {"when": {"day": {"from": 1}}, "query": "rain", "city": "Oslo"}
    reply = {"confidence": 0.1, "reason": REASON, "params": params, "tool": "get_weather"}
    run = ask(agent, question, f"Here: {json.dumps(reply)}")
    run.expect_asked(question)
    kept = as_object(run.expect_object(*KEYS)["params"])
    wanted = {key: value for key, value in params.items() if key in kept or key == "city"}
    next_step = "read the JSON with raw_decode, and look only for the keys that you need: others do no harm"
    expect_route(run, OSLO | {"params": wanted}, next_step)


def test_no_tool(agent, rng):
    """The model may choose no tool, and its reason is kept."""
    route = {"tool": "none", "params": {}, "reason": f"It is greeting number {rng.randrange(1000)}."}
    run = ask(agent, "Lovely weather for a search party!", json.dumps(route))
    expect_route(run, route, '"none" is a good route too, and it has no parameter to check')
    run = ask(agent, "Hello, Oslo!", json.dumps(OSLO | {"tool": "none"}))
    printed, next_step = run.expect_object(*KEYS), 'for "none", give {} as params, whatever the model put there'
    run.expect((printed["tool"], printed["params"]) == ("none", {}), '"tool": "none" and "params": {}', next_step)
    expect_route(ask(agent, "Hello!", json.dumps(route | {"params": None})), route, next_step)
    route = {"tool": "web_search", "params": {"query": ""}, "reason": ""}
    expect_route(ask(agent, "Search.", json.dumps(route)), route, "look for a key with `in`: it may be empty")


@check(weight=1.5)
@for_all(
    case=wrapped,
    always=[
        (SYNTAX, f"Sure!\n```json\n{json.dumps(SYNTAX, indent=1)}\n```\nAnything else?"),
        (OSLO, f'For {{city}} :-{{ with 5" of rain, my choice is {json.dumps(OSLO)}.'),
        (NONE, f"```\n{json.dumps(NONE)}\n```"),
        (SYNTAX, f"{json.dumps(SYNTAX, ensure_ascii=False)}\nIt needs no {{city}}, I hope :-}}"),
        (LONG, ":-} " + "Not {this}. " * 300 + json.dumps(LONG)),
    ],
    cases=1,
)
def test_wrapped_json(agent, case):
    """JSON with words or a code fence around it is still read."""
    route, reply = case
    next_step = tagged(
        "decodes_the_whole_reply", "try json.JSONDecoder().raw_decode at each {, as the lesson's json_in does"
    )
    expect_route(ask(agent, "What do you make of this?", reply), route, next_step)


@check(weight=2)
def test_not_json(agent, rng):
    """A reply that is not JSON leads to no tool."""
    scenario = agent.weather_scenario(rng)
    almost = json.dumps(scenario.route)[:-1], str(scenario.route)
    for reply in (*almost, "I think that get_weather will say sunny.", rng.choice(["null", "7"])):
        expect_no_tool(
            ask(agent, scenario.question, reply),
            tagged("crashes_on_prose", "catch the ValueError that decoding raises, and repair nothing"),
        )
    with refusing(agent.model):
        run = ask(agent, scenario.question, "").given("it had refused, so its content was None")
    expect_no_tool(run, tagged("content_is_none", 'read the text as `message.content or ""`'))


@check(weight=2, needs="test_not_json", background=True)
def test_unusable_route(agent, rng):
    """JSON that no tool could run leads to no tool."""
    unknown = tagged("trusts_any_tool", "a model can invent a tool: accept only the ones that exist, spelled just so")
    not_text = tagged("a_list_of_tools", "see that tool is a str before you look it up")
    not_a_dict = tagged("params_may_be_text", "see that params is a dict")
    own, keys = "see that params has the chosen tool's own parameter", "see that the reply has all three keys"
    for route, next_step in (
        (OSLO | {"tool": rng.choice(["Get_Weather", "GET_WEATHER"])}, unknown),
        (OSLO | {"tool": ["get_weather", "web_search"]}, not_text),
        (NONE | {"tool": None}, not_text),
        (OSLO | {"params": {"query": "Oslo", "City": "Oslo", "city_name": "city"}}, own),
        (OSLO | {"tool": "web_search", "query": "Oslo"}, own),
        (OSLO | {"tool": "weather"}, unknown),
        (OSLO | {"tool": "get_weather "}, unknown),
        (OSLO | {"params": json.dumps(OSLO["params"])}, not_a_dict),
        (OSLO | {"params": ["city"]}, not_a_dict),
        (without("reason", OSLO), keys),
        (without("params", NONE), keys),
        (without("tool", NONE), keys),
    ):
        expect_no_tool(ask(agent, "Will I need a coat?", json.dumps(route)), next_step)
