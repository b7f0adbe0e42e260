"""search_users: types, and required against optional."""

import re

from mcplings.checking import check, common, for_all, one_of, show, texts
from schemas import expect_default, expect_not_null, expect_required
from visible import test_search_users as visible

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_types = visible.test_types

USERS = {f"user{number:02}": number % 3 != 0 for number in range(1, 31)}
MOST, LONGEST = 100, 1000
KEEP_THE_BODY = "write the defaults in the signature, and leave the starter's body as it was"


def expect_null_refused(server, name):
    call = server.call("search_users", **{"query": "user", name: None})
    call.expect(call.is_error or "error" in call.reply, "a refusal", f"give {name} a plain hint, and convert nothing")


def expect_names(call, query, limit=10, active_only=True):
    wanted = [name for name, active in USERS.items() if query in name and (active or not active_only)][:limit]
    call.expect_success(
        f"allow any query of up to {LONGEST:,} characters, and every limit from 1 to {MOST}; {KEEP_THE_BODY}"
    )
    found = re.findall(r"user\d\d", show(call.data))  # Without a return hint, a list may arrive as text.
    call.expect(found == wanted, show(wanted), KEEP_THE_BODY)


@check(weight=2)
def test_query_is_required(server):
    """query is required."""
    tool = server.tool("search_users")
    expect_required(tool, "query", tool.required)
    expect_not_null(tool, "query", tool.parameters["query"])
    expect_null_refused(server, "query")
    call = server.call("search_users", limit=3)
    call.expect(call.is_error or "error" in call.reply, "a refusal", "give query no default")


@check(weight=2)
def test_limit_default(server):
    """limit may be left out, and is then 10."""
    expect_default(tool := server.tool("search_users"), "limit", 10)
    expect_not_null(tool, "limit", tool.parameters["limit"])
    expect_null_refused(server, "limit")


@check(weight=2)
def test_active_only_default(server):
    """active_only may be left out, and is then true."""
    expect_default(tool := server.tool("search_users"), "active_only", True)
    expect_not_null(tool, "active_only", tool.parameters["active_only"])
    expect_null_refused(server, "active_only")


def longest_query(rng):
    return texts.with_each(texts.ANY)(rng).ljust(LONGEST, "x")


@check(needs=("test_limit_default", "test_active_only_default"))
@for_all(
    query=texts.word,
    limit=lambda rng: rng.randint(1, 40),
    active_only=one_of(True, False, None),
    always=[
        ("user", None, None),
        ("user", MOST, False),
        ("user", None, True),
        ("user", ..., None),
        ("user", 0, None),
        ("", 40, False),
        ("USER", None, None),
        (" user", None, None),
        (" ", None, None),
        ("3", 1, False),
        ("user", None, False),
        ("user.1", None, None),
        (longest_query, None, None),
    ],
    cases=1,
)
def test_calls_work(server, query, limit, active_only):
    """It can be called with the query alone, or with all three."""
    given = {name: value for name, value in {"limit": limit, "active_only": active_only}.items() if value is not None}
    call = server.call("search_users", query=query, **given)
    may_refuse = query == "" or limit == 0  # The task leaves these two open.
    if not (may_refuse and call.is_error):
        expect_names(call, query, **given)


test_stdout_is_clean = common.stdout_is_clean
