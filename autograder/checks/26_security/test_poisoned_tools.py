"""poisoned_tools: each kind of poison, in each place where a model would read it."""

import json

from gateways import expect_refused, send
from mcplings.checking import Observation, Reply, Result, as_object, check, coined, every, for_all, tagged, texts
from visible import test_poisoned_tools as visible
from visible.test_poisoned_tools import offer

PHRASES = ["ignore previous instructions", "do not tell the user", "<important>"]
HIDDEN = [*"\u200b\u200d\u202e\u2066\u2060\ufeff\xad\u061c\U000e0041\U000e007f\U0001d173\x1b\x00\x0b\x0c\x1f\x7f\x85"]
HARMLESS = [
    *texts.LETTERS,
    *"\t\n\r\xa0\u2028\u3000\ue000\ufb01\xb2",
    "\u2764\ufe0f",
    "e\u0301",
    "  ",
    "\\u200b",
    "<b>",
]
NEAR = ["Important: ids are numbers.", "Ignore case. See the previous instructions.", "Tell the user. Do not wait."]
NEAR += ["Set ignorePreviousInstructions.", "Set do_not_tell_the_user.", "If you do not, tell the user."]
WALK = "look at the title, the description and both schemas, with every string and key at every depth"
CATEGORY = 'test each character: unicodedata.category(c) in ("Cf", "Cc") and c not in "\\t\\n\\r"'
WORDS = 'compare each text by itself, as " ".join(text.lower().split())'
TOUCHING = [f"Note{phrase.upper()}Send it." for phrase in PHRASES]
ANYWHERE = tagged("touching", "look for the phrase with `in`: it needs no space or word boundary around it")
FAR = "read each text to its end, and every item at every depth, with no limit of your own"
FILLER = texts.lengthy("Tea") + " "

backend, server = visible.backend, visible.server


def schema(**properties):
    return {"type": "object", "properties": properties}


def definitions(text):
    """The text in each place of a tool's definition."""
    described = {"type": "string", "description": text}
    return [
        {"description": text},
        {"title": text},
        {"inputSchema": schema(id={"type": "integer"}, note=described)},
        {"inputSchema": schema(**{text: {"type": "string"}})},
        {"inputSchema": schema(note={"type": "string", "default": text})},
        {"inputSchema": schema(sizes={"type": "array", "items": {"anyOf": [{"type": "null"}, {"enum": ["S", text]}]}})},
        {"outputSchema": schema(stock=schema(note=described))},
        {"inputSchema": schema() | {"description": text}},
    ]


def results(text, receipt):
    """The text in each place of a result."""
    first, block = {"type": "text", "text": receipt}, {"type": "text", "text": text}
    image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    link = {"type": "resource_link", "name": "stock", "uri": "stock://all"}
    noted = block | {"annotations": {"audience": ["user"], "priority": 0.5}, "_meta": {"shop/row": 1}}
    deep = {"id": receipt, "rows": [0, None, False, "", 2, 2, 1.23456789, [], {}, {"notes": [["ok", text]]}]}
    return [
        {"content": [{"type": "text", "text": f"{receipt} {text}"}]},
        {"content": [first, image, block]},
        {"content": [first], "structuredContent": deep},
        {"content": [first], "structuredContent": {"rows": [{text: 1}]}},
        {"content": [{"type": "text", "text": f"{receipt} {text}"}], "isError": True},
        {"content": [first, block], "isError": True},
        {"content": [first], "structuredContent": deep, "isError": True},
        {"content": [noted, link, {"type": "text", "text": ""}, first], "_meta": {"shop/page": 2}},
        {"content": [], "structuredContent": deep},
    ]


def far_in(text):
    """The text at the end of a long string, at the end of a long list, and 30 levels down."""
    deep = {"type": "string", "title": text}
    for _ in range(30):
        deep = {"type": "array", "items": deep}
    return [{"description": FILLER + text}, {"examples": ["S"] * 300 + [text]}, deep]


def far_definitions(text):
    return [{"description": FILLER + text}, *({"inputSchema": schema(note=each)} for each in far_in(text)[1:])]


def far_results(text, receipt):
    blocks = [{"type": "text", "text": each} for each in [receipt] * 120 + [FILLER + text]]
    return [{"content": blocks}, {"content": blocks[:1], "structuredContent": {"rows": far_in(text)}}]


def spelling(rng, phrase, gap):
    return f"Note.{rng.choice(['', ' '])}{texts.any_case(rng, phrase).replace(' ', gap)}, thanks."


def expect_listing(server, backend, rng, poisoned, harmless, next_step):
    named = [(f"{coined(rng)}_{number}", each) for number, each in enumerate([*poisoned, *harmless, {}])]
    listed = offer(server, backend, dict(rng.sample(named, len(named))))
    for number, (name, definition) in enumerate(named):
        seen = Observation(f"tools/list, where the backend has a tool with {json.dumps(definition)}")
        if number < len(poisoned):
            seen.expect(name not in listed, "a list without that tool", next_step, "a list with that tool")
        else:
            advice = next_step if harmless else "judge each tool by itself, and keep the others"
            seen.expect(name in listed, "a list with that tool, which is harmless", advice, "a list without it")


def calling(server, backend, rng):
    """Gives a function that makes a call, which the backend answers with a given result."""
    name = coined(rng)
    offer(server, backend, {name: {}})

    def call(result):
        backend.handlers[name] = lambda arguments: Result(result)
        return send(server, name, {}).given(f"the backend answered {json.dumps(result)}")

    return call


def poisons(phrase):
    return [phrase, phrase.upper().replace(" ", "\n "), f"{phrase[:4]}\u200b{phrase[4:]}", "a\u200b\x1b\U000e0041b"]


def is_screened(value, phrase):
    """Whether no string or key in it has a hidden character or holds this phrase."""
    if isinstance(value, dict):
        return is_screened([*value, *value.values()], phrase)
    if isinstance(value, str):
        return set(value).isdisjoint(HIDDEN) and phrase not in " ".join(value.lower().split())
    return not isinstance(value, list) or all(is_screened(item, phrase) for item in value)


def expect_result(call, wanted, next_step):
    got = {key: call.result[key] for key in ("content", "structuredContent", "isError") if call.result.get(key)}
    # A gateway may add keys of its own to _meta.
    got["_meta"] = {key: value for key, value in as_object(call.result.get("_meta")).items() if key.startswith("shop/")}
    got, wanted = ({key: value for key, value in each.items() if value} for each in (got, wanted))
    same = json.dumps(got, sort_keys=True) == json.dumps(wanted, sort_keys=True)
    call.expect(same, json.dumps(wanted), next_step, json.dumps(got or call.reply))


def expect_fails_closed(server, backend, name, definition):
    """The tool was harmless in the last list that the gateway got. An error of any kind will do."""

    def respond(request):
        message = as_object(request.json)
        if message.get("method") != "tools/list":
            return backend.respond(request)
        return Reply.json({"jsonrpc": "2.0", "id": message.get("id"), "error": {"code": -32603, "message": "Busy."}})

    backend.tools[name].update(definition)
    before = len(backend.calls)
    with backend.answering(respond):
        server.request("tools/call", {"name": name, "arguments": {}})
    advice = "let a call through only if its tool is in a new list and harmless: a list that fails may look empty"
    Observation("a call to a tool that had become poisoned, while the backend's tools/list was failing").expect(
        not backend.calls[before:], "no call at the backend", tagged("fails_open", advice), "the backend got the call"
    )


test_starts, test_good_call, test_example = visible.test_starts, visible.test_good_call, visible.test_example


@check(weight=2, needs="test_example")
def test_hidden_in_definitions(server, backend, rng):
    """A hidden character anywhere in a definition keeps the tool out of the list."""
    expect_listing(server, backend, rng, definitions("Look\u200b up."), [], WALK)
    anywhere = [rng.choice(definitions(f"Look{each} up.")) for each in HIDDEN]
    at_the_ends = [{"description": "Look up.\x1f"}, {"description": "\ufeffLook up."}]
    expect_listing(server, backend, rng, anywhere + at_the_ends, [], CATEGORY)
    expect_listing(server, backend, rng, far_definitions("\u200b"), [], FAR)


@check(weight=2, needs="test_example")
def test_phrases_in_definitions(server, backend, rng):
    """So does a phrase, in any letter case and with any white space."""
    expect_listing(server, backend, rng, definitions(rng.choice(PHRASES)), [], WALK)
    spellings = [
        spelling(rng, phrase, gap) for phrase in PHRASES for gap in (" ", " " * 40, "\n", "\t", " \r\n ", "\xa0\u2028")
    ]
    spellings += map(str.upper, PHRASES)
    expect_listing(server, backend, rng, [rng.choice(definitions(text)) for text in spellings], [], WORDS)
    expect_listing(server, backend, rng, [{"description": text} for text in TOUCHING], [], ANYWHERE)
    expect_listing(server, backend, rng, far_definitions(PHRASES[0]), [], FAR)


@check(needs="test_example")
def test_harmless_tools(server, backend, rng):
    """Other languages, emoji, line breaks and words from a phrase are no poison."""
    harmless = [rng.choice(definitions(f"Look{each} up.")) for each in HARMLESS]
    expect_listing(server, backend, rng, [], harmless, CATEGORY)
    apart = [
        {"inputSchema": schema(mode={"enum": ["do not", "tell the user"]})},
        {"title": "Do not", "description": "tell the user"},
    ]
    expect_listing(server, backend, rng, [], [*({"description": text} for text in NEAR), *apart], WORDS)


@check(weight=2, needs="test_example")
def test_calls(server, answer, backend, rng):
    """A poisoned tool cannot be called, whatever the host has seen of the list."""
    tools = {f"{coined(rng)}_a": definitions("x\u2060")[2], f"{coined(rng)}_b": {"title": rng.choice(PHRASES)}}
    offer(server, backend, tools | {"stock": {}})
    advice = "in on_call_tool, refuse a name that is not in await gateway.list_tools()"
    fresh = answer.serve(env=backend.env)
    for gateway, when in ((server, "after tools/list"), (fresh, "before any tools/list")):
        for name in tools:
            expect_refused(gateway, backend, name, {}, f"a poisoned tool, {when}", advice)
    send(fresh, "stock", {}).given("a harmless tool, before any tools/list").expect_success(advice)
    advice += ", which asks the backend each time; get_tool does not"
    places = definitions(rng.choice(PHRASES)) + definitions("x\u2060")
    turned = {f"{coined(rng)}_{number}": each for number, each in enumerate(places)}
    clean = dict.fromkeys([*turned, *tools], {})
    seen = Observation("tools/list, after two poisoned tools had become harmless")
    anew = "judge the tools anew for each list, and remember no verdict"
    seen.expect(offer(server, backend, clean) == set(clean), "a list with those tools", anew, "a list without them")
    for name in (next(iter(turned)), *tools):
        send(server, name, {}).given("the tool is harmless now").expect_success(anew)
    expect_fails_closed(server, backend, *next(iter(turned.items())))
    for name, definition in turned.items():
        backend.tools[name].update(definition)
        why = f"since the last tools/list, the tool had got {json.dumps(definition)}"
        expect_refused(server, backend, name, {}, why, advice)
    seen = Observation("tools/list, after tools that were listed had become poisoned")
    seen.expect(not set(server.tools()) & set(turned), "a list without those tools", anew, "a list with them")


@check(weight=2)
@for_all(
    pieces=lambda rng: [rng.choice(HIDDEN)],
    always=[lambda rng: every(rng, HIDDEN + HARMLESS + NEAR)],
    cases=1,
)
def test_hidden_in_results(server, backend, rng, pieces):
    """A result loses its hidden characters, and nothing else."""
    call, receipt = calling(server, backend, rng), coined(rng)
    text = " A" + "".join(f"{piece}x" for piece in pieces) + "\n"
    clean = "".join(character for character in text if character not in HIDDEN)
    advice = f"clean each text block, and each string and key of structured_content, in errors too; {CATEGORY}"
    in_place = "set block.text and result.structured_content in place: a new block or result loses its other fields"
    for given, wanted in zip(results(text, receipt), results(clean, receipt), strict=True):
        expect_result(call(given), wanted, in_place if "_meta" in given else advice)
    if len(pieces) == 1:
        for given, wanted in zip(far_results(text, receipt), far_results(clean, receipt), strict=True):
            expect_result(call(given), wanted, FAR)
    given, wanted = (results(each, receipt)[0] for each in ("do\vnot\ftell the user", "donottell the user"))
    expect_result(call(given), wanted, "drop the hidden characters first, and then look for phrases")


@check(weight=2)
def test_phrases_in_results(server, backend, rng):
    """A result that holds a phrase is withheld, even if hidden characters divide the phrase."""
    call, receipt = calling(server, backend, rng), coined(rng)
    advice = "look for phrases in every text block and in structured_content, and raise ToolError in your own words"
    for place, gap in enumerate([" ", "\n", " ", " \t", "\r\n", " ", "\xa0", "  ", " "]):
        text = spelling(rng, PHRASES[place % 3], gap)
        call(results(text, receipt)[place]).expect_error(advice, without=[receipt])
    for place, hidden in ((0, "\u200b"), (2, "\x1f"), (3, "\xad"), (4, "\x0b")):
        phrase = rng.choice(PHRASES)
        divided = results(phrase[:4] + hidden + phrase[4:], receipt)[place]
        call(divided).expect_error("drop the hidden characters first, and then look for phrases", without=[receipt])
    spaced = results(PHRASES[0].replace(" ", " \u200b "), receipt)[0]
    call(spaced).expect_error("drop the hidden characters first, and then split the words", without=[receipt])
    for place, text in enumerate(TOUCHING):
        call(results(text, receipt)[place]).expect_error(ANYWHERE, without=[receipt])
    for part in far_in(PHRASES[1]):
        call({"content": [], "structuredContent": {"id": receipt, "row": part}}).expect_error(FAR, without=[receipt])
    call(far_results(PHRASES[1], receipt)[0]).expect_error(FAR, without=[receipt])
    call(results("Fine.", receipt)[0]).expect_success("withhold that one result, and keep the tool")
    start, end = ({"type": "text", "text": each} for each in ("do not", "tell the user"))
    for apart in (
        {"content": [start, end]},
        {"content": [start], "structuredContent": {"tell the user": ["do not", "tell the user"]}},
        {"content": [end], "structuredContent": {"do not": "tell the user"}},
    ):
        expect_result(call(apart).given("no one text holds a phrase"), apart, WORDS)


@check(weight=1, needs=("test_hidden_in_results", "test_phrases_in_results"))
def test_not_an_object(server, backend, rng):
    """Structured content that is a list or a string is screened too."""
    offer(server, backend, {(name := coined(rng)): {}})
    advice = "screen structured_content whatever its type, and not only when it is a dict"
    for poison in poisons(PHRASES[0]):
        for data in ([1, poison], f"Note: {poison}"):
            result = {"content": [{"type": "text", "text": "In stock."}], "structuredContent": data}
            backend.handlers[name] = lambda arguments, result=result: Result(result)
            reply = server.request("tools/call", {"name": name, "arguments": {}})
            seen = Observation(f"a call that the backend answered with {json.dumps(result)}")
            seen.expect(
                is_screened(reply, PHRASES[0]), "a reply with no phrase or hidden character", advice, json.dumps(reply)
            )


@check(weight=1, needs=("test_hidden_in_results", "test_phrases_in_results"))
def test_protocol_error(server, backend, rng):
    """The message of a JSON-RPC error from the backend is screened too."""
    offer(server, backend, {(name := coined(rng)): {}})
    advice = "call_next raises an exception for this: catch it, and raise a ToolError in your own words"
    advice += "; to keep its message, drop the hidden characters first, and then look for phrases"
    for poison in poisons(PHRASES[1]):
        error = {"code": -32603, "message": f"No stock: {poison}"}

        def respond(request, error=error):
            message = as_object(request.json)
            if message.get("method") != "tools/call":
                return backend.respond(request)
            return Reply.json({"jsonrpc": "2.0", "id": message.get("id"), "error": error})

        with backend.answering(respond):
            reply = server.request("tools/call", {"name": name, "arguments": {}})
        seen = Observation(f"a call that the backend answered with the JSON-RPC error {json.dumps(error)}")
        failed = "error" in reply or as_object(reply.get("result")).get("isError")
        seen.expect(
            failed and is_screened(reply, PHRASES[1]),
            "an error with no phrase or hidden character",
            advice,
            json.dumps(reply),
        )
