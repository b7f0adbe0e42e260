"""orders_db: the checks that students get."""

import shops
from mcplings.checking import as_objects, check, common, show, tagged

KEYS = ("id", "status", "total_cents")
BIND = tagged("pasted_into_sql", "write name = ? in the SQL, and pass [name] as the second argument of execute")

shop, server = shops.shop, shops.server
test_starts = common.starts


@check(gate=True, weight=0, visible=True)
def test_has_tool(server):
    """There is a tool customer_orders, whose only parameter is name."""
    tool = server.tool("customer_orders")
    advice = "give the connection's parameter the default Depends(...), which hides it from the model"
    tool.expect(list(tool.parameters) == ["name"], "one parameter, name", advice)


def expect_orders(server, shop, name, next_step):
    query = "SELECT orders.id, status, total_cents FROM orders JOIN customers ON customers.id = customer_id"
    wanted = [dict(zip(KEYS, row, strict=True)) for row in shop.run(f"{query} WHERE name = ? ORDER BY 1", name)]
    call = server.call("customer_orders", name=name)
    if "same thread" in (call.raised.text if call.raised else call.text):
        advice = "pass check_same_thread=False to connect: a plain `def` tool runs on another thread"
        raise call.failure("a result", tagged("other_thread", advice))
    orders = call.expect_object("orders", next_step=next_step)["orders"]
    got = [{key: order.get(key) for key in KEYS} for order in as_objects(orders)]
    call.expect(isinstance(orders, list) and got == wanted, show({"orders": wanted}), next_step)


@check(gate=True, weight=0, visible=True)
def test_sample_school(server, shop):
    """Sample School has its orders."""
    expect_orders(server, shop, "Sample School", "give id, status and total_cents of each order, with ORDER BY id")


@check(visible=True)
def test_oneil(server, shop):
    """O'Neil Sample Bakery has its orders too."""
    expect_orders(server, shop, "O'Neil Sample Bakery", BIND)
