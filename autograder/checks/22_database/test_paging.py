"""paging: every order once, whatever happens between two pages."""

from mcplings.checking import check, common, for_all, history, lists_of, one_of, several, show, tagged, texts
from visible import test_paging as visible
from visible.test_paging import KEYSET, SORTED, expect_page, expect_pages, get_page

SHOWN_ARE_GONE = "all the orders shown were deleted"
EVENTS = {
    "a new order came in": "INSERT INTO orders VALUES (NULL, 1, 'paid', '2027-01-01T00:00:00Z', 1, 0)",
    "an order came in with the time of the last one shown": "INSERT INTO orders VALUES (NULL, 1, 'paid', :time, 1, 0)",
    "the last order shown was deleted, and a very old order came in with its id": """
        REPLACE INTO orders VALUES (:last, 1, 'paid', '2020-01-01T00:00:00Z', 1, 0)""",
    "the last order shown was deleted": "DELETE FROM orders WHERE id = :last",
    "the first order of that page was deleted": "DELETE FROM orders WHERE id = :first",
    SHOWN_ARE_GONE: "DELETE FROM orders WHERE (placed_at, id) >= (:time, :last)",
    "the next order was deleted": """DELETE FROM orders WHERE id = (
        SELECT id FROM orders WHERE (placed_at, id) < (:time, :last) ORDER BY placed_at DESC, id DESC)""",
    "all the orders still to come were deleted": "DELETE FROM orders WHERE (placed_at, id) < (:time, :last)",
}
TIMES = {1: "2025-12-31T23:59:59Z", 2: "2026-05-01T12:00:00Z", 3: "2026-05-01T12:00:01Z", 4: "2099-05-02T00:00:00Z"}
NO_CURSORS = ["page two", "2", "0", "first", "None", "null", "東京", "???", "[]", "one, two | three: four"]
STATUSES = ("paid", "shipped", "delivered", "cancelled")

shop, server = visible.shop, visible.server
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_first_page = visible.test_first_page
test_all_pages = visible.test_all_pages


def stock(shop, rng, moments):
    """One order at each of these TIMES. Their ids are of any length, and the lowest is among the latest."""
    pool = [*range(5, 15), *range(95, 105), *range(990, 1000 + max(10, len(moments))), 10**12]
    numbers = rng.sample(pool, len(moments))
    if moments:
        numbers.remove(lowest := min(numbers))
        numbers.insert(moments.index(max(moments)), lowest)
    rows = [(number, STATUSES[number % 4], TIMES[moment]) for number, moment in zip(numbers, moments, strict=True)]
    with shop.transaction() as db:
        db.execute("DELETE FROM orders")
        db.executemany("INSERT INTO orders VALUES (?, 1, ?, ?, 1, 0)", rows)


@check(weight=3)
@for_all(
    moments=lists_of(lambda rng: rng.randint(1, 4), 0, 9),
    limits=lambda rng: several(rng, lambda rng: rng.randint(1, 5), 1, 2),
    always=[
        ([], [1]),
        ([1], [1]),
        ([1] * 6, [2]),
        ([1, 2, 4] * 4, [1, 4, 2]),
        ([1, 2] * 20, [None]),
        ([2] * 160, [50]),
    ],
    cases=1,
)
def test_any_orders(server, shop, rng, moments, limits):
    """The pages hold every order once, in order, and the last has no cursor."""
    stock(shop, rng, moments)
    expect_pages(server, shop, limits, f"ids are not in the order of the times, and times may be equal: {KEYSET}")


@check(weight=3)
@for_all(events=lists_of(one_of(*EVENTS), 1, 3), always=[[event] for event in EVENTS], cases=2)
def test_changes_between_pages(server, shop, rng, events):
    """No order is repeated or missed when others come and go."""
    stock(shop, rng, [1, 2, 3] * 3)
    before, advice = shop.run(SORTED), tagged("counts_rows", f"{KEYSET}; never count rows, or look the order up")
    with history() as earlier:
        call, seen, cursor = get_page(server, advice, limit=4)
        call.expect(seen == before[:4] and cursor, "the first four orders, and a cursor", KEYSET)
        earlier.append(f"{call.sent} gave {show([number for number, _ in seen])}")
        with shop.transaction() as db:
            for event in events:
                db.execute(EVENTS[event], {"first": seen[0][0], "last": seen[-1][0], "time": seen[-1][1]})
                earlier.append(event)
        empty = tagged("empty_page", "a good cursor with no orders after it is no error: give [] and None")
        is_empty = all([time, number] >= seen[-1][::-1] for number, time in shop.run(SORTED))
        limit = 2 if SHOWN_ARE_GONE in events else 50
        call, orders, cursor = get_page(server, empty if is_empty else advice, limit=limit, cursor=cursor)
        if cursor and len(orders) == limit:
            earlier.append(f"{call.sent} gave {show([number for number, _ in orders])}")
            call, more, cursor = get_page(server, advice, limit=50, cursor=cursor)
            orders += more
        stayed = [order for order in shop.run(SORTED) if order in before]
        wanted = [order[0] for order in stayed if order not in seen]
        got = [order[0] for order in orders if order in stayed]
        call.expect(got == wanted, f"the orders {show(wanted)}", advice, f"the orders {show([n for n, _ in orders])}")
        last = "give None whenever no order comes after this page"
        call.expect(cursor is None, "null", last, f"next_cursor: {show(cursor)}")


def test_cursor_stands_alone(answer, server, shop, rng):
    """A cursor works more than once, with any limit, and after a restart."""
    stock(shop, rng, [1, 2, 3] * 2)
    left, advice = shop.run(SORTED), "keep nothing in the server: all that you need goes in the cursor itself"
    cursor = expect_page(server, left, advice, 2)
    with history() as earlier:
        earlier.append("a page of 2 gave this cursor")
        for _ in range(2):
            expect_page(server, left[2:], advice, 2, cursor)
            earlier.append("the cursor was used")
        own_limit = tagged("limit_in_the_cursor", "let the cursor hold only a place, and use each call's own limit")
        for limit in (20, None, 1):
            expect_page(server, left[2:], own_limit, limit, cursor)
        shop.run("DELETE FROM orders WHERE id = ?", left[1][0])
        earlier.append("the last order of the first page was deleted, and the server was started again")
        expect_page(answer.serve(env=shop.env), left[2:], advice, 2, cursor)


@for_all(limit=lambda rng: rng.choice([-1, 1]) * rng.randint(52, 10**6), always=[0, -1, -2, 51], cases=1)
def test_limit(server, shop, rng, limit):
    """A limit outside 1 to 50 is an error."""
    stock(shop, rng, [1, 2, 3] * 2)
    server.call("list_orders", limit=limit).expect_error("declare it as Annotated[int, Field(ge=1, le=50)]")
    if limit in (0, 51):
        cursor = expect_page(server, shop.run(SORTED), KEYSET, 2)
        advice = tagged("limit_with_a_cursor", "check the limit in every call, with a cursor or without")
        server.call("list_orders", limit=limit, cursor=cursor).expect_error(advice)


@for_all(cursor=lambda rng: texts.words(rng, 2, 3), always=NO_CURSORS, cases=1)
def test_made_up_cursor(server, cursor):
    """A text that is plainly no cursor is an error."""
    advice = (
        "if a cursor cannot be decoded, or a part is missing or of the wrong type, raise ToolError: never start again"
    )
    server.call("list_orders", cursor=cursor).expect_error(advice)


test_stdout_is_clean = common.stdout_is_clean_unscored
