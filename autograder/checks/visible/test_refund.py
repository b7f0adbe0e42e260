"""refund: the checks that students get."""

import shops
from mcplings.checking import check, common, show

BOTH = "insert the refund, add its amount to the order's refunded_cents, and commit"

shop, server = shops.shop, shops.server
test_starts = common.starts
test_has_tool = common.has_tool("refund_order", "order_id", "amount_cents", "idempotency_key")


def books(shop):
    """Every refund by its id, and what each order says has been refunded."""
    with shop.transaction() as db:
        refunds = {number: rest for number, *rest in db.execute("SELECT * FROM refunds")}
        return refunds, dict(db.execute("SELECT id, refunded_cents FROM orders WHERE refunded_cents"))


def send(server, order, cents, key):
    return server.call("refund_order", order_id=order, amount_cents=cents, idempotency_key=key)


def expect_books(call, shop, before, wanted, next_step):
    def changes(after):
        refunds = [row for number, row in after[0].items() if before[0].get(number) != row]
        sums = {order: after[1].get(order, 0) for order, _ in after[1].items() ^ before[1].items()}
        return f"new refunds {show(refunds)}, and changes of refunded_cents to {show(sums)}"

    found = books(shop)
    call.expect(found == wanted, "no change" if wanted == before else changes(wanted), next_step, changes(found))


def expect_refund(server, shop, order, cents, key, next_step=BOTH):
    before = refunds, sums = books(shop)
    call = send(server, order, cents, key)
    number = call.expect_object("refund_id", next_step=next_step)["refund_id"]
    if len(added := [each for each in books(shop)[0] if each not in refunds]) == 1:
        own_id = "give the lastrowid of the INSERT's cursor: ids may have gaps, so a count of rows will not do"
        call.expect(number == added[0], f"the new row's id, {added[0]}", own_id)
    call.expect(type(number) is int and number not in refunds, "the id of a new row of refunds", next_step)
    wanted = refunds | {number: [order, cents, key]}, sums | {order: sums.get(order, 0) + cents}
    expect_books(call, shop, before, wanted, next_step)
    return number


def expect_refusal(server, shop, order, cents, key, circumstance, next_step):
    before, call = books(shop), send(server, order, cents, key).given(circumstance)
    expect_books(call, shop, before, before, next_step)
    call.expect_error(next_step)


@check(gate=True, weight=0, visible=True)
def test_a_refund(server, shop):
    """A refund is written to both tables."""
    expect_refund(server, shop, 1001, 150, "first")


@check(visible=True)
def test_too_much(server, shop):
    """A refund of more than the total is refused."""
    advice = "read the order first, and raise ToolError if the amount is more than is left"
    expect_refusal(server, shop, shop.add_order(1000), 5000, "second", "the order's total is 1000", advice)
