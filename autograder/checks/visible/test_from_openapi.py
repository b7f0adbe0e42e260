"""from_openapi: the checks that students get."""

from mcplings.checking import Failure, check, common, tagged

TOOLS = ["create_shipment", "find_orders", "get_order", "get_product"]
ALLOW = tagged(
    "not_deny_by_default",
    "allow the four by method and whole path, and exclude everything else with a last RouteMap "
    "that names no method and no pattern",
)

test_starts = common.starts


def expect_only_the_four(server, sent):
    names = sorted(server.tools())
    others = server.listing("resources/list", "resources")
    others += server.listing("resources/templates/list", "resourceTemplates")
    if names != TOOLS or others:
        renamed = len(names) == len(TOOLS) and not others
        raise Failure(
            sent=sent,
            received=f"{len(names)} tools and {len(others)} resources: {', '.join(names)}",
            expected=f"these tools, and nothing else: {', '.join(TOOLS)}",
            next_step="pass mcp_names, a dict from each operationId to its new name" if renamed else ALLOW,
        )


@check(gate=True, weight=2, visible=True)
def test_four_tools(server):
    """There are the four tools, and nothing else."""
    expect_only_the_four(server, "tools/list, and the lists of resources")


@check(gate=True, weight=0, visible=True)
def test_get_order(server):
    """get_order gives order 1003."""
    call = server.call("get_order", id=1003)
    order = call.expect_object("id", next_step='give the client headers={"Authorization": f"Bearer {KEY}"}')
    call.expect(order["id"] == 1003 and "status" in order, "order 1003", "get_order is GET /v1/orders/{id}")
