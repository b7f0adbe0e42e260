"""app_actions: the rule, awkward names, and the policy."""

import sqlite3
from contextlib import closing

import apps
import pytest
from mcplings.checking import as_object, check, coined, for_all, show, texts
from visible import test_app_actions as visible
from visible.test_app_actions import IMAGES_URL, expect_card

PIECES = [
    "<b>",
    "</h2>",
    '" title="',
    "' title='",
    "&lt;",
    "&amp;",
    "<!--",
    "%20",
    "{0}",
    "é",
    "東京",
    "™½",
    "e\u0301",
    "a\u200db",
    "$x",
    " ",
    *"<>&\"'/?#\\+",
]
LONG = ("Tea & Co, " * 2000 + "Ltd", "tea  " * 60, " Green  TEA," * 2000 + " ")
EMPTY = ("", ".png", "")

shop, server = visible.shop, visible.server
test_starts, test_card, test_visibility = visible.test_starts, visible.test_card, visible.test_visibility


@pytest.fixture
def plain(server, shop):
    return expect_card(server, shop, "Plain", "TEA", "Green tea")[1]


def awkward(rng):
    return texts.awkward(rng, PIECES)


@check(weight=2)
def test_cancel(server, shop):
    """Only an order that is paid at that moment is cancelled."""
    [customer] = shop.customers("Sample Cafe")
    orders = {status: shop.order(customer) for status in ("paid", "shipped", "delivered", "cancelled")}
    other = shop.order(customer)
    server.call("show_orders")
    for status, order_id in orders.items():
        server.call("order_card", order_id=order_id)
        shop.run("UPDATE orders SET status = ? WHERE id = ?", (status, order_id))
    advice = "add AND status = 'paid' to the UPDATE, and raise ToolError if it changes no row"
    for status, order_id in orders.items():
        call = server.call("cancel_order", order_id=order_id).given(f"the order is now {status}")
        (call.expect_success if status == "paid" else call.expect_error)(advice)
        got, wanted = shop.status(order_id) + shop.status(other), ["cancelled" if status == "paid" else status, "paid"]
        call.expect(got == wanted, f"this order and another to be {show(wanted)}", advice, show(got))
    server.call("cancel_order", order_id=orders["paid"]).given("for the second time").expect_error(advice)
    server.call("cancel_order", order_id=shop.number()).given("there is no such order").expect_error(advice)


@check(weight=1, needs="test_cancel")
def test_cancel_while_shipping(server, shop):
    """An order that is shipped while the call waits for the database stays shipped."""
    order_id = shop.order(*shop.customers("Sample Cafe"))
    with closing(sqlite3.connect(shop.path, timeout=60)) as warehouse, warehouse:
        warehouse.execute("PRAGMA synchronous = OFF")
        warehouse.execute("UPDATE orders SET status = 'shipped' WHERE id = ?", [order_id])  # Others still read paid.
        pending = server.begin("cancel_order", {"order_id": order_id})
        server.wait_until(lambda: pending.done, idle_seconds=0.03)
    call = pending.result().given("another program was just setting the order to shipped")
    advice = "put AND status = 'paid' in the UPDATE itself: between a SELECT and an UPDATE, the order can change"
    call.expect(
        shop.status(order_id) == ["shipped"], "an order that stays shipped", advice, show(shop.status(order_id))
    )
    call.expect_error(advice)


@check(weight=3)
@for_all(customer=awkward, sku=awkward, product=awkward, always=[(texts.with_each(PIECES),) * 3, LONG, EMPTY], cases=4)
def test_text_stays_text(server, shop, plain, customer, sku, product):
    """Names and SKUs stay text, whatever they hold."""
    call, card = expect_card(server, shop, customer, sku, product, last=product)
    advice = "put each attribute in quotes, and pass its value through escape()"
    call.expect(card.shape == plain.shape, f"the elements of a plain card: {plain.shape}", advice, str(card.shape))


@check(weight=2)
def test_policy(server, answer, shop, rng):
    """The page may load from the pictures' origin, and from nowhere else."""
    origin = f"http://www.{coined(rng)}.example:{rng.randint(2000, 9000)}"
    url = f"{origin}/static/v2"
    other = answer.serve(env=shop.env | {"IMAGES_URL": url})
    for each, given, wanted in ((server, IMAGES_URL, IMAGES_URL.rpartition("/")[0]), (other, url, origin)):
        read, _, ui = apps.read_page(each)
        csp = {key: value for key, value in as_object(ui.get("csp")).items() if value}
        advice = "on the resource, give ResourceCSP only resource_domains, with the scheme and netloc of IMAGES_URL"
        right = csp in ({"resourceDomains": [wanted]}, {"resourceDomains": [f"{wanted}/"]})
        read.given(f"IMAGES_URL is {given}").expect(right, show({"resourceDomains": [wanted]}), advice, show(csp))
