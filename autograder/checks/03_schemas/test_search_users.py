"""search_users: types, and required against optional."""

from mcplings.checking import check, common
from schemas import expect_default, expect_required
from visible import test_search_users as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_types = visible.test_types


@check(weight=2)
def test_query_is_required(server):
    """query is required."""
    tool = server.tool("search_users")
    expect_required(tool, "query", tool.required)


@check(weight=2)
def test_limit_default(server):
    """limit may be left out, and is then 10."""
    expect_default(server.tool("search_users"), "limit", 10)


@check(weight=2)
def test_active_only_default(server):
    """active_only may be left out, and is then true."""
    expect_default(server.tool("search_users"), "active_only", True)


@check(needs=("test_limit_default", "test_active_only_default"))
def test_calls_work(server, rng):
    """It can be called with the query alone, or with all three."""
    keep_the_body = "leave the starter's body as it was"
    server.call("search_users", query="user").expect_success(keep_the_body)
    server.call("search_users", query="user", limit=rng.randint(2, 9), active_only=False).expect_success(keep_the_body)


test_stdout_is_clean = common.stdout_is_clean
