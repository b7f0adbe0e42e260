"""state_handles: the checks that students get."""

import pytest
from mcplings.checking import check, shared_site, show
from shoppers import PUBLIC_URL, User

KEEP = 'store each basket under a new id, with get_access_token().claims["sub"], and its items under that id'


@pytest.fixture(scope="module")
def env(answer):
    return {"PUBLIC_URL": PUBLIC_URL, "BASKETS_DB": str(answer.new_folder() / "baskets.db"), "BASKET_SECONDS": "3600"}


@pytest.fixture
def user(answer, env, issuer):
    return User(shared_site(answer, env), issuer, "customer_one")


def create(user):
    call = user.call("create_basket")
    basket_id = call.expect_object("basket_id")["basket_id"]
    call.expect(isinstance(basket_id, str), "a basket_id that is a string", "use secrets.token_urlsafe()")
    return basket_id


def add(user, basket_id, sku="TEA", quantity=1):
    return user.call("add_item", basket_id=basket_id, sku=sku, quantity=quantity)


def expect_items(user, basket_id, items, when, next_step=KEEP):
    call = user.call("view_basket", basket_id=basket_id).given(when)
    call.expect(call.expect_object("items", next_step=next_step)["items"] == items, show({"items": items}), next_step)


@check(gate=True, visible=True)
def test_two_baskets(user):
    """A user's two baskets each keep their own items."""
    first, second = create(user), create(user)
    add(user, first, "TEA", 2).expect_success(KEEP)
    expect_items(user, first, {"TEA": 2}, "after 2 of TEA were added to it")
    expect_items(user, second, {}, "after 2 of TEA were added to another basket")
