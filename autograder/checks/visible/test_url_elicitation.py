"""url_elicitation: the checks that students get."""

import itertools

import pytest
from mcplings.checking import Reply, as_object, check, shared_site, show
from shoppers import PUBLIC_URL, User

OPENS_PAGES = {"elicitation": {"form": {}, "url": {}}}
ASK = "return T.InputRequiredResult with one T.ElicitRequest, whose params are T.ElicitRequestURLParams"
STORE = "if the ticket's user is signed in, put the key in keys under that user, and return Response()"
NUMBERS = itertools.count(1)


@pytest.fixture
def new_user(answer, issuer, web):
    web.always_answer(lambda request: Reply.text("At the depot."))
    site = shared_site(answer, {"PUBLIC_URL": PUBLIC_URL, "CARRIER_URL": web.url})
    return lambda: User(site, issuer, f"customer_{next(NUMBERS)}")


def track(user, after=None, action="accept", capabilities=OPENS_PAGES):
    """`after` is an earlier call, whose question this one answers."""
    if after is None:
        return user.call("track_parcel", capabilities, number=7)
    more = {"inputResponses": {name: {"action": action} for name in after.result["inputRequests"]}}
    more |= {key: after.result[key] for key in ["requestState"] if key in after.result}
    # A request state is sealed for one user on one host, and User takes two hosts by turns.
    user.tokens.append("")
    return user.call("track_parcel", capabilities, more, number=7).given(f"it answers the question with {action}")


def ticket_in(call, next_step=ASK):
    questions = [as_object(each) for each in as_object(call.result.get("inputRequests")).values()]
    asked = call.result.get("resultType") == "input_required" and len(questions) == 1
    params = as_object(questions[0].get("params")) if asked else {}
    call.expect(
        params.get("mode") == "url", "input_required, with one elicitation in URL mode", next_step, show(call.reply)
    )
    start, url = f"{PUBLIC_URL}/connect/", str(params.get("url"))
    plain = url.startswith(start) and url.isascii() and url.isprintable() and " " not in url
    call.expect(plain, f"the URL {start}TICKET", 'use f"{PUBLIC_URL}/connect/{ticket}"', url)
    return url.removeprefix(start)


def submit(user, ticket, key, cookie=True):
    """As the page does, in this user's browser."""
    session = user.issuer.token(f"{PUBLIC_URL}/connect", "", user.sub)
    response = user.site.send(
        "POST", f"/connect/{ticket}", {"key": key}, {"Cookie": f"session={session}"} if cookie else {}
    )
    return response.given(f"signed in as {show(user.sub)}" if cookie else "not signed in")


def expect_key_used(call, web, key, next_step=STORE):
    call.expect(call.holds("At the depot."), "the carrier's answer", next_step, show(call.reply))
    used = [request.headers.get("X-API-Key") for request in web.requests[-1:]]
    call.expect(used == [key], f"a request to the carrier with {key}", next_step, f"one with {show(used)}")
    call.expect(not call.holds(key), "a reply without the key", "return only what the carrier says")


@check(gate=True, weight=2, visible=True)
def test_connect(new_user, web):
    """A user is sent to the page, gives a key there, and can then track parcels."""
    user = new_user()
    first = track(user)
    submit(user, ticket_in(first), "key-123").expect_status(200, STORE)
    expect_key_used(track(user, first), web, "key-123")
