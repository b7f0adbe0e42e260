"""search: web_search in front of Serper."""

from fallbacks import expect_no_fallback
from leaks import call_garbled, call_quoted
from mcplings.checking import (
    Reply,
    as_object,
    check,
    common,
    faults,
    for_all,
    lists_of,
    one_of,
    show,
    texts,
    urls,
)
from visible import test_search as visible

FIELDS = ("query", "results", "knowledge_graph")
FROM_ORGANIC = 'build each result from an item of the reply\'s "organic" list'
ELSEWHERE = {"title": "Elsewhere", "link": "https://elsewhere.example/", "snippet": "Not an organic hit."}
OTHER_SECTIONS = {
    "searchParameters": {"q": "a corrected query"},
    "answerBox": ELSEWHERE | {"answer": "42", "description": "Not the graph's."},
    "topStories": [ELSEWHERE],
    "peopleAlsoAsk": [ELSEWHERE | {"question": "Why?"}],
    "relatedSearches": [{"query": "more"}],
}

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
key = visible.key
server = visible.server


def search(server, rng, serper, next_step, hits, graph=None, query="python", sections=OTHER_SECTIONS):
    """Plant a page under a new query, search for it, and give the call and its data. None leaves a key out."""
    query = f"{query} {texts.word(rng, 6)}" + " " * query.startswith(" ")
    organic = hits and [hit | {"position": position} for position, hit in enumerate(hits, 1)]
    page = {"organic": organic, "knowledgeGraph": graph, **sections}
    serper.pages[query] = {key: value for key, value in page.items() if value is not None}
    call = server.call("web_search", query=query)
    found = call.expect_object(*FIELDS, next_step=next_step)
    call.expect(found["query"] == query, f"query: {show(query)}", "return the query as it was given")
    return call, found


def hit(rng):
    link = f"https://{rng.choice(['docs', 'news'])}.example{urls.path(rng)}"
    return {"title": texts.awkward(rng).title(), "link": link, "snippet": texts.words(rng, 1, 40).capitalize() + "."}


def bare_hit(rng):
    return {key: value for key, value in hit(rng).items() if key != "snippet"}


def any_hit(rng):
    return rng.choice([hit, bare_hit])(rng)


def twice(rng):
    """Two hits that are the same, and one that differs only in its snippet."""
    first = hit(rng)
    return [first, first, first | {"snippet": "Another part of the page."}]


def some_bare(rng):
    """Five hits with a snippet are to be had, but they are not the first five."""
    return [hit(rng), bare_hit(rng), *(hit(rng) for _ in range(10))]


def long_text(rng):
    return texts.of_length(rng, 20_000)


def untidy(rng):
    link = "https://Docs.example/a%20b/?utm_source=x&q=1+2#Top"
    return [
        {"title": "Q&amp;A:  <b>" + "very " * 60 + "long</b>", "link": link, "snippet": f"One\n{long_text(rng)} ..."},
        hit(rng) | {"date": "2 days ago", "sitelinks": [ELSEWHERE]},
        {"title": "", "link": "http://old.example/report.PDF", "snippet": " Outer spaces "},
    ]


def graph(rng):
    return {"title": texts.word(rng), "type": "Topic", "description": texts.awkward(rng) + ". " + texts.words(rng)}


def expect_whole(call, name, got, text):
    """A long text that was cut short is reported by its length."""
    if isinstance(got, str) and len(text) > 250:
        advice = "pass the text on as the service sent it"
        call.expect(len(got) == len(text), f"a {name} of {len(text):,} characters", advice, f"{len(got):,} characters")


def expect_hits(call, results, hits, next_step):
    """The hits are there in order. Where a hit has no snippet, any stand-in for one will do."""
    wanted = [{name: hit[name] for name in ("title", "link", "snippet") if name in hit} for hit in hits]
    right = isinstance(results, list) and len(results) == len(wanted)
    right = right and all(
        isinstance(got, dict) and hit.items() <= got.items() for got, hit in zip(results, wanted, strict=True)
    )
    for got, hit in zip(results if isinstance(results, list) else [], wanted, strict=False):
        for name, text in hit.items():
            expect_whole(call, name, as_object(got).get(name), text)
    call.expect(right, f"results: {show(wanted)}", next_step, f"results: {show(results)}")


test_request = visible.test_request


def plain_hit(rng):
    name = texts.word(rng, 8, 10)
    return {"title": name.title(), "link": f"https://{name}.example/", "snippet": f"All about {name}."}


@check(gate=True, weight=2)
def test_results(server, serper, rng):
    """It returns the query, and each hit's title, link and snippet."""
    hits = [plain_hit(rng) for _ in range(3)]
    call, found = search(server, rng, serper, FROM_ORGANIC, hits, {"description": "A topic."}, sections={})
    expect_hits(call, found["results"], hits, FROM_ORGANIC)


@for_all(
    query=texts.awkward,
    hits=lists_of(hit, 1, 5),
    always=[(" Two  Words", untidy), (texts.with_each(), lists_of(hit, 5, 5)), ("many words " * 90, twice)],
    cases=1,
)
def test_nothing_is_tidied(server, serper, rng, query, hits):
    """The query and the hits are passed on as they are, even if long, untidy or repeated."""
    advice = f"{FROM_ORGANIC}, in its order, and change or drop nothing"
    call, found = search(server, rng, serper, advice, hits, {"description": "A topic."}, query)
    sent = [as_object(request.json).get("q") for request in serper.requests]
    call.expect(found["query"] in sent, "the query in q, as it was given", "send it unchanged", f"q: {show(sent)}")
    expect_hits(call, found["results"], hits, advice)


@for_all(hits=lists_of(hit, 6, 12), always=[lists_of(hit, 6, 6), some_bare], cases=0)
def test_at_most_five(server, serper, rng, hits):
    """It keeps the first five hits when the service sends more."""
    advice = "cut the list with [:5], since num is only a wish"
    call, found = search(server, rng, serper, advice, hits, {"description": "A topic."})
    expect_hits(call.given(f"the service sent {len(hits)} hits"), found["results"], hits[:5], advice)


@for_all(hits=lists_of(any_hit, 1, 5), always=[lambda rng: [bare_hit(rng), hit(rng), bare_hit(rng)]], cases=1)
def test_hit_without_snippet(server, serper, rng, hits):
    """A hit with no snippet is kept."""
    advice = 'read it with hit.get("snippet", "")'
    call, found = search(server, rng, serper, advice, hits, {"description": "A topic."})
    expect_hits(call, found["results"], hits, advice)
    snippets = [hit["snippet"] for hit in hits if "snippet" in hit]
    for got, planted in zip(found["results"], hits, strict=True):
        is_borrowed = "snippet" not in planted and got.get("snippet") in snippets
        call.expect(not is_borrowed, "no hit with another hit's snippet", advice)
        call.expect("snippet" in got, 'the key "snippet" in every hit', advice)


@for_all(hits=one_of([], None), always=[[], None], cases=0)
def test_no_hits(server, serper, rng, hits):
    """No hits is an empty list, not an error."""
    advice = 'read them with page.get("organic", []); finding nothing is a good answer'
    call, found = search(server, rng, serper, advice, hits, {"description": "A topic."})
    expect_hits(call, found["results"], [], advice)


@for_all(
    graph=graph,
    hits=lists_of(hit, 1, 2),
    always=[
        (None, ...),
        ({"title": "Python", "type": "Topic", "descriptionSource": "Wikipedia", "attributes": {"By": "Guido"}}, ...),
        (lambda rng: {"description": long_text(rng)}, []),
        (..., None),
        (None, []),
    ],
    cases=1,
)
def test_knowledge_graph(server, serper, rng, graph, hits):
    """knowledge_graph is the graph's description, or null if there is none."""
    advice = 'read only page.get("knowledgeGraph", {}).get("description"), whether or not there are hits'
    call, found = search(server, rng, serper, advice, hits, graph)
    wanted, got = (graph or {}).get("description"), found["knowledge_graph"]
    expect_whole(call, "description", got, wanted or "")
    call.expect(got == wanted, f"knowledge_graph: {show(wanted)}", advice, f"knowledge_graph: {show(got)}")


def expect_key_kept(server, serper, rng, key, fault):
    """The service quotes the key in its error, as JSON or as plain text."""
    words, status = f"Failed for {key}", fault.status
    as_json = fault.body == "error"
    reply = Reply.json({"message": words, "statusCode": status}, status) if as_json else Reply.text(words, status)
    call = call_quoted(server, serper, key, reply, "web_search", query=texts.word(rng, 6))
    call.expect_error("if the status is not 200, raise ToolError; an error's body may be JSON too, but has no hits")


@check(weight=2)
@for_all(
    fault=faults.failure,
    always=[
        *map(faults.Fault, (403, 401, 400, 404, 429, 500)),
        faults.Fault(503, "good"),
        *faults.DROPS,
        faults.NOT_JSON[0],
    ],
    cases=1,
)
def test_failures(server, serper, rng, key, fault):
    """A refused key or a failing service is an error that does not reveal the key."""
    if fault.body == "error" and not fault.stage:
        expect_key_kept(server, serper, rng, key, fault)
        return
    with fault.at(serper):
        call = server.call("web_search", query=texts.word(rng, 6)).given(f"the search service {fault}")
    by_status = "if the status is not 200, raise ToolError; an error's body is JSON too, but has no hits"
    by_exception = "in the except block, raise ToolError in place of returning"
    call.expect_error(by_exception if fault.status == 200 else by_status, without=[key])
    if fault in faults.DROPS:
        advice = "keep nothing from a failed call: the service has recovered"
        _, found = search(server, rng, serper, advice, [hit(rng)], graph(rng))
        if fault == faults.DROPS[0]:
            expect_no_fallback(server, serper, "web_search", {"query": found["query"]})
            call_garbled(server, serper, key, "web_search", query=texts.word(rng, 6)).expect_error(by_exception)
    else:
        expect_key_kept(server, serper, rng, key, fault)


test_stdout_is_clean = common.stdout_is_clean
