"""cache_and_limit: a cache and a limit for each user, and hints that keep one user's data from another.

No check here needs the answer to be quick. Each demands only what holds however late a call arrives.
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcplings.checking import (
    Clock,
    Reply,
    as_object,
    as_objects,
    check,
    coined,
    faults,
    for_all,
    history,
    listen,
    lists_of,
    shared_site,
    show,
    tagged,
)
from visible import test_cache_and_limit as visible
from visible.test_cache_and_limit import AS_IT_WAS, LIMIT, SETTINGS, User

SPANS = (0.3, 1.2, 4.8)
"""Seconds. The next is tried only if a busy machine spread the calls too far apart to show a fault."""
TIMEOUT = 60
"""Seconds. Well under CACHE_SECONDS and WINDOW_SECONDS, for an answer that times those by its loop's clock."""
FAULTS = (faults.Fault(404), faults.DROPS[0], faults.Fault(500), faults.NOT_JSON[0], faults.Fault(429))
FAULTS += (*faults.DROPS[1:], faults.Fault(503))
BY_USER = tagged("crosses_users", "let the cache's key hold both the user and the month")

test_first_call = visible.test_first_call
test_second_call = visible.test_second_call


@pytest.fixture(scope="module")
def clock(answer):
    return Clock(answer)


@pytest.fixture
def site(answer, clock):
    return shared_site(answer, SETTINGS | clock.env | {"UPSTREAM_TIMEOUT": str(TIMEOUT)})


@pytest.fixture
def new_user(site, issuer, shop_api, rng):
    return lambda at=site: User(at, issuer, shop_api, str(rng.randint(100, 10**9)))


@check(weight=2)
def test_own_cache(site, issuer, shop_api, rng):
    """Each user and each month has an entry of its own, even an empty one."""
    name = coined(rng, 12)
    users = [User(site, issuer, shop_api, each) for each in (name, name.upper())]
    with history() as earlier:
        for asks in (True, False):
            for user, month in [(users[0], "2026-01"), (users[1], "2026-01"), (users[0], "2025-01")]:
                empty = month == "2025-01"
                advice = "test `key in cache`: an empty list is a result too" if empty and not asks else BY_USER
                user.expect_orders(month, asks, advice, empty=empty)
                earlier.append(f"user {user.name} asked for {month}")

    # Run together, this user and month spell the first user's. An answer may refuse so odd a month.
    owner, [order, *_] = users[0].name, users[0].replies["2026-01"]
    call, asked = User(site, issuer, shop_api, owner[:-1]).call(f"{owner[-1]}2026-01")
    call.given(f"user {owner} had asked for 2026-01")
    advice = tagged("glued_key", "use the tuple (user, month) as the key: two different pairs can join into one string")
    call.expect(asked or call.is_error or not call.holds(str(order)), f"none of user {owner}'s orders", advice)


def event(rng):
    return rng.randint(0, 3) // 3, rng.randint(1, 7), rng.randint(0, 4) == 4


@check(weight=3)
@for_all(
    events=lists_of(event, 4, 9),
    always=[
        [(0, month, month == 4) for month in (1, 1, 1, 2, 3, 4, 5, 1, 5)]
        + [(1, month, False) for month in (5, 6, 7, 1)],
        [(0, 1, True), (0, 1, False), (0, 2, True), (0, 3, True), (0, 4, False)]
        + [(1, month, True) for month in (5, 6, 7, 8)],
    ],
    cases=1,
)
def test_limit(new_user, shop_api, events):
    """A user causes at most LIMIT requests. Failures count and are not cached; answers from the cache are free."""
    users, used, retried = (new_user(), new_user()), [0, 0], [False, False]
    advice = (
        "look in the cache first; then count this user's requests, failed ones too, and note the new one before it goes"
    )
    retries = tagged(
        "retries_for_free", "a second try is a request too: test the limit and count it, or do not try again"
    )
    with history() as earlier:
        for who, number, failing in events:
            user, month, fault = users[who], f"2026-{number:02}", None
            before = len(shop_api.requests)
            if month in user.replies:
                user.expect_orders(month, False, advice)
            elif used[who] == LIMIT:
                call, asked = user.call(month)
                call.given(f"LIMIT was {LIMIT}")
                call.expect(not asked, "no request to the API", retries if retried[who] else advice, "one more request")
                call.expect_error("raise ToolError, so that the model can read why")
            elif failing:
                fault = FAULTS[number % len(FAULTS)]
                call = user.call(month, fault=fault)[0].given(f"the API {fault}")
                call.expect_error("let ask_api's error out")
                tries = len(shop_api.requests) - before
                used[who] += max(1, tries)
                retried[who] |= tries > 1
                wanted = f"at most {LIMIT} requests for this user"
                call.expect(used[who] <= LIMIT, wanted, retries, f"{used[who]} requests in all")
            else:
                used[who] += 1
                user.expect_orders(month, True, f"{advice}; cache only what worked")
            earlier.append(f"user {user.name} asked for {month}{f', and the API {fault}' if fault else ''}")


def time_out(site, shop_api, clock, user):
    """A call whose request gets no reply. If its time limit does not go by the clock, the API hangs up instead."""
    released = threading.Event()

    def silent(request):
        released.wait()
        return shop_api.hang_up(request)

    shop_api.forget_requests()
    with shop_api.answering(silent), ThreadPoolExecutor() as threads:
        try:
            sent = threads.submit(site.call, "my_orders", {"month": "2025-01"}, user.headers())
            site.process.wait_until(lambda: shop_api.requests or sent.done(), poll=0.005)
            for _ in range(3):  # The answer may set its timer a moment after the request has arrived.
                if not sent.done():
                    clock.advance(TIMEOUT + 1)
                    site.process.wait_until(sent.done, idle_seconds=0.15, poll=0.005)
        finally:
            released.set()
        return sent.result().as_call(AS_IT_WAS).given("the API never replied")


def test_overlap(site, shop_api, clock, new_user):
    """A request counts while it still waits for the API's reply, and after it has timed out."""
    user, released = new_user(), threading.Event()
    advice = tagged(
        "counts_afterwards",
        "note the request's time right after you test the limit, before any await: other calls run while you wait",
    )
    unlucky = new_user()
    for each in (user, unlucky):
        for number in range(1, LIMIT):
            each.expect_orders(f"2026-{number:02}", True, f"allow each user LIMIT requests, which was {LIMIT}")
    time_out(site, shop_api, clock, unlucky).expect_error("let ask_api's error out")
    call, _ = unlucky.call("2025-02")
    call.given(f"LIMIT was {LIMIT}, and this user's request number {LIMIT} had timed out")
    counted = "count a request before it goes, and never take that back or try again: the API may have done the work"
    call.expect(len(shop_api.requests) <= 1, "no further request to the API", counted, "one more request")
    shop_api.forget_requests()

    def held(_):
        released.wait()
        return Reply.json({"data": [], "next": None})

    with shop_api.answering(held), ThreadPoolExecutor() as threads:
        try:
            first = threads.submit(site.call, "my_orders", {"month": "2025-01"}, user.headers())
            site.process.wait_until(lambda: shop_api.requests or first.done(), poll=0.005)
            second = threads.submit(site.call, "my_orders", {"month": "2025-02"}, user.headers())
            threads.submit(site.call, "my_orders", {"month": "2025-01"}, user.headers())  # It may share the first's.
            # An answer may make the later calls wait for the first.
            site.process.wait_until(lambda: len(shop_api.requests) > 1 or second.done(), idle_seconds=0.3, poll=0.005)
        finally:
            released.set()
        first.result().given(f"the user had one request left of {LIMIT}").as_call(AS_IT_WAS).expect_success(advice)
        call = second.result().as_call(AS_IT_WAS)
    call.given(f"LIMIT was {LIMIT}, and this user's request number {LIMIT} was still waiting for the API")
    call.expect(len(shop_api.requests) <= 1, "no request to the API", advice, "one more request")
    call.expect_error("raise ToolError, so that the model can read why")


def test_users_overlap(site, shop_api, new_user):
    """Two users who ask for the same month at once each get their own orders."""
    users, released = (new_user(), new_user()), threading.Event()

    def held(request):
        released.wait()
        owners = [each for each in users if each.name == request.query.get("customer_id")]
        return Reply.json({"data": [{"id": int(each.name)} for each in owners], "next": None})

    with shop_api.answering(held), ThreadPoolExecutor() as threads:
        try:
            sent = [threads.submit(site.call, "my_orders", {"month": "2025-01"}, each.headers()) for each in users]
            site.process.wait_until(lambda: len(shop_api.requests) > 1, idle_seconds=0.3, poll=0.005)
        finally:
            released.set()
        calls = [each.result().as_call(AS_IT_WAS) for each in sent]
    advice = "while a request waits, keep its user and month in local variables, and share it with no other user"
    for user, call in zip(users, calls, strict=True):
        call.given(f"as user {user.name}, while another user asked for that month")
        orders = call.expect_object("orders", next_step=advice)["orders"]
        call.expect(orders == [int(user.name)], f"that user's own order, {user.name}", advice)


@check(needs="test_limit")
def test_entries_stay(site, issuer, shop_api):
    """An entry stays while other users come and go."""
    call, asked = User(site, issuer, shop_api, "2").call("2026-02")
    call.given("that user had asked for that month within CACHE_SECONDS, and others for about 20 months since")
    advice = "drop an entry only when it is older than CACHE_SECONDS, or when the cache has over 100"
    call.expect(not asked, "no request to the API", advice, "a request")
    call.expect_success(advice)


@check(needs="test_limit")
def test_entries_expire(answer, new_user):
    """An entry lasts CACHE_SECONDS, however often it is used, and the limit holds for fetching it again."""
    for seconds in SPANS:
        site = listen(answer, SETTINGS | {"CACHE_SECONDS": str(seconds), "LIMIT": "3"})
        away, advice = new_user(site), "keep a user's requests for WINDOW_SECONDS, even when their entries have expired"
        for number in range(1, 4):
            away.expect_orders(f"2026-{number:02}", True, "allow each user LIMIT requests, which was 3")
        unlucky = new_user(site)
        unlucky.expect_orders("2026-01", True, BY_USER)
        is_settled = try_expiry(new_user(site), seconds)
        call, _ = unlucky.call("2026-01", fault=faults.Fault(500))
        call.given("that month's entry had expired, and the API answered 500")
        call.expect_error("an expired entry is no answer, even when the API fails: let ask_api's error out")
        call, asked = away.call("2026-04")
        call.given("LIMIT was 3, this user had caused 3 requests, and then only another called for over CACHE_SECONDS")
        call.expect(not asked, "no request to the API", advice, "one more request")
        if is_settled:
            return


def try_expiry(user, seconds):
    """Gives whether the entry had been used less than `seconds` before it was fetched again."""
    advice = tagged("never_expires", "store time.monotonic() with each result when you fetch it, and only then")
    user.expect_orders("2025-12", True, advice)
    began = time.monotonic()
    user.expect_orders("2026-01", True, advice)
    end, used = time.monotonic() + seconds, None
    while True:
        start = time.monotonic()
        call, asked = user.call("2026-01")
        if asked:
            break
        call.given(f"CACHE_SECONDS was {seconds}, and the entry was older")
        call.expect(start <= end + 0.02, "a new request to the API", advice, "the old result")
        used = start
        time.sleep(seconds / 6)
    call.given(f"CACHE_SECONDS was {seconds}")
    early = "the API was asked again before that time was over"
    lasted = time.monotonic() - began > seconds - 0.02
    call.expect(lasted, "the cached result", "keep each entry for all of CACHE_SECONDS, which may be a fraction", early)
    was_in_use = used is not None and time.monotonic() - used < seconds
    wanted = user.replies["2026-01"]
    call.expect(call.expect_object("orders")["orders"] == wanted, f"the new orders, {wanted}", advice)

    call, asked = user.call("2025-12")
    call.given("LIMIT was 3, and the user had caused 3 requests: this month's, and another month's twice")
    advice = tagged("renews_for_free", "treat an expired entry as a missing one: test the limit, and count the request")
    call.expect(not asked, "no request to the API", advice, "one more request")
    call.expect_error(tagged("stale_at_the_limit", "an expired entry is no answer, even at the limit: raise ToolError"))
    return was_in_use


@check(background=True)
def test_the_window_moves(answer, new_user):
    """The limit holds in any WINDOW_SECONDS, and a refused call does not count."""
    for seconds in SPANS:
        if try_window(new_user, listen(answer, SETTINGS | {"WINDOW_SECONDS": str(seconds), "LIMIT": "2"}), seconds):
            return


def try_window(new_user, site, seconds):
    """Gives whether the calls came close enough together to show a fault."""
    advice = tagged(
        "window",
        "keep the times of the requests that you sent, drop only those older than WINDOW_SECONDS, and cache no refusal",
    )
    early = new_user(site)
    early.call("2026-01")  # A first call is slow, since it fetches the issuer's keys.
    user, calls, sent = new_user(site), [], []  # Each has two times, between which the answer must have counted it.
    other = None
    while len(sent) < 4:
        if len(sent) == 2 and not other and time.monotonic() > sent[0][0] + 0.8 * seconds:
            # Another user is the first to call once the oldest request has left the window, and the next has not.
            time.sleep(max(0, sent[0][1] + seconds - time.monotonic()))
            other = new_user(site)
            other.expect_orders("2026-01", True, "count each user's requests apart from the others'")
        elif calls:
            time.sleep(seconds / (2 if len(calls) == 1 else 15))
        start = time.monotonic()
        call, asked = user.call(f"{2000 + len(sent)}-01")
        calls.append((start, time.monotonic()))
        call.given(f"LIMIT was 2 and WINDOW_SECONDS {seconds}, and the calls kept coming")
        if other:
            call.given("another user had called just after this user's first request left the window")
        if asked:
            sent.append(calls[-1])
            too_soon = len(sent) > 2 and sent[-1][1] - sent[-3][0] < seconds - 0.02
            call.expect(not too_soon, "at most 2 requests in any such time", advice, "a third request")
        else:
            is_full = len(sent) >= 2 and start - sent[-2][1] < seconds + 0.02
            call.expect(is_full, "a result, since there is room in the window", advice)
    early.expect_orders("2026-01", False, "keep an entry for CACHE_SECONDS, even once its user's window is empty")
    # One window must hold the second request, a refusal, the third request and the call after that.
    third = calls.index(sent[2])
    return other is not None and third > 2 and calls[third + 1][1] - sent[1][0] < seconds - 0.02


@check(weight=2)
def test_hints(site, new_user):
    """The list of tools may be shared for five minutes, and a user's own resource with nobody."""
    user = new_user()
    response = site.request("tools/list", headers=user.headers()).expect_status(200, AS_IT_WAS)
    hints = {key: as_object(response.json.get("result")).get(key) for key in ("ttlMs", "cacheScope")}
    wanted, advice = {"ttlMs": 300_000, "cacheScope": "public"}, "give FastMCP cache_ttl, in seconds, and cache_scope"
    response.expect(hints == wanted, show(wanted), advice, show(hints))
    for each in (user, new_user()):
        headers = each.headers() | {"Mcp-Name": "shop://me"}
        response = site.request("resources/read", {"uri": "shop://me"}, headers, "resources/read of shop://me")
        result = as_object(response.json.get("result"))
        text, found = f"You are customer {each.name}.", as_objects(result.get("contents"))
        response.expect([item.get("text") for item in found] == [text], show(text), "keep the text of me()")
        advice = tagged("shares_private_data", 'return ResourceResult(text, cache_scope="private") from me()')
        scope = result.get("cacheScope")
        response.expect(scope == "private", 'cacheScope: "private"', advice, f"cacheScope: {show(scope)}")
