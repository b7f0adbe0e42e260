"""orders_app: one result, in a form for the page and a form for the model."""

import re

import apps
from mcplings.checking import check, coined, for_all, one_of, show
from visible import test_orders_app as visible

NAMES = [
    "O'Neil  & Zoe\u0308",
    'The "Best" <Tea> | *A_B* [`Co`] \\ #~',
    "Café™ 東京, the Sample Association of Independent Tea and Coffee Roasters, Northern Branch" + ", Unit B" * 40,
]
STATUSES = ("paid", "shipped", "delivered", "cancelled")
TOTALS = [1205, 1250, 1200, 7, 0, 99999]

shop, server = visible.shop, visible.server
test_starts, test_has_tool, test_page = visible.test_starts, visible.test_has_tool, visible.test_page


def plant(shop, rng, count, status):
    """So many orders with the status, and one without. Gives them as `find` does."""
    shop.clear()
    names = [*NAMES, coined(rng)]
    customers = shop.customers(*names)
    shop.order(customers[0], rng.choice([each for each in STATUSES if each != status]))
    orders, rows = [], []
    for place in range(count):
        order_id, total = shop.number(), TOTALS[place % len(TOTALS)]
        rows.append((order_id, customers[place % 4], status, total))
        orders.append({"id": order_id, "customer": names[place % 4], "total_cents": total})
    shop.orders(*rows)
    return orders[::-1]


def has_number(text, number):
    return re.search(rf"(?<![\d.]){re.escape(str(number))}(?!\.?\d)", text)


@check(weight=1)
def test_page_holds_no_data(server, shop, rng):
    """The page is the same before and after a call."""
    _, before, _ = apps.read_page(server)
    plant(shop, rng, 2, "paid")
    server.call("show_orders", status="paid").expect_success()
    read, after, _ = apps.read_page(server)
    advice = "return PAGE alone: a host may keep it, and sends it each result"
    read.given("after a call").expect(before == after, "the same page as before", advice, "another page")


@check(weight=2)
@for_all(
    count=lambda rng: rng.randint(0, 14),
    status=one_of(*STATUSES),
    always=[(0, ...), *zip((1, 1100, 2, 12), STATUSES, strict=True)],
    cases=1,
)
def test_structured(server, shop, rng, count, status):
    """The structured content has every order."""
    wanted = plant(shop, rng, count, status)
    call = server.call("show_orders", status=status).given(f"{count} orders have that status")
    call.expect_success()
    got = call.structured.get("orders") if isinstance(call.structured, dict) else None
    advice = 'return ToolResult(content=text, structured_content={"orders": find(status)})'
    call.expect(got == wanted, show({"orders": wanted}), advice, f"the structured content {show(call.structured)}")


@check(weight=3)
@for_all(
    count=lambda rng: rng.randint(0, 25),
    status=one_of(*STATUSES),
    always=[(0, ...), *zip((1, 10, 11, 123), STATUSES, strict=True)],
    cases=1,
)
def test_text(server, shop, rng, count, status):
    """The text has the number of orders, and a line for each of the first 10."""
    orders = plant(shop, rng, count, status)
    call = server.call("show_orders", status=status).given(f"{count} orders have that status")
    call.expect_success()
    text, received = call.text, f"the text {show(call.text)}"
    call.expect(has_number(text, count), f"a text that holds the number {count}", "count before you cut", received)
    for place, order in enumerate(orders):
        lines = [line for line in text.split("\n") if has_number(line, order["id"])]
        if place >= 10:
            call.expect(not lines, "a text with the first 10 orders only", "write lines for orders[:10]", received)
            continue
        total = f"{order['total_cents'] / 100:.2f}"
        own = [line for line in lines if sum(bool(has_number(line, each["id"])) for each in orders) == 1]
        found = any(order["customer"] in line and has_number(line, total) for line in own)
        advice = (
            'write one line for each order, with the name as it is, unescaped, and the total as f"{cents / 100:.2f}"'
        )
        call.expect(found, f"a line with {order['id']}, {order['customer']} and {total}", advice, received)
