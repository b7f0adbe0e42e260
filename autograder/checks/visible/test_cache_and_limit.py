"""cache_and_limit: the checks that students get."""

import secrets

import pytest
from mcplings.checking import Reply, check, shared_site, shorten, show

PUBLIC_URL = "https://mcp.shop.example"
LIMIT = 4
SETTINGS = {"PUBLIC_URL": PUBLIC_URL, "CACHE_SECONDS": "900", "LIMIT": str(LIMIT), "WINDOW_SECONDS": "900"}
AS_IT_WAS = "leave the starter's auth and its last line as they were"


@pytest.fixture
def site(answer):
    return shared_site(answer, SETTINGS)


class User:
    """Each of its calls has a new token, and each reply of the API is unlike any other."""

    def __init__(self, site, issuer, shop_api, name):
        self.site, self.issuer, self.api, self.name = site, issuer, shop_api, name
        self.replies = {}
        """What the API last said to this user, for each month."""

    def headers(self):
        return {"Authorization": f"Bearer {self.issuer.token(f'{PUBLIC_URL}/mcp', 'orders', self.name)}"}

    def call(self, month, empty=False, fault=None):
        """The call, and whether the API was asked."""

        def respond(request):
            if fault:
                return fault.reply(self.api, request)
            if [request.query.get(key) for key in ("customer_id", "month")] != [self.name, month]:
                return self.api.error(500)
            self.replies[month] = [] if empty else [10**9 + secrets.randbelow(10**9) for _ in range(120)]
            orders = [{"id": number} for number in self.replies[month]]
            return Reply.json({"data": orders, "next": None if empty else "more"})

        before = len(self.api.requests)
        with self.api.answering(respond):
            response = self.site.call("my_orders", {"month": month}, self.headers())
        return response.given(f"as user {self.name}").as_call(AS_IT_WAS), len(self.api.requests) > before

    def expect_orders(self, month, asks, next_step, **options):
        call, asked = self.call(month, **options)
        call.expect_success(next_step)
        words = {True: "a request to the API", False: "no request to the API"}
        call.expect(asked == asks, words[asks], next_step, f"{words[asked]}, and {call.summary}")
        wanted = {"orders": self.replies.get(month), "truncated": bool(self.replies.get(month))}
        result = call.expect_object(*wanted, next_step="keep and return the whole of what ask_api gives")
        call.expect(all(result[key] == wanted[key] for key in wanted), shorten(show(wanted), 200), next_step)


@check(gate=True, weight=0, visible=True)
def test_first_call(site, issuer, shop_api):
    """The server listens, and a user gets their orders."""
    site.expect_loopback_only()
    User(site, issuer, shop_api, "1").expect_orders("2026-03", True, "return what ask_api(user, month) gives")


@check(gate=True, weight=1, visible=True)
def test_second_call(site, issuer, shop_api):
    """The same call again, with a new token, does not reach the API."""
    user, advice = User(site, issuer, shop_api, "2"), "keep each result in a dict outside the tool, under (user, month)"
    user.expect_orders("2026-02", True, advice)
    user.expect_orders("2026-02", False, advice)
