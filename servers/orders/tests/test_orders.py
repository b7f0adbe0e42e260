import pytest
from fastmcp.exceptions import ToolError

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("customer", "found"),
    [
        ("O'Neil", {"O'Neil Sample Bakery"}),
        ("ZÜRICH", {"Sample Café Zürich"}),
        ("Hotel@example.com", {"Sample Hotel"}),
        ("%", set()),
        ("' OR 1=1 --", set()),
    ],
)
async def test_a_customer_is_only_text(call, customer, found):
    page = await call("find_orders", customer=customer)
    assert {order["customer"] for order in page["orders"]} == found


async def test_pages_give_each_order_once_while_new_ones_arrive(call, db):
    wanted = [id for (id,) in db.execute("SELECT id FROM orders WHERE status = 'delivered' ORDER BY id DESC")]
    seen, cursor = [], ""
    while cursor is not None:
        page = await call("find_orders", status="delivered", limit=7, cursor=cursor)
        seen, cursor = seen + [order["id"] for order in page["orders"]], page["next_cursor"]
        db.execute("INSERT INTO orders VALUES (NULL, 1, 'delivered', '2027-01-01T00:00:00Z', 100, 0)")
    assert seen == wanted


async def test_a_full_last_page_has_no_cursor(call):
    page = await call("find_orders", status="cancelled", limit=10)
    assert (len(page["orders"]), page["next_cursor"]) == (10, None)


@pytest.mark.parametrize("cursor", ["2", "page two", "W10=", "東京"])
async def test_a_made_up_cursor_is_refused(call, cursor):
    with pytest.raises(ToolError, match="not a cursor"):
        await call("find_orders", cursor=cursor)


async def test_an_orders_items_add_up(call):
    order = await call("get_order", order_id=1003)
    assert sum(item["quantity"] * item["price_cents"] for item in order["items"]) == order["total_cents"] > 0
    assert order["refunded_cents"] == 400


async def test_an_unknown_order_points_to_the_search(call):
    with pytest.raises(ToolError, match="find_orders"):
        await call("get_order", order_id=7)
