"""Files with no `mcp.run()`, among them an orders server with five faults."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from mcplings.checking import create_shop

pytestmark = pytest.mark.sweep
ORDERS = Path(__file__).with_name("hasty_orders.py")


@pytest.mark.parametrize(("entry", "mask", "mode"), [("", "no", None), (":mcp", "yes", "modern")])
def test_five_planted_faults_are_all_found(look, tmp_path, entry, mask, mode):
    create_shop(tmp_path / "shop.db", sample=True)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db, db:  # A second season's trade.
        db.execute("INSERT INTO orders SELECT id + 1000, customer_id, status, placed_at, total_cents, 0 FROM orders")
        db.execute("INSERT INTO order_items SELECT order_id + 1000, sku, quantity, price_cents FROM order_items")
    review = look(f"{ORDERS}{entry}", env={"ORDERS_DB": str(tmp_path / "shop.db"), "MASK": mask}, mode=mode)
    assert {(finding.rule, finding.tool) for finding in review.findings} == {
        ("sql-injection", "find_customers"),
        ("large-result", "export_orders"),
        ("injected-instructions", "get_order"),
        ("resource-fails", "orders://refund-policy"),
        *([("blocking-call", "track_parcel")] if sys.platform == "linux" else []),
    }
    assert any("fastmcp run" in note for note in review.notes) == (not entry)


def test_a_file_with_no_server_is_told_to_run_one(write, look):
    (finding,) = look(write("serve = lambda: None")).findings
    assert finding.rule == "no-start" and "mcp.run()" in finding.fix
