"""stock_price: the checks that students get."""

from mcplings.checking import check, common, show

test_starts = common.starts
test_has_tool = common.has_tool("get_stock_price", "symbol")


def expect_price(server, asked, price, next_step):
    call = server.call("get_stock_price", symbol=asked)
    quote, wanted = (
        call.expect_object("symbol", "price", next_step=next_step),
        {"symbol": asked.upper(), "price": price},
    )
    call.expect(wanted.items() <= quote.items(), show(wanted), 'return symbol.upper(), and the "c" of the reply')


@check(gate=True, weight=0, visible=True)
def test_apple(server, stocks):
    """AAPL has its price."""
    expect_price(server, "AAPL", stocks.prices["AAPL"], "read the error: it says what went wrong")
