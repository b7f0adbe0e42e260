"""state_handles: ids, owners, expiry and a second copy."""

import os.path
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mcplings.checking import Observation, check, listen, show, tagged
from shoppers import User
from visible import test_state_handles as visible
from visible.test_state_handles import add, create, expect_items

SHORT = 0.4
CLOCK_TICK = 0.02
OVERLAP_SECONDS = 0.25
RANDOM = "use secrets.token_urlsafe(), and nothing else"

env, user = visible.env, visible.user
test_two_baskets = visible.test_two_baskets


def fixed_places(ids):
    """The characters that all these ids share, by their place from the start and from the end."""
    size = min(map(len, ids))
    return {place: ids[0][place] for place in range(-size, size) if len({each[place] for each in ids}) == 1}


def expect_no_mark(user, ids, issuer):
    """What all of one user's ids share, such as a prefix, other users' ids share too."""
    others = [create(User(user.site, issuer, sub)) for sub in ("ann", "4711", "someone_else")]

    def is_marked(own):
        return not fixed_places(own).items() <= fixed_places(own + others).items()

    # More ids rule out chance, where a place has few values.
    marked = is_marked(ids) and is_marked(ids + [create(user) for _ in range(30)])
    Observation(f"create_basket(), from {show(user.sub)} and from three other users").expect(
        not marked,
        "ids that tell nothing of their user",
        tagged("marks_the_user", f"{RANDOM}: even a short hash of the user shows which baskets belong together"),
        f"a part that is the same in all of one user's ids, {show(ids[:3])}, and differs in {show(others)}",
    )


@check(weight=2)
def test_ids(user, issuer):
    """Ids are long and random, and do not name their user. A new basket leaves the older ones alone."""
    add(user, oldest := create(user)).expect_success()
    ids = [oldest, *(create(user) for _ in range(11))]
    when = "after 1 of TEA was added, and its user had created 11 more baskets"
    expect_items(user, oldest, {"TEA": 1}, when, "in create_basket, delete nothing of a basket that has not expired")
    seen = Observation(f"create_basket(), {len(ids)} times, from the user {show(user.sub)}")
    seen.expect(min(map(len, ids)) >= 20, "ids of at least 20 characters", RANDOM, show(ids))
    seen.expect(user.sub not in "".join(ids), "ids that do not hold the user", RANDOM, show(ids))
    # A counter or a clock changes a few places. Chance leaves a place the same in all 12 once in a million million.
    changing = sum(len(set(place)) > 1 for place in zip(*ids, strict=False))
    unrelated = len(set(ids)) == len(ids) and changing >= 12
    shared = show(os.path.commonprefix(ids))
    seen.expect(unrelated, "ids that are random", RANDOM, f"ids that are much alike, from {shared} on: {show(ids)}")
    now = time.time()
    stamps = [f"{int(now * scale):{base}}"[:5] for scale in (1, 10**3, 10**6, 10**9) for base in "dx"]
    stamps += [time.strftime("%Y%m", time.gmtime(now))]
    dated = any(all(stamp in each.lower().replace("-", "") for each in ids) for stamp in stamps)
    seen.expect(not dated, tagged("holds_the_time", "ids that do not hold the time"), RANDOM, show(ids))
    expect_no_mark(user, ids, issuer)


@check(weight=1)
def test_items(user, rng):
    """Quantities add up, for each product and each basket."""
    baskets = {create(user): {} for _ in range(2)}
    first, second = baskets
    same = rng.randint(1, 9)
    steps = [
        (first, "TEA", same),
        (second, "TEA", 1),
        (first, "O'Neil's  茶 ", 1_000_003),
        (first, "TEA", same),
        (first, "tea", 2),
        (second, "007", 1),
    ]
    for basket_id, sku, quantity in steps:
        add(user, basket_id, sku, quantity).expect_success("pass each value to query as a parameter")
        baskets[basket_id][sku] = baskets[basket_id].get(sku, 0) + quantity
    for basket_id, items in baskets.items():
        added = ", ".join(f"{quantity} of {sku}" for each, sku, quantity in steps if each == basket_id)
        expect_items(
            user,
            basket_id,
            items,
            f"after adding {added}",
            "sum the quantities of each sku, as it was sent, in that basket",
        )


@check(weight=3)
def test_other_users(user, issuer):
    """For another user, a basket's id is like one that was never made."""
    basket_id = create(user)
    add(user, basket_id).expect_success()
    middle = len(basket_id) - 3
    unknown = basket_id[:middle] + ("1" if basket_id[middle] != "1" else "2") + basket_id[middle + 1 :]
    advice = "begin both tools with one query for the id and the owner, and raise one error if it finds nothing"
    for sub in ("customer_two", "Customer_One", "customer_on"):
        other = User(user.site, issuer, sub)
        if sub == "customer_two":
            create(other)
        for attempt in (lambda who, name: who.call("view_basket", basket_id=name), add):
            absent = attempt(other, unknown).given("no basket has that id")
            absent.expect_error(advice)
            call = attempt(other, basket_id).given(f"the basket was created by {show(user.sub)}")
            call.expect_error(advice)
            same = call.text.replace(basket_id, "") == absent.text.replace(unknown, "")
            call.expect(same, f"the error that an unknown id gets: {absent.text}", advice)
    empty = create(user)
    for call in (other.call("view_basket", basket_id=empty), add(other, empty)):
        call.given(f"the basket is empty, and was created by {show(user.sub)}").expect_error(advice)
    for near in (basket_id[:-1], "%"):
        call = user.call("view_basket", basket_id=near).given(f"no basket has that id, but its user has {basket_id}")
        call.expect_error("compare the whole id with =")
    expect_items(user, basket_id, {"TEA": 1}, "after other users had tried to add to it", "check before you insert")


def expect_alive(user, basket_id, begun):
    """`begun` is a time before the basket was created. Where the machine is slow, nothing is expected."""
    for call in (add(user, basket_id), user.call("view_basket", basket_id=basket_id)):
        if (age := time.time() - begun) < SHORT - CLOCK_TICK:
            call.given(f"BASKET_SECONDS is {SHORT}, and the basket was at most {age:.2f} seconds old")
            call.expect_success(tagged("expires_early", "store time.time() + BASKET_SECONDS, and round neither"))


def expect_outlives(user, basket_id):
    """Clearing away what has expired leaves this basket alone."""
    if user.call("view_basket", basket_id=basket_id).is_error:
        return  # A copy with a shorter BASKET_SECONDS may have taken it for expired.
    create(user)
    when = "after 1 of TEA was added, other baskets of its user had expired, and a new one was created"
    advice = tagged("sweeps_too_much", "delete only the baskets that have expired, and only their items")
    expect_items(user, basket_id, {"TEA": 1}, when, advice)


@check(weight=2, background=True)
def test_expiry(answer, env, user, issuer):
    """A basket lasts its time and then expires, even while it is in use. Its user's other baskets stay."""
    patient = User(user.site, issuer, "customer_three")
    add(patient, lasting := create(patient)).expect_success()
    user = User(listen(answer, env | {"BASKET_SECONDS": str(SHORT)}), issuer, patient.sub)
    create(user)  # A server's first call is slow.
    begun, basket_id, younger = time.time(), create(user), None
    end = time.time() + SHORT  # A slow machine only makes the basket older.
    while time.time() < end + CLOCK_TICK:
        expect_alive(user, basket_id, begun)
        if not younger and time.time() > end - SHORT / 2:
            younger = time.time(), create(user)
        time.sleep(SHORT / 8)
    if younger:  # A time that is rounded down cuts one of the two short, wherever in a second the first began.
        expect_alive(user, younger[1], younger[0])
    advice = "store time.time() + BASKET_SECONDS once, in create_basket, and compare it with the time in both tools"
    for call in (add(user, basket_id), user.call("view_basket", basket_id=basket_id)):
        call.given(f"BASKET_SECONDS is {SHORT}, and the basket is older and has been in use").expect_error(advice)
    other, unknown = (
        User(user.site, issuer, "customer_two"),
        basket_id[:-3] + "12"[basket_id[-3] == "1"] + basket_id[-2:],
    )
    for attempt in (lambda name: other.call("view_basket", basket_id=name), lambda name: add(other, name)):
        absent, call = attempt(unknown), attempt(basket_id).given("the basket is another user's, and has expired")
        same = call.text.replace(basket_id, "") == absent.text.replace(unknown, "")
        call.expect(same, f"the error that an unknown id gets: {absent.text}", "look at the owner before the time")
    expect_outlives(patient, lasting)


@check(weight=3, background=True)
def test_another_copy(answer, env, user, issuer):
    """Two copies of the server share one basket, and additions that overlap all count."""
    basket_id = create(user)
    add(user, basket_id, "TEA", 2).expect_success()
    expect_items(user, basket_id, {"TEA": 2}, "after 2 of TEA were added")
    there = User(listen(answer, env), issuer, user.sub)
    advice = "keep baskets, owners and items in BASKETS_DB alone, and none of them in a variable"
    add(there, basket_id, "TEA", 3).given("another copy had created the basket").expect_success(advice)
    expect_items(user, basket_id, {"TEA": 5}, "after another copy had added 3 more", advice)
    stranger = User(there.site, issuer, "customer_two").call("view_basket", basket_id=basket_id)
    stranger.given("another user had created the basket, on another copy").expect_error(advice)
    expect_overlap_counts(user, there, env)


def expect_overlap_counts(user, there, env):
    add(user, basket_id := create(there)).given("another copy had created the basket").expect_success()
    with ThreadPoolExecutor(5) as threads, closing(sqlite3.connect(env["BASKETS_DB"], timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")  # The calls can read, and none can write yet.
        calls = [threads.submit(add, caller, basket_id) for caller in (user, user, there)]
        time.sleep(OVERLAP_SECONDS)  # Where each copy has a lock, both must go to a call for the same product.
        firsts = [threads.submit(add, caller, basket_id, "MUG") for caller in (user, there)]
        time.sleep(OVERLAP_SECONDS)
    # On a busy machine, one may have given up on the lock.
    teas, mugs = (sum(not call.result().is_error for call in group) for group in (calls, firsts))
    advice = (
        "let one SQL statement do the adding: between a SELECT and an UPDATE, another call can get in, "
        "and a lock in Python does not stop another copy"
    )
    when = "after 1 of TEA was added, and then five calls at once, to two copies: three for 1 of TEA, two for 1 of MUG"
    expect_items(user, basket_id, {"TEA": 1 + teas} | ({"MUG": mugs} if mugs else {}), when, advice)
