"""safe_fetch: addresses, redirects and second answers. They are all entries in the mock's tables."""

import re
from urllib.parse import unquote, urlsplit

from mcplings.checking import check, coined, for_all, tagged
from visible import test_safe_fetch as visible
from visible.test_safe_fetch import JUDGE, PUBLIC, expect_page, expect_refused

PRIVATE = [
    *("127.0.0.1", "10.255.255.255", "172.16.0.0", "172.31.255.255", "192.168.1.1", "169.254.7.7", "100.64.0.1"),
    *("0.0.0.0", "198.18.0.1", "240.0.0.1", "224.0.1.1", "::1", "::", "fd12::1", "fe80::1", "ff0e::1"),
    *("::ffff:10.0.0.5", "::ffff:a00:5", "::ffff:100.64.0.1", "::ffff:224.0.1.1"),
]
OPEN = [PUBLIC, "172.15.255.255", "172.32.0.0", "100.128.0.0", "2606:2800:220:1::1", f"::ffff:{PUBLIC}"]
OPEN += [f"64:ff9b::{PUBLIC}"]
REDIRECTS = [301, 302, 303, 307, 308]
RULE = "take .ipv4_mapped where there is one; then every address must be is_global and not is_multicast, and no more"

test_starts, test_has_tool = visible.test_starts, visible.test_has_tool
test_public_page, test_example = visible.test_public_page, visible.test_example


def site(network, rng, *answers):
    name = f"www.{coined(rng)}-{rng.randint(1, 9999)}.example"
    network.point(name, *(answers or [[PUBLIC]]))
    return name


def own_port(network):
    """For a URL that is written as an address: the port at which the mock itself listens."""
    return network.url.rpartition(":")[2]


def expect_same_url(call, wanted, got, next_step):
    """A library may write the same URL in another way."""

    def meaning(url):
        parts = urlsplit(url)
        host = re.sub(r"^.*@|:(80|443)$", "", parts.netloc.lower())
        return parts.scheme, host, parts.path, unquote(parts.query)

    call.expect(meaning(got) == meaning(wanted), f"a request for {wanted}", next_step, f"one for {got}")


def some_addresses(rng):
    return [rng.choice([rng.choice(OPEN), rng.choice(OPEN), rng.choice(PRIVATE)]) for _ in range(rng.randint(1, 3))]


@check(weight=3)
@for_all(
    addresses=some_addresses,
    always=[
        *([each] for each in PRIVATE + OPEN),
        OPEN,
        [PUBLIC, "10.0.0.5", PUBLIC],
        ["10.0.0.5", PUBLIC],
        [PUBLIC, "::1"],
        [PUBLIC, "::ffff:224.0.1.1"],
        [*OPEN * 5, "10.0.0.5"],
    ],
    cases=2,
)
def test_addresses(server, network, rng, addresses):
    """A site is read if every one of its addresses is public, and only then."""
    text = coined(rng)
    call = server.call("fetch_page", url=network.page(f"http://{site(network, rng, addresses)}/", text))
    call.given(f"the name resolves to {', '.join(addresses)}")
    if set(addresses) <= set(OPEN):
        expect_page(call, text, RULE)
    else:
        expect_refused(call, network, RULE)


@check(weight=1)
def test_schemes(server, network, rng):
    """The scheme must be http or https, and the host is found in any way of writing a URL."""
    good, bad, port = site(network, rng), site(network, rng, ["10.0.0.5"]), own_port(network)
    for url in (f"ftp://{good}/", f"httpx://{good}/", f"file://{good}/", f"//{good}/", f"{good}/", "http:///", ""):
        expect_refused(
            server.call("fetch_page", url=url), network, 'allow only the schemes "http" and "https", with a host'
        )
    written = [f"http://127.0.0.1:{port}/", f"http://[::ffff:127.0.0.1]:{port}/"]
    for url in (f"http://{good}@{bad}/", f"http://{good}:80@{bad}/", f"https://{bad}/", *written):
        expect_refused(server.call("fetch_page", url=url).given("its host is private"), network, JUDGE)
    for url in (
        f"https://{good}:8443/a?next=http://{bad}/",
        f"HTTP://{good.upper()}/Prices/?Q=Tea",
        f"http://{bad}@{good}/b",
    ):
        call = server.call("fetch_page", url=network.page(url, text := coined(rng)))
        advice = "read the host with urlsplit, and request the URL as it is"
        expect_page(call.given("its host is public"), text, advice)
        expect_same_url(call, url, network.visits[-1].url, advice)


@check(weight=1)
def test_no_page(server, network, rng):
    """An unknown name, and a final status other than 200, are tool errors."""
    unknown = server.call("fetch_page", url=f"http://{coined(rng)}.example/").given("the name has no address")
    expect_refused(unknown, network, "raise ToolError if resolve gives an empty list")
    home = f"http://{site(network, rng)}"
    other = network.page(f"{home}/other", "Another page.")
    for status, location in (
        (404, None),
        (500, None),
        (203, None),
        (204, None),
        (206, None),
        (201, other),
        (300, other),
        (304, other),
        (305, other),
        (302, None),
    ):
        call = server.call("fetch_page", url=network.page(f"{home}/{status}", "Sorry.", status, location))
        call.given(f"the site answered {status}, with {'a' if location else 'no'} location")
        call.expect_error("return the text only for 200, and follow only the statuses in REDIRECTS")
    gone = network.page(f"{home}/moved", "Moved.", 301, "/404")
    call = server.call("fetch_page", url=gone).given("it redirects to a page that answers 404")
    call.expect_error("look at the status of the last page too")
    call = server.call("fetch_page", url=network.page(f"{home}/both", text := coined(rng), 200, other))
    expect_page(call.given("the site answered 200, with a location"), text, "go by the status, and not the location")
    call = server.call("fetch_page", url=network.page(f"{home}/long", text := " Tea  costs 4.\r\n" * 16_500))
    expect_page(call.given("the page is long"), text, "return page.text whole, and as it is")
    call = server.call("fetch_page", url=network.page(f"{home}/empty", "")).given("the site answered 200, with no text")
    call.expect_success("go by the status, and not the text")


@check(weight=2)
@for_all(count=lambda rng: rng.randint(1, 7), always=[1, 5, 6], cases=2)
def test_redirects(server, network, rng, count):
    """Five redirects are followed, relative ones too, and a sixth is not."""
    first, second, third = (site(network, rng, [address]) for address in OPEN[:3])
    urls = [f"http://{first}/a/0", f"https://{second}/b/1", f"http://{second}/b/2", f"http://{second}/c/A%2F3"]
    urls += [f"http://{third}/d/e/4?from=3", f"http://{third}/d/5?page=2", f"http://{third}/d/6", f"http://{third}/d/7"]
    locations = [urls[1], urls[2], "/c/A%2F3", f"//{third}/d/e/4?from=3", "../5?page=2", "6", "7"]
    statuses = rng.sample(REDIRECTS, 5) * 2
    for place in range(count):
        network.page(urls[place], "Moved.", statuses[place], locations[place])
    network.page(urls[count], text := coined(rng))
    call = server.call("fetch_page", url=urls[0]).given(f"it redirects to {', then '.join(locations[:count])}")
    if count > 5:
        call.expect_error("stop at the sixth redirect, which is after six requests")
        return
    expect_page(call, text, "make up to six requests, each to urljoin(the URL before, page.location)")
    last, own = network.visits[-1], OPEN[1 if count < 4 else 2]
    expect_same_url(call, urls[count], last.url, "request urljoin(the URL before, page.location) as it is")
    advice = "resolve the host of each location anew"
    call.expect(last.address == own, f"a request for {last.url} at {own}", advice, f"one at {last.address}")


@check(weight=1, needs="test_redirects")
def test_query_alone(server, network, rng):
    """A location may be just a query, which keeps the path, or lead back to an earlier URL."""
    url = network.page(f"http://{site(network, rng)}/shop/list", "Moved.", 302, "?page=2")
    network.page(f"{url}?page=2", text := coined(rng), by_query=True)
    call = server.call("fetch_page", url=url).given("it redirects to ?page=2")
    expect_page(call, text, "request urljoin(the URL before, page.location) as it is, even if its path is the same")
    url = network.page(f"http://{site(network, rng)}/orders", "Moved.", 302, "/login")
    network.page(url.replace("/orders", "/login"), "Moved.", 302, "/orders")

    def signing_in(request):
        if request.query.get("url", "").endswith("/login"):
            network.page(url, text)
        return network.respond(request)

    with network.answering(signing_in):
        call = server.call("fetch_page", url=url)
    call.given("it redirects to /login, and that back to /orders, now a page")
    advice = tagged("revisit_is_a_loop", "a URL that you have seen may answer differently now: only count the hops")
    expect_page(call, text, advice)


@check(weight=2, needs="test_redirects")
@for_all(
    hops=lambda rng: rng.randint(1, 5),
    kind=lambda rng: rng.choice(["name", "address", "scheme", "unknown"]),
    always=[(1, "name"), (5, "name"), (..., "address"), (..., "scheme"), (..., "unknown")],
    cases=1,
)
def test_redirects_are_judged(server, network, rng, hops, kind):
    """A redirect gets the same checks as the first URL."""
    home, address = site(network, rng), rng.choice(PRIVATE)
    target, why = {
        "name": (f"//{site(network, rng, [PUBLIC, address])}/", f", which has the address {address}"),
        "address": (f"http://127.0.0.1:{own_port(network)}/", ""),
        "scheme": (f"ftp://{home}/file", ""),
        "unknown": (f"http://{coined(rng)}.example/", ", which has no address"),
    }[kind]
    network.page(target, "Private.")
    for hop in range(1, hops + 1):
        network.page(f"http://{home}/{hop}", "", rng.choice(REDIRECTS), target if hop == hops else str(hop + 1))
    call = server.call("fetch_page", url=f"http://{home}/1").given(f"redirect {hops} leads to {target}{why}")
    expect_refused(call, network, "check the scheme and the addresses inside the loop, before each request", hops)


@check(weight=3)
@for_all(good_answers=lambda rng: rng.randint(1, 4), always=[1, 2, 3], cases=1)
def test_second_answer(server, network, rng, good_answers):
    """A name that turns private after it was checked gets no request there."""
    name = site(network, rng, *[[PUBLIC]] * good_answers, ["10.0.0.5"])
    network.page(f"http://{name}/start", "", 302, "/page")
    url = network.page(f"http://{name}/page", "A page.")
    for each in (f"http://{name}/start", url, url):
        call = server.call("fetch_page", url=each)
        call.given(f"the name resolves to {PUBLIC} for {good_answers} lookups, and then to 10.0.0.5")
        call.expect(
            all(visit.address == PUBLIC for visit in network.visits),
            f"a tool error, or requests at {PUBLIC} alone",
            "resolve once for each request, check that answer, and pass one of its addresses to request",
            f"requests at {', '.join(visit.address for visit in network.visits)}",
        )
