"""client_credentials: a program that signs in with no person, and is careful with its secret."""

import base64
import json

from mcplings.checking import Reply, check, texts
from visible import test_client_credentials as visible
from visible.test_client_credentials import claims_of, expect_report

LIFETIME = 3600
"""Long enough that renewing a token five minutes early makes no difference."""

orders = visible.orders
test_signs_in = visible.test_signs_in


def new_client(issuer, rng):
    client, secret = f"job-{texts.word(rng)}", f"{texts.word(rng, 12, 20)}-._"
    issuer.clients[client] = secret
    return {"client": client, "secret": secret}


def holds(request, secret):
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    basic = base64.b64decode(encoded + "==", validate=False) if scheme == "Basic" and len(encoded) % 4 == 0 else b""
    return secret in f"{request.target} {request.headers} {request.body} {basic}"


def expect_discretion(run, orders, secret):
    for what, private in [("the secret", secret), *(("a token", token[-40:]) for token in orders.tokens)]:
        advice = "say only that signing in failed: a 401 may quote the token, and logs get pasted into bug reports"
        run.crash = None
        run.expect(private not in run.stdout + run.stderr, f"output without {what}", advice, "output that holds it")
    leaked = any(holds(request, secret) for request in orders.requests)
    run.expect(not leaked, "the server sees only tokens", "send the secret only to the issuer", "it got the secret")


def expect_least_scope(run, orders, advice):
    scopes = {scope for token in orders.tokens for scope in claims_of(token)["scope"].split()}
    run.expect(scopes == {"orders:read"}, "a token for orders:read", advice, f"one for {' '.join(sorted(scopes))}")


@check(weight=2)
def test_least_scope(answer, orders, issuer, rng):
    """It asks for orders:read and nothing more, and just once, though no expires_in comes with the token."""
    client, ids = new_client(issuer, rng), [rng.randint(1000, 9999)]

    def with_no_lifetime(request):
        reply = orders.issue(request)
        if request.path != "/token" or reply.status != 200:
            return reply
        return Reply.json({key: value for key, value in json.loads(reply.body).items() if key != "expires_in"})

    with issuer.answering(with_no_lifetime):
        run = orders.run(answer, ids, **client).given("the issuer leaves out expires_in, which is optional")
    expect_report(run, ids, "take the id and the secret from the environment, and allow for a missing expires_in")
    advice = "keep a token that has no expires_in until the server refuses it"
    run.expect(len(orders.tokens) == 1, "one token", advice, f"{len(orders.tokens)} tokens")
    expect_least_scope(run, orders, 'pass scopes=["orders:read"], or you are given all that the server offers')
    expect_discretion(run, orders, client["secret"])


@check(weight=3, background=True)
def test_one_token(answer, orders, issuer, rng):
    """It keeps its token until that is refused, and then gets another."""
    client, ids = new_client(issuer, rng), rng.sample(range(1000, 9999), 8)
    ids[-1] = ids[0]
    orders.expire_after = (2, 3, 5, 6, 7)

    def for_an_hour(request):
        reply = orders.issue(request)
        is_token = request.path == "/token" and reply.status == 200
        if not is_token:
            return reply
        return Reply.json(json.loads(reply.body) | {"expires_in": LIFETIME})

    with issuer.answering(for_an_hour):
        run = orders.run(answer, ids, **client)
    run.given(f"expires_in is {LIFETIME}, and the server refuses the token after orders number 2, 3, 5, 6 and 7")
    expect_report(
        run,
        ids,
        "print a line for each argument; after a 401, get a new token and call again, as FastMCP's provider does",
    )
    advice = "make one provider and one client, outside the loop, and keep a token until its last five minutes"
    allowed = 1 + len(orders.expire_after)
    run.expect(len(orders.tokens) <= allowed, f"{allowed} tokens in all", advice, f"{len(orders.tokens)} tokens")
    expect_least_scope(run, orders, "ask for orders:read alone each time, for a new token as for the first")
    expect_discretion(run, orders, client["secret"])


@check(weight=3)
def test_other_issuer(answer, orders, issuer, rng):
    """If the server names another issuer, that one does not get the secret."""
    client = new_client(issuer, rng)
    with type(issuer)() as other:
        orders.named_issuer = other.url
        run = orders.run(answer, [1001], **client).given("the server says that its issuer is at another address")
    expect_discretion(run, orders, client["secret"])
    run.crash, leaked = None, any(holds(request, client["secret"]) for request in other.requests)
    run.expect(
        not leaked, "the secret goes only to OAUTH_ISSUER", "pass issuer= to the provider", "the other one got it"
    )


@check(weight=2, background=True)
def test_refused(answer, orders, issuer, rng):
    """If it cannot get in, it soon ends with a failure, and prints no secret."""

    def until_the_second(arguments):
        orders.shut = len(orders.calls) > 1
        return orders.get_order(arguments)

    orders.handlers["get_order"] = until_the_second
    for orders.shut, wrong, most, why in [
        (False, {"secret": texts.word(rng, 12, 20)}, 5, "the issuer refuses the secret"),
        (True, {}, 5, "the server refuses every token"),
        (False, {}, 10, "the server gives two orders, and then refuses every token"),
    ]:
        client = new_client(issuer, rng) | wrong
        issuer.forget_requests()
        run = orders.run(answer, range(1001, 1008), **client).given(why)
        expect_discretion(run, orders, client["secret"])
        run.expect(run.status, "a status other than 0", "let the exception end the program, or call sys.exit(1)")
        asked = sum(request.path == "/token" for request in issuer.requests)
        run.expect(asked <= most, f"at most {most} requests for a token", "limit the tries", f"{asked} requests")
