"""subscriptions: a listener hears of each change once, and of nothing else."""

from itertools import pairwise

from mcplings.checking import check, for_all, several, show
from visible import test_subscriptions as visible
from visible.test_subscriptions import LIST, UNKNOWN, expect_heard, play, uri

STATUSES = ["paid", "shipped", "delivered", "cancelled"]

shop, server = visible.shop, visible.server
test_starts, test_example = visible.test_starts, visible.test_example


def change(rng):
    """The statuses of some orders, the places of those that are named, and their new status."""
    statuses = several(rng, lambda rng: rng.choice(STATUSES), 1, 4)
    return statuses, several(rng, lambda rng: rng.randint(0, len(statuses) - 1), 1, 4), rng.choice(STATUSES)


@check(weight=2)
@for_all(
    case=change,
    always=[
        *((STATUSES, [0, 1, 2, 3], status) for status in STATUSES),
        (["paid", "paid"], [1, 1], "cancelled"),
        (["paid"], [], "shipped"),
        (["paid"] * 120, list(range(120)), "shipped"),
    ],
    cases=2,
)
def test_orders(server, shop, case):
    """Each order that changed gets one update, and no other order gets any."""
    statuses, places, status = case
    call, ids, heard = play(server, shop, *case)
    call.expect_success()
    call.expect(call.text == "Done.", "the text Done., as before", "leave the return as it was")
    wanted = {uri(ids[at]) for at in places if statuses[at] != status}
    advice = "collect in a set the URI of each order whose old status differs from the new"
    expect_heard(call, [each for each in heard if each != LIST], wanted, advice)
    after = [status if at in places else old for at, old in enumerate(statuses)]
    stored = [each for order_id in ids for each in shop.status(order_id)]
    call.expect(stored == after, f"the statuses {show(after)}", "leave the UPDATE as it was", show(stored))


@check(weight=2, background=True)
@for_all(
    case=change,
    always=[
        (["paid", "paid", "shipped"], [0, 1, 2], "cancelled"),
        (["shipped", "paid"], [0, 1, 1], "delivered"),
        (["cancelled", "paid"], [0, 1], "paid"),
        (["paid", "shipped"], [0], "paid"),
        (["shipped", "paid"], [0], "delivered"),
        (["paid", "shipped"], [0, 1], "delivered"),
        (["shipped", "delivered", "cancelled"], [0, 1, 2], "shipped"),
        (["shipped", "delivered", "cancelled"], [0, 1, 2], "cancelled"),
        (["shipped"], [0], "paid"),
        (["delivered"], [0], "paid"),
        (["paid"], [0], "shipped"),
        (["paid"], [], "paid"),
    ],
    cases=2,
)
def test_list(server, shop, case):
    """The list gets one update when an order joins it or leaves it, and otherwise none."""
    statuses, places, status = case
    call, _, heard = play(server, shop, *case)
    differs = any((statuses[at] == "paid") != (status == "paid") for at in places)
    advice = 'send it once for the whole call, if a changed order\'s old or new status is "paid"'
    expect_heard(call, [each for each in heard if each == LIST], [LIST] * differs, advice)


@check(weight=2)
def test_refused(server, shop):
    """A call that is refused changes nothing, and sends nothing."""
    for count, places in ((2, [9, 0]), (120, range(121))):
        call, ids, heard = play(server, shop, ["paid"] * count, places, "shipped")
        call.given("one id is unknown").expect_error("leave the ToolError as it was")
        blames_another = str(UNKNOWN) not in call.text and any(str(each) in call.text for each in ids)
        call.expect(not blames_another, f"an error about order {UNKNOWN}", "name the id that was not found")
        advice = "begin each call with an empty set, and notify after the with block, when nothing can be undone"
        expect_heard(call, heard, [], advice)
        call.expect(
            shop.status(ids[0]) == ["paid"], "no change", "commit once, at the end", "an order that had changed"
        )


@check(weight=1, needs=("test_orders", "test_list", "test_refused"))
def test_again(server, shop):
    """An order is heard of each time it changes, after a refused call too."""
    advice = "begin each call with an empty set, and take the old status from the database"
    _, ids, _ = play(server, shop, ["paid"], [0, 9], "shipped")
    for old, new in pairwise(["paid", "shipped", "shipped", "paid", "shipped"]):
        call, _, heard = play(server, shop, [old], [0], new, ids)
        call.given("earlier calls had named this order too")
        expect_heard(call, heard, [uri(ids[0]), LIST] * (old != new), advice)
    shop.run("UPDATE orders SET status = 'paid' WHERE id = ?", ids)
    call, _, heard = play(server, shop, ["paid"], [0], "shipped", ids)
    call.given("an earlier call had shipped it, and another program had set it back")
    expect_heard(call, heard, [uri(ids[0]), LIST], advice)
