"""per_user: every way to an order, for its owner and for a stranger."""

from mcplings.checking import Reply, as_objects, check, coined, show
from visible import test_per_user as visible
from visible.test_per_user import CARRIER_KEY, WHERE

STATUSES = ["paid", "shipped", "delivered", "cancelled"]

shop, users = visible.shop, visible.users
test_own_order, test_example = visible.test_own_order, visible.test_example


def read(user, order_id):
    return user.request("resources/read", {"uri": f"orders://{order_id}"}, f"resources/read of orders://{order_id}")


@check(weight=2)
def test_open_orders(shop, users, rng):
    """open_orders lists the caller's paid and shipped orders, whatever arguments it is sent."""
    advice = "take the customer from the token; write status IN ('paid', 'shipped'), since AND binds before OR"
    wanted = {user: [] for user in users}
    for user, status in rng.sample([(user, status) for user in users for status in STATUSES], 8):
        order_id = shop.order(user.sub, status)
        wanted[user] += [order_id] * (status in STATUSES[:2])
    for user in users:
        call = user.call("open_orders").given("two customers have one order in each status")
        call.expect(call.expect_success("remove the parameter customer_id") == wanted[user], show(wanted[user]), advice)
    call = users[1].call("open_orders", customer_id=int(users[0].sub))
    leaked = any(call.holds(str(each)) for each in wanted[users[0]])
    call.expect(not leaked, "an error, or the caller's own orders", "remove the parameter customer_id")


@check(weight=1)
def test_own_orders_work(shop, users, rng):
    """The owner can read an order as a resource, and cancel it unless it has been shipped."""
    user, total, advice = users[0], rng.randint(10**5, 10**6), "leave what each function does for the owner as it was"
    paid, shipped = shop.order(user.sub, "paid", total), shop.order(user.sub, "shipped")
    response = read(user, paid)
    contents = as_objects(response.as_call(advice).result.get("contents"))
    response.expect(str(total) in show(contents), f"the order, with the total {total}", advice)
    call = user.call("cancel_order", order_id=paid)
    call.expect_success(advice)
    call.expect(shop.status(paid) == ["cancelled"], "a cancelled order", advice, f"the status {shop.status(paid)}")
    call = user.call("cancel_order", order_id=shipped).given("the order has been shipped")
    call.expect_error(advice)
    call.expect(shop.status(shipped) == ["shipped"], "no change", advice, f"the status {shop.status(shipped)}")


@check(weight=4)
def test_other_customers(shop, users, web):
    """Another customer's order is treated as one that does not exist, even after its owner has read it."""
    owner, stranger = users
    shop.order(stranger.sub)
    web.always_answer(lambda request: Reply.text("At the depot."))
    for status in STATUSES[:2]:
        order_id = shop.number()

        def attempts(order_id=order_id):
            calls = [stranger.call(tool, order_id=order_id) for tool in ("get_order", "track_order", "cancel_order")]
            return calls, read(stranger, order_id)

        absent, unread = attempts()
        shop.order(owner.sub, status, order_id=order_id)
        owner.call("get_order", order_id=order_id).expect_success(WHERE)
        owner.call("track_order", order_id=order_id).expect_success("let the owner track it, with CARRIER_KEY")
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
    """The carrier gets the server's key, and never the caller's token."""
    user, place = users[0], coined(rng)
    order_id = shop.order(user.sub, "shipped")
    web.serve(Reply.text(place), f"/parcels/{order_id}")
    call = user.call("track_order", order_id=order_id)
    call.expect_success()
    call.expect(call.holds(place), f"the carrier's answer: {place}", "return the response's text")
    advice = 'send only headers={"Authorization": f"Bearer {CARRIER_KEY}"}'
    for request in web.requests:
        whole = f"{request.target} {request.headers.items()} {request.body}"
        passed_on = user.tokens[-1].rpartition(".")[2] in whole
        call.expect(not passed_on, "a request without the caller's token", advice, "a request that held it")
        sent = request.headers.get("Authorization")
        call.expect(sent == f"Bearer {CARRIER_KEY}", f"Bearer {CARRIER_KEY}", advice, f"Authorization: {sent}")
