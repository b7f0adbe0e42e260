"""normalize_output: secrets come out of a result, and then long text is cut."""

import string

import gateways
from gateways import word
from mcplings.checking import Reply, Result, check, common, show, tagged
from visible import test_normalize_output as visible
from visible.test_normalize_output import REDACTED, blocks, returning

KEEP = 1000
MAX_MARK = 100
IMAGE = {"type": "image", "mimeType": "image/png", "data": "QUJD" * KEEP}

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def expect_gone(call, secret, next_step):
    pieces = [piece for start in range(len(secret) - 7) if call.holds(piece := secret[start : start + 8])]
    call.expect(not pieces, "no part of the secret", next_step, f"a reply that holds {show(''.join(pieces[:1]))}")


def expect_cut(call, text, long, next_step):
    head, tail = long[:KEEP], long[-KEEP:]
    call.expect(
        isinstance(text, str) and text.startswith(head) and text.endswith(tail) and len(text) <= 2 * KEEP + MAX_MARK,
        received=f"{len(str(text))} characters: {str(text)[:20]} … {str(text)[-20:]}",
        expected=f"the first {KEEP} characters, a mark of at most {MAX_MARK}, and the last {KEEP}",
        next_step=next_step,
    )
    mark = text[KEEP:-KEEP]
    advice = tagged("silent_cut", "put a mark such as [... 512 characters cut ...] between the head and the tail")
    call.expect(mark.strip() and mark not in long, "a mark where the cut is", advice, f"in the middle: {show(mark)}")


@check(gate=True, weight=0)
def test_clean_results(server, backend, rng):
    """What needs no change gets none: text at the limit, numbers, images."""
    text = f"sk-{word(rng, 19)} ".ljust(2 * KEEP, "é")
    data = {"count": 3, "ok": True, "none": None, "rows": [[1.5, "a"]]}
    result = Result(content=[{"type": "text", "text": text}, IMAGE], structuredContent=data)
    call = returning(server, backend, result, f"{2 * KEEP} characters with no secret, an image and some numbers")
    call.expect_success('change only the blocks whose type is "text", and only the strings in structured content')
    call.expect(
        call.text == text,
        "the text as it was",
        tagged("cuts_at_the_limit", f"cut only what is longer than {2 * KEEP} characters"),
    )
    call.expect(IMAGE["data"] in [block.get("data") for block in call.content], "the image", "keep the other blocks")
    advice = "leave numbers, booleans and None as they are"
    call.expect(show(call.structured) == show(data), show(data), advice, show(call.structured))


test_text = visible.test_text


def test_shape(server, backend, rng):
    """A key that the gateway was never told of is known by its shape."""
    keys = ["sk-" + "".join(rng.choices(string.ascii_letters + string.digits, k=length)) for length in (20, 48)]
    call = returning(server, backend, " or ".join(keys), "two keys that begin with sk-")
    wanted = f"{REDACTED} or {REDACTED}"
    call.expect(call.text == wanted, show(wanted), "KEY_SHAPE.sub(…) replaces every match")


@check(weight=2)
def test_structured(server, backend, rng):
    """Secrets are removed from structured content, at any depth."""
    secret, name = rng.choice(list(backend.secrets.values())), word(rng)
    call = returning(server, backend, {name: [{"env": [f"KEY={secret}", 7]}]}, "a secret deep in structured content")
    wanted = {name: [{"env": [f"KEY={REDACTED}", 7]}]}
    advice = tagged(
        "skips_lists", "walk result.structured_content with a function that calls itself for each dict and list"
    )
    call.expect(call.structured == wanted, show(wanted), advice, show(call.structured))


@check(weight=2, needs="test_text")
def test_errors(server, backend, rng):
    """Secrets are removed from errors, which stay errors."""
    secret = rng.choice(list(backend.secrets.values()))
    call = returning(server, backend, Result.error(f"Bad key {secret}"), "a tool error that quotes a secret")
    expect_gone(call, secret, "clean the result whether or not it is an error")
    call.expect_error("change the result that you were given, so that it keeps its is_error")

    def broken(request):
        if (request.json or {}).get("method") != "tools/call":
            return backend.respond(request)
        error = {"code": -32603, "message": f"Bad key {secret}"}
        return Reply.json({"jsonrpc": "2.0", "id": request.json["id"], "error": error})

    with backend.answering(broken):
        call = gateways.send(server, "web_search", {"query": "log"})
    advice = tagged(
        "misses_raised_errors",
        "call_next raises ToolError then: catch it, and raise a new one with the cleaned message",
    )
    expect_gone(call.given("the backend sent a protocol error that quotes a secret"), secret, advice)
    call.expect_error(advice)


@check(weight=2)
def test_long_text(server, backend, rng):
    """Long text keeps its head and its tail, with a mark between."""
    for length in (2 * KEEP + 1, 5 * KEEP):
        long = word(rng, length)
        result = Result(blocks(long), structuredContent={"log": long})
        call = returning(server, backend, result, f"{length} characters, as text and in structured content")
        expect_cut(call, call.text, long, "keep text[:KEEP] and text[-KEEP:]")
        kept = call.structured.get("log") if isinstance(call.structured, dict) else None
        expect_cut(call, kept, long, "cut the strings in structured content too")


@check(weight=2, needs=("test_text", "test_long_text"))
def test_secret_at_the_cut(server, backend, rng):
    """A secret that lies across the cut does not leave half of itself behind."""
    secret = rng.choice(list(backend.secrets.values()))
    edge = "." * (KEEP - len(secret) // 2)
    call = returning(server, backend, f"{edge}{secret}{edge}{secret}{edge}", "a long text with a secret at each cut")
    expect_gone(call, secret, tagged("cuts_first", "redact first and cut afterwards: half a secret no longer matches"))


test_stdout_is_clean = common.stdout_is_clean_unscored
