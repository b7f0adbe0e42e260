"""hide_tools: a role lists only its own tools, and cannot call the others."""

import gateways
from gateways import expect_passed, expect_refused
from mcplings.checking import check, common, show, tagged
from visible import test_hide_tools as visible
from visible.test_hide_tools import ASSISTANT, READER, RESEARCHER, expect_listed

BOTH = tagged(
    "filters_only_the_list", "a tool that is left off the list can still be called: test the name in on_call_tool too"
)
ARGUMENTS = {
    "get_weather": {"city": "Oslo"},
    "web_search": {"query": "mcp"},
    "fetch_page": {"url": "https://docs.example/"},
    "read_file": {"file_path": "notes.txt"},
    "list_directory": {},
    "write_file": {"file_path": "notes.txt", "content": "a"},
    "delete_file": {"file_path": "notes.txt"},
    "send_alert": {"city": "Oslo", "message": "Snow"},
}
QUALIFIED = ("admin.read_file", "admin__read_file", "read_file.raw", "read-file")
"""Other tools than read_file, which claim to be harmless."""

backend = gateways.backend_with(*QUALIFIED, readOnlyHint=True)
server = visible.server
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
    """A tool that the table has never heard of is hidden too, and the role's own still work."""
    arguments = {backend.new_text: "a", backend.new_number: 1}
    advice = tagged("deny_list", "name what is allowed, not what is forbidden")
    expect_refused(server, backend, backend.new_tool, arguments, "no role names this tool", advice)
    for tool in (*backend.odd_tools, *QUALIFIED):
        expect_refused(server, backend, tool, {}, "no role names this tool", "go by the whole name alone, as it is")
    for tool in sorted(ASSISTANT - {"get_weather"}):
        expect_passed(server, backend, tool, ARGUMENTS[tool], "every tool in the role's set goes on")


def expect_only(server, backend, role, tools, advice):
    """The other tools are refused, both before and after the host has asked for the list."""
    others, why = [tool for tool in ARGUMENTS if tool not in tools], f"the role is {show(role)}"
    for tool in others:
        expect_refused(server, backend, tool, ARGUMENTS[tool], f"{why}, and the host has not listed the tools", advice)
    expect_listed(server, role, tools, advice)
    for tool in others[::2]:
        expect_refused(server, backend, tool, ARGUMENTS[tool], why, advice)


def expect_fresh_list(server, backend):
    gone = backend.tools.pop("list_directory")
    advice = "the backend has dropped list_directory since the last listing: filter what call_next gives each time"
    try:
        expect_listed(server, "reader", READER - {"list_directory"}, advice)
    finally:
        backend.tools["list_directory"] = gone
    advice = "the backend has list_directory again: judge by ROLES alone, and remember nothing from a listing"
    expect_listed(server, "reader", READER, advice)
    expect_passed(server, backend, "list_directory", {}, advice)


@check(weight=2, needs=("test_list", "test_hidden_call"), background=True)
def test_other_role(answer, backend):
    """Another role gets other tools."""
    advice = "look up ROLE in ROLES, in both methods"
    for role, tools, own in (("researcher", RESEARCHER, "web_search"), ("reader", READER, None)):
        with answer.stopping_new():
            server = answer.serve(env=gateways.settings(answer, backend) | {"GATEWAY_ROLE": role})
            if own:
                expect_passed(server, backend, own, ARGUMENTS[own], advice)
            expect_only(server, backend, role, tools, advice)
            if role == "reader":
                expect_fresh_list(server, backend)


def expect_no_tools(answer, backend, role):
    advice = tagged(
        "fails_open", "take the role just as it is written, with no default, and fail closed: ROLES.get(ROLE, set())"
    )
    with answer.stopping_new(), common.advising(advice):
        server = answer.serve(env=gateways.settings(answer, backend) | {"GATEWAY_ROLE": role})
        expect_listed(server, role, set())
        why = "GATEWAY_ROLE is not set" if role is None else f"the role is {show(role)}"
        for tool, arguments in ARGUMENTS.items():
            expect_refused(server, backend, tool, arguments, why, advice)


@check(needs=("test_list", "test_hidden_call"), background=True)
def test_unknown_role(answer, backend):
    """A role that is not set, or not in the table, gets no tools."""
    for role in ("reader ", "Assistant", None):
        expect_no_tools(answer, backend, role)


test_stdout_is_clean = common.stdout_is_clean_unscored
