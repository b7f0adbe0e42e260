import pytest
from fastmcp.exceptions import ToolError

from orders_mcp import sql

pytestmark = pytest.mark.anyio
FOR_EVER = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers)"


async def test_a_query_gives_columns_and_rows(call):
    table = await call("run_sql", sql="SELECT count(*) AS n, 'delete' AS word, x'ff' AS bytes FROM orders")
    assert table == {"columns": ["n", "word", "bytes"], "rows": [[120, "delete", "ff"]], "truncated": False}


@pytest.mark.parametrize(
    "statement",
    [
        "WITH one AS (SELECT 1) DELETE FROM refunds",
        "SELECT 1; DROP TABLE refunds",
        "PRAGMA user_version = 7",
        "VACUUM INTO '{other}'",
        "ATTACH '{other}' AS other",
        "-- nothing",
    ],
)
async def test_it_only_reads(call, path, statement):
    before = path.read_bytes()
    with pytest.raises(ToolError, match="one SELECT"):
        await call("run_sql", sql=statement.format(other=path.with_name("other.db")))
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(("value", "rows"), [("n", 100), ("hex(zeroblob(4000))", 2)])
async def test_a_large_result_is_cut_and_says_so(call, value, rows):
    table = await call("run_sql", sql=f"{FOR_EVER} SELECT {value} FROM numbers")
    assert (len(table["rows"]), table["truncated"]) == (rows, True)


async def test_a_slow_query_is_stopped(call, monkeypatch):
    monkeypatch.setattr(sql, "MAX_SECONDS", 0.05)
    with pytest.raises(ToolError, match="stopped"):
        await call("run_sql", sql=f"{FOR_EVER} SELECT count(*) FROM numbers")
