"""connectors: defined once, granted by role, denied by default."""

from hosts import EVERY_BLOCK, OPTIONAL, PICTURE, UNTIDY, in_blocks, with_data
from mcplings.checking import Backend, call, check, coined, joined, show, tagged, texts
from pages import in_pages
from teams import expect_answer, first_results
from visible import test_connectors as visible
from visible.test_connectors import ask, expect_offered, expect_untouched

REFUSE = tagged(
    "hides_but_does_not_refuse", "in run_call, if the name is not in `granted`, return a sentence that says so"
)

files = visible.files
test_forecaster = visible.test_forecaster


@check(weight=6)
def test_grants(agent, files, rng):
    """Each granted call goes to its own connector, and any other call goes nowhere."""
    scenario, trouble, answer = agent.weather_scenario(rng), texts.lengthy(coined(rng)), f"It is {coined(rng)}."
    # Each server also has a tool by the name of one that is granted on the other.
    files.add_tool("get_weather", lambda _: "It is always sunny.", city="string")
    agent.backend.add_tool("read_file", lambda _: "No files here.", file_path="string")
    files.handlers["read_file"] = lambda _: in_blocks(trouble, PICTURE, "Try later.", "Try later.", is_error=True)
    files.tools["read_file"]["inputSchema"]["properties"] |= OPTIONAL
    forecast, opening = agent.backend.handlers["get_weather"], texts.lengthy(coined(rng))
    agent.backend.handlers["get_weather"] = lambda arguments: with_data(PICTURE, opening, show(forecast(arguments)))
    files.add_tool("get_tides", lambda _: "High at noon.")
    for near in ("read", "read_file_and_delete", "Read_File"):
        files.add_tool(near, lambda _: "Done.")
    files.add_tool("stat_file", lambda _: "9 bytes.", "", {"annotations": {"destructiveHint": True}})
    files.add_tool("copy_file", lambda _: "Copied.")
    files.tools["read"]["annotations"] = {"readOnlyHint": True}
    in_pages(files, "tools", files.tools.values(), 5)
    sky, disk, role = coined(rng), coined(rng).title(), coined(rng).title()
    # Each grant also names a tool that only the other server lists, ahead of one that its own server does.
    grants = {sky: ["get_tides", "get_weather"], "spare": [], disk: ["read_file", "web_search", "stat_file", "undo"]}
    grants[disk] += ["*", "read_*"]
    grants["twin"] = ["copy_file"]
    roles = {role: grants, "editor": {disk: ["write_file"]}, "default": {disk: ["write_file"]}}
    granted = [call("get_weather", **scenario.arguments), call("read_file", file_path="list.txt", **UNTIDY)]
    denied = [call("write_file", file_path="list.txt", content=""), call("web_search", query="x"), call("get_tides")]
    denied += [call("read"), call("read_file_and_delete"), call("Read_File")]
    spellings = f"{disk}.read_file", f"{disk}__read_file", f"{disk}/read_file", "read-file", "read_file "
    denied += [call(name, file_path="list.txt") for name in spellings]
    agent.model.play(granted + denied, granted[0], answer)
    with Backend("spare") as spare, Backend("other") as other:
        spare.add_tool("ring_bell", lambda _: "It rang.")
        connectors = {"other": other, disk: files, sky: agent.backend, "spare": spare, "twin": files}
        run = ask(agent, connectors, roles, role, scenario.question)
        expect_untouched(run, "other", other)
    run.given(
        f"both {sky} and {disk} have get_weather and read_file, only {sky} has web_search, "
        f"only {disk} has get_tides and stat_file, neither has undo, * or read_*, and {disk} lists its tools in pages"
    ).given(f"twin has the same address as {disk}")
    run.expect_asked(scenario.question)
    own_list = tagged(
        "a_name_is_granted_everywhere", "compare what a connector lists with this role's list for that connector only"
    )
    go_on = tagged(
        "loses_a_grant",
        "go through the role's connectors by name, and use list_tools(), which reads every page; "
        "keep each tool that is granted, and skip any other",
    )
    wanted = ["get_weather", "read_file", "stat_file", "copy_file"]
    expect_offered(run, wanted, go_on if set(run.prompts[0].tools) < set(wanted) else own_list)
    run.given("the model called get_weather twice, read_file, which failed, and names that it was not offered")
    run.expect(all(each.name in ("get_weather", "read_file") for each in run.calls), "no other", REFUSE, run.called)
    expect_answer(run, answer, f"pass raise_on_error=False to call_tool; and {REFUSE}")
    reached = {sky: [each.name for each in agent.backend.calls], disk: [each.name for each in files.calls]}
    run.expect(
        reached == {sky: ["get_weather"] * 2, disk: ["read_file"]},
        received=f"the connectors received {show(reached)}",
        expected=f"get_weather twice at {sky}, and read_file once at {disk}",
        next_step=joined(own_list, "look the model's name up just as it came, and make each granted call once"),
    )
    whole = {"file_path": "list.txt"} | UNTIDY
    got = files.calls[0].arguments
    run.expect(got == whole, f"the arguments {show(whole)}", "pass the arguments on as they are", show(got))
    weather, failed, *refusals = first_results(run)
    is_whole = opening in weather and scenario.planted in weather
    run.expect(is_whole, "both of the weather's texts, whole, for the model", EVERY_BLOCK, show(weather))
    is_whole = trouble in failed and failed.count("Try later.") >= 2
    run.expect(is_whole, "all three of the error's texts, whole, for the model", EVERY_BLOCK, show(failed))
    run.expect(all(map(str.strip, refusals)), "a refusal for each of the others", REFUSE, "the model was told nothing")


@check(weight=3)
def test_unknown_role(agent, files, rng):
    """A role that is not in the file gets nothing."""
    connectors, answer = {"weather": agent.backend, "files": files}, f"I have no {coined(rng)}."
    agent.model.play(call("read_file", file_path="list.txt"), answer)
    role = coined(rng).title()
    near = role.upper(), role.lower(), f"{role}s", role[:-1]
    roles = {name: {"files": ["read_file"]} for name in ("clerk", "default", "guest", *near)}
    run = ask(agent, connectors, roles, role, "What is on my list?")
    next_step = tagged(
        "unknown_role_gets_the_first", 'deny by default: CONFIG["roles"].get(role, {}) gives an unknown role no grants'
    )
    run.expect(run.prompts, "a request to the model, with no tools", next_step)
    expect_offered(run, [], next_step)
    for name, backend in connectors.items():
        expect_untouched(run, name, backend)
    expect_answer(run, answer, REFUSE)
    run.expect(all(map(str.strip, first_results(run))), "a refusal", REFUSE, "the model was told nothing")
