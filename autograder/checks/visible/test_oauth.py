"""oauth: the checks that students get."""

import pytest
from mcplings.checking import CLIENT_INFO, LEGACY, check, shared_site, tagged

PUBLIC_URL = "https://mcp.weather.example"
AUDIENCE = f"{PUBLIC_URL}/mcp"
SETTINGS = tagged(
    "audience_without_the_path",
    'give JWTVerifier jwks_uri=f"{ISSUER}/jwks", issuer=ISSUER and audience=f"{PUBLIC_URL}/mcp", '
    'and require only the scope "weather" of every request',
)


@pytest.fixture
def site(answer):
    return shared_site(answer, {"PUBLIC_URL": PUBLIC_URL})


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def weather(site, token, city="Oslo"):
    return site.call("get_weather", {"city": city}, bearer(token) if token else None)


def expect_refused(response, wttr, next_step, status=401):
    response.expect_status(status, next_step)
    response.expect(not wttr.requests, "a refusal before the tool runs", next_step, "a refusal, but the tool had run")


@check(gate=True, weight=0, visible=True)
def test_listens(site):
    """The server listens on PORT, and on loopback only."""
    site.expect_loopback_only()


@check(gate=True, weight=0, visible=True)
def test_good_token(site, issuer, wttr):
    """A good token gets the weather, unless it comes from a foreign Origin."""
    token = issuer.token(AUDIENCE, "weather")
    call = weather(site, token, "Mumbai").given(f"a token for {AUDIENCE}, with the scope weather").as_call(SETTINGS)
    call.expect_success()
    call.expect(call.holds("India"), "the weather in Mumbai, India", "return what get_weather returned before")
    foreign = site.request("tools/list", headers=bearer(token) | {"Origin": "https://other.example"})
    foreign.given("a good token, from the Origin https://other.example")
    foreign.expect_status(403, "leave the last line as it was")


@check(gate=True, visible=True)
def test_no_token(site, wttr):
    """A request with no token gets 401, in either protocol version."""
    next_step = "make a RemoteAuthProvider, and pass it to FastMCP as auth="
    expect_refused(weather(site, None).given("no token"), wttr, next_step)
    hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT_INFO}
    for response in (site.request("tools/list"), site.post({"id": 1, "method": "initialize", "params": hello})):
        response.given("no token").expect_status(401, next_step)
    for tool, arguments in {"recent_cities": {}, "web_search": {"query": "mcp"}}.items():
        site.call(tool, arguments).given("no token").expect_status(401, next_step)
