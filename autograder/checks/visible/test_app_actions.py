"""app_actions: the checks that students get. No browser runs here: they read the card with an HTML parser."""

from html.parser import HTMLParser
from urllib.parse import unquote

import apps
import pytest
from mcplings.checking import check, common, show

IMAGES_URL = "https://images.shop.example/products"
shop = apps.shop


class Card(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.heading, self._in_heading = [], "", False
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._in_heading |= tag == "h2"

    def handle_endtag(self, tag):
        self._in_heading &= tag != "h2"

    def handle_data(self, data):
        self.heading += data * self._in_heading

    @property
    def shape(self):
        return [(tag, sorted(attributes)) for tag, attributes in self.elements]

    @property
    def pictures(self):
        return [(str(each.get("alt")), str(each.get("src"))) for tag, each in self.elements if tag == "img"]


@pytest.fixture
def server(answer, shop):
    return answer.shared(env=shop.env | {"IMAGES_URL": IMAGES_URL})


def is_picture_of(sku, url):
    folder, _, file = url.rpartition("/")
    return folder == IMAGES_URL and unquote(file) == f"{sku}.png" and not set(file) & set("?#\\")


def expect_card(server, shop, customer, sku, product, last="Zest"):
    """The card of an order with that product between two others."""
    order_id = shop.order(*shop.customers(customer))
    products = {f"A{order_id}": "A mug", f"M{order_id}{sku}": product, f"Z{order_id}": last}
    shop.run("INSERT INTO products VALUES (?, ?, 100)", *products.items())
    shop.run("INSERT INTO order_items VALUES (?, ?, 1, 100)", *((order_id, each) for each in products))
    call = server.call("order_card", order_id=order_id)
    call.given(f"the customer is {show(customer)}, and the products are {show(products)}")
    html = str(call.expect_object("html")["html"])
    card = Card(html)
    advice = "pass each whole name through escape() once, and leave your own tags as they are"
    call.expect(card.heading.strip() == customer, f"an <h2> that a browser shows as {customer}", advice, html)
    alts = sorted(products.values())
    advice = f"give each item a picture, even if two share a name; {advice}"
    same = sorted(alt for alt, _ in card.pictures) == alts
    call.expect(same, f"pictures whose alt a browser reads as {show(alts)}", advice, html)
    for each, name in products.items():
        urls = [url for alt, url in card.pictures if alt == name]
        wanted = f"{IMAGES_URL}/, and then {each}.png as one path segment"
        call.expect(any(is_picture_of(each, url) for url in urls), wanted, 'use quote(sku, safe="")', ", ".join(urls))
    return call, card


test_starts = common.starts


@check(gate=True, weight=0, visible=True)
def test_card(server, shop):
    """A plain order's card has its heading and pictures."""
    expect_card(server, shop, "Sample Cafe", "TEA", "Green tea")


@check(weight=2, visible=True)
def test_visibility(server):
    """Each tool says who may call it."""
    wanted = {"order_card": ["app"], "cancel_order": ["app"], "list_emails": ["model"], "show_orders": ["app", "model"]}
    for name, who in wanted.items():
        got, advice = apps.audience(server, name), f"give {name} visibility={show(who)}, in its AppConfig"
        server.tool(name).expect(got == who, f"{name} for {show(who)}", advice, f"{name} for {show(got)}")
