"""url_elicitation: each host, each answer, and each browser that may bring a ticket."""

import base64
import hashlib
import http.client
import json
import select
from contextlib import ExitStack, closing

from mcplings.checking import Observation, check, coined, show, tagged
from shoppers import PUBLIC_URL
from visible import test_url_elicitation as visible
from visible.test_url_elicitation import STORE, expect_key_used, submit, ticket_in, track

new_user, test_connect = visible.new_user, visible.test_connect


@check(weight=1)
def test_hosts(new_user, web):
    """Only a host that declares URL elicitation is asked."""
    advice = "raise ToolError if ctx.session.client_capabilities.elicitation is None, or its .url is"
    user = new_user()
    ticket_in(track(user, capabilities={"elicitation": {"url": {}}}).given("the request declares URL mode alone"))
    for capabilities in ({}, {"elicitation": {}}, {"elicitation": {"form": {}}}):
        call = track(user, capabilities=capabilities).given(f"its capabilities are {show(capabilities)}")
        call.expect(call.is_error, "a tool error", advice, show(call.reply))
        call.expect_error(advice)
    ticket_in(first := track(user), "look at each request's own capabilities, and remember none")
    call = track(user, first, capabilities={}).given("its capabilities are {}")
    call.expect(call.is_error, "a tool error", advice, show(call.reply))
    submit(user, ticket_in(track(user)), "key-321").expect_status(200, STORE)
    call = track(user, capabilities={}).given("the user has a key, and the host opens no pages")
    expect_key_used(call, web, "key-321", "look for the caller's key before you look at the capabilities")


@check(weight=2)
def test_answers(new_user, web):
    """decline and cancel end the call, and accept with no key yet asks again."""
    user = new_user()
    for action in ("decline", "cancel"):
        first = track(user).given("a new call")
        ticket_in(first, "a refusal ends one call only, so remember nothing of it")
        call, advice = track(user, first, action), 'raise ToolError if an answer\'s action is not "accept"'
        call.expect(call.is_error, "a tool error", advice, show(call.reply))
    ticket_in(first := track(user))
    again = track(user, first).given("the user has not given a key yet")
    ticket = ticket_in(again, "accept means only that the page may be opened: while there is no key, ask again")
    submit(user, ticket, "key-456").expect_status(200, "store the ticket that you give in each round")
    expect_key_used(track(user, again), web, "key-456")
    for action in ("decline", "cancel"):
        user = new_user()
        ticket = ticket_in(first := track(user))
        track(user, first, action)
        kept = tagged("refusal_drops_ticket", "keep the ticket after decline or cancel: only a 200 uses it up")
        submit(user, ticket, "key-654").given(f"the user had answered with {action}").expect_status(200, kept)
        call = track(user, first, action).given("the user had given a key by then")
        expect_key_used(call, web, "key-654", "look for the caller's key before you look at the answers")


def disguises(name):
    """How the name begins in each usual encoding and hash, which anyone can work out."""
    hashes = [hashlib.new(kind, name.encode()).hexdigest() for kind in ("md5", "sha1", "sha256")]
    return [each[:12] for each in (base64.b64encode(name.encode()).decode(), name.encode().hex(), *hashes)]


@check(weight=1)
def test_tickets(new_user):
    """Tickets are long and random, and hold neither the user nor the token."""
    advice, tickets = "use secrets.token_urlsafe(), and keep the user in tickets", []
    for _ in range(8):
        user = new_user()
        call = track(user)
        tickets.append(ticket := ticket_in(call))
        call.expect(len(ticket) >= 20, "a ticket of at least 20 characters", advice, ticket)
        told = user.sub in ticket or user.tokens[-1][:20] in ticket or user.tokens[-1][-20:] in ticket
        call.expect(not told, "a ticket without the user's name or token", advice, ticket)
        derived = any(each in ticket for each in disguises(user.sub))
        call.expect(not derived, "a random ticket, with no hash or encoding of the user's name", advice, ticket)
    # A counter or a clock changes a few places. Chance leaves a place the same in eight tickets once in ten million.
    changing = sum(len(set(place)) > 1 for place in zip(*tickets, strict=False))
    Observation("track_parcel, from eight users").expect(changing >= 12, "random tickets", advice, show(tickets))


@check(weight=3)
def test_other_users(new_user, web, rng):
    """A ticket works only in its own user's browser, and each user's key is theirs alone."""
    one, two = new_user(), new_user()
    two.sub = one.sub.title()
    tickets = {user: ticket_in(track(user)) for user in (one, two)}
    advice = "answer 403 unless await signed_in(request) is the ticket's user, and change nothing until then"
    for response in (
        submit(two, tickets[one], "wrong-key"),
        *(submit(one, tickets[one], "wrong-key", cookie=False) for _ in range(2)),
    ):
        response.given(f"the ticket was given to {show(one.sub)}").expect_status(403, advice)
    keys = {one: f'Bearer "Key+{coined(rng)}%41/1="', two: f"key-{coined(rng)}-{'0aB' * 700}-2"}
    submit(one, tickets[one], keys[one]).given("others had tried this ticket, and got 403").expect_status(200, advice)
    response = submit(two, tickets[two], keys[two]).given("since this ticket was given, another user had used theirs")
    response.expect_status(200, tagged("others_tickets", "delete the ticket that was used, and no other user's"))
    for user, key in keys.items():
        expect_key_used(track(user), web, key, "keep a key just as it came, under its own user")
    three = new_user()
    three.sub = f"{one.sub}_b"
    ticket = ticket_in(track(three).given("only other users have given a key"), "keep a key under its own user")
    submit(two, ticket, "wrong-key").given("the ticket is another user's").expect_status(403, advice)
    ticket_in(track(three).given("someone else had brought this user's ticket, and got 403"), advice)
    expect_key_used(track(two).given("this user had brought another's ticket, and got 403"), web, keys[two], advice)


@check(weight=1)
def test_used_up(new_user, web):
    """A ticket that is unknown or used up gets 404 in any browser. Only a 200 stores a key, and each one does."""
    user, advice = new_user(), "answer 404 if the ticket is not in tickets, and delete it when you store the key"
    ticket = ticket_in(track(user))
    submit(user, ticket[:-1], "wrong-key").given("the ticket is unknown").expect_status(404, advice)
    user.site.send("GET", f"/connect/{ticket}")
    response = submit(user, ticket, "~").given("the page had been opened with GET, and the key had one character")
    response.expect_status(200, f"take a key of any length or form; {advice}")
    submit(user, ticket, "wrong-key").given("the ticket has been used").expect_status(404, advice)
    stranger, first = new_user(), "look for the ticket first, and only then at who is signed in"
    for each, what in ((ticket[:-1], "is unknown"), (ticket, "has been used")):
        for response in (submit(stranger, each, "wrong-key"), submit(user, each, "wrong-key", cookie=False)):
            response.given(f"the ticket {what}").expect_status(404, first)
    expect_key_used(track(user), web, "~", advice)
    ticket_in(track(stranger).given("this user's POSTs had all got 404"), "store a key only when you answer 200")

    # The two tickets may be the same, and either may be forgotten, but not both.
    user, stored = new_user(), None
    older, newer = ticket_in(track(user)), ticket_in(track(user))
    for each, key in ((older, "key-first"), (newer, "key-second")):
        response = submit(user, each, key).given("the user had been asked twice")
        if response.status != 404 or (each == newer and not stored):
            response.expect_status(200, STORE)
            stored = key
    call = track(user).given(f"the user had been asked twice, and their last POST that got 200 had {stored}")
    expect_key_used(call, web, stored, "set keys[user] = key for every 200, even if the user has a key")


def begin_post(user, ticket, key):
    """A POST that lacks its body so far. Gives the connection, and that body."""
    body, session = json.dumps({"key": key}).encode(), user.issuer.token(f"{PUBLIC_URL}/connect", "", user.sub)
    headers = {"Cookie": f"session={session}", "Content-Type": "application/json", "Content-Length": str(len(body))}
    connection = http.client.HTTPConnection("127.0.0.1", user.site.port, timeout=120)
    connection.request("POST", f"/connect/{ticket}", headers=headers)
    return connection, body


def overlapping_statuses(user, ticket, keys):
    """Gives None if a POST gets no response."""
    try:
        with ExitStack() as stack:
            posts = [begin_post(user, ticket, key) for key in keys]
            for connection, _ in posts:
                stack.enter_context(closing(connection))
            user.site.process.wait_until(lambda: False, idle_seconds=0.02)
            for connection, body in posts:
                connection.send(body)
            sockets = [connection.sock for connection, _ in posts]
            if user.site.process.wait_until(lambda: len(select.select(sockets, [], [], 0)[0]) == len(keys), poll=0.005):
                return None
            return [connection.getresponse().status for connection, _ in posts]
    except (OSError, http.client.HTTPException):
        return None


@check(weight=1, needs="test_used_up")
def test_overlap(new_user, web):
    """Of two POSTs with one ticket that overlap, only one gets 200."""
    user, keys = new_user(), ["key-one", "key-two"]
    statuses = overlapping_statuses(user, ticket_in(track(user)), keys)
    advice = "do every await first, and none between looking for the ticket and deleting it"
    Observation("two POSTs with one ticket, whose bodies came late").expect(
        statuses in ([200, 404], [404, 200]),
        "200 for one and 404 for the other",
        advice,
        str(statuses or "no response"),
    )
    expect_key_used(track(user), web, keys[statuses.index(200)], "store a key only when you answer 200")
