"""few_good_tools: the checks that students get. The learner names the tools, so each is known by its parameters."""

import pytest
import shops
from mcplings.checking import Failure, as_objects, check, common, show

shop, server = shops.shop, shops.server
test_starts = common.starts


def the_two(server):
    """The tool that gets one order, and the one that searches."""
    listed = list(server.tools().values())
    one = [tool for tool in listed if list(tool.parameters) == ["order_id"]]
    search = [tool for tool in listed if sorted(tool.parameters) == ["email", "status"] and not tool.required]
    if (len(listed), len(one), len(search)) != (2, 1, 1):
        raise Failure(
            sent="tools/list",
            received=", ".join(f"{tool.name}({', '.join(tool.parameters)})" for tool in listed) or "no tools",
            expected="two tools: one with order_id, and one with email and status, which are both optional",
            next_step="delete the starter's tools, name the parameters as the task does, and give those two defaults",
        )
    return one[0], search[0]


@pytest.fixture
def tools(server):
    return the_two(server)


@check(gate=True, weight=0, visible=True)
def test_two_tools(server):
    """There are two tools, with the parameters of the task."""
    the_two(server)


def expect_order(server, shop, tools, number, next_step):
    query = "SELECT status, total_cents, name FROM orders JOIN customers ON customers.id = customer_id"
    (row,) = shop.run(f"{query} WHERE orders.id = ?", number)
    wanted = dict(zip(("status", "total_cents", "customer"), row, strict=True))
    call = server.call(tools[0].name, order_id=number)
    order = call.expect_object(*wanted, "items", next_step=next_step)
    call.expect(
        wanted.items() <= order.items(),
        show(wanted),
        "give status and total_cents as they are stored now, and the customer's name",
    )
    items = shop.run("SELECT name, quantity FROM order_items JOIN products USING (sku) WHERE order_id = ?", number)
    got = [[item.get("name"), item.get("quantity")] for item in as_objects(order["items"])]
    same = isinstance(order["items"], list) and sorted(map(show, got)) == sorted(map(show, items))
    call.expect(same, f"items: {show([{'name': name, 'quantity': count} for name, count in items])}", next_step)


@check(gate=True, visible=True)
def test_one_order(server, shop, tools):
    """One call tells all about order 1003."""
    shop.run("UPDATE orders SET refunded_cents = 0 WHERE id = 1003")
    expect_order(server, shop, tools, 1003, "join order_items with products, to get each item's name")
