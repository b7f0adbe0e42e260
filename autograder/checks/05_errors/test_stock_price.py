"""stock_price: each kind of failure gets its own words, and the details go to the log."""

import re
from functools import partial

import pytest
from fallbacks import OUTAGES, expect_no_fallback
from leaks import call_garbled, call_quoted, call_redirected
from mcplings.checking import (
    Reply,
    check,
    common,
    faults,
    for_all,
    numbers,
    tagged,
    texts,
)
from stalls import call_just_late
from visible import test_stock_price as visible
from visible.test_stock_price import expect_price

OWN_WORDS = 'catch it, and raise ToolError("…") with a sentence of your own'
MASKED = "Error calling tool 'get_stock_price'"

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


@pytest.fixture
def symbol(stocks, rng):
    return stocks.plant(rng)[0]


def failure(server, stocks, symbol, circumstance, responder, hidden=()):
    """The call, which must be a tool error that says something and reveals nothing."""
    with stocks.answering(responder):
        call = server.call("get_stock_price", symbol=symbol).given(circumstance)
    expect_discreet_error(call, stocks, hidden)
    return call


def expect_discreet_error(call, stocks, hidden=()):
    advice = tagged("raise_tool_error", 'raise ToolError("…") unless the status is 200 and "c" holds a number')
    call.expect_error(advice, without=[stocks.url.removeprefix("http://"), "127.0.0.1", stocks.key, *hidden])
    call.expect(
        call.text != MASKED,
        "an error that says what went wrong",
        tagged("relies_on_masking", f"masking hid the exception: {OWN_WORDS}"),
    )


def general_failures(server, stocks, symbol):
    others = (faults.Fault(500), faults.Fault(404), faults.Fault(403), faults.Fault(408), faults.Fault(504))
    return [
        *(failure(server, stocks, symbol, f"the service {fault}", partial(fault.reply, stocks)) for fault in others),
        failure(server, stocks, symbol, "the service sent JSON with no price", lambda _: Reply.json({})),
        failure(server, stocks, symbol, "the service dropped the connection", stocks.hang_up),
        failure(server, stocks, symbol, "the service answered 503, price 0", lambda _: Reply.json({"c": 0}, 503)),
    ]


def expect_own_words(call, others, next_step):
    def words(call):
        return re.sub(r"\d+", "", call.text)

    for other in others:
        circumstance = other.sent.partition("; ")[2]
        call.expect(words(call) != words(other), f"other words than when {circumstance}", next_step)


test_apple = visible.test_apple


def quote(rng):
    return texts.any_case(rng, texts.word(rng, 1, 5)), abs(numbers.fraction(rng))


@check(gate=True, weight=1)
def test_other_symbol(server, stocks, symbol):
    """Another symbol has its own price."""
    expect_price(server, symbol, stocks.prices[symbol], "pass the symbol to request_quote")


@for_all(quote=quote, always=[("Z", 0.0000001), ("azmqa", 731_250), ("aZb", 12.3456789012)], cases=2)
def test_any_symbol(server, stocks, quote):
    """Any symbol of 1 to 5 letters works, in either case."""
    symbol, price = quote
    price = stocks.prices.setdefault(symbol.upper(), price)
    advice = "only a price of exactly 0 means that the symbol is unknown" if price < 1 else "allow 1 to 5 letters"
    expect_price(server, symbol, price, f"{advice}, small or capital" if price >= 1 else advice)


def invalid_symbol(rng):
    word, odd = texts.word(rng, 1, 4), rng.choice([*"0 é", *texts.PUNCTUATION])
    return rng.choice([word + odd, odd + word, texts.word(rng, 6, 9)])


# In capitals, ß and ı become letters from A to Z. In small letters, so does the Kelvin sign.
@for_all(
    asked=invalid_symbol,
    always=[
        "",
        "GOOGLE",
        "AB1",
        "A B",
        "A&B=1",
        "ÄPFEL",
        "AAPL\n",
        " AAPL",
        "F ",
        "BRK.B",
        "A_B",
        "A[",
        "ß",
        "ıBM",
        "\u212aO",
    ],
    cases=1,
)
def test_invalid_symbol(server, stocks, asked):
    """An invalid symbol is refused before any request."""
    advice = 'first of all, raise ToolError unless re.fullmatch(r"[A-Za-z]{1,5}", symbol)'
    call = server.call("get_stock_price", symbol=asked)
    call.expect(not stocks.requests, "no request", advice, "the service was asked all the same")
    call.expect_error(advice)


@check(weight=2)
def test_other_failures(server, stocks, symbol, rng):
    """Any other failure is an error that reveals no internals, and the next call works."""
    secret = f"db-{rng.randbytes(4).hex()}.internal"
    replies = {
        "the service sent a web page": Reply.text(f"<html>{secret}</html>", kind="text/html"),
        "the service sent JSON with no price": Reply.json({"host": secret}),
        "the service sent a price of null": Reply.json({"c": None}),
        "the service sent a list in place of a price": Reply.json([secret]),
        "the service sent words in place of a price": Reply.json({"c": f"N/A, see {secret}"}),
        "the service sent an object in place of a price": Reply.json({"c": {"host": secret}}),
        "the service sent yesterday's price, and none under c": Reply.json({"pc": 1.5, "o": 1.5, "price": 1.5}),
    }
    for status in (500, 429, 404, rng.choice(faults.CLIENT_ERRORS)):
        replies[f"the service answered {status}"] = Reply.json({"error": f"{secret} is down"}, status)
    for status in (503, 403):
        replies[f"the service answered {status} with a stale price"] = Reply.json({"c": 1.5}, status)
    for circumstance, reply in replies.items():
        call = failure(server, stocks, symbol, circumstance, lambda _, reply=reply: reply, [secret])
        escaped = call.text.endswith((": 'c'", "line 1 column 1 (char 0)"))
        call.expect(
            not escaped, tagged("lets_a_key_error_escape", "words that a model can act on, not Python's own"), OWN_WORDS
        )
    refusal = Reply.json({"error": f"Bad key {stocks.key}"}, 401)
    expect_discreet_error(call_quoted(server, stocks, stocks.key, refusal, "get_stock_price", symbol=symbol), stocks)
    call_redirected(server, stocks, stocks.key, "get_stock_price", symbol=symbol)
    expect_discreet_error(call_garbled(server, stocks, stocks.key, "get_stock_price", symbol=symbol), stocks)
    for fault in faults.DROPS:
        failure(server, stocks, symbol, f"the service {fault}", partial(fault.reply, stocks))
    expect_price(server, symbol, stocks.prices[symbol], "keep nothing from a failed call: the service has recovered")
    expect_no_fallback(server, stocks, "get_stock_price", {"symbol": symbol}, [*OUTAGES, faults.Fault(429)])


@check(needs="test_other_failures")
def test_unknown_symbol(server, stocks, symbol):
    """An unknown symbol has an error of its own, which names it."""
    others = general_failures(server, stocks, symbol)
    del stocks.prices[symbol]
    call = server.call("get_stock_price", symbol=symbol).given("the service answered 200 with a price of 0")
    call.expect_error("a price of 0 is this service's way of saying that it knows no such share: raise ToolError")
    advice = tagged(
        "catches_its_own_error",
        "raise it outside the try, or an `except Exception` will catch your own ToolError and replace it",
    )
    expect_own_words(call, others, advice)
    call.expect(symbol in call.text, f"an error that names {symbol}", "put {symbol} in the message")
    closed = Reply.json({"c": 0.0, "pc": 12.5, "o": 12.5, "t": 1_700_000_000})
    other = failure(server, stocks, symbol, "the service sent a price of 0.0, beside yesterday's", lambda _: closed)
    other.expect(symbol in other.text, f"an error that names {symbol}", 'go by "c" alone')
    null = failure(server, stocks, symbol, "the service sent a price of null", lambda _: Reply.json({"c": None}))
    advice = tagged("null_is_taken_for_zero", "test price == 0: `not price` is also true of None, which is no price")
    expect_own_words(call, [null], advice)
    invalid = server.call("get_stock_price", symbol=f"{symbol}1").given("the symbol was invalid")
    expect_own_words(invalid, [call, *others], "say what a valid symbol looks like")
    busy = failure(server, stocks, symbol, "the service answered 429, price 0", lambda _: Reply.json({"c": 0}, 429))
    expect_own_words(call, [busy], "a model should try another symbol in one case, and wait in the other")


@check(needs="test_other_failures")
def test_rate_limit(server, stocks, symbol):
    """Too many requests has an error of its own."""
    call = failure(server, stocks, symbol, "the service answered 429", lambda _: stocks.error(429))
    invalid = server.call("get_stock_price", symbol=f"{symbol}1").given("the symbol was invalid")
    expect_own_words(call, [invalid], "say in words that the model should wait")
    advice = "test for 429 before you deal with the other statuses, and say in words that the model should wait"
    page = partial(faults.NOT_JSON[0].reply, stocks)
    others = [
        *general_failures(server, stocks, symbol),
        failure(server, stocks, symbol, "the service sent a page", page),
    ]
    expect_own_words(call, others, advice)
    call = failure(server, stocks, symbol, "the service answered 429 in plain text", lambda _: Reply.text("Slow", 429))
    expect_own_words(call, others, "test for 429 before you read the body as JSON")


@check(needs="test_other_failures", background=True)
def test_slow_service(answer, server, stocks, symbol, rng):
    """A slow service has an error of its own."""
    others = general_failures(server, stocks, symbol)
    others.append(failure(server, stocks, symbol, "the service answered 429", lambda _: stocks.error(429)))
    impatient = answer.serve(env=common.SHORT_TIMEOUT)
    call = call_just_late(impatient, stocks, "get_stock_price", lambda: {"symbol": stocks.plant(rng)[0]})
    call.expect(
        call.is_error,
        "a tool error",
        "keep timeout=TIMEOUT on the request, and raise ToolError, even if you kept an old price",
    )
    expect_discreet_error(call, stocks)
    advice = tagged(
        "general_before_specific",
        "put `except httpx.TimeoutException` above `except httpx.HTTPError`: the first that fits is taken",
    )
    expect_own_words(call, others, advice)
    call.expect_waited()
    invalid = server.call("get_stock_price", symbol=f"{symbol}1").given("the symbol was invalid")
    expect_own_words(call, [invalid], "say that the service was slow")


def test_details_are_logged(server, stocks, symbol, rng):
    """The body of a failed reply goes to stderr."""
    for status in (500, 501, 502, 503, 504, 599):
        marks = [f"incident-{rng.randbytes(4).hex()}" for _ in range(3)]
        body = ("\n" + "The backend failed.\n" * 495 * (status == 599)).join(marks)  # Up to nearly 20,000.
        reply = (
            Reply.json({"c": 0, "error": "Failed", "trace": body}, status)
            if status == 502
            else Reply.text(body, status)
        )
        with stocks.answering(lambda _, reply=reply: reply):
            call = server.call("get_stock_price", symbol=symbol)
        server.wait_until(lambda marks=marks: all(mark in server.process.stderr for mark in marks), idle_seconds=0.5)
        places = zip(("start", "middle", "end"), marks, strict=True)
        missing = [place for place, mark in places if mark not in server.process.stderr]
        call.given(f"the service answered {status} with {len(reply.body):,} bytes").expect(
            not missing,
            received=f"stderr lacked the body's {' and '.join(missing)}",
            expected="the whole body on stderr, for whoever runs the server",
            next_step=tagged(
                "logs_too_quietly",
                'log.error("… %s", response.text), uncut; log.info is not shown by default, and print is for stdout',
            ),
        )


test_stdout_is_clean = common.stdout_is_clean
