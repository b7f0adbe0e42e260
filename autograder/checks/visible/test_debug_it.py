"""debug_it: the checks that students get."""

from mcplings.checking import check, common

BASE_CENTS = {"NO": 899, "DE": 650, "FR": 725, "JP": 1500}

test_starts = common.starts
test_has_tool = common.has_tool("quote_shipping", "country", "weights_kg", "express")


def expect_total(call, cents, next_step):
    total = call.expect_object("total_cents", next_step=next_step)["total_cents"]
    call.expect(total == cents, f"total_cents: {cents}", next_step, f"total_cents: {total}")


@check(gate=True, weight=2, visible=True)
def test_same_price_again(server):
    """The same parcel costs the same each time."""
    for time in ("first", "second", "third"):
        call = server.call("quote_shipping", country="NO", weights_kg=[0.5]).given(f"for the {time} time")
        expect_total(call, 1049, "look for a list that is made once, and that every call adds to")
