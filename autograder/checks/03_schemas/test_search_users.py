"""search_users: types, and required against optional."""

from mcplings.checking import check, common
from schemas import expect_default, expect_required, expect_type

test_starts = common.starts
test_has_tool = common.has_tool("search_users", "query", "limit", "active_only")


@check(gate=True, weight=2, visible=True)
def test_types(server):
    """query is a string, limit an integer and active_only a boolean."""
    tool = server.tool("search_users")
    for name, kind in [("query", "string"), ("limit", "integer"), ("active_only", "boolean")]:
        expect_type(tool, name, tool.parameters[name], kind)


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
