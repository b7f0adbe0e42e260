"""sampling: a search that the host's model sums up, with every kind of host."""

import re
from urllib.parse import urlsplit

from mcplings.checking import as_objects, check, coined, common, for_all, show, tagged, texts
from visible import test_sampling as visible
from visible.test_sampling import SAMPLE, TOOL, Host, expect_outcome

MAX_TOKENS = 300
LEGACY = tagged(
    "rounds_for_everyone",
    "if ctx.request_context.protocol_version < MODERN, await ctx.session.send_request(request, …)",
)

host = visible.host
server = visible.server


def as_results(hits):
    return [{key: hit.get(key, "") for key in ("title", "link", "snippet")} for hit in hits]


def planted(serper, rng, count=None, query=None):
    """The first hit is long and odd. The others repeat a link or a title, or lack a snippet or a title."""
    query = query or f"{coined(rng).title()} {'and so on ' * 60}{coined(rng)}"
    hits = serper.plant(rng, query, hits=rng.randint(2, 5) if count is None else count)["organic"]
    for hit in hits[:1]:
        hit["title"] += " " + " ".join(coined(rng) for _ in range(15))
        hit["snippet"] += ' | {0} <b> &amp; "é東" 5%\n' + " ".join(
            f"{'and so on ' * 100}{coined(rng)}" for _ in range(20)
        )
    for hit in hits[1:2]:
        hit["link"] = hits[0]["link"]
    for hit in hits[2:3]:
        del hit["snippet"]
    for hit in hits[3:4]:
        hit["title"] = ""
    for hit in hits[4:5]:
        hit["title"] = hits[1]["title"]
    return query, as_results(hits)


def words_of(*strings):
    """Those that stay the same however a text is quoted."""
    return re.findall("[A-Za-z]{4,}", " ".join(strings))


def expect_careful(call, params, hits):
    limit = params.get("maxTokens")
    advice = f"pass max_tokens={MAX_TOKENS}: it is the host that pays"
    call.expect(type(limit) is int and 0 < limit <= MAX_TOKENS, "1 to 300 tokens", advice, f"maxTokens {show(limit)}")
    system = str(params.get("systemPrompt"))
    starts = [text[:20] for hit in hits for text in (hit["title"], hit["snippet"].partition(" |")[0]) if text]
    call.expect(
        not any(text in system for text in (*starts, *(urlsplit(hit["link"]).hostname for hit in hits))),
        received=f"the system prompt {show(system)}",
        expected="only your own words there",
        next_step=tagged(
            "hits_give_the_orders", "put the hits in a message: a model gives the system prompt the most weight"
        ),
    )


def expect_one_search(call, serper, next_step):
    call.expect(len(serper.requests) == 1, "one search", next_step, f"{len(serper.requests)} searches")


def expect_request(call, server, query, hits):
    asked = server.session.asked
    call.expect(len(asked) == 1, "one request to the model", "ask once, about all the hits", f"{len(asked)} requests")
    params = asked[0]["params"]
    said = show([message.get("content") for message in as_objects(params.get("messages"))])
    for text in (query, *words_of(*(hit[key] for hit in hits for key in ("title", "snippet")))):
        advice = tagged(
            "only_the_titles", "put the query, and each hit's whole title and snippet, into the text of a message"
        )
        call.expect(text in said, f"messages that hold {show(text)}", advice, f"a request with the messages {said}")
    return params


test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_summary = visible.test_summary


WORDS = [" Two\n\nlines. \n", "", "null", lambda rng: texts.of_length(rng, 20_000)]
STOPS = {1: "endTurn", 2: "stopSequence", 4: "end_turn", 5: "stop"}
"""Why the model stopped, by the number of hits."""


@check(gate=True, weight=2)
def test_any_search(server, host, serper, rng):
    """The model is shown the query and the hits, and the result has the hits and its words."""
    query = coined(rng)
    hits = as_results(serper.plant(rng, query, hits=2)["organic"])
    host.words = f"All about {coined(rng)}."
    call = server.call(TOOL, query=query)
    expect_outcome(call, hits, host.words, "return what search gave as results, and the answer's text as summary")
    expect_request(call, server, query, hits)


@for_all(
    count=lambda rng: rng.randint(1, 5), words=texts.awkward, always=zip((5, 1, 2, 3), WORDS, strict=True), cases=1
)
def test_any_reply(server, host, serper, rng, count, words):
    """That holds for any number of hits, and for any text from the model."""
    query, hits = planted(serper, rng, count)
    host.words, host.stop = words, {"stopReason": STOPS[count]} if count in STOPS else {}
    server.session.asked.clear()
    call = server.call(TOOL, query=query).given(
        f"the search had {count} hits, and the model's reply had {show(host.stop)}"
    )
    advice = "ask whatever search gave, and return that as results, with the answer's text, just as it is, as summary"
    expect_outcome(call, hits, words, advice)
    expect_request(call, server, query, hits)


def test_careful_request(server, serper, rng):
    """The request allows at most 300 tokens, and has no hit in its system prompt."""
    for count in (1, 5):
        query, hits = planted(serper, rng, count)
        server.session.asked.clear()
        call = server.call(TOOL, query=query)
        expect_careful(call, expect_request(call, server, query, hits), hits)


@check(weight=2)
def test_one_search(server, serper, rng):
    """One call makes one search."""
    advice = tagged(
        "searches_in_each_round",
        "each round runs the tool from the top: deal with round two first, and carry the hits in request_state",
    )
    query = None
    for count in (3, 0, 2):
        again = "; an earlier call had the same query" if query else ""
        query, _ = planted(serper, rng, count, query)
        serper.forget_requests()
        call = server.call(TOOL, query=query).given(f"the search had {count} hits{again}")
        expect_one_search(call, serper, advice if serper.requests else "keep no hits from one call to the next")


def test_calls_overlap(server, host, serper, rng):
    """A call keeps its own hits when others come between its rounds."""
    host.words, host.stop, begun = coined(rng), {"stopReason": "endTurn"}, []
    same = coined(rng)
    for wanted in (same, None, same, None):
        query, hits = planted(serper, rng, query=wanted)
        pending = server.begin(TOOL, {"query": query})
        server.wait_until(lambda pending=pending: pending.done)
        begun.append((pending, hits))
    for pending, hits in begun:
        call = pending.result().given("four calls, two with the same query, made round one before any made round two")
        expect_outcome(
            call,
            hits,
            host.words,
            tagged("hits_in_a_global", "a global is shared by all calls: carry the hits in request_state"),
        )
    call.expect(
        len(serper.requests) == 4,
        "four searches",
        "carry the hits in request_state",
        f"{len(serper.requests)} searches",
    )


def test_not_text(server, host, serper, rng):
    """An answer that is not text gives no summary."""
    host.words = None
    for kind in ("audio/wav", "image/png"):
        host.other = {"type": kind.partition("/")[0], "mimeType": kind, "data": "QUJD"}
        query, hits = planted(serper, rng)
        server.session.asked.clear()
        call = server.call(TOOL, query=query).given(f"the host answered with {kind}")
        expect_outcome(call, hits, None, "ask isinstance(answer.content, T.TextContent) before you read its text")
        asked = len(server.session.asked)
        call.expect(asked == 1, "one request to the model", "do not ask again: give no summary", f"{asked} requests")


@check(weight=2, background=True)
def test_legacy_host(answer, host, serper, rng):
    """A legacy host is asked in the middle of the call."""
    server = answer.serve(host.handlers, "legacy")
    for words in (f" {coined(rng)}\n", "", None):
        host.words, host.stop = words, {"stopReason": "stopSequence" if words else "endTurn"}
        query, hits = planted(serper, rng)
        server.session.asked.clear()
        serper.forget_requests()
        call = server.call(TOOL, query=query).given(f"the host was a legacy one, and its reply had {show(host.stop)}")
        if host.words is None:
            call.given("it answered with an image")
        expect_outcome(call, hits, host.words, LEGACY if host.words else "see that the answer is text, from any host")
        expect_careful(call, expect_request(call, server, query, hits), hits)
        expect_one_search(call, serper, "search once, whichever kind of host it is")


@check(needs="test_legacy_host", background=True)
def test_legacy_host_refuses(answer, host, serper, rng):
    """If a legacy host refuses, the hits are still returned, and the next call asks again."""
    server = answer.serve(dict(host.handlers), "legacy")
    server.session.handlers.clear()  # It has declared sampling, and will now answer with an error.
    query, hits = planted(serper, rng)
    call = server.call(TOOL, query=query).given("a legacy host answered the request with an error")
    expect_outcome(call, hits, None, "catch MCPError around the request, and return the hits with no summary")
    expect_one_search(call, serper, "return the hits that you have already")
    server.session.handlers |= host.handlers
    host.words = coined(rng)
    call = server.call(TOOL, query=query).given("the host had refused an earlier request")
    expect_outcome(call, hits, host.words, "a refusal counts for its own call only")


@check(weight=2, background=True)
def test_host_without_sampling(answer, serper, rng):
    """A host that has no sampling is not asked, and still gets the hits."""
    advice = tagged(
        "asks_every_host", "if ctx.session.client_capabilities.sampling is None, return the hits with no summary"
    )
    for era in ("modern", "legacy"):
        server = answer.serve({"roots/list": lambda _: {"roots": []}}, era)
        server.session.handlers |= Host().handlers if era == "legacy" else {}  # Undeclared, but it notes a request.
        query, hits = planted(serper, rng)
        serper.forget_requests()
        call = server.call(TOOL, query=query).given(f"the host was a {era} one that did not declare sampling")
        call.expect(not server.session.asked, "no request to the host", advice, SAMPLE)
        expect_outcome(call, hits, None, advice)
        expect_one_search(call, serper, "return the hits that you have already")


test_stdout_is_clean = common.stdout_is_clean
