"""read_only_sql: the checks that students get."""

import shops
from mcplings.checking import check, common, show

shop, server = shops.shop, shops.server
test_starts = common.starts
test_has_tool = common.has_tool("run_sql", "sql")


def expect_table(server, shop, sql, next_step):
    with shop.transaction() as db:
        found = db.execute(sql)
        columns, rows = [column[0] for column in found.description], [list(row) for row in found.fetchmany(101)]
        found.close()
    wanted = {"columns": columns, "rows": rows[:100], "truncated": len(rows) > 100}
    call = server.call("run_sql", sql=sql)
    table = call.expect_object(*wanted, next_step=next_step)
    for key, value in wanted.items():
        counts = f"{len(table[key])} rows: " if key == "rows" and isinstance(table[key], list) else ""
        same = show(table[key]) == show(value)
        call.expect(same, f"{key}: {show(value)}", next_step, f"{key}: {counts}{show(table[key])}")


@check(gate=True, weight=0, visible=True)
def test_a_count(server, shop):
    """A query gives its columns and rows."""
    sql = "SELECT status, count(*) AS n FROM orders GROUP BY status"
    expect_table(server, shop, sql, "the names are in the cursor's description; give each row as a list")


@check(visible=True)
def test_delete(answer):
    """A DELETE is refused."""
    own = shops.Shop(answer)
    call = answer.serve(env=own.env).call("run_sql", sql="DELETE FROM refunds")
    advice = "let SQLite refuse it, with set_authorizer, and turn sqlite3.Error into ToolError"
    call.expect(own.run("SELECT 1 FROM refunds"), "no change", advice, "the refunds were deleted")
    call.expect_error(advice)
