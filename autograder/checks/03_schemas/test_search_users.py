"""search_users: types, and required against optional."""

from mcplings.checking import check, common, for_all, one_of, texts
from schemas import expect_default, expect_not_null, expect_required
from visible import test_search_users as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_types = visible.test_types


@check(weight=2)
def test_query_is_required(server):
    """query is required."""
    tool = server.tool("search_users")
    expect_required(tool, "query", tool.required)
    expect_not_null(tool, "query", tool.parameters["query"])
    call = server.call("search_users", limit=3)
    call.expect(call.is_error or "error" in call.reply, "a refusal", "give query no default")


@check(weight=2)
def test_limit_default(server):
    """limit may be left out, and is then 10."""
    expect_default(tool := server.tool("search_users"), "limit", 10)
    expect_not_null(tool, "limit", tool.parameters["limit"])


@check(weight=2)
def test_active_only_default(server):
    """active_only may be left out, and is then true."""
    expect_default(tool := server.tool("search_users"), "active_only", True)
    expect_not_null(tool, "active_only", tool.parameters["active_only"])


@check(needs=("test_limit_default", "test_active_only_default"))
@for_all(
    query=texts.word,
    limit=lambda rng: rng.randint(1, 40),
    active_only=one_of(True, False, None),
    always=[("user", None, None), ("user", ..., False), ("user", None, True), ("user", ..., None)],
    cases=2,
)
def test_calls_work(server, query, limit, active_only):
    """It can be called with the query alone, or with all three."""
    given = {name: value for name, value in {"limit": limit, "active_only": active_only}.items() if value is not None}
    call = server.call("search_users", query=query, **given)
    call.expect_success("leave the starter's body as it was")
    spelled_out = server.call("search_users", query=query, **{"limit": 10, "active_only": True} | given)
    call.expect(
        call.data == spelled_out.data,
        f"the same as from {spelled_out.sent}: {spelled_out.summary}",
        "write the defaults in the signature, and leave the starter's body as it was",
    )


test_stdout_is_clean = common.stdout_is_clean
