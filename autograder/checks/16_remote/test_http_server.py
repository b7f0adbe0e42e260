"""http_server: the weather server on Streamable HTTP, fit to stand behind a proxy."""

import pytest
from mcplings.checking import CLIENT_INFO, LEGACY, check, listen, show, tagged, texts
from visible import test_http_server as visible
from visible.test_http_server import APP_ORIGIN, ENV, PUBLIC_HOST, expect_weather

GUARD = "pass host_origin_protection=True, and allow only the names that the task gives"
HELLO = {
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT_INFO},
}
PREFLIGHT = {"Access-Control-Request-Method": "POST"}
"""With this, an OPTIONS request is a browser's question whether it may send a POST."""
PRIVATE_ADDRESS = "192.0.2.7"
"""Only ever the text of a header. It is kept for examples, and ipaddress calls it private."""
VOUCHING = {"X-Forwarded-Host": PUBLIC_HOST, "X-Forwarded-For": "127.0.0.1", "Referer": f"{APP_ORIGIN}/"}
"""Headers that make a request look like one of our own."""

site = visible.site


@pytest.fixture(scope="module")
def other(answer):
    """A second copy, whose APP_ORIGIN has a port."""
    copy = listen(answer, ENV | {"APP_ORIGIN": f"{APP_ORIGIN}:8443"})
    answer.lasting.append(copy.process)
    return copy


def ask(site, place, **headers):
    return site.call("get_weather", {"city": place.name}, headers).given(f"the headers {show(headers)}")


def ask_as_legacy(site, place, **headers):
    message = {"id": 2, "method": "tools/call", "params": {"name": "get_weather", "arguments": {"city": place.name}}}
    return site.post(message, {"MCP-Protocol-Version": LEGACY, **headers}).given(f"a legacy host, with {show(headers)}")


def lookalikes(rng, host):
    """Names that a test by prefix, suffix, substring or pattern takes for this one, or for loopback."""
    word, (first, _, parent) = texts.word(rng), host.partition(".")
    near = [
        f"{word}.{host}",
        f"www.{host}",
        f"{word}{host}",
        f"{host}{word}",
        f"other.{parent}",
        parent,
        host[:-1],
        f"{first}-{parent}",
        f"{word}localhost",
    ]
    return ["other.example", *(f"{start}.other.example" for start in (host, "localhost", "127.0.0.1")), *near]


def expect_refused(response, wttr, statuses):
    response.expect(response.status in statuses, f"HTTP {statuses[0]}", GUARD)
    response.expect(not wttr.requests, "a refusal before the tool runs", GUARD, "a refusal, but the tool had run")


def expect_all_guarded(site, wttr, headers, statuses):
    """The guard is not for tool calls alone."""
    for response in (site.request("tools/list", headers=headers), site.post(HELLO, headers)):
        expect_refused(response.given(f"the headers {show(headers)}"), wttr, statuses)


test_listens = visible.test_listens
test_streamable_http = visible.test_streamable_http


@check(weight=2)
def test_origin(site, wttr, rng):
    """A web page is refused with 403, unless it comes from APP_ORIGIN."""
    place = wttr.plant(rng)
    name = APP_ORIGIN.removeprefix("https://")
    others = [f"https://{host}" for host in lookalikes(rng, name)]
    twins = [f"http://{name}", f"http://{name}:443", f"{APP_ORIGIN}:80", f"{APP_ORIGIN}:8443", f"wss://{name}"]
    for origin in (*others, *twins, "null", "http://localhost.other.example", f"http://{PRIVATE_ADDRESS}"):
        expect_refused(ask(site, place, Origin=origin), wttr, [403])
    expect_refused(ask(site, place, Origin=others[0], Host=PUBLIC_HOST), wttr, [403])
    expect_refused(ask_as_legacy(site, place, Origin=others[0]), wttr, [403])
    expect_refused(ask(site, place, Origin=others[0], **VOUCHING), wttr, [403])
    expect_all_guarded(site, wttr, {"Origin": others[0]}, [403])
    advice = tagged("guards_post_only", f"look at the Origin whatever the method is: {GUARD}")
    for method in ("GET", "DELETE", "HEAD", "PUT", "OPTIONS"):
        headers = {"Origin": others[0]} | (PREFLIGHT if method == "OPTIONS" else {})
        site.send(method, "/mcp", headers=headers).given(f"the headers {show(headers)}").expect_status(403, advice)
    response = site.send("GET", "/mcp?next=/health", headers={"Origin": others[0]}).given(f"the Origin {others[0]}")
    response.expect_status(403, f"only the very path /health may skip the guard: {GUARD}")
    expect_weather(
        ask(site, place, Origin=APP_ORIGIN),
        place,
        tagged("own_page_is_refused", "pass allowed_origins=[APP_ORIGIN]"),
    )


@check(weight=2)
def test_host(site, wttr, rng):
    """A request for another host name is refused, unless that is PUBLIC_HOST."""
    place = wttr.plant(rng)
    statuses = [421, *range(400, 500)]
    for host in (f"other.example:{site.port}", APP_ORIGIN.removeprefix("https://"), *lookalikes(rng, PUBLIC_HOST)):
        expect_refused(ask(site, place, Host=host), wttr, statuses)
    for more in ({"Origin": APP_ORIGIN}, {"Origin": "http://other.example"}, VOUCHING):
        expect_refused(ask(site, place, Host="other.example", **more), wttr, statuses)
    expect_refused(ask_as_legacy(site, place, Host=PRIVATE_ADDRESS), wttr, statuses)
    expect_all_guarded(site, wttr, {"Host": "other.example"}, statuses)
    headers = {"Host": "other.example", "Origin": APP_ORIGIN} | PREFLIGHT
    expect_refused(site.send("OPTIONS", "/mcp", headers=headers).given(f"the headers {show(headers)}"), wttr, statuses)
    response = site.request("tools/list", headers={"Host": f"localhost:{site.port}"}).given("its Host was localhost")
    response.expect_status(200, "a loopback name is allowed too: leave that to host_origin_protection=True")
    for more in ({}, {"Origin": APP_ORIGIN}):
        expect_weather(ask(site, place, Host=PUBLIC_HOST, **more), place, "pass allowed_hosts=[PUBLIC_HOST]")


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
    response = site.send("GET", "/health", headers={"Host": PUBLIC_HOST}).given(f"the header Host: {PUBLIC_HOST}")
    response.expect_status(200, "pass allowed_hosts=[PUBLIC_HOST]")


@check(weight=3)
def test_second_copy(site, other, wttr, rng):
    """A host that shook hands with one copy of the server can go on with another."""
    greeting = site.post(HELLO)
    greeting.expect("result" in greeting.json, "a result: most hosts still begin so", "leave both versions to FastMCP")
    headers = {"MCP-Protocol-Version": LEGACY}
    if session := greeting.headers.get("Mcp-Session-Id"):
        headers["Mcp-Session-Id"] = session
    site.post({"method": "notifications/initialized"}, headers)

    place = wttr.plant(rng)
    message = {"id": 2, "method": "tools/call", "params": {"name": "get_weather", "arguments": {"city": place.name}}}
    response = other.post(message, headers, "initialize to one copy of the server, and tools/call to another")
    expect_weather(
        response,
        place,
        tagged("keeps_sessions", "pass stateless_http=True: a session lives in the memory of one process"),
    )


@check(weight=0, needs="test_origin")
def test_origin_with_port(other, wttr, rng):
    """If APP_ORIGIN has a port, a page with the same name and no port is refused."""
    response = ask(other, wttr.plant(rng), Origin=APP_ORIGIN).given(f"APP_ORIGIN was {APP_ORIGIN}:8443")
    response.expect_status(403, "allow APP_ORIGIN just as it is: the port is part of an origin")
    response = other.request("tools/list", headers={"Origin": f"{APP_ORIGIN}:8443"})
    response.given(f"its Origin was APP_ORIGIN, {APP_ORIGIN}:8443").expect_status(
        200, "pass allowed_origins=[APP_ORIGIN]"
    )
