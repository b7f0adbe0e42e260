"""per_user: the checks that students get."""

import pytest
from mcplings.checking import check, shared_site
from shoppers import PUBLIC_URL, Shop, User

CARRIER_KEY = "carrier-key-of-the-shop"
WHERE = 'in read_order, add AND customer_id = ?, with get_access_token().claims["sub"], and keep no shared cache'


@pytest.fixture(scope="module")
def shop(answer):
    return Shop(answer)


@pytest.fixture
def users(answer, shop, issuer, web):
    """Two new customers."""
    env = shop.env | {"PUBLIC_URL": PUBLIC_URL, "CARRIER_URL": web.url, "CARRIER_KEY": CARRIER_KEY}
    return [User(shared_site(answer, env), issuer, each) for each in shop.customers("Sample Cafe", "Sample Cafe")]


@check(gate=True, weight=0, visible=True)
def test_own_order(shop, users):
    """A customer can read their own order."""
    call = users[0].call("get_order", order_id=shop.order(users[0].sub, "shipped"))
    call.expect(call.expect_object("status", next_step=WHERE)["status"] == "shipped", "the status shipped", WHERE)


@check(gate=True, visible=True)
def test_example(shop, users):
    """A customer cannot read another's order."""
    call = users[1].call("get_order", order_id=shop.order(users[0].sub))
    call.given("the order is another customer's").expect_error(WHERE)
