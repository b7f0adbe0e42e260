"""restrict_domains: fetch_page goes only to listed hosts, at every hop.

The URLs are only text here, under names that are reserved for examples. The backend fetches nothing.
"""

import gateways
from gateways import expect_passed, expect_refused, saw
from mcplings.checking import Result, check, common, faults, show, tagged, urls
from visible import test_restrict_domains as visible
from visible.test_restrict_domains import PARSE

HTTPS = 'require parts.scheme == "https"'
NO_USER = tagged("allows_a_user_name", 'refuse a URL with "@" in parts.netloc')
FOLLOW = 'while the result has a "location", check it, put it in arguments["url"] and await call_next again'

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def fetch(server, backend, url, redirects, statuses=(302,), last=None, once=False):
    """Call fetch_page while these URLs redirect. Gives the call, and the URLs that the backend was asked for."""
    before = len(backend.calls)

    def page(arguments):
        location = redirects.pop(arguments["url"], None) if once else redirects.get(arguments["url"])
        status = statuses[(len(backend.calls) - before - 1) % len(statuses)]
        return {"status": status, "location": location} if location else last or backend.acknowledge(arguments)

    with backend.replying("fetch_page", page):
        call = gateways.send(server, "fetch_page", {"url": url})
    return call, [one.arguments.get("url") for one in backend.calls[before:]]


@check(gate=True, weight=0)
def test_listed_hosts(server, backend, rng):
    """A page on a listed host is fetched."""
    for host in backend.hosts:
        url = f"https://{host}/{gateways.word(rng)}"
        expect_passed(server, backend, "fetch_page", {"url": url}, "allow each host in ALLOWED_HOSTS")


test_other_host = visible.test_other_host


@check(needs="test_other_host")
def test_any_spelling(server, backend, rng):
    """A listed host may be spelt in any way, and the URL goes on unchanged."""
    first, second = backend.hosts
    for url, advice in {
        f"https://{second}/{gateways.word(rng)}?by=me@other.test": "judge the host alone, and allow each listed one",
        f"https://{first.upper()}/": tagged("netloc", "use .hostname, which is in lower case, and not .netloc"),
        f"https://{first}./": 'a dot at the end names the same host: removesuffix(".")',
        f"https://{first}:443": "use .hostname, which has no port in it",
        f"HTTPS://{first}/?q={'a+' * 5000}b": "use .scheme, which is in lower case, and allow a URL of any length",
        f"https://{second.title()}.:8443/@Me/a%2Fb;c?to=http://other.test/#Top": "judge the host, and change nothing",
        f"https://{first}/a/../é//b?utm_source=&": "send the URL on as it came, and do not tidy it",
    }.items():
        expect_passed(server, backend, "fetch_page", {"url": url}, advice)


@check(weight=0, background=True)
def test_capitals_in_the_list(answer, backend):
    """ALLOWED_HOSTS may spell a host with capitals."""
    server = answer.serve(env=gateways.settings(answer, backend) | {"ALLOWED_HOSTS": "Docs.Example"})
    advice = 'ALLOWED_HOSTS was "Docs.Example": compare in lower case on both sides'
    expect_passed(server, backend, "fetch_page", {"url": "https://docs.example/"}, advice)


@check(weight=3, needs="test_other_host")
def test_lookalikes(server, backend, rng):
    """A URL that only mentions a listed host is refused."""
    expect_no_lookalikes(server, backend, rng, backend.hosts)


def expect_no_lookalikes(server, backend, rng, hosts):
    for host in hosts:
        others = (host[1:], host[:-1], f".{host}", f"www.{host}", f"{host}-a.test", host.replace(".", "%2e"))
        near = [urls.Url(f"https://{other}/", other) for other in others]
        for url in [make(rng) for make in urls.each_lookalike(host)] + near:
            expect_refused(server, backend, "fetch_page", {"url": url.text}, f"its host is {url.host}", PARSE)
    advice = 'only one dot at the end names the same host: use removesuffix("."), not rstrip(".")'
    expect_refused(server, backend, "fetch_page", {"url": f"https://{host}../"}, "its host ends in two dots", advice)


@check(weight=2, needs="test_other_host")
def test_odd_urls(server, backend):
    """Another scheme, a user name and a broken URL are refused."""
    host = backend.hosts[0]
    for url, why, advice in (
        *((f"{scheme}://{host}/", "the scheme is not https", HTTPS) for scheme in urls.OTHER_SCHEMES),
        *((url, "it has no scheme", HTTPS) for url in (f"//{host}/", f"{host}/a", "/a", "")),
        *((f"https://{user}{host}/", "it has a user name or a password", NO_USER) for user in urls.USERS),
        (f"https:{host}", "it has no host", "parts.hostname can be None"),
        (f"https://{host}@other.test/", "its host is other.test", PARSE),
        (f"https://other.test\\@{host}/", "it has a user name", NO_USER),
        ("https:///notes", "it has no host", "parts.hostname can be None"),
        (f"https://[{host}/", "it cannot be parsed", "catch urlsplit's ValueError, and raise ToolError"),
    ):
        with common.advising(advice):
            expect_refused(server, backend, "fetch_page", {"url": url}, why, advice)


def expect_followed(server, backend, start, steps):
    """Each step is a status, a location, and the URL that the location means. A URL redirects only the first time."""
    hops = [start, *(url for _, _, url in steps)]
    redirects = {url: location for url, (_, location, _) in zip(hops, steps, strict=False)}
    call, asked = fetch(server, backend, start, redirects, [status for status, _, _ in steps], once=True)
    call.given("it redirects " + ", and that ".join(f"with {status} to {location}" for status, location, _ in steps))
    advice = tagged(
        "only_absolute_locations", "a location may be relative: fetch just what urljoin(url, location) gives"
    )
    if asked == hops[: len(asked)] and not call.is_error:
        advice = tagged("some_statuses", f"whatever the status is, {FOLLOW}")
    if asked == hops[:-1] and hops[-1] in asked:
        call.given("that URL redirects only the first time, as before a sign-in")
        advice = tagged("revisit_is_a_loop", "a URL that you have seen may answer differently now: only count the hops")
    call.expect(asked == hops, f"a fetch of each in turn: {', '.join(hops)}", advice, saw(asked))
    call.expect(not call.is_error and call.holds(backend.receipt), "the last page", "return the last result")


@check(weight=1)
def test_redirects_are_followed(server, backend, rng):
    """Redirects among the listed hosts are followed, and the last result comes back."""
    one, two = (f"https://{host}" for host in backend.hosts)
    name, statuses = gateways.word(rng), iter(rng.sample(faults.REDIRECTS, 5) * 2)
    for steps in (
        {f"{two}.:8443/a/b": f"{two}.:8443/a/b", f"/{name}": f"{two}.:8443/{name}"},
        {f"//{backend.hosts[1]}/x/y/z": f"{two}/x/y/z", f"../{name}": f"{two}/x/{name}"},
        {"New/": f"{one}/from/New/", "?z=a+b%2520&a=#Top": f"{one}/from/New/?z=a+b%2520&a=#Top"},
        {"httpd?to=https://other.test/": f"{one}/from/httpd?to=https://other.test/", "here": f"{one}/from/here"},
    ):
        expect_followed(server, backend, f"{one}/from/here", [(next(statuses), *step) for step in steps.items()])
    call, _ = fetch(server, backend, f"{one}/", {f"{one}/": "/gone"}, last=Result.error(f"No page {name}"))
    call.given("it redirects to /gone, for which the backend gives a tool error")
    advice = "return a result that has no location as it is; its structured_content may be None"
    call.expect(call.is_error and name in call.text, "the backend's own error", advice)
    page = {"status": 404, "text": f"See location: {one}/{name}", "headers": {"location": "/other"}}
    call, asked = fetch(server, backend, f"{one}/", {f"{one}/": "/gone"}, last=page)
    call.given(f"it redirects to /gone, for which the backend gives {show(page)}")
    advice = 'return the last result as it is, whatever its status: only a "location" at the top is a redirect'
    call.expect(not call.is_error and call.structured == page and len(asked) == 2, "that result", advice)


@check(weight=2, needs=("test_other_host", "test_redirects_are_followed"))
def test_redirect_out(server, backend, rng):
    """A redirect to a URL that breaks a rule is refused, at any hop."""
    host = rng.choice(backend.hosts)
    advice = tagged("checks_the_first_hop", "check every hop by all the rules, before it is fetched")
    for count, location in (
        (2, "//other.test/"),
        (3, "https://other.test/"),
        (1, f"http://{host}/"),
        (1, f"https://user@{host}/"),
        (1, f"https://a.{host}/"),
        (1, f"https://[{host}/"),
    ):
        hops = [f"https://{host}/{gateways.word(rng)}" for _ in range(count)]
        redirects = dict(zip(hops, [*hops[1:], location], strict=True))
        call, asked = fetch(server, backend, hops[0], redirects, [rng.choice(faults.REDIRECTS)])
        call.given(f"its redirect number {count} is to {location}")
        call.expect(asked == hops, f"no fetch of {location}", advice, saw(asked))
        call.expect_error()


@check(weight=0)
def test_other_tools(server, backend):
    """Calls to other tools go on as they are."""
    advice = 'judge and follow only the calls whose name is "fetch_page"'
    with backend.replying("fetch", lambda _: backend.acknowledge(_) | {"status": 302, "location": "/new"}):
        expect_passed(server, backend, "fetch", {"url": "http://other.test/"}, advice)


def expect_counted_apart(server, backend):
    """Two calls at once count down, each through three redirects on a host of its own."""

    def page(arguments):
        left = int(arguments["url"][-1])
        return {"status": 302, "location": f"/{left - 1}"} if left else {"status": 200, "text": arguments["url"]}

    before = len(backend.calls)
    with backend.replying("fetch_page", page):
        with backend.holding():
            begun = {host: server.begin("fetch_page", {"url": f"https://{host}/3"}) for host in backend.hosts}
            server.wait_until(lambda: backend.calls[before + 1 :] or any(each.done for each in begun.values()))
        calls = {host: pending.result() for host, pending in begun.items()}
    advice = tagged("shared_count", "keep the URL and the count in local variables: self is shared by all calls")
    for host, call in calls.items():
        call.given("it redirects three times, and so did another call at the same time")
        call.expect(not call.is_error and call.holds(f"https://{host}/0"), "its own last page", advice)


@check(needs="test_redirects_are_followed", background=True)
def test_redirect_limit(server, backend):
    """Three redirects are followed, and a fourth is an error."""
    hops = [f"https://{backend.hosts[0]}/{number}" for number in range(5)]
    redirects, advice = (
        dict(zip(hops, hops[1:], strict=False)),
        tagged("one_hop_short", "three redirects make four fetches: count them"),
    )
    fetch(server, backend, hops[1], redirects)[0].given("it redirects three times").expect_success(advice)
    call, asked = fetch(server, backend, hops[0], redirects)
    call.given("it redirects four times").expect(asked == hops[:4], "four fetches", advice, saw(asked))
    call.expect_error("after the loop, raise ToolError")
    call, _ = fetch(server, backend, hops[0], {hops[0]: "/0"})
    call.given("it redirects to itself").expect_error("count every redirect, also one to a URL that you have seen")
    expect_counted_apart(server, backend)


test_stdout_is_clean = common.stdout_is_clean_unscored
