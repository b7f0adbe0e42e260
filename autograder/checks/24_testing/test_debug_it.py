"""debug_it: the shipping server keeps its rules on every call."""

from mcplings.checking import check, for_all, several, texts
from visible import test_debug_it as visible
from visible.test_debug_it import BASE_CENTS, expect_total

LONG_NAME = "The United Kingdom of Great Britain and Northern Ireland"

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_same_price_again = visible.test_same_price_again


def country(rng):
    return rng.choice(list(BASE_CENTS))


def parcels(rng):
    """For each: the kilograms that are begun, and how much is lacking of the last."""
    return several(rng, lambda rng: (rng.randint(1, 30), rng.choice([0, 0.5, 0.01, 0.7, 0.99])), 1, 5)


def quote(server, code, sent, **more):
    call = server.call("quote_shipping", country=code, weights_kg=[round(a - b, 7) for a, b in sent], **more)
    return call, sum(BASE_CENTS[code.upper()] + 150 * begun for begun, _ in sent)


EDGES = [[(2, 0)], [(1, 0)], [(3, 0.9999999)], [(1, 0.9999999)], [(2, 0.0000001)], [(2, 0.5)] * 3, [(1, 0.7), (1, 0.8)]]
EDGES += [[(1200, 0.5), (1200, 0.9999999)], [(1, 0.5)] * 300]


@check(weight=2)
@for_all(code=country, sent=parcels, always=[*((..., each) for each in EDGES), *((each, ...) for each in BASE_CENTS)])
def test_weights(server, code, sent):
    """Each parcel is charged for the kilograms that are begun."""
    expect_total(
        *quote(server, code, sent),
        "charge for every parcel: 2.0 kg is two kilograms and 2.01 is three, which math.ceil gives",
    )


@check(weight=2)
@for_all(
    code=country,
    sent=lambda rng: [(begun, 0.5) for begun, _ in parcels(rng)],
    always=[("NO", [(1, 0.5)]), ("NO", [(2, 0.5)]), ("NO", [(1, 0.5)] * 2), ("FR", [(1, 0.5)] * 3), ("JP", ...)],
)
def test_express(server, code, sent):
    """Express adds half of the total, rounded down."""
    call, total = quote(server, code, sent, express=True)
    expect_total(call, total * 3 // 2, "add total // 2, once, for all the parcels together")
    for usual in ({"express": False}, {}):
        call, total = quote(server, code, sent, **usual)
        expect_total(
            call.given("just after the same parcels by express"), total, "add the half only when it is asked for"
        )


@check(weight=2)
@for_all(code=lambda rng: texts.any_case(rng, country(rng)), always=["de", "No", "fR", "jp"], cases=3)
def test_any_case(server, code):
    """The country may be in small letters."""
    call, total = quote(server, code, [(1, 0.5)])
    expect_total(call, total, "look it up as country.upper()")
    call, total = quote(server, code, [(2, 0.5)] * 2, express=True)
    expect_total(call, total * 3 // 2, "look it up as country.upper(), for express too")


@check(weight=2)
@for_all(code=lambda rng: "Z" + texts.word(rng, 1, 4), always=["XK", "qz", "NOX", "DEFR", "N", LONG_NAME], cases=1)
def test_other_country(server, code):
    """Any other country is an error that names it."""
    advice = "raise a ToolError that holds the country: mask_error_details hides the text of any other exception"
    call = server.call("quote_shipping", country=code, weights_kg=[1.5])
    call.expect_error(advice)
    call.expect(code.lower() in call.text.lower(), f"an error that names {code}", advice)
    empty = server.call("quote_shipping", country=code, weights_kg=[], express=True)
    empty.expect_error("test the country before the parcels, and for express too")
    expect_total(*quote(server, "DE", [(1, 0.5)]), "keep nothing from a call that failed")
