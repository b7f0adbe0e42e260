"""oauth: who may call the server, with which tools, and whose history they see."""

import base64
import json
import re
from functools import cache

from mcplings.checking import LEGACY, as_object, check, coined, joined, show, tagged
from visible import test_oauth as visible
from visible.test_oauth import AUDIENCE, PUBLIC_URL, SETTINGS, bearer, expect_refused, weather

METADATA = "/.well-known/oauth-protected-resource"
NAMESAKE = {"name": "A namesake", "email": "team@weather.example", "preferred_username": "team"}
"""Claims that several users may share."""
NOT_SCOPES = {name: ["weather", "search", "admin"] for name in ("roles", "groups")}
"""What the user is, which is not what the token allows."""

site = visible.site


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


test_listens = visible.test_listens
test_good_token = visible.test_good_token
test_no_token = visible.test_no_token


def test_discovery(site, issuer):
    """The refusal leads a host to the issuer, and to the scopes that it should ask for."""
    refusal = weather(site, None).given("no token")
    challenge = refusal.headers.get("WWW-Authenticate", "")
    link = re.search(rf'resource_metadata="{re.escape(PUBLIC_URL)}({re.escape(METADATA)}(/mcp)?)"', challenge)
    refusal.expect(
        link,
        received=f"WWW-Authenticate: {challenge or '(missing)'}",
        expected=f'a WWW-Authenticate header with resource_metadata="{PUBLIC_URL}{METADATA}/mcp"',
        next_step="wrap the verifier in a RemoteAuthProvider, with base_url=PUBLIC_URL",
    )
    for method, statuses in {"GET": (401, 405), "DELETE": (401,)}.items():  # A stateless server has no route for GET.
        response = site.send(method, "/mcp").given("no token")
        advice = tagged("guards_post_only", "ask for a token whatever the method is, as FastMCP's auth= does")
        response.expect(response.status in statuses, "HTTP 401", advice)
    page = site.send("GET", link[1]).expect_status(200, "wrap the verifier in a RemoteAuthProvider, which serves it")
    resource, servers, scopes = map(page.json.get, ("resource", "authorization_servers", "scopes_supported"))
    page.expect(resource == AUDIENCE, f"the resource {AUDIENCE}", "pass base_url=PUBLIC_URL")
    listed = servers in ([issuer.url], [f"{issuer.url}/"])
    page.expect(listed, f"authorization_servers: {show([issuer.url])}", "pass authorization_servers=[ISSUER]")
    page.expect(
        isinstance(scopes, list) and "weather" in scopes and "search" in scopes,
        expected="weather and search in scopes_supported, or a host will not ask for them",
        next_step=tagged("scopes_are_not_published", 'pass scopes_supported=["weather", "search"]'),
    )


def test_expired(site, issuer, wttr, rng):
    """An expired token gets 401."""
    next_step = "compare the claim exp with the time; JWTVerifier does it for you"
    for minutes, scope in ((6, "weather"), (rng.randint(20, 5000), "search")):  # Clocks may differ by five.
        response = weather(site, issuer.token(AUDIENCE, scope, seconds=-60 * minutes))
        expect_refused(response.given(f"a token that expired {minutes} minutes ago"), wttr, next_step)


def test_wrong_audience(site, issuer, wttr, rng):
    """A token that was made for another server gets 401."""
    other = f"https://{coined(rng)}.example/mcp"
    near = [
        f"{AUDIENCE}-admin",
        f"{AUDIENCE}/admin",
        PUBLIC_URL,
        f"{PUBLIC_URL}/other",
        AUDIENCE.replace("https", "http"),
    ]
    for audience in (other, *near, f"{site.url}/mcp", issuer.url, [other, near[0]], [], None):
        response = weather(site, issuer.token(audience, "weather", azp=AUDIENCE))
        response.given(f"a token whose aud is {show(audience)}")
        expect_refused(
            response,
            wttr,
            tagged("any_audience", 'give JWTVerifier audience=f"{PUBLIC_URL}/mcp"; without it, any audience passes'),
        )
    response = site.request("tools/list", headers=bearer(issuer.token([other, AUDIENCE], "weather")))
    response.given("a token for two audiences, this server among them").expect_status(200, "aud may be a list")


def test_not_from_the_issuer(site, issuer, wttr, rng):
    """A token that was altered, is unsigned or names another issuer gets 401."""
    good = issuer.token(AUDIENCE, "weather")
    site.request("tools/list", headers=bearer(good)).expect_status(200, SETTINGS)
    head, claims, signature = good.split(".")
    more = json.loads(base64.urlsafe_b64decode(claims + "==")) | {"scope": "weather search"}
    other_signature = issuer.token(AUDIENCE, "nothing").rpartition(".")[2]
    for token, what in (
        (f"{head}.{claims}.{other_signature}", "a token whose claims were changed after it was signed"),
        (f"{encoded({'alg': 'none'})}.{claims}.", "a token with no signature"),
        (f"{head}.{encoded(more)}.{signature}", "a token that had worked, with a scope added"),
        (f"{head}.{claims}.", "a token that had worked, with its signature cut off"),
        (f"{encoded({'alg': 'RS256', 'kid': 'other'})}.{claims}.{signature}", "a token that names an unknown key"),
        (f"{encoded({'alg': 'HS256'})}.{claims}.{signature[:43]}", "a token that names another algorithm"),
        ("a.b.c", "three letters in place of a token"),
        (coined(rng), "a word in place of a token"),
    ):
        next_step = tagged(
            "signature_is_not_checked",
            "verify the signature with the issuer's keys before you believe a claim; JWTVerifier does",
        )
        expect_refused(weather(site, token).given(what), wttr, next_step)
    next_step = tagged("any_issuer", "give JWTVerifier issuer=ISSUER: one key may sign for many issuers")
    for name in (f"{issuer.url}/{coined(rng)}", issuer.url[:-1], PUBLIC_URL, None):
        response = weather(site, issuer.token(AUDIENCE, "weather", iss=name))
        expect_refused(response.given(f"a token whose iss is {show(name)}"), wttr, next_step)


def test_missing_scope(site, issuer, wttr):
    """A token without the scope weather gets 403 and insufficient_scope."""
    next_step = tagged(
        "missing_scope_is_401",
        'give required_scopes=["weather"] to the RemoteAuthProvider, and not to the verifier, which answers 401',
    )
    calls = [
        (scope, "get_weather", {"city": "Oslo"})
        for scope in ("search", "weatherman", "", "Weather", "weather:read", "*")
    ]
    for scope, tool, arguments in (*calls, ("search", "web_search", {"query": "a"}), ("search", "recent_cities", {})):
        response = site.call(tool, arguments, bearer(issuer.token(AUDIENCE, scope, **NOT_SCOPES)))
        response.given(f"a good token whose only scope is {show(scope)}")
        expect_refused(response, wttr, next_step, 403)
        challenge = response.headers.get("WWW-Authenticate", "")
        received = f"WWW-Authenticate: {challenge or '(missing)'}"
        response.expect("insufficient_scope" in challenge, 'error="insufficient_scope" in it', next_step, received)
    response = site.request("tools/list", headers=bearer(issuer.token(AUDIENCE, "search")))
    expect_refused(response.given('a good token whose only scope is "search"'), wttr, next_step, 403)


@check(weight=2)
def test_search_scope(site, issuer, serper, rng):
    """web_search runs only for a token that also has the scope search."""
    query = coined(rng)
    title = serper.plant(rng, query)["organic"][0]["title"]
    next_step = tagged("anyone_may_search", 'write @mcp.tool(auth=require_scopes("search")) above web_search')
    for scope in (
        "weather",
        "weather search",
        "weather research search:read Search admin *",
        "search profile weather",
        "weather",
    ):
        serper.forget_requests()
        response = site.call("web_search", {"query": query}, bearer(issuer.token(AUDIENCE, scope, **NOT_SCOPES)))
        response.given(f"a token whose scope is {show(scope)}")
        if "search" in scope.split():
            call = response.as_call(next_step)
            call.expect_success(next_step)
            call.expect(
                call.holds(title), f"the titles that were found, such as {show(title)}", "leave its body as it was"
            )
            continue
        response.expect(not serper.requests, "a refusal, and no search", next_step, "the search service was asked")
        refused = (
            response.status == 403 or "error" in response.json or as_object(response.json.get("result")).get("isError")
        )
        response.expect(refused, "a tool error, or HTTP 403", next_step)
    message = {"id": 2, "method": "tools/call", "params": {"name": "web_search", "arguments": {"query": query}}}
    response = site.post(message, {"MCP-Protocol-Version": LEGACY} | bearer(issuer.token(AUDIENCE, "weather")))
    response.given('a legacy host, with a token whose scope is "weather"')
    response.expect(not serper.requests, "a refusal, and no search", next_step, "the search service was asked")


@check(weight=2)
def test_own_history(site, issuer, wttr, rng):
    """recent_cities gives each user their own cities, whichever token or host they come with."""
    name, places = coined(rng).lower(), list(dict.fromkeys(wttr.plant(rng).name for _ in range(26)))
    cities = {f"staff|{name}": places, f"staff|{name.title()}": places[:0:-1], f"guest|{name}": []}
    token_for = cache(issuer.token)
    for turn in range(len(places)):
        for user, asked in cities.items():
            for city in asked[turn : turn + 1]:
                scope, host = ("weather", "a-host") if turn % 2 == 0 else ("search weather", "another-host")
                token = token_for(AUDIENCE, scope, user, client_id=host, **NAMESAKE)
                weather(site, token, city).as_call(SETTINGS).expect_success()
    for user, asked in [*cities.items(), (f"staff|{name}", places)]:
        response = site.call(
            "recent_cities", {}, bearer(issuer.token(AUDIENCE, "weather", user, client_id="other", **NAMESAKE))
        )
        call = response.given(f"a new token for {user}, one of three users, who had asked about {show(asked)}").as_call(
            SETTINGS
        )
        next_step = 'keep one list for each user, under get_access_token().claims["sub"]'
        data = call.expect_success(next_step)
        if not data:
            store = "store a new user's list, as setdefault(user, []) does and get(user, []) does not"
            next_step = joined(next_step, tagged("list_is_never_stored", store))
        elif isinstance(data, list) and len(data) < len(asked):
            next_step = joined(next_step, tagged("forgets_cities", "keep them all, however much other users ask"))
        call.expect((data or []) == asked, show(asked), next_step)
