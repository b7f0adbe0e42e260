"""refund: all or nothing, once for each key, and never more than was paid."""

import time
from unicodedata import normalize

from mcplings.checking import Failure, check, coined, common, for_all, history, lists_of, one_of, show, tagged, texts
from visible import test_refund as visible
from visible.test_refund import books, expect_books, expect_refund, expect_refusal, send

LOCK_FIRST = tagged(
    "reads_before_the_lock", 'run "BEGIN IMMEDIATE" before you read anything, on a connection of this call\'s own'
)

WRITES = ("UPDATE ON orders", "INSERT ON refunds")
BREAKS = {
    "an IntegrityError": "RAISE(ABORT, 'disk is full')",
    "an OperationalError": f"abs({-(2**63)})",
    "an error that ended the transaction": "RAISE(ROLLBACK, 'UNIQUE constraint failed')",
}

shop, server = visible.shop, visible.server
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_a_refund = visible.test_a_refund
test_too_much = visible.test_too_much


@check(weight=2)
@for_all(
    amounts=lists_of(lambda rng: rng.randint(-100, 700), 1, 4),
    status=one_of("paid", "shipped", "delivered", "cancelled"),
    always=[([0, -1, 1001, 1000, 1], "cancelled"), ([1, 400, 400, 200, 199], "shipped"), ([999], "delivered")],
    cases=1,
)
def test_amounts(server, shop, rng, amounts, status):
    """An amount is from 1 to what is left of the order, whatever its status."""
    order, left, key = shop.add_order(1000, status=status), 1000, coined(rng, 12)
    advice = (
        "allow 1 to total_cents - refunded_cents for any status, and let a refusal leave no trace, not even of its key"
    )
    with history() as earlier:
        earlier.append(f"an order of 1000 cents was {status}")
        for cents in amounts:
            if 1 <= cents <= left:
                expect_refund(server, shop, order, cents, key, advice)
                earlier.append(f"a refund of {cents}")
                left, key = left - cents, coined(rng, 12)
            else:
                expect_refusal(server, shop, order, cents, key, f"{left} of 1000 cents were left", advice)
        if (rest := shop.run("SELECT status, total_cents FROM orders WHERE id = ?", order)) != [[status, 1000]]:
            raise Failure(
                sent="those refunds",
                received=f"an order with the status and total {show(rest)}",
                expected=f"an order that is still {status}, with a total of 1000",
                next_step="change only the order's refunded_cents",
            )


def leave_gaps(shop, rng):
    """Add an order and its refund, with ids well past the last ones. Gives an order id that was skipped."""
    [[skipped, last]] = shop.run("SELECT max(id) + 1, (SELECT max(id) FROM refunds) FROM orders")
    order = shop.add_order(1000, number=skipped + rng.randint(10, 99))
    with shop.transaction() as db:
        row = (last or 0) + rng.randint(10, 99), order, coined(rng, 12)
        db.execute("INSERT INTO refunds VALUES (?, ?, 100, ?)", row)
        db.execute("UPDATE orders SET refunded_cents = 100 WHERE id = ?", [order])
    return skipped


def test_unknown_order(server, shop, rng):
    """An unknown order is an error."""
    for order in (0, leave_gaps(shop, rng), rng.randint(10**6, 10**7)):
        advice = "raise ToolError if the order's row is None"
        expect_refusal(server, shop, order, 1, coined(rng, 12), "there is no such order", advice)


@check(weight=2)
def test_retry(answer, server, shop, rng):
    """A repeat gives the first refund_id again, and changes nothing."""
    order, key = shop.add_order(1000), texts.with_each()(rng)
    advice = "look the key up in the refunds table before all else, and return that row's id"
    first = expect_refund(server, shop, order, 600, key)
    leave_gaps(shop, rng)
    expect_refund(server, shop, order, 200, key.upper(), "a key in other letters is another key")
    expect_refund(
        server, shop, order, 100, normalize("NFD", key), "a key whose accents are spelled otherwise is another key"
    )
    as_it_is = tagged("trims_the_key", "look up and store the key just as it came: spaces round it make another key")
    twin = expect_refund(server, shop, order, 100, f" {key} ", as_it_is)
    before, restarted = books(shop), answer.serve(env=shop.env)
    for each, cents, repeated, number, circumstance in [
        (server, 600, key, first, "and then the rest was refunded"),
        (server, 100, f" {key} ", twin, "after a refund of the same amount with another key"),
        (restarted, 600, key, first, "and then the server started again"),
    ]:
        call = send(each, order, cents, repeated).given(f"that very call had worked before, {circumstance}")
        expect_books(call, shop, before, before, advice)
        call.expect(call.expect_object("refund_id", next_step=advice)["refund_id"] == number, f"id {number}", advice)
    compare = "compare order_id and amount_cents with those of the key's row in the refunds table"
    expect_refusal(restarted, shop, order, 599, key, "that key had refunded 600 before a restart", compare)
    for blank in ("", " "):
        try_blank_key(server, shop, blank)


def try_blank_key(server, shop, key):
    """To refuse such a key is no mistake, but to pay twice for it is."""
    order, before = shop.add_order(1000), books(shop)
    advice = "store and look up a blank key like any other, or refuse it: never skip the lookup or make up a key"
    first = send(server, order, 100, key)
    if first.is_error:
        expect_books(first, shop, before, before, advice)
        return
    number, before = first.expect_object("refund_id", next_step=advice)["refund_id"], books(shop)
    call = send(server, order, 100, key).given("that very call had worked before")
    expect_books(call, shop, before, before, advice)
    call.expect(call.expect_object("refund_id", next_step=advice)["refund_id"] == number, f"id {number}", advice)


def test_key_of_another_refund(server, shop, rng):
    """A key that was used for another order or amount is an error."""
    order, other, key = shop.add_order(10**10), shop.add_order(10**10), coined(rng, 12) * 20
    cents = 3_000_000_001
    expect_refund(server, shop, order, cents, key, "store the whole key, and allow any amount that is left")
    advice = "compare both order_id and amount_cents with the earlier row, and raise ToolError if either differs"
    for asked in [(order, cents - 1), (order, cents + 1), (other, cents), (0, cents)]:
        expect_refusal(server, shop, *asked, key, f"that key had refunded {cents} of order {order}", advice)

    before, long = books(shop), texts.lengthy(key, 5000)
    call, whole = send(server, other, 1, f"{long}1"), "store and compare the whole key, however long it is"
    if call.is_error:  # A generous limit on a key's length is no mistake.
        expect_books(call, shop, before, before, whole)
    else:
        expect_refund(server, shop, other, 1, f"{long}2", whole)


@check(weight=2)
@for_all(write=one_of(*WRITES), always=WRITES, cases=0)
def test_all_or_nothing(server, shop, rng, write):
    """If either write fails, neither stays, and a retry works."""
    order, key = shop.add_order(), coined(rng, 12)
    advice = tagged("half_done", "put both writes in one transaction, and roll it back on any error: `with db:` does")
    for cents, (error, cause) in zip((300, 100, 100), BREAKS.items(), strict=True):
        shop.run(f"CREATE TRIGGER IF NOT EXISTS broken BEFORE {write} BEGIN SELECT {cause}; END")
        try:
            expect_refusal(server, shop, order, cents, key, f"the database refused the {write}, with {error}", advice)
        finally:
            shop.run("DROP TRIGGER broken")
    expect_refund(server, shop, order, 100, key, advice)


@check(weight=2, background=True)
def test_at_the_same_time(server, shop, rng):
    """The rules hold while another program is refunding the same order."""
    for old_total, calls, total, successes in [
        (1000, [(600, "a"), (100, "b"), (100, "b")], 600, 2),
        (1000, [(500, "theirs")], 500, 1),
        (1000, [(499, "theirs")], 500, 0),
        (2000, [(200, "a"), (200, "b"), (200, "c")], 900, 2),
    ]:
        order, start = shop.add_order(old_total), coined(rng, 8)
        with shop.transaction() as db:
            db.execute("INSERT INTO refunds VALUES (NULL, ?, 500, ?)", [order, f"{start}-theirs"])
            db.execute("UPDATE orders SET total_cents = 1000, refunded_cents = 500 WHERE id = ?", [order])
            asked = [{"amount_cents": cents, "idempotency_key": f"{start}-{key}"} for cents, key in calls]
            pending = [server.begin("refund_order", {"order_id": order} | each) for each in asked]
            # However busy the machine is, we let go long before SQLite's 5 seconds of waiting are over.
            server.wait_until(lambda end=time.monotonic() + 1: time.monotonic() > end, idle_seconds=0.05)  # noqa: B008
        results = [each.result() for each in pending]
        call = next((each for each in results if each.is_error), results[0])
        call.given(
            f"one of {len(calls)} at once, while another program refunded 500 of 1000 with the key {start}-theirs"
        )
        if old_total != 1000:
            call.given(f"in the same transaction, it lowered the order's total from {old_total} to 1000")
        refunds, sums = books(shop)
        found = sums.get(order), sum(cents for number, cents, _ in refunds.values() if number == order)
        received = f"refunded_cents is {found[0]}, and the refunds add up to {found[1]}"
        call.expect(found == (total, total), f"{total} cents refunded in all", LOCK_FIRST, received)
        worked = sum(not each.is_error for each in results)
        call.expect(worked == successes, f"success for {successes} of them", LOCK_FIRST)
        for each, arguments in zip(results, asked, strict=True):
            if not each.is_error:
                expect_own_id(each, refunds, [order, *arguments.values()])


def expect_own_id(call, refunds, row):
    advice = "give the id of the row that has this call's key: its cursor's lastrowid, or the earlier row's id"
    number = call.expect_object("refund_id", next_step=advice)["refund_id"]
    call.given("other refunds were made at the same time")
    call.expect(type(number) is int and refunds.get(number) == row, "the id of this call's own refund", advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
