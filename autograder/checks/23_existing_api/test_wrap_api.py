"""wrap_api: all the pages that are needed, patience with a 429, and never half a list."""

import time

from mcplings.checking import Failure, Reply, check, coined, common, faults, for_all, lists_of, one_of, tagged, texts
from visible import test_wrap_api as visible
from visible.test_wrap_api import FOLLOW, MOST, expect_orders

STATUSES = ("paid", "shipped", "delivered", "cancelled")
DATES = ("Wed, 21 Oct 2099 07:28:00 GMT", "Thu, 01 Jan 2015 00:00:00 GMT")

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_one_page = visible.test_one_page
test_three_pages = visible.test_three_pages


class Pages:
    """One customer's orders in pages of these sizes. `trouble` has the first replies to the page of that number."""

    def __init__(self, shop_api, rng, sizes, trouble=None, email=None):
        self.api, self.sizes, self.trouble = shop_api, sizes, trouble or {}
        self.email = email or f"{coined(rng)}@example.com"
        self.cursors = ["", *(f"{coined(rng).title()}+{number}/&%41= " for number in range(1, len(sizes)))]
        self.records = [
            {"id": number, "status": STATUSES[number % 4], "total_cents": number % 3 * (2**53 + 1), coined(rng): 1}
            for number in rng.sample(range(1, 9999), sum(sizes))
        ]
        self.asked = []
        """The number of each page that was asked for, and when."""

    def __call__(self, request):
        after = request.query.get("after", "")
        if request.headers.get("Authorization") != f"Bearer {self.api.key}" or after not in self.cursors:
            return self.api.error(400)
        if request.query.get("email") != self.email or self.api.key in request.target:
            return Reply.json({"data": [], "next": None})
        number = self.cursors.index(after)
        self.asked.append((number, time.monotonic()))
        if self.trouble.get(number):
            step = self.trouble[number].pop(0)
            return step(request) if callable(step) else step
        start, following = sum(self.sizes[:number]), [*self.cursors, None][number + 1]
        return Reply.json({"data": self.records[start : start + self.sizes[number]], "next": following})

    def call(self, server, circumstance):
        with self.api.answering(self):
            return server.call("list_orders", email=self.email).given(circumstance)

    def tries(self, number):
        return [when for page, when in self.asked if page == number]


@check(weight=2)
@for_all(
    sizes=lists_of(lambda rng: rng.randint(1, 25), 1, 5),
    always=[
        *([0], [0, 2, *[0] * 105, 1, 0], [25, 25, 9], [25, 25, 10], [25, 25, 11], [20, 20, 20, 1], [70]),
        *([30, 30, 0], [60, 0, 0], [60, 0, 1]),  # After just 60, only the pages that follow tell.
    ],
    cases=2,
)
def test_any_pages(server, shop_api, rng, sizes):
    """Pages of any size give the first 60 orders, and truncated says whether there were more."""
    pages = Pages(shop_api, rng, sizes)
    held = f"pages held {sizes} orders" if len(sizes) < 20 else f"{len(sizes)} pages were nearly all empty"
    expect_orders(pages.call(server, f"the API's {held}"), pages.records, FOLLOW)


def test_stops_early(server, shop_api, rng):
    """It asks for no page once it has more than 60 orders."""
    pages = Pages(shop_api, rng, [25, 25, 11, 25, 25])
    call = pages.call(server, "the API had five pages, and the first three held 61 orders")
    call.expect(len(pages.asked) == 3, "3 requests", f"leave the loop once you have over {MOST}", f"{len(pages.asked)}")
    pages = Pages(shop_api, rng, [61, 1], email=pages.email)
    call = pages.call(server, "that customer's orders had changed since the last call, and the first page held 61")
    expect_orders(call, pages.records, "ask the API in every call, from the first page, and keep nothing between calls")
    call.expect(len(pages.asked) == 1, "1 request", f"leave the loop once you have over {MOST}", f"{len(pages.asked)}")


@for_all(name=texts.awkward, always=[" Sample+Shop%41", texts.with_each()], cases=1)
def test_any_email(server, shop_api, rng, name):
    """The address reaches the API as it is."""
    pages = Pages(shop_api, rng, [1, 1], email=f"{name}@Example.com")
    expect_orders(pages.call(server, "it has two orders"), pages.records, "pass it in params=, which escapes it")


@check(weight=2, background=True)
def test_waits(answer, server, shop_api, rng):
    """After a 429, it waits as long as it was told, and asks for the same page."""
    advice = tagged("does_not_wait", "for a Retry-After of up to 5, sleep that many seconds and ask again")
    # Nobody sits through the longest wait: it runs beside the short one.
    patient = answer.serve(env={"SHOP_API_URL": f"{shop_api.url}/shop"})
    long = Pages(shop_api, rng, [1], {0: [shop_api.too_many(5)]})
    short = Pages(shop_api, rng, [2, 2], {1: [shop_api.too_many(0), shop_api.too_many(1)]})
    with shop_api.answering(lambda request: (long if request.query.get("email") == long.email else short)(request)):
        pending = patient.begin("list_orders", {"email": long.email})
        patient.wait_until(lambda: long.asked or pending.done)
        call = server.call("list_orders", email=short.email).given("page 2 got a Retry-After of 0, and then of 1")
        expect_orders(call, short.records, advice)
        _, first, second, *_ = short.tries(1)
        call.expect(second - first > 0.95, "a wait of 1 second", advice, "the next request came sooner")
        paths = {each.path for each in shop_api.requests if each.query.get("email") == long.email}
        if paths - {"/shop/v1/orders"}:
            raise Failure(
                sent="list_orders, when SHOP_API_URL ended in /shop",
                received=f"a request for {', '.join(sorted(paths))}",
                expected="a request for /shop/v1/orders",
                next_step="add /v1/orders to the whole of SHOP_API_URL, as the starter's client does",
            )
        patient.wait_until(lambda: True)
        if pending.done or len(long.asked) > 1:
            call = pending.result().given("the API answered 429 with Retry-After: 5")
            expect_orders(call, long.records, advice)
            first, second, *_ = long.tries(0)
            call.expect(second - first > 4.9, "a wait of 5 seconds", advice, "the next request came sooner")
    patient.process.stop()


def test_three_tries(server, shop_api, rng):
    """Each page gets three tries, and no more."""
    busy, advice = shop_api.too_many(0), "give each page a loop of its own: for attempt in range(3)"
    pages = Pages(shop_api, rng, [1, 1], {0: [busy] * 2, 1: [busy] * 2})
    expect_orders(pages.call(server, "each of two pages got a 429 twice, with Retry-After: 0"), pages.records, advice)
    pages = Pages(shop_api, rng, [1, 1], {1: [busy] * 5})
    call = pages.call(server, "page 2 got a 429 five times, with Retry-After: 0")
    call.expect(len(pages.tries(1)) == 3, "3 tries", advice, f"{len(pages.tries(1))} tries")
    call.expect_error("after the loop, raise ToolError")


@for_all(
    wait=lambda rng: rng.randint(7, 9),
    attempt=one_of(1, 2),
    always=[(6, 1), (98765, 3), (120, 2), (None, 2), (None, 1), *((date, 1) for date in DATES)],
    cases=1,
)
def test_long_wait(server, shop_api, rng, wait, attempt):
    """A longer wait, or none that can be read, is an error at once."""
    replies = [shop_api.too_many(0)] * (attempt - 1) + [shop_api.too_many(wait) if wait else shop_api.error(429)]
    pages, header = Pages(shop_api, rng, [1, 1], {1: replies}), f"Retry-After: {wait}" if wait else "no Retry-After"
    call = pages.call(server, f"on try {attempt}, page 2 got a 429 with {header}")
    call.expect_error("unless Retry-After is a number up to 5, raise ToolError without waiting")
    tries = len(pages.tries(1))
    call.expect(tries == attempt, "no request after that 429", "raise ToolError at once", f"{tries} tries")
    if isinstance(wait, int):
        advice = tagged("hides_the_wait", "read Retry-After on every try, and tell the model how many seconds to wait")
        call.expect(str(wait) in call.text, f"an error that says {wait}", advice)


@check(weight=2)
@for_all(
    fault=faults.failure,
    page=one_of(1, 0),
    always=[
        *(
            (faults.Fault(500, "good"), 0),
            (faults.Fault(404), 1),
            (faults.Fault(503), 1),
            (faults.Fault(300, "good"), 0),
        ),
        *((faults.NOT_JSON[0], 1), (faults.DROPS[0], 1)),
    ],
    cases=1,
)
def test_failures(server, shop_api, rng, fault, page):
    """Any other failure, on any page, is an error that does not reveal the key or the reply."""
    secret = f"{coined(rng)}.internal"
    status = 401 if fault.stage else fault.status
    leaking = Reply.json({"error": f"{secret} refused {shop_api.key}"}, status, {"Retry-After": "0"})
    if status == 200:
        leaking = Reply.text(f"{secret} refused {shop_api.key}", 200, "text/html")
    steps = [(lambda request: fault.reply(shop_api, request), fault), (leaking, f"answered {status} with a complaint")]
    if status == 200:
        steps.append((Reply.json({"error": f"{secret} refused {shop_api.key}"}), 'answered 200 with no "data"'))
    for step, words in steps:
        # The complaint comes on a second try, and on the page that only tells whether there are more than 60.
        size, busy = (MOST, [shop_api.too_many(0)]) if step is leaking else (2, [])
        pages = Pages(shop_api, rng, [size, 2], {page: busy + [step] * 20})
        call = pages.call(server, f"on try {len(busy) + 1} of page {page + 1}, the API {words}")
        advice = tagged("half_a_list", "raise ToolError: a model would take part of the list for all of it")
        call.expect_error(advice, without=[shop_api.key, secret])
        if status != 429:
            tries, once = len(pages.tries(page)), "ask again only after a 429, whatever else goes wrong"
            call.expect(tries == len(busy) + 1, "no request after that failure", once, f"{tries} tries")


test_stdout_is_clean = common.stdout_is_clean_unscored
