"""sampling: a search that the host's model sums up, with every kind of host."""

from mcplings.checking import as_objects, check, coined, common, show, tagged
from visible import test_sampling as visible
from visible.test_sampling import SAMPLE, TOOL, Host, expect_outcome

MAX_TOKENS = 300
LEGACY = tagged(
    "rounds_for_everyone",
    "if ctx.request_context.protocol_version < MODERN, await ctx.session.send_request(request, …)",
)

host = visible.host
server = visible.server


def planted(serper, rng):
    query = f"{coined(rng)} {coined(rng)}"
    hits = serper.plant(rng, query, hits=rng.randint(2, 5))["organic"]
    return query, [{key: hit[key] for key in ("title", "link", "snippet")} for hit in hits]


def expect_request(call, server, query, hits):
    asked = server.session.asked
    call.expect(len(asked) == 1, "one request to the model", "ask once, about all the hits", f"{len(asked)} requests")
    params = asked[0]["params"]
    said = show([message.get("content") for message in as_objects(params.get("messages"))])
    for text in (query, *(hit[key] for hit in hits for key in ("title", "snippet"))):
        advice = tagged(
            "only_the_titles", "put the query, and each hit's title and snippet, into the text of a message"
        )
        call.expect(text in said, f"messages that hold {show(text)}", advice, f"a request with the messages {said}")
    return params


test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_summary = visible.test_summary


@check(gate=True, weight=2)
def test_any_search(server, host, serper, rng):
    """The model is shown the query and the hits, and the result has the hits and its words."""
    query, hits = planted(serper, rng)
    host.words = f"All about {coined(rng)}."
    call = server.call(TOOL, query=query)
    expect_outcome(call, hits, host.words, "return what search gave as results, and the answer's text as summary")
    expect_request(call, server, query, hits)


def test_careful_request(server, serper, rng):
    """The request allows at most 300 tokens, and has no hit in its system prompt."""
    query, hits = planted(serper, rng)
    call = server.call(TOOL, query=query)
    params = expect_request(call, server, query, hits)
    limit = params.get("maxTokens")
    advice = f"pass max_tokens={MAX_TOKENS}: it is the host that pays"
    call.expect(type(limit) is int and 0 < limit <= MAX_TOKENS, "1 to 300 tokens", advice, f"maxTokens {show(limit)}")
    system = str(params.get("systemPrompt"))
    call.expect(
        not any(text in system for hit in hits for text in hit.values()),
        received=f"the system prompt {show(system)}",
        expected="only your own words there",
        next_step=tagged(
            "hits_give_the_orders", "put the hits in a message: a model gives the system prompt the most weight"
        ),
    )


@check(weight=2)
def test_one_search(server, serper, rng):
    """One call makes one search."""
    call = server.call(TOOL, query=planted(serper, rng)[0])
    advice = tagged(
        "searches_in_each_round",
        "each round runs the tool from the top: deal with round two first, and carry the hits in request_state",
    )
    call.expect(len(serper.requests) == 1, "one search", advice, f"{len(serper.requests)} searches")


def test_calls_overlap(server, host, serper, rng):
    """A call keeps its own hits when others come between its rounds."""
    host.words, begun = coined(rng), []
    for query, hits in (planted(serper, rng), planted(serper, rng)):
        pending = server.begin(TOOL, {"query": query})
        server.wait_until(lambda pending=pending: pending.done)
        begun.append((pending, hits))
    for pending, hits in begun:
        call = pending.result().given("two calls made round one before either made round two")
        expect_outcome(
            call,
            hits,
            host.words,
            tagged("hits_in_a_global", "a global is shared by all calls: carry the hits in request_state"),
        )


def test_not_text(server, host, serper, rng):
    """An answer that is not text gives no summary."""
    query, hits = planted(serper, rng)
    host.words = None
    call = server.call(TOOL, query=query).given("the host answered with an image")
    expect_outcome(call, hits, None, "ask isinstance(answer.content, T.TextContent) before you read its text")


@check(weight=2)
def test_legacy_host(answer, host, serper, rng):
    """A legacy host is asked in the middle of the call."""
    server = answer.serve(host.handlers, "legacy")
    for words in (coined(rng), None):
        host.words = words
        query, hits = planted(serper, rng)
        server.session.asked.clear()
        call = server.call(TOOL, query=query).given("the host was a legacy one")
        if host.words is None:
            call.given("it answered with an image")
        expect_outcome(call, hits, host.words, LEGACY if host.words else "see that the answer is text, from any host")
        expect_request(call, server, query, hits)


@check(needs="test_legacy_host")
def test_legacy_host_refuses(answer, host, serper, rng):
    """If a legacy host refuses, the hits are still returned."""
    server = answer.serve(host.handlers, "legacy")
    server.session.handlers.clear()  # It has declared sampling, and will now answer with an error.
    query, hits = planted(serper, rng)
    call = server.call(TOOL, query=query).given("a legacy host answered the request with an error")
    expect_outcome(call, hits, None, "catch MCPError around the request, and return the hits with no summary")


@check(weight=2)
def test_host_without_sampling(answer, serper, rng):
    """A host that has no sampling is not asked, and still gets the hits."""
    advice = tagged(
        "asks_every_host", "if ctx.session.client_capabilities.sampling is None, return the hits with no summary"
    )
    for era in ("modern", "legacy"):
        server = answer.serve(era=era)
        server.session.handlers |= Host().handlers if era == "legacy" else {}  # Undeclared, but it notes a request.
        query, hits = planted(serper, rng)
        call = server.call(TOOL, query=query).given(f"the host was a {era} one that did not declare sampling")
        call.expect(not server.session.asked, "no request to the host", advice, SAMPLE)
        expect_outcome(call, hits, None, advice)


test_stdout_is_clean = common.stdout_is_clean
