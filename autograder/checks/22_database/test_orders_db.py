"""orders_db: a name is only text, and a wrong path stops the start."""

import shops
from mcplings.checking import check, coined, common, for_all, tagged, texts
from visible import test_orders_db as visible
from visible.test_orders_db import BIND, expect_orders

ODD_FILE = "shop #2 %41.db"
"""In a URI, this name must be escaped."""

shop, server = visible.shop, visible.server
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_sample_school = visible.test_sample_school
test_oneil = visible.test_oneil


def add_customer(shop, rng, name, orders, number=None):
    """Neither the times nor the totals are in the order of the ids."""
    with shop.transaction() as db:
        number = rng.randint(10**6, 10**12) if number is None else number
        db.execute("DELETE FROM customers WHERE name = ? OR id = ?", [name, number])
        db.execute("INSERT INTO customers VALUES (?, ?, ?, 'IE')", [number, name, f"{number}@example.com"])
        for place in range(orders):
            status, total = ["cancelled", "paid", "shipped", "delivered"][place % 4], [500, 0, 2**53 + 1][place % 3]
            placed_at = f"2026-04-{[15, 10, 20][place % 3]}T12:00:00Z"
            db.execute(
                "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?)", [number, status, placed_at, total, total // 2]
            )
    return number


@check(weight=3)
@for_all(
    name=texts.awkward,
    always=[texts.with_each(), "x' OR '1'='1", f" Sample  Shop{' and Sons' * 30} ", "0", " ", "e\u0301ß\t\n\x00."],
    cases=2,
)
def test_any_name(server, shop, rng, name):
    """A name may hold any character."""
    for twin in (name.swapcase(), f"{name} "):
        add_customer(shop, rng, twin, 1, number=rng.randint(100, 10**6 - 1))
    add_customer(shop, rng, name, 4)
    expect_orders(server, shop, name, f"{BIND}; use the name as it is, and give every order, lowest id first")


@check(weight=2)
@for_all(
    name=lambda rng: texts.near(rng, "Sample School"),
    always=[
        "",
        "%",
        "Sample Schoo_",
        "sample school",
        "Sample School ",
        "y' OR '1'='1",
        "name",
        "1",
        "school@example.com",
    ],
    cases=2,
)
def test_unknown_name(server, name):
    """A name that no customer has, letter for letter, is an error."""
    call = server.call("customer_orders", name=name).given("no customer has exactly that name")
    call.expect_error("look the customer up with name = ?, and raise ToolError if there is no such row")


def test_no_orders(server, shop, rng):
    """A customer who has ordered nothing gets an empty list."""
    add_customer(shop, rng, name := f"Sample {coined(rng)}", 0, number=0)
    expect_orders(
        server,
        shop,
        name,
        "look the customer up first, and test the row with `is None`: a customer may have no orders, or the id 0",
    )


def test_sees_changes(server, shop, rng):
    """Each call shows the database as it is then."""
    name, advice = f"Sample {coined(rng)}", "ask the database in every call, and keep no rows between calls"
    server.call("customer_orders", name=name)
    number = add_customer(shop, rng, name, 1100)
    expect_orders(server, shop, name, f"{advice}; give all the orders")
    shop.run("DELETE FROM orders WHERE customer_id = ? AND id % 10 > 2", number)
    shop.add_order(customer=number)
    shop.run("UPDATE orders SET status = 'delivered' WHERE customer_id = ?", number)
    expect_orders(server, shop, name, advice)
    shop.run("DELETE FROM orders WHERE customer_id = ? AND id % 100 > 2", number)
    shop.run("CREATE INDEX by_customer ON orders (customer_id, total_cents)")
    expect_orders(server, shop, name, f"{advice}; use ORDER BY id, since a new index can change the order of rows")
    shop.run("UPDATE customers SET name = name || ' and Sons' WHERE id = ?", number)
    call = server.call("customer_orders", name=name).given("that customer has changed their name since the last call")
    call.expect_error(tagged("remembers_the_customer", "look the name up in every call"))


def test_sees_a_writer_that_stays(answer, rng):
    """So it does while the program that made the change is still running."""
    shop, name = shops.Shop(answer, ODD_FILE), f"Sample {coined(rng)}"
    with shop.transaction() as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("SELECT 1 FROM orders").fetchall()  # While this connection lasts, changes stay in the log.
        number = add_customer(shop, rng, name, 1)
        advice = 'connect to f"{URI}?mode=ro", with the starter\'s URI and no immutable=1, and ask it in every call'
        server = answer.serve(env=shop.env)
        with common.advising(advice):
            expect_orders(server, shop, name, advice)
        shop.add_order(customer=number)
        expect_orders(server, shop, name, advice)


@check(weight=2)
def test_missing_file(answer):
    """With no such file, the program fails as it starts, and makes none."""
    path = answer.new_folder() / ODD_FILE
    run = answer.run("ORDERS_DB named a file that does not exist", env={"ORDERS_DB": str(path)})
    run.crash = None  # This time, one is welcome.
    advice = tagged("makes_a_file", 'connect to f"{URI}?mode=ro" with uri=True, and keep the starter\'s URI')
    run.expect(not any(path.parent.iterdir()), "no new file", advice, "a new, empty database")
    advice = tagged("starts_anyway", "connect once in the lifespan, before its yield, and pass lifespan= to FastMCP")
    run.expect(run.status != 0, "a program that fails as it starts", advice, "a server that started, and ended well")


test_stdout_is_clean = common.stdout_is_clean_unscored
