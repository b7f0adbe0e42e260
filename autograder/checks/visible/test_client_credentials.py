"""client_credentials: a server that wants a token; and the checks that students get."""

import base64
import json

import pytest
from mcplings.checking import Backend, Reply, check, show

STATUSES = ("paid", "shipped", "delivered")
METADATA = "/.well-known/oauth-protected-resource"


def claims_of(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


class Orders(Backend):
    url_variable = "ORDERS_URL"

    def __init__(self, issuer):
        super().__init__("orders")
        self.issuer, self.named_issuer = issuer, issuer.url
        self.tokens, self.revoked = [], set()
        self.expire_after = ()
        """After each of these numbers of calls, no token that has been given out works any more."""
        self.shut = False
        self.add_tool("get_order", self.get_order, order_id="integer")
        issuer.always_answer(self.issue)

    def issue(self, request):
        reply = self.issuer.respond(request)
        if request.path == "/token" and reply.status == 200:
            self.tokens.append(json.loads(reply.body)["access_token"])
        return reply

    def get_order(self, arguments):
        if len(self.calls) in self.expire_after:
            self.revoked.update(self.tokens)
        return {"id": arguments["order_id"], "status": STATUSES[arguments["order_id"] % 3]}

    def respond(self, request):
        if request.path.startswith(METADATA):
            scopes = ["orders:read", "orders:refund"]
            return Reply.json(
                {"resource": self.url, "authorization_servers": [self.named_issuer], "scopes_supported": scopes}
            )
        token = request.headers.get("Authorization", "").partition(" ")[2]
        claims = claims_of(token) if token in self.tokens and token not in self.revoked and not self.shut else {}
        if claims.get("aud") == self.url and "orders:read" in claims["scope"].split():
            return super().respond(request)
        challenge = f'Bearer error="invalid_token", resource_metadata="{self.url.removesuffix("/mcp")}{METADATA}/mcp"'
        challenge += ', scope="orders:read orders:refund"'
        body = {"error": "invalid_token"}
        if token in self.tokens:
            body["error_description"] = why = f"The token {token} is not accepted"
            challenge += f', error_description="{why}"'
        return Reply.json(body, 401, {"WWW-Authenticate": challenge})

    def run(self, answer, ids, client="nightly-report", secret="simulated-client-secret"):
        env = self.env | {"CLIENT_ID": client, "CLIENT_SECRET": secret}
        return answer.run(f"python client_credentials.py {' '.join(map(str, ids))}", args=list(map(str, ids)), env=env)


@pytest.fixture
def orders(issuer):
    with Orders(issuer) as server:
        yield server


def expect_report(run, ids, next_step):
    wanted = [f"{each} {STATUSES[each % 3]}" for each in ids]
    found = [" ".join(line.split()) for line in run.stdout.splitlines() if line.strip()]
    if run.crash:
        run.crash.next_step = next_step
    run.expect(found == wanted and run.status == 0, f"status 0, and the lines {show(wanted)}", next_step)


@check(gate=True, weight=3, visible=True)
def test_signs_in(answer, orders):
    """It signs in, and prints the status of each order."""
    advice = "pass auth=ClientCredentialsOAuthProvider(...), with the id, the secret, the issuer and the scopes"
    expect_report(orders.run(answer, [1001, 1002]), [1001, 1002], advice)
