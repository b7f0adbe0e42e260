"""paging: the checks that students get."""

import shops
from mcplings.checking import as_objects, check, common, history, show, tagged

SORTED = "SELECT id, placed_at FROM orders ORDER BY placed_at DESC, id DESC"
KEYSET = "put the last order's placed_at and id in the cursor, and go on WHERE (placed_at, id) < (?, ?)"

shop, server = shops.shop, shops.server
test_starts = common.starts
test_has_tool = common.has_tool("list_orders", "limit", "cursor")


def get_page(server, next_step, **arguments):
    """The call, its orders as [id, placed_at], and its cursor."""
    call = server.call("list_orders", **{name: value for name, value in arguments.items() if value is not None})
    page = call.expect_object("orders", "next_cursor", next_step=next_step)
    cursor = page["next_cursor"]
    is_cursor = cursor is None or (isinstance(cursor, str) and cursor)
    call.expect(is_cursor, "a next_cursor that is a text, or null", "give a str, and None on the last page")
    return call, [[order.get("id"), order.get("placed_at")] for order in as_objects(page["orders"])], cursor


def expect_page(server, left, next_step, limit=None, cursor=None):
    """`left` is every order that is still to come. Gives the next cursor."""
    call, orders, cursor = get_page(server, next_step, limit=limit, cursor=cursor)
    wanted = left[: limit or 20]
    ids = [[number for number, _ in each] for each in (wanted, orders)]
    call.expect(ids[0] == ids[1], f"the orders {show(ids[0])}", next_step, f"the orders {show(ids[1])}")
    call.expect(orders == wanted, "each order's id and placed_at", "give placed_at as the database has it")
    advice = tagged("last_page", "fetch limit + 1 rows: only if the extra one is there, is there a next page")
    more = len(left) > len(wanted)
    call.expect(bool(cursor) == more, "a next_cursor" if more else "null", advice, f"next_cursor: {show(cursor)}")
    return cursor


def expect_pages(server, shop, limits, next_step):
    """Every page. The limits are used in turn, round and round."""
    left, cursor = shop.run(SORTED), None
    with history() as earlier:
        while cursor or not earlier:
            limit = limits[len(earlier) % len(limits)]
            cursor, left = expect_page(server, left, next_step, limit, cursor), left[limit or 20 :]
            earlier.append(f"a page of {limit or 20}")


@check(gate=True, weight=0, visible=True)
def test_first_page(server, shop):
    """With no arguments, it gives the newest 20 orders."""
    expect_page(server, shop.run(SORTED), "use ORDER BY placed_at DESC, id DESC, and 20 as the default limit")


@check(gate=True, visible=True)
def test_all_pages(server, shop):
    """Pages of 48 give the 120 sample orders."""
    expect_pages(server, shop, [48], KEYSET)
