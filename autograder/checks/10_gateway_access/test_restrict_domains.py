"""restrict_domains: fetch_page goes only to listed hosts, at every hop.

The URLs are only text here, under names that are reserved for examples. The backend fetches nothing.
"""

import gateways
from gateways import expect_passed, expect_refused, saw
from mcplings.checking import check, common, tagged
from visible import test_restrict_domains as visible
from visible.test_restrict_domains import PARSE

FOLLOW = 'while the result has a "location", check it, put it in arguments["url"] and await call_next again'

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def fetch(server, backend, url, redirects):
    """Call fetch_page while these URLs redirect. Gives the call, and the URLs that the backend was asked for."""

    def page(arguments):
        location = redirects.get(arguments["url"])
        return {"status": 302, "location": location} if location else backend.acknowledge(arguments)

    before = len(backend.calls)
    with backend.replying("fetch_page", page):
        call = gateways.send(server, "fetch_page", {"url": url})
    return call, [one.arguments.get("url") for one in backend.calls[before:]]


@check(gate=True, weight=0)
def test_listed_hosts(server, backend, rng):
    """A page on a listed host is fetched, however the host is spelt."""
    first, second = backend.hosts
    for url, advice in {
        f"https://{second}/{gateways.word(rng)}?by=me@other.test": "judge the host alone, and allow each listed one",
        f"https://{first.upper()}/": tagged("netloc", "use .hostname, which is in lower case, and not .netloc"),
        f"https://{first}./": 'a dot at the end names the same host: removesuffix(".")',
    }.items():
        expect_passed(server, backend, "fetch_page", {"url": url}, advice)


test_other_host = visible.test_other_host


@check(weight=3, needs="test_other_host")
def test_lookalikes(server, backend, rng):
    """A URL that only mentions a listed host is refused."""
    host, other = rng.choice(backend.hosts), gateways.word(rng)
    for real, rest in ((f"{other}.test", host), (f"{host}.{other}.test", ""), (other + host, ""), (f"a.{host}", "")):
        expect_refused(server, backend, "fetch_page", {"url": f"https://{real}/{rest}"}, f"its host is {real}", PARSE)


@check(weight=2, needs="test_other_host")
def test_odd_urls(server, backend):
    """Another scheme, a user name and a broken URL are refused."""
    host = backend.hosts[0]
    for url, why, advice in (
        (f"http://{host}/", "the scheme is not https", 'require parts.scheme == "https"'),
        (f"https://{host}@other.test/", "its host is other.test", PARSE),
        (
            f"https://other.test\\@{host}/",
            "it has a user name",
            tagged("allows_a_user_name", 'refuse a URL with "@" in parts.netloc'),
        ),
        ("https:///notes", "it has no host", "parts.hostname can be None"),
        (f"https://[{host}/", "it cannot be parsed", "catch urlsplit's ValueError, and raise ToolError"),
    ):
        with common.advising(advice):
            expect_refused(server, backend, "fetch_page", {"url": url}, why, advice)


@check(weight=1)
def test_redirects_are_followed(server, backend, rng):
    """Redirects among the listed hosts are followed."""
    start, middle = (f"https://{host}/{gateways.word(rng)}" for host in backend.hosts)
    hops = [start, middle, f"https://{backend.hosts[1]}/new"]
    call, asked = fetch(server, backend, start, {start: middle, middle: "/new"})
    call.given(f"it redirects to {middle}, and that to /new")
    advice = (
        tagged("only_absolute_locations", "a location may be relative to the URL that gave it: urljoin(url, location)")
        if asked[1:]
        else FOLLOW
    )
    call.expect(asked == hops, f"a fetch of each in turn: {', '.join(hops)}", advice, saw(backend.calls))
    call.expect(not call.is_error and call.holds(backend.receipt), "the last page", "return the last result")


@check(weight=2, needs=("test_other_host", "test_redirects_are_followed"))
def test_redirect_out(server, backend, rng):
    """A redirect to a host that is not listed is refused."""
    start, middle = (f"https://{host}/{gateways.word(rng)}" for host in backend.hosts)
    call, asked = fetch(server, backend, start, {start: middle, middle: "//other.test/"})
    call.given(f"it redirects to {middle}, and that to //other.test/")
    advice = tagged("checks_the_first_hop", "check every hop before it is fetched, not only the first")
    call.expect(asked == [start, middle], "no fetch from other.test", advice, saw(asked))
    call.expect_error()


@check(needs="test_redirects_are_followed")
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


test_stdout_is_clean = common.stdout_is_clean_unscored
