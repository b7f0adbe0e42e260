"""hide_tools: a role lists only its own tools, and cannot call the others."""

import gateways
from gateways import expect_passed, expect_refused
from mcplings.checking import Failure, check, common, show

RESEARCHER = {"get_weather", "web_search", "fetch_page"}
READER = {"read_file", "list_directory"}
ASSISTANT = RESEARCHER | READER | {"write_file", "send_alert"}
FILTER = "in on_list_tools, keep only the tools whose name is in the role's set"
BOTH = "a tool that is left off the list can still be called: test the name in on_call_tool too"

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def expect_listed(server, role, wanted, next_step=FILTER):
    sent = f"tools/list, with GATEWAY_ROLE={role}"
    if "result" not in (reply := server.request("tools/list")):
        received = f"a protocol error: {show(reply.get('error'))}"
        raise Failure(sent=sent, received=received, expected="a list, even an empty one", next_step=next_step)
    if (listed := set(server.tools())) != wanted:
        raise Failure(
            sent=sent,
            received=", ".join(sorted(listed)) or "no tools",
            expected=", ".join(sorted(wanted)) or "no tools",
            next_step=next_step,
        )


@check(weight=2, visible=True)
def test_list(server):
    """The list has the role's tools, and no others."""
    expect_listed(server, "assistant", ASSISTANT)


@check(weight=3)
def test_hidden_call(server, backend, rng):
    """A hidden tool cannot be called by its name."""
    arguments = {"file_path": f"{gateways.word(rng)}.txt"}
    expect_refused(server, backend, "delete_file", arguments, "the role is assistant", BOTH)


@check(needs="test_hidden_call")
def test_new_tool(server, backend):
    """A tool that the backend has newly gained is hidden too."""
    arguments = {backend.new_text: "a", backend.new_number: 1}
    advice = "name what is allowed, not what is forbidden"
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
    role, advice = gateways.word(rng), "fail closed: ROLES.get(ROLE, set())"
    with common.advising(advice):
        server = answer.serve(env=gateways.settings(answer, backend) | {"GATEWAY_ROLE": role})
        expect_listed(server, role, set())
        expect_refused(server, backend, "get_weather", {"city": "Oslo"}, f"the role is {role}", advice)


test_stdout_is_clean = gateways.stdout_is_clean
