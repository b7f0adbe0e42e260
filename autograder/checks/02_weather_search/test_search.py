"""search: web_search in front of Serper."""

from mcplings.checking import check, common, show
from visible import test_search as visible

FIELDS = ("query", "results", "knowledge_graph")

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
key = visible.key
server = visible.server


def search(server, rng, serper, next_step, edit=lambda page: None, **planted):
    """Plant a page under a new query, search for it, and give the call, its data and the page."""
    query = f'café "{rng.randbytes(4).hex()}" & more'
    page = serper.plant(rng, query, **planted)
    edit(page)
    call = server.call("web_search", query=query)
    return call, call.expect_object(*FIELDS, next_step=next_step), page


def expect_hits(call, results, hits, next_step):
    """The hits are there in order. Where a hit has no snippet, any stand-in for one will do."""
    wanted = [{name: hit[name] for name in ("title", "link", "snippet") if name in hit} for hit in hits]
    right = isinstance(results, list) and len(results) == len(wanted)
    right = right and all(
        isinstance(got, dict) and hit.items() <= got.items() for got, hit in zip(results, wanted, strict=True)
    )
    call.expect(right, f"results: {show(wanted)}", next_step, f"results: {show(results)}")


test_request = visible.test_request


@check(gate=True, weight=3)
def test_results(server, serper, rng):
    """It returns the query, and each hit's title, link and snippet."""
    advice = 'build each result from an item of the reply\'s "organic" list'
    call, found, page = search(server, rng, serper, advice)
    query = next(iter(serper.pages))
    call.expect(found["query"] == query, f"query: {show(query)}", "return the query as it was given")
    expect_hits(call, found["results"], page["organic"], advice)


def test_at_most_five(server, serper, rng):
    """It keeps the first five hits when the service sends more."""
    advice = "cut the list with [:5], since num is only a wish"
    call, found, page = search(server, rng, serper, advice, hits=rng.randint(6, 9))
    expect_hits(call, found["results"], page["organic"][:5], advice)


def test_hit_without_snippet(server, serper, rng):
    """A hit with no snippet is kept."""
    advice = 'read it with hit.get("snippet", "")'
    call, found, page = search(server, rng, serper, advice, lambda page: page["organic"][1].pop("snippet"))
    expect_hits(call, found["results"], page["organic"], advice)


def test_no_hits(server, serper, rng):
    """No hits is an empty list, not an error."""
    advice = 'read them with page.get("organic", []); finding nothing is a good answer'
    for edit in (lambda page: None, lambda page: page.pop("organic")):
        call, found, _ = search(server, rng, serper, advice, edit, hits=0)
        expect_hits(call, found["results"], [], advice)


def test_knowledge_graph(server, serper, rng):
    """knowledge_graph is the graph's description, or null if there is none."""
    advice = 'read it with page.get("knowledgeGraph", {}).get("description")'
    for edit in (
        lambda page: None,
        lambda page: page.pop("knowledgeGraph"),
        lambda page: page["knowledgeGraph"].pop("description"),
    ):
        call, found, page = search(server, rng, serper, advice, edit)
        wanted, got = page.get("knowledgeGraph", {}).get("description"), found["knowledge_graph"]
        call.expect(got == wanted, f"knowledge_graph: {show(wanted)}", advice, f"knowledge_graph: {show(got)}")


@check(weight=2)
def test_failures(server, serper, rng, key):
    """A refused key or a failing service is an error that does not reveal the key."""
    advice = "if the status is not 200, raise ToolError; an error's body is JSON too, but has no hits"
    for status in (403, 400, 500):
        with serper.failing(status):
            call = server.call("web_search", query="python").given(f"the search service answered {status}")
        call.expect_error(advice, without=[key])
    with serper.answering(serper.hang_up):
        call = server.call("web_search", query="python").given("the service dropped the connection")
    call.expect_error("in the except block, raise ToolError in place of returning", without=[key])
    search(server, rng, serper, "keep nothing from a failed call: the service has recovered")


test_stdout_is_clean = common.stdout_is_clean
