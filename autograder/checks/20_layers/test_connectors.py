"""connectors: defined once, granted by role, denied by default."""

import json

import pytest
from mcplings.checking import check, show
from mcplings.checking.agent import MUMBAI
from mcplings.checking.backend import Backend, Result
from mcplings.standins._places import coined
from mcplings.standins.model import call
from teams import expect_answer, first_results

REFUSE = "in run_call, if the name is not in `granted`, return a sentence that says so"


@pytest.fixture
def files():
    with Backend("files") as backend:
        backend.add_tool("read_file", lambda _: "Buy milk.", file_path="string")
        backend.add_tool("write_file", lambda _: "Saved.", file_path="string", content="string")
        yield backend


def ask(agent, connectors, roles, role, question):
    tables = {"connectors": {name: backend.url for name, backend in connectors.items()}}
    tables |= {f"roles.{name}": grants for name, grants in roles.items()}
    text = "".join(
        f"[{title}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
        for title, table in tables.items()
    )
    others = [backend for backend in connectors.values() if backend is not agent.backend]
    run = agent.ask(role, question, backends=others, env={"MCP_URL": None}, files={"connectors.toml": text})
    return run.given(f"the role was granted {show(roles[role])}" if role in roles else "the file had no such role")


def expect_offered(run, names, next_step):
    offered = sorted(run.prompts[0].tools)
    received = f"the model was offered {', '.join(offered) or 'no tools'}"
    run.expect(offered == sorted(names), ", ".join(sorted(names)) or "no tools", next_step, received)


def expect_untouched(run, name, backend):
    run.expect(
        not backend.requests,
        received=f"the connector {name} was contacted",
        expected="no request to a connector that the role has no entry for",
        next_step='go through the role\'s own table, not through CONFIG["connectors"]',
    )


@check(gate=True, visible=True)
def test_forecaster(agent, files):
    """The forecaster gets the weather tool, and no other."""
    roles = {"forecaster": {"weather": ["get_weather"]}, "clerk": {"files": ["read_file"]}}
    with agent.model.behaving(MUMBAI):
        run = ask(agent, {"weather": agent.backend, "files": files}, roles, "forecaster", MUMBAI.question)
    run.expect_asked(MUMBAI.question)
    expect_offered(run, ["get_weather"], "keep a tool only if its name is in the role's list for that connector")
    run.expect_journey(MUMBAI)
    expect_untouched(run, "files", files)


@check(weight=6)
def test_grants(agent, files, rng):
    """Each granted call goes to its own connector, and any other call goes nowhere."""
    errand, trouble, answer = agent.weather_errand(rng), f"The disk is {coined(rng)}.", f"It is {coined(rng)}."
    # Each server also has a tool by the name of one that is granted on the other.
    files.add_tool("get_weather", lambda _: "It is always sunny.", city="string")
    agent.backend.add_tool("read_file", lambda _: "No files here.", file_path="string")
    files.handlers["read_file"] = lambda _: Result.error(trouble)
    sky, disk, role = coined(rng), coined(rng), coined(rng)
    roles = {role: {sky: ["get_weather", "get_tides"], disk: ["read_file"]}, "editor": {disk: ["write_file"]}}
    granted = [call("get_weather", **errand.arguments), call("read_file", file_path="list.txt")]
    denied = [call("write_file", file_path="list.txt", content=""), call("web_search", query="x"), call("get_tides")]
    agent.model.play(granted + denied, answer)
    run = ask(agent, {sky: agent.backend, disk: files}, roles, role, errand.question)
    run.given("both servers have get_weather and read_file, and neither has get_tides")
    run.expect_asked(errand.question)
    expect_offered(run, ["get_weather", "read_file"], "go through what each server lists, and keep what is granted")
    run.given("the model called those three, write_file and web_search, and read_file failed")
    run.expect(all(each.name in ("get_weather", "read_file") for each in run.calls), "no other", REFUSE, run.called)
    expect_answer(run, answer, f"pass raise_on_error=False to call_tool; and {REFUSE}")
    reached = {sky: [each.name for each in agent.backend.calls], disk: [each.name for each in files.calls]}
    run.expect(
        reached == {sky: ["get_weather"], disk: ["read_file"]},
        received=f"the connectors received {show(reached)}",
        expected=f"get_weather at {sky}, and read_file at {disk}",
        next_step="compare a connector's tools with the role's list for that connector only",
    )
    weather, failed, *refusals = first_results(run)
    run.expect(errand.planted in weather, "the weather, for the model", "return the result's text", show(weather))
    run.expect(trouble in failed, "the error's text, for the model", "return the result's text", show(failed))
    run.expect(all(map(str.strip, refusals)), "a refusal for each of the others", REFUSE, "the model was told nothing")


@check(weight=3)
def test_unknown_role(agent, files, rng):
    """A role that is not in the file gets nothing."""
    connectors, answer = {"weather": agent.backend, "files": files}, f"I have no {coined(rng)}."
    agent.model.play(call("read_file", file_path="list.txt"), answer)
    run = ask(agent, connectors, {"clerk": {"files": ["read_file"]}}, coined(rng), "What is on my list?")
    next_step = 'deny by default: CONFIG["roles"].get(role, {}) gives an unknown role no grants'
    run.expect(run.prompts, "a request to the model, with no tools", next_step)
    expect_offered(run, [], next_step)
    for name, backend in connectors.items():
        expect_untouched(run, name, backend)
    expect_answer(run, answer, REFUSE)
