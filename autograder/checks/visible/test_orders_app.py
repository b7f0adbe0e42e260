"""orders_app: the checks that students get."""

import apps
import pytest
from mcplings.checking import check, common, show

shop = apps.shop


@pytest.fixture
def server(answer, shop):
    shop.clear()
    return answer.shared(env=shop.env)


test_starts = common.starts
test_has_tool = common.has_tool("show_orders", "status")


@check(gate=True, weight=2, visible=True)
def test_page(server):
    """The tool names a page that a host can read."""
    apps.read_page(server)
    seen_by = apps.audience(server, "show_orders")
    server.tool("show_orders").expect("model" in seen_by, "a tool for the model", "leave visibility out", show(seen_by))
