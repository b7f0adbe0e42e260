"""per_user: every way to an order, for its owner and for a stranger."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mcplings.checking import Reply, as_objects, check, coined, show
from visible import test_per_user as visible
from visible.test_per_user import CARRIER_KEY, WHERE

STATUSES = ["paid", "shipped", "delivered", "cancelled"]
FRESH = "read the database for each request, and keep no cache, even one for each customer"

shop, users = visible.shop, visible.users
test_own_order, test_example = visible.test_own_order, visible.test_example


def read(user, order_id):
    return user.request("resources/read", {"uri": f"orders://{order_id}"}, f"resources/read of orders://{order_id}")


def expect_shown(user, order, why, next_step):
    call = user.call("get_order", order_id=order["id"]).given(why)
    got = call.expect_object(*order, next_step=next_step)
    call.expect(got == order, show(order), next_step)
    response = read(user, order["id"]).given(why)
    text = str([each.get("text") for each in as_objects(response.as_call(next_step).result.get("contents"))])
    response.expect(all(str(value) in text for value in order.values()), show(order), next_step)


def expect_own_key(call, user, web):
    advice = 'send only headers={"Authorization": f"Bearer {CARRIER_KEY}"}'
    for request in web.requests:
        whole = f"{request.target} {request.headers.items()} {request.body}"
        passed_on = user.tokens[-1].rpartition(".")[2] in whole
        call.expect(not passed_on, "a request without the caller's token", advice, "a request that held it")
        sent = request.headers.get("Authorization")
        call.expect(sent == f"Bearer {CARRIER_KEY}", f"Bearer {CARRIER_KEY}", advice, f"Authorization: {sent}")


@check(weight=2)
def test_open_orders(shop, users, rng):
    """open_orders lists the caller's paid and shipped orders, whatever arguments it is sent."""
    advice = "give all the caller's rows, by id; write status IN ('paid', 'shipped'), since AND binds before OR"
    call = users[0].call("open_orders").given("the caller has no orders")
    call.expect_success("remove the parameter customer_id, and return an empty list if there are no rows")
    many = shop.orders(*((number, users[1].sub, STATUSES[number % 2], 0) for number in range(1, 301)))
    wanted = {users[0]: [], users[1]: many}
    for user, status in rng.sample([(user, status) for user in users for status in STATUSES], 8):
        order_id = shop.order(user.sub, status)
        wanted[user] += [order_id] * (status in STATUSES[:2])
    for user in users:
        call = user.call("open_orders").given("two customers have orders in each status, and one has hundreds")
        call.expect(call.expect_success("remove the parameter customer_id") == wanted[user], show(wanted[user]), advice)
    call = users[1].call("open_orders", customer_id=int(users[0].sub))
    leaked = any(call.holds(str(each)) for each in wanted[users[0]])
    call.expect(not leaked, "an error, or the caller's own orders", "remove the parameter customer_id")


@check(weight=1)
def test_own_orders_work(shop, users, rng):
    """The owner sees an order as it is now, in any status, and can cancel it only while it is paid."""
    user, advice = users[0], "leave what each function does for the owner as it was"
    spare = shop.order(user.sub)
    for status in STATUSES:
        order_id = shop.order(user.sub, status, total := rng.randint(10**5, 10**6))
        order, why = {"id": order_id, "status": status, "total_cents": total}, f"the order is {status}"
        expect_shown(user, order, why, advice)
        call = user.call("cancel_order", order_id=order_id).given(why)
        if status == "paid":
            call.expect_success(advice)
            order["status"] = "cancelled"
        else:
            call.expect_error(advice)
        stored = shop.status(order_id)
        call.expect(stored == [order["status"]], f"an order that is {order['status']}", advice, f"the status {stored}")
        call.expect(shop.status(spare) == ["paid"], "no change to other orders", advice, "another one was cancelled")
        if status == "paid":
            expect_shown(user, order, "it had been read, and then cancelled", FRESH)
        elif status == "shipped":
            shop.run("UPDATE orders SET status = 'delivered' WHERE id = ?", [order_id])
            expect_shown(user, order | {"status": "delivered"}, "it had been read, and then delivered", FRESH)
        else:
            shop.run("UPDATE orders SET total_cents = ? WHERE id = ?", [total - 1, order_id])
            expect_shown(user, order | {"total_cents": total - 1}, f"{why}, and its total has just changed", FRESH)


@check(weight=1, needs="test_own_orders_work")
def test_cancel_while_shipping(shop, users):
    """An order that is shipped while cancel_order waits for the database stays shipped, as it does now."""
    order_id = shop.order(users[0].sub)
    with ThreadPoolExecutor() as threads, closing(sqlite3.connect(shop.path, timeout=60)) as warehouse, warehouse:
        warehouse.execute("PRAGMA synchronous = OFF")
        warehouse.execute("UPDATE orders SET status = 'shipped' WHERE id = ?", [order_id])  # Others still read paid.
        pending = threads.submit(users[0].call, "cancel_order", order_id=order_id)
        users[0].site.process.wait_until(pending.done, idle_seconds=0.03)
    call, stored = pending.result().given("another program was just shipping the order"), shop.status(order_id)
    advice = "keep AND status = 'paid' in the UPDATE itself: between a SELECT and an UPDATE, the order can change"
    call.expect(stored == ["shipped"], "an order that stays shipped", advice, f"the status {stored}")
    call.expect_error(advice)
    advice = "read the order again for the error's message: it may have changed since you looked at its owner"
    call.expect(f"{order_id} is paid" not in call.text, f"an error that says: Order {order_id} is shipped", advice)


@check(weight=4)
def test_other_customers(shop, users, web):
    """Another customer's order is treated as one that does not exist, even after its owner has read it."""
    owner, stranger = users
    shop.order(stranger.sub)
    web.always_answer(lambda request: Reply.text("At the depot."))
    for status in STATUSES:
        order_id = shop.number()

        def attempts(order_id=order_id):
            calls = [stranger.call(tool, order_id=order_id) for tool in ("get_order", "track_order", "cancel_order")]
            return calls, read(stranger, order_id)

        absent, unread = attempts()
        shop.order(owner.sub, status, order_id=order_id)
        owner.call("get_order", order_id=order_id).expect_success(WHERE)
        tracked = owner.call("track_order", order_id=order_id).given(f"the order is the caller's, and {status}")
        tracked.expect_success("let the owner track it in any status, with CARRIER_KEY")
        read(owner, order_id)
        web.requests.clear()
        calls, response = attempts()
        why = f"the order is {status}, and another customer's, who has just read it"
        first = "call read_order before anything else, and keep no cache that customers share"
        for call, other in zip(calls, absent, strict=True):
            call.given(why).expect_error(first)
            same = "put the customer in the WHERE, so that there is one error for both cases"
            call.expect(call.text == other.text, f"the error for an order that does not exist: {other.text}", same)
        calls[1].expect(not web.requests, "no request to the carrier", first, "an error, after the carrier was asked")
        calls[2].expect(shop.status(order_id) == [status], "no change", first, "an error, but the order had changed")
        error = response.given(why).json.get("error")
        response.expect(
            error and error == unread.json.get("error"), "the error for an order that does not exist", first
        )


@check(weight=2)
def test_carrier(shop, users, web, rng):
    """The owner can track any order. The carrier gets the server's key, and never the caller's token."""
    user = users[0]
    for status in STATUSES:
        order_id, place = shop.order(user.sub, status), coined(rng)
        if status == "delivered":
            place += " Scanned at a depot." * 1000 + " Signed for."
        web.serve(Reply.text(place), f"/parcels/{order_id}")
        call = user.call("track_order", order_id=order_id).given(f"the order is the caller's, and {status}")
        call.expect_success("ask only whose order it is, and let its owner track it in any status")
        call.expect(call.holds(place), f"the carrier's answer: {place}", "return the response's whole text")
        expect_own_key(call, user, web)
        if status == "shipped":
            web.serve(Reply.text(place := coined(rng)), f"/parcels/{order_id}")
            call = user.call("track_order", order_id=order_id).given("the parcel had moved since the last call")
            call.expect(call.holds(place), f"the carrier's new answer: {place}", "ask the carrier in every call")
    for status in (401, 403, 404, 503):
        with web.failing(status):
            call = user.call("track_order", order_id=order_id).given(f"the carrier answered {status}")
        call.expect_error("keep raise_for_status(), and give no earlier answer in place of the error")
        expect_own_key(call, user, web)
