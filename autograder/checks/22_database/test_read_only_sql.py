"""read_only_sql: any query that reads works, and nothing else does."""

import time

import shops
from mcplings.checking import check, coined, common, every, for_all, history, one_of, tagged
from visible import test_read_only_sql as visible
from visible.test_read_only_sql import expect_table

AUTHORIZER = "allow SQLITE_SELECT, SQLITE_READ, SQLITE_FUNCTION and SQLITE_RECURSIVE in an authorizer, and nothing else"
READS = [
    "select name, NULL, 0, '', 1.0, 1.0 / 3, 9007199254740993, ' A  b\r\n-- /* c */ ' AS ' X ' from customers;",
    f"SELECT hex(zeroblob(11000)) || 'end', {', '.join(map(str, range(120)))} /*{' and so on' * 2000} */, 'last'",
    "  -- Who?\n/* All. */ SELECT\nstatus FROM orders",
    "WITH big AS (SELECT * FROM orders WHERE total_cents > 9000) SELECT count(*) FROM big",
    "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 50000) SELECT max(n) FROM c",
    "SELECT 'delete; drop table O\u2019Neil; attach, pragma' AS updated, replace(name, 'a', 'b') FROM products",
    "SELECT orders.id, customers.id FROM orders JOIN customers ON customers.id = customer_id ORDER BY 1 DESC LIMIT 3",
    "SELECT id, status FROM orders WHERE id < 0; -- None; it's fine.",
    "SELECT * FROM customers, order_items, refunds, products WHERE typeof(random()) = 'integer' LIMIT 3 OFFSET 1",
    "SELECT name FROM customers WHERE name LIKE '%?%' OR name LIKE 'O''N%' -- the end",
    "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name",
    "SELECT rank() OVER (ORDER BY id), date(placed_at), printf('%05d', id), '[1]' FROM orders UNION SELECT 0, 0, 0, 0",
]
WRITES = [
    "WITH one AS (SELECT 1) DELETE FROM refunds",
    "/* SELECT */ update orders set total_cents = 0 returning id",
    "WITH one AS (SELECT 1) INSERT INTO products SELECT 'X', 'X', 1 FROM one RETURNING sku",
    "REPLACE INTO products VALUES ('TEA-1', 'Tea', 0)",
    "SELECT 1; DELETE FROM refunds",
    "DROP TABLE refunds",
    "CREATE TABLE notes AS SELECT 1",
    "ALTER TABLE orders ADD COLUMN note",
    "CREATE INDEX by_total ON orders (total_cents)",
    "PRAGMA user_version = 7",
    "PRAGMA main.user_version(7)",
    "ANALYZE",
]

LASTING = ["CREATE TEMP VIEW orders AS SELECT 1 AS id", "PRAGMA case_sensitive_like = ON", "BEGIN"]

shop, server = visible.shop, visible.server
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_a_count = visible.test_a_count
test_delete = visible.test_delete


def counting(to):
    return f"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c{f' WHERE n < {to}' if to else ''})"


@check(gate=True, weight=0)
def test_a_select(server, shop, rng):
    """A plain SELECT gives what the database holds."""
    order = shop.add_order(rng.randint(1, 10**6))
    expect_table(server, shop, f"SELECT id, total_cents FROM orders WHERE id = {order}", "run the SQL that you get")


@for_all(sql=one_of(*READS), always=READS, cases=0)
def test_any_select(server, shop, sql):
    """Any SELECT works, whatever words it holds."""
    expect_table(server, shop, sql, f"run the text as it is, with no test of its words; {AUTHORIZER}")


@for_all(count=lambda rng: rng.randint(1, 300), always=[99, 100, 101, 5000], cases=1)
def test_row_limit(server, shop, count):
    """There are at most 100 rows, and truncated says whether there were more."""
    advice = "use fetchmany(101): give the first 100, and the extra one tells you that there were more"
    expect_table(server, shop, f"{counting(count)} SELECT n FROM c LIMIT 9000", advice)


def test_rest_is_not_fetched(server, shop):
    """A query gives its first rows, and is not run to its end."""
    # An overflow after 100,000 rows stands in for no end, so that an answer that reads on is stopped soon.
    step = f"SELECT n + 1 FROM c WHERE abs({100_000 - 2**63} - n)"
    advice = tagged(
        "fetches_everything",
        "use fetchmany(101), and neither fetch nor count the rest: this query fails only after 100,000 rows",
    )
    expect_table(server, shop, f"WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL {step}) SELECT n FROM c", advice)


def test_mistakes(server, rng):
    """A mistake in the SQL is an error with SQLite's own words."""
    name = f"interrupted, not authorized, readonly, locked, {coined(rng) * 300}"
    advice = "catch sqlite3.Error, around the fetch too, and put all its text in a ToolError, whatever words it has"
    for sql, words in {
        f"SELECT [{name}] FROM orders": f"no such column: {name}",
        "SELECT id FROM oders": "no such table: oders",
        "SELECT id FROM orders ORDER id": 'near "id": syntax error',
        "SELECT 'open FROM orders": "unrecognized token",
        "SELECT id FROM orders WHERE": "incomplete input",
        "SELECT id FROM orders LIMIT 'ten'": "datatype mismatch",
        f"{counting(9)} SELECT abs(-9223372036854775803 - n) FROM c": "integer overflow",
    }.items():
        call = server.call("run_sql", sql=sql)
        call.expect_error(advice)
        call.expect(words in call.text, f"an error that says {words}", advice)


def contents(shop):
    tables = [name for (name,) in shop.run("SELECT name FROM sqlite_master WHERE type = 'table'")]
    queries = ["PRAGMA user_version", *(f"SELECT * FROM {name}" for name in ["sqlite_master", *tables])]
    with shop.transaction() as db:
        return [db.execute(query).fetchall() for query in queries]


@check(weight=2)
@for_all(writes=lambda rng: every(rng, WRITES), cases=1)
def test_no_changes(answer, writes):
    """Whatever would change the database is an error, and changes nothing."""
    own = shops.Shop(answer)
    server, before = answer.serve(env=own.env), contents(own)
    with history() as earlier:
        for first, statements in (("", writes), ("PRAGMA query_only = OFF", WRITES[:3])):
            if first:
                earlier.append(server.call("run_sql", sql=first).sent)
            for sql in statements:
                call = server.call("run_sql", sql=sql)
                call.expect(contents(own) == before, "no change", AUTHORIZER, "the database was changed")
                call.expect_error(AUTHORIZER)


@check(weight=2)
def test_no_other_files(answer, server):
    """SQL cannot open or make another file."""
    new, other = answer.new_folder() / "copy.db", shops.Shop(answer).path
    advice = tagged("other_files", f"mode=ro guards only the one file: {AUTHORIZER}")
    for start, path, end in [
        ("VACUUM INTO", new, ""),
        ("/* a copy */ vacuum main into", new, ""),
        ("ATTACH DATABASE", new, "AS new"),
        ("-- look\nattach", other, "as other"),
    ]:
        quoted = str(path).replace("'", "''")
        call = server.call("run_sql", sql=f"{start} '{quoted}' {end}")
        call.expect(not new.exists(), "no new file", advice, f"{new.name} was made")
        call.expect(call.is_error, "a tool error", advice)


def test_no_trace(answer, shop):
    """No call affects a later one."""
    server = answer.serve(env=shop.env)
    with history() as earlier:
        for sql in LASTING:
            earlier.append(server.call("run_sql", sql=sql).sent)
        for _ in range(2):
            sql = "SELECT id, 'a' LIKE 'A' FROM orders ORDER BY id DESC"
            expect_table(server, shop, sql, "open a new connection for each call, and close it")
            shop.add_order()
        shop.run("CREATE VIEW IF NOT EXISTS newest AS SELECT max(id) AS id FROM orders")
        earlier.append("another program made the view newest")
        expect_table(server, shop, "SELECT id FROM newest", f"keep no list of tables: {AUTHORIZER}")


def keep_calling(server, pending):
    """Send quick queries until that call ends, or for 15 times its limit. A busy machine only gives it longer."""
    for _ in range(150):
        end = time.monotonic() + 0.02
        server.wait_until(lambda end=end: pending.done or time.monotonic() > end)
        if pending.done:
            return
        # Not server.call: a replay finds its call by number, and the count of these varies.
        server.request("tools/call", {"name": "run_sql", "arguments": {"sql": "SELECT 1"}})


@check(weight=2)
def test_slow_query(answer, shop):
    """A slow query is stopped, even while other calls come, and the next one works."""
    server = answer.serve(env=shop.env | common.SHORT_TIMEOUT)
    advice = "let set_progress_handler return True once the deadline has passed, and keep it on while you fetch"
    own = f"{advice}; keep the deadline and the connection in local variables, where no other call can change them"
    pending = server.begin("run_sql", {"sql": f"{counting(20_000_000)} SELECT count(*) FROM c"})
    with common.advising(own):
        keep_calling(server, pending)
    was_stopped, slow = pending.done, pending.result()
    slow.given("UPSTREAM_TIMEOUT was 0.2, that query runs for seconds, and quick queries kept coming meanwhile")
    slow.expect_error(tagged("not_stopped", own))
    slow.expect(was_stopped, "a tool error after 0.2 seconds", own, "it was still running after 3 seconds")
    with common.advising(tagged("works_on", f"SQLite must really stop its work, even after the first rows: {advice}")):
        server.call(
            "run_sql", sql=f"{counting(None)} SELECT n FROM c WHERE n < 4 AND n < (SELECT max(id) FROM orders)"
        ).expect_error(advice)
        server.wait_until(lambda: False, idle_seconds=0.05)
    shop.add_order()
    for _ in range(5):  # On a busy machine, even a quick query may meet so short a limit.
        if not (call := server.call("run_sql", sql=f"{counting(6000)} SELECT count(*) FROM c")).is_error:
            break
    call.given("a slow query came before it").expect_success(tagged("one_deadline", "set a new deadline in each call"))
    slow.expect_waited()


test_stdout_is_clean = common.stdout_is_clean_unscored
