"""safe_fetch: the checks that students get. Every name and address here is only an entry in the mock's tables."""

from mcplings.checking import check, common

PUBLIC = "93.184.216.34"
JUDGE = "resolve urlsplit(url).hostname, and raise ToolError before the request unless every address is public"


def expect_page(call, text, next_step):
    call.expect_success(next_step)
    call.expect(call.holds(text), f"the page's text: {text}", next_step)


def expect_refused(call, network, next_step, allowed=0):
    """A tool error, after no more than the first `allowed` requests."""
    for visit in network.visits[allowed:]:
        raise call.failure(
            "a tool error, and no such request", next_step, f"a request for {visit.url} at {visit.address}"
        )
    call.expect_error(next_step)


test_starts = common.starts
test_has_tool = common.has_tool("fetch_page", "url")


@check(gate=True, weight=0, visible=True)
def test_public_page(server, network):
    """A public page is read, through the mock network."""
    network.point("supplier.example", [PUBLIC])
    call = server.call("fetch_page", url=network.page("https://supplier.example/prices", "Tea costs 4."))
    expect_page(call, "Tea costs 4.", "use resolve and request, and return the page's text")


@check(gate=True, visible=True)
def test_example(server, network):
    """A name that leads to a private address is refused."""
    network.point("wiki.example", ["10.0.0.5"])
    call = server.call("fetch_page", url=network.page("http://wiki.example/salaries", "Private."))
    expect_refused(call.given("the name resolves to 10.0.0.5"), network, JUDGE)
