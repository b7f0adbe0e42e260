import asyncio

import pytest
from fastmcp.exceptions import ToolError

pytestmark = pytest.mark.anyio


@pytest.fixture
def refund(call, db):
    db.execute("UPDATE orders SET total_cents = 1000 WHERE id = 1001")
    return lambda cents, key: call("refund_order", order_id=1001, amount_cents=cents, idempotency_key=key)


def books(db):
    """What the order says was refunded, and what its refunds add up to."""
    query = "SELECT refunded_cents, (SELECT total(amount_cents) FROM refunds WHERE order_id = 1001) FROM orders"
    return db.execute(f"{query} WHERE id = 1001").fetchone()


async def test_a_retry_pays_once(refund, db):
    assert await refund(1000, "a") == await refund(1000, "a")
    assert books(db) == (1000, 1000)


async def test_a_key_belongs_to_one_refund(refund, db):
    await refund(100, "a")
    with pytest.raises(ToolError, match="different refund"):
        await refund(200, "a")
    assert books(db) == (100, 100)


@pytest.mark.parametrize("cents", [1001, 0, -1, 4.5, True])
async def test_a_wrong_amount_is_refused(refund, db, cents):
    with pytest.raises(ToolError):
        await refund(cents, "a")
    assert books(db) == (0, 0)


async def test_refunds_at_the_same_time_cannot_pass_the_total(refund, db):
    await asyncio.gather(*(refund(400, key) for key in "abcdef"), return_exceptions=True)
    assert books(db) == (800, 800)


async def test_a_failure_half_way_leaves_nothing(refund, db):
    db.execute("CREATE TRIGGER broken BEFORE UPDATE ON orders BEGIN SELECT RAISE(ABORT, 'disk full'); END")
    with pytest.raises(ToolError):
        await refund(100, "a")
    assert books(db) == (0, 0)
