"""search_users: the checks that students get."""

from mcplings.checking import check, common
from schemas import expect_type

test_starts = common.starts
test_has_tool = common.has_tool("search_users", "query", "limit", "active_only")


@check(gate=True, weight=2, visible=True)
def test_types(server):
    """query is a string, limit an integer and active_only a boolean."""
    tool = server.tool("search_users")
    for name, kind in [("query", "string"), ("limit", "integer"), ("active_only", "boolean")]:
        expect_type(tool, name, tool.parameters[name], kind)
