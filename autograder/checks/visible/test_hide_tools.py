"""hide_tools: the checks that students get."""

import gateways
from mcplings.checking import Failure, check, common, show, tagged

RESEARCHER = {"get_weather", "web_search", "fetch_page"}
READER = {"read_file", "list_directory"}
ASSISTANT = RESEARCHER | READER | {"write_file", "send_alert"}
FILTER = "in on_list_tools, keep only the tools whose name is in the role's set"

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def expect_listed(server, role, wanted, next_step=FILTER):
    sent = "tools/list, with " + ("no GATEWAY_ROLE" if role is None else f"GATEWAY_ROLE={show(role)}")
    if "result" not in (reply := server.request("tools/list")):
        received = f"a protocol error: {show(reply.get('error'))}"
        raise Failure(
            sent=sent,
            received=received,
            expected=tagged("list_crashes", "a list, even an empty one"),
            next_step=next_step,
        )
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
