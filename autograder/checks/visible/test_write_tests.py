"""write_tests: the right stockroom, and the checks that students get."""

from random import Random

import pytest
from mcplings.checking import check
from planted import Refused, examine, expect_caught, expect_right_ones_pass

MODULE = """\
from relay import ask, serving


async def get_stock(sku: str):
    return ask("get_stock", sku=sku)


async def reserve(sku: str, quantity: int):
    return ask("reserve", sku=sku, quantity=quantity)


async def release(reservation: str):
    return ask("release", reservation=reservation)


def make_server(stock):
    return serving("stockroom", [get_stock, reserve, release], stock=stock)
"""


class Stockroom:
    allowed = range(1, 11)

    def __init__(self, style, stock):
        self.style, self.stock, self.held, self.count = style, dict(stock), {}, 0

    def refuse(self, reason):
        raise Refused("That cannot be done." if self.style else reason)

    def get_stock(self, sku):
        if sku not in self.stock:
            self.refuse(f"There is no product {sku}.")
        return {"left": self.stock[sku]}

    def fits(self, sku, quantity):
        return quantity <= self.stock[sku]

    def is_reserved(self, sku):
        return any(other == sku for other, _ in self.held.values())

    def new_id(self):
        self.count += 1
        # The long ids differ only in the letter case of one word, which spells the count in binary.
        word = "".join(each.upper() if self.count >> place & 1 else each for place, each in enumerate("reservation"))
        return (str(self.count), f"Hold №/{'0f' * 16}{word}{'0f' * 16}=")[self.style]

    def reserve(self, sku, quantity):
        Stockroom.get_stock(self, sku)
        if quantity not in self.allowed:
            self.refuse("quantity must be from 1 to 10.")
        if not self.fits(sku, quantity):
            self.refuse(f"Only {self.stock[sku]} are left.")
        self.stock[sku] -= quantity
        self.held[reservation := self.new_id()] = sku, quantity
        return {"reservation": reservation, "left": self.stock[sku]}

    def release(self, reservation):
        if reservation not in self.held:
            self.refuse(f"There is no reservation {reservation}.")
        sku, quantity = self.held.pop(reservation)
        self.stock[sku] += quantity
        return {"left": self.stock[sku]}


class TakesNothing(Stockroom):
    fault = "gives the right reply to reserve, but leaves the stock as it was"
    advice = "a reply is only a claim: after reserve, ask get_stock"

    def reserve(self, sku, quantity):
        reply = super().reserve(sku, quantity)
        self.stock[sku] += quantity
        return reply


def outcomes_of(answer, config, faulty):
    return examine(answer, Random(config.option.seed), {"stockroom.py": MODULE}, Stockroom, faulty)


@pytest.fixture(scope="module")
def outcomes(answer, pytestconfig):
    return outcomes_of(answer, pytestconfig, [TakesNothing])


@check(gate=True, weight=0, visible=True)
def test_right_servers(outcomes):
    """Your tests pass on both right servers."""
    expect_right_ones_pass(outcomes, "the words of an error, or the length and letter case of an id")


@check(visible=True)
def test_stock_goes_down(outcomes):
    """They catch a reservation that takes nothing from the stock."""
    expect_caught(outcomes, TakesNothing)
