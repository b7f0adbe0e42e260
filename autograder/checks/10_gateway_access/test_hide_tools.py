"""hide_tools: a role lists only its own tools, and cannot call the others."""

import gateways
from gateways import expect_passed, expect_refused
from mcplings.checking import check, common, tagged
from visible import test_hide_tools as visible
from visible.test_hide_tools import RESEARCHER, expect_listed

BOTH = tagged(
    "filters_only_the_list", "a tool that is left off the list can still be called: test the name in on_call_tool too"
)

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call
test_list = visible.test_list


@check(weight=3)
def test_hidden_call(server, backend, rng):
    """A hidden tool cannot be called by its name."""
    arguments = {"file_path": f"{gateways.word(rng)}.txt"}
    expect_refused(server, backend, "delete_file", arguments, "the role is assistant", BOTH)


@check(needs="test_hidden_call")
def test_new_tool(server, backend):
    """A tool that the backend has newly gained is hidden too."""
    arguments = {backend.new_text: "a", backend.new_number: 1}
    advice = tagged("deny_list", "name what is allowed, not what is forbidden")
    expect_refused(server, backend, backend.new_tool, arguments, "no role names this tool", advice)


@check(weight=2, needs=("test_list", "test_hidden_call"))
def test_other_role(answer, backend, rng):
    """Another role gets other tools."""
    server = answer.serve(env=gateways.settings(answer, backend) | {"GATEWAY_ROLE": "researcher"})
    advice = "look up ROLE in ROLES"
    expect_listed(server, "researcher", RESEARCHER, advice)
    expect_passed(server, backend, "web_search", {"query": gateways.word(rng)}, advice)
    expect_refused(server, backend, "read_file", {"file_path": "notes.txt"}, "the role is researcher", advice)


@check(needs=("test_list", "test_hidden_call"))
def test_unknown_role(answer, backend, rng):
    """A role that is not in the table gets no tools."""
    role, advice = gateways.word(rng), tagged("fails_open", "fail closed: ROLES.get(ROLE, set())")
    with common.advising(advice):
        server = answer.serve(env=gateways.settings(answer, backend) | {"GATEWAY_ROLE": role})
        expect_listed(server, role, set())
        expect_refused(server, backend, "get_weather", {"city": "Oslo"}, f"the role is {role}", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
