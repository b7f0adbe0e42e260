"""write_tests: each planted fault that the learner's tests catch earns a share."""

import pytest
from planted import Refused, expect_caught
from visible import test_write_tests as visible
from visible.test_write_tests import Stockroom, TakesNothing

EDGE = "a rule with a limit needs two tests: the last value that is allowed, and the first that is not"


class OldCount(Stockroom):
    fault = "replies to reserve with the stock as it was before"
    advice = 'compare the "left" in the reply to reserve with the number that you expect'

    def reserve(self, sku, quantity):
        return super().reserve(sku, quantity) | {"left": self.stock[sku] + quantity}


class TakesFromAll(Stockroom):
    fault = "takes the quantity from every product"
    advice = "make a server with two products, reserve one, and ask for the stock of the other"

    def reserve(self, sku, quantity):
        reply = super().reserve(sku, quantity)
        self.stock.update({other: left - quantity for other, left in self.stock.items() if other != sku})
        return reply


class IdComesBack(Stockroom):
    fault = "gives out the id of a released reservation again"
    advice = "reserve, release, reserve again, and compare the two ids"
    freed = None

    def release(self, reservation):
        reply, self.freed = super().release(reservation), reservation
        return reply

    def new_id(self):
        """Any reserve that follows a release shows it, whichever reservation that was."""
        freed, self.freed = self.freed, None
        return freed or super().new_id()


class Zero(Stockroom):
    fault, advice, allowed = "accepts a quantity of 0", EDGE, range(11)


class Negative(Stockroom):
    fault = "refuses a quantity of 0, but accepts any negative one"
    advice = "ask for a quantity of -1, inside pytest.raises(ToolError)"

    def reserve(self, sku, quantity):
        self.allowed = [quantity] if quantity < 0 else Stockroom.allowed
        return super().reserve(sku, quantity)


class NotOne(Stockroom):
    fault, advice, allowed = "refuses a quantity of 1", EDGE, range(2, 11)


class NotTen(Stockroom):
    fault, advice, allowed = "refuses a quantity of 10", EDGE, range(1, 10)


class Eleven(Stockroom):
    fault, allowed = "accepts a quantity of 11", range(1, 12)
    advice = "ask for 11 where more than that are in stock, or the call is refused for the other reason"


class KeepsTheLast(Stockroom):
    fault, advice = "will not give out the last item", EDGE

    def fits(self, sku, quantity):
        return quantity < self.stock[sku]


class Oversells(Stockroom):
    fault = "gives out one more than is left, while some of the product is reserved"
    advice = "reserve some of a product, and then ask for exactly one more than is left"

    def fits(self, sku, quantity):
        return quantity <= self.stock[sku] + self.is_reserved(sku)


class SoldOutIsUnknown(Stockroom):
    fault = "refuses get_stock once the last item is reserved"
    advice = 'reserve all of a product, and then expect {"left": 0} from get_stock'

    def get_stock(self, sku):
        return super().get_stock(None if self.is_reserved(sku) and not self.stock[sku] else sku)


class RefusalCosts(Stockroom):
    def reserve(self, sku, quantity):
        try:
            return super().reserve(sku, quantity)
        except Refused:
            if sku in self.stock and self.costs(quantity):
                self.stock[sku] -= quantity
            raise


class TooLargeCosts(RefusalCosts):
    fault = "refuses a quantity over 10, but takes it from the stock"
    advice = "after a reserve of 11 is refused, ask get_stock"

    def costs(self, quantity):
        return quantity > max(self.allowed)


class TooFewCosts(RefusalCosts):
    fault = "refuses a quantity from 1 to 10 that is more than is left, but takes it from the stock"
    advice = "after a reserve of 6 is refused where 5 are left, ask get_stock"

    def costs(self, quantity):
        return quantity in self.allowed


class UnknownIsEmpty(Stockroom):
    fault = "says that 0 are left of a product that it does not know"
    advice = "call get_stock for a product that the server was not given, inside pytest.raises(ToolError)"

    def get_stock(self, sku):
        return {"left": self.stock.get(sku, 0)}


class UnknownIsReserved(Stockroom):
    fault = "reserves a product that it does not know"
    advice = "call reserve for a product that the server was not given, inside pytest.raises(ToolError)"

    def reserve(self, sku, quantity):
        return super().reserve(sku, quantity) if sku in self.stock else {"reservation": self.new_id(), "left": 0}


class PutsNothingBack(Stockroom):
    fault = "gives the right reply to release, but puts nothing back"
    advice = "after release, ask get_stock"

    def release(self, reservation):
        before = dict(self.stock)
        reply, self.stock = super().release(reservation), before
        return reply


class OldCountAtRelease(Stockroom):
    fault = "replies to release with the stock as it was before"
    advice = 'compare the "left" in the reply to release with the number that you expect'

    def release(self, reservation):
        _, quantity = self.held.get(reservation, (None, 0))
        return {"left": super().release(reservation)["left"] - quantity}


class PutsAllBack(Stockroom):
    fault = "puts back the items of the product's other reservations too"
    advice = "reserve one product twice, release one of the two, and look at what is left"

    def release(self, reservation):
        sku, _ = self.held.get(reservation, (None, 0))
        super().release(reservation)
        self.stock[sku] += sum(quantity for other, quantity in self.held.values() if other == sku)
        return {"left": self.stock[sku]}


class ReleasesTwice(Stockroom):
    fault = "releases a reservation as often as it is asked"
    advice = "release the same reservation twice, the second time inside pytest.raises(ToolError)"

    def release(self, reservation):
        held = dict(self.held)
        reply, self.held = super().release(reservation), held
        return reply


RESERVING = {
    "a wrong count": OldCount,
    "other products": TakesFromAll,
    "an old id": IdComesBack,
}
QUANTITIES = {"-1": Negative, "0": Zero, "1": NotOne, "10": NotTen, "11": Eleven}
STOCK = {"the last item": KeepsTheLast, "one too many": Oversells, "none left": SoldOutIsUnknown}
REFUSALS = {"too large": TooLargeCosts, "more than is left": TooFewCosts}
UNKNOWN = {"get_stock": UnknownIsEmpty, "reserve": UnknownIsReserved}
RELEASING = {
    "nothing comes back": PutsNothingBack,
    "a wrong reply": OldCountAtRelease,
    "too much comes back": PutsAllBack,
    "a second release": ReleasesTwice,
}


@pytest.fixture(scope="module")
def outcomes(answer, pytestconfig):
    faulty = [TakesNothing, *(RESERVING | QUANTITIES | STOCK | REFUSALS | UNKNOWN | RELEASING).values()]
    return visible.outcomes_of(answer, pytestconfig, faulty)


test_right_servers = visible.test_right_servers
test_stock_goes_down = visible.test_stock_goes_down


@pytest.mark.parametrize("fault", RESERVING)
def test_reserving(outcomes, fault):
    """They catch a fault in reserve: {fault}."""
    expect_caught(outcomes, RESERVING[fault])


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_quantities(outcomes, quantity):
    """They catch a fault at a quantity of {quantity}."""
    expect_caught(outcomes, QUANTITIES[quantity])


@pytest.mark.parametrize("fault", STOCK)
def test_short_stock(outcomes, fault):
    """They catch a fault when stock is short: {fault}."""
    expect_caught(outcomes, STOCK[fault])


@pytest.mark.parametrize("reason", REFUSALS)
def test_refusals(outcomes, reason):
    """They catch a refusal that takes stock, for a quantity that is {reason}."""
    expect_caught(outcomes, REFUSALS[reason])


@pytest.mark.parametrize("tool", UNKNOWN)
def test_unknown_product(outcomes, tool):
    """They catch an unknown product that {tool} accepts."""
    expect_caught(outcomes, UNKNOWN[tool])


@pytest.mark.parametrize("fault", RELEASING)
def test_releasing(outcomes, fault):
    """They catch a fault in release: {fault}."""
    expect_caught(outcomes, RELEASING[fault])
