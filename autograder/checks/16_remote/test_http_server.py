"""http_server: the weather server on Streamable HTTP, fit to stand behind a proxy."""

from mcplings.checking import CLIENT_INFO, LEGACY, check, listen, show, tagged
from visible import test_http_server as visible
from visible.test_http_server import APP_ORIGIN, ENV, PUBLIC_HOST, expect_weather

GUARD = "pass host_origin_protection=True, and allow only the names that the task gives"

site = visible.site


def ask(site, place, name, value):
    return site.call("get_weather", {"city": place.name}, {name: value}).given(f"the header {name}: {value}")


def expect_refused(response, wttr, statuses):
    response.expect(response.status in statuses, f"HTTP {statuses[0]}", GUARD)
    response.expect(not wttr.requests, "a refusal before the tool runs", GUARD, "a refusal, but the tool had run")


test_listens = visible.test_listens
test_streamable_http = visible.test_streamable_http


@check(weight=2)
def test_origin(site, wttr, rng):
    """A web page is refused with 403, unless it comes from APP_ORIGIN."""
    place = wttr.plant(rng)
    for origin in ("https://other.example", f"{APP_ORIGIN}.other.example", "null"):
        expect_refused(ask(site, place, "Origin", origin), wttr, [403])
    expect_weather(
        ask(site, place, "Origin", APP_ORIGIN),
        place,
        tagged("own_page_is_refused", "pass allowed_origins=[APP_ORIGIN]"),
    )


@check(weight=2)
def test_host(site, wttr, rng):
    """A request for another host name is refused, unless that is PUBLIC_HOST."""
    place = wttr.plant(rng)
    for host in (f"other.example:{site.port}", f"{PUBLIC_HOST}.other.example"):
        expect_refused(ask(site, place, "Host", host), wttr, [421, 400, 403])
    expect_weather(ask(site, place, "Host", PUBLIC_HOST), place, "pass allowed_hosts=[PUBLIC_HOST]")


def test_health(site, wttr):
    """GET /health says that the server is up, without asking the weather service."""
    response = site.send("GET", "/health")
    crashed = tagged(
        "health_returns_a_dict",
        "the route broke: its function takes one parameter, the request, and returns a JSONResponse, not a dict",
    )
    missing = 'add a function under @mcp.custom_route("/health", methods=["GET"])'
    response.expect_status(200, crashed if response.status == 500 else missing)
    response.expect(response.json.get("status") == "ok", show({"status": "ok"}), "return that in a JSONResponse")
    next_step = tagged(
        "health_asks_the_upstream", "answer at once: starting your server again would not fix the weather service"
    )
    response.expect(not wttr.requests, "no request to the weather service", next_step, "a request to it")


@check(weight=3)
def test_second_copy(site, answer, wttr, rng):
    """A host that shook hands with one copy of the server can go on with another."""
    hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT_INFO}
    greeting = site.post({"id": 1, "method": "initialize", "params": hello})
    greeting.expect("result" in greeting.json, "a result: most hosts still begin so", "leave both versions to FastMCP")
    headers = {"MCP-Protocol-Version": LEGACY}
    if session := greeting.headers.get("Mcp-Session-Id"):
        headers["Mcp-Session-Id"] = session
    site.post({"method": "notifications/initialized"}, headers)

    place = wttr.plant(rng)
    message = {"id": 2, "method": "tools/call", "params": {"name": "get_weather", "arguments": {"city": place.name}}}
    other = listen(answer, ENV)
    response = other.post(message, headers, "initialize to one copy of the server, and tools/call to another")
    expect_weather(
        response,
        place,
        tagged("keeps_sessions", "pass stateless_http=True: a session lives in the memory of one process"),
    )
