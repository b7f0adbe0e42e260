"""subscriptions: the checks that students get."""

import pytest
from mcplings.checking import META, Observation, as_object, check, common, show
from shoppers import Shop

LIST = "orders://to-ship"
UNKNOWN = 404
NOTIFY = 'after the with block, await mcp.notify_resource_updated(f"orders://order/{order_id}") for each changed order'


@pytest.fixture(scope="module")
def shop(answer):
    return Shop(answer)


@pytest.fixture
def server(answer, shop):
    return answer.shared(env=shop.env)


def uri(order_id):
    return f"orders://order/{order_id}"


def play(server, shop, statuses, places, status, ids=None):
    """Make orders with these statuses, and set the status of those at `places`. Any other place is an unknown order.
    With `ids`, take those orders again in place of new ones.

    Gives the call, the orders' ids, and the URIs that a listener heard of."""
    [customer] = shop.customers("Sample Cafe")
    ids = ids or shop.orders(*((shop.number(), customer, each, 1250) for each in statuses))
    last = shop.order(customer, "shipped")
    session = server.session
    session.notifications.clear()
    wanted = {"resourceSubscriptions": [LIST, *map(uri, [*ids, last, UNKNOWN])]}
    stream = session.send("subscriptions/listen", {"notifications": wanted})

    def heard():
        params = [as_object(each.get("params")) for each in session.notifications]
        return [
            each.get("uri") for each in params if as_object(each.get("_meta")).get(f"{META}subscriptionId") == stream
        ]

    Observation("subscriptions/listen").expect(server.wait_until(heard), "an acknowledgment", "serve it with FastMCP")
    call = server.call("set_status", order_ids=[ids[at] if at < len(ids) else UNKNOWN for at in places], status=status)
    call.given(f"the orders were {show(dict(zip(ids, statuses, strict=True)))}")
    # A stream keeps its order. So when we hear of one more change, we have heard all that came before it.
    marker = server.call("set_status", order_ids=[last], status="delivered").given("the order was shipped")
    marker.expect_success()
    marker.expect(server.wait_until(lambda: uri(last) in heard(), 1), f"an update for {uri(last)}", NOTIFY, "no update")
    if call.is_error:  # What it left behind may go out with the marker, and in any order.
        server.call("set_status", order_ids=[last], status="cancelled")
        server.wait_until(lambda: heard().count(uri(last)) > 1, 1)
    session.notify("notifications/cancelled", {"requestId": stream})
    return call, ids, sorted(str(each) for each in heard()[1:] if each != uri(last))


def expect_heard(call, heard, wanted, next_step):
    call.expect(heard == sorted(wanted), f"updates for {show(sorted(wanted))}", next_step, f"updates for {show(heard)}")


test_starts = common.starts


@check(gate=True, visible=True)
def test_example(server, shop):
    """A listener hears that an order has been shipped."""
    call, ids, heard = play(server, shop, ["paid"], [0], "shipped")
    call.expect_success()
    expect_heard(call, [each for each in heard if each != LIST], [uri(ids[0])], NOTIFY)
