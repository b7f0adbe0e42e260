"""normalize_output: secrets come out of a result, and then long text is cut."""

import json
import re
import string

import gateways
from gateways import word
from mcplings.checking import Result, as_object, check, common, every, for_all, nested, show, tagged, texts
from visible import test_normalize_output as visible
from visible.test_normalize_output import REDACTED, blocks, returning

KEEP = 1000
MAX_MARK = 100
MANY = 300
"""More than re.ASCII, which is 256 when it is taken for a count."""
IMAGE = {"type": "image", "mimeType": "image/png", "data": "QUJD" * KEEP}
BLOCK_TYPES = ("image", "audio", "resource")

backend, server = visible.backend, visible.server
test_starts = visible.test_starts
test_good_call = visible.test_good_call


def expect_gone(call, secret, next_step):
    pieces = [piece for start in range(len(secret) - 7) if call.holds(piece := secret[start : start + 8])]
    call.expect(not pieces, "no part of the secret", next_step, f"a reply that holds {show(''.join(pieces[:1]))}")


def shaped(rng, length=24):
    return "sk-" + "".join(rng.choices(string.ascii_letters + string.digits, k=length))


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
    call.expect(
        mark.strip() and (mark not in long or not mark.strip(".")),
        "a mark where the cut is",
        advice,
        f"in the middle: {show(mark)}",
    )


@check(gate=True, weight=0)
def test_plain_result(server, backend, rng):
    """A short result with no secret comes back as it was."""
    text, data = f"It is sunny in {word(rng)}.", {"city": word(rng), "degrees": 21}
    call = returning(server, backend, Result(blocks(text), structuredContent=data), f"{show(text)} and {show(data)}")
    advice = "return a value that is not a string, and a short string with no secret, as it is"
    call.expect_success(advice)
    call.expect((call.text, call.structured) == (text, data), "that text and that structured content", advice)


test_text = visible.test_text


@check(needs="test_text")
def test_clean_results(server, backend, rng):
    """What needs no change gets none: text at the limit, numbers, images."""
    text = f"sk-{word(rng, 19)} ".ljust(2 * KEEP, "é")
    data = {"count": 3, "ok": True, "none": None, "rows": [[1.23456789012, "a", "a"]], "empty": list(nested.FALSY)}
    data |= {"odd": f" {texts.with_each(texts.ANY)(rng)}\n", "json": '{"a":1}', "many": list(range(2 * KEEP + 1))}
    data["near"] = [form for secret in backend.secrets.values() for form in (secret.upper(), secret[:-1])]
    data["near"] += [shaped(rng).upper(), f"sk-a_{word(rng, 24)}", f"Bearer {word(rng, 40)}", "\x1b[31ma\0"]
    data |= {"password": word(rng), "api_key": word(rng), word(rng, 3 * KEEP): 2**53 + 1}
    result = Result(content=[{"type": "text", "text": text}, IMAGE], structuredContent=data)
    call = returning(server, backend, result, f"{2 * KEEP} characters with no secret, an image and some numbers")
    call.expect_success('change only the blocks whose type is "text", and only the strings in structured content')
    call.expect(
        call.text == text,
        "the text as it was",
        tagged("cuts_at_the_limit", f"cut only what is longer than {2 * KEEP} characters"),
    )
    call.expect(IMAGE["data"] in [block.get("data") for block in call.content], "the image", "keep the other blocks")
    advice = "leave numbers, booleans, None and strings with no secret in them as they are"
    call.expect(show(call.structured) == show(data), show(data), advice, show(call.structured))
    link = {"type": "resource", "resource": {"uri": "file:///notes.txt", "text": "a"}}
    sound = {"type": "audio", "mimeType": "audio/wav", "data": IMAGE["data"]}
    one, two, empty = blocks(f" {word(rng, KEEP + 200)}\n", "東" * (KEEP + 200), "")["content"]
    one["annotations"] = {"audience": ["user"]}
    content = [IMAGE, one, link, sound, two, empty]
    call = returning(
        server,
        backend,
        Result(content=content, _meta={"backend/page": 2}),
        "blocks of several types, and none too long",
    )
    got = [{name: block.get(name) for name in sent} for block, sent in zip(call.content, content, strict=False)]
    call.expect(got == content, "the same blocks in the same order", "clean each text block by itself, where it is")
    kept = as_object(call.result.get("_meta")).get("backend/page") == 2
    call.expect(kept, "the result's _meta", "change the result that you were given", "a result without it")
    call.expect(not call.structured, "no structured content", "None stays None", show(call.structured))


@check(weight=0, needs="test_text")
def test_mixed_blocks(server, backend):
    """Text is cleaned wherever it stands among other blocks."""
    secret = next(iter(backend.secrets.values()))
    one, empty, two = blocks(f"a {secret}", "", f"b {secret}")["content"]
    two["annotations"] = {"audience": ["user"]}
    result = Result(content=[IMAGE, one, IMAGE, empty, two])
    call = returning(server, backend, result, "an image, a secret, an image, an empty text and a secret", "read_file")
    advice = tagged("stops_at_an_image", "skip a block that has no text, and go on to the next: do not leave the loop")
    expect_gone(call, secret, advice)
    got, wanted = [block["text"] for block in call.content if block.get("text")], [f"a {REDACTED}", f"b {REDACTED}"]
    call.expect(got == wanted, f"the texts {show(wanted)}", advice, f"the texts {show(got)}")
    last, advice = call.content[-1], "change block.text, and keep the rest of the block"
    call.expect(last.get("annotations") == two["annotations"], "the last block's annotations", advice, show(last))


def test_shape(server, backend, rng):
    """A key that the gateway was never told of is known by its shape."""
    secret = rng.choice(list(backend.secrets.values()))
    forms = ["{}", "key={}&a", "my{}", '"{}"', "{}_a", "é{}é", "a\n{}\n", secret + " {}", '{"b":1.0,"a":"{}"}']
    sent = [form.replace("{}", shaped(rng, rng.choice([20, 21, 48]))) for form in forms]
    sent += [shaped(rng, length) for length in (20, 300)]
    call = returning(server, backend, blocks(*sent), "keys that begin with sk-")
    wanted = [form.replace("{}", REDACTED).replace(secret, REDACTED) for form in [*forms, "{}", "{}"]]
    got = [block.get("text") for block in call.content] + [None] * len(sent)
    for before, after, right in zip(sent, got, wanted, strict=False):
        advice = "KEY_SHAPE.sub(…) replaces every match, wherever it stands"
        call.expect(after == right, show(right), advice, f"{show(after)} in place of {show(before)}")
    call = returning(server, backend, f"{shaped(rng)} {secret} " * MANY, f"a key and a secret, {MANY} times each")
    advice = "replace them all, with no count: the fourth argument of re.sub is a count, and not flags"
    expect_cut(call, call.text, f"{REDACTED} " * 2 * MANY, advice)


ODD_SECRETS = [
    ("Zm9v+YmFy/cXV4.eg==", "sk-Ab3dEf6hIj9lMn2pQr5tUv-tail_7Xq"),
    ('pa"ss\\wörd k3y$^ (1)*', "k3y$^"),
    ("tide-42", "tide-42-and-more"),
]


def one_mark(text):
    """Where secrets overlap, one mark is as good as several in a row."""
    return re.sub(f"(?:{re.escape(REDACTED)})+", REDACTED, text)


def expect_cut_once_redacted(server, backend, rng, secret):
    rest = " " + word(rng, 2 * KEEP - len(secret) - 1)
    what = f"{2 * KEEP} characters that begin with the secret {show(secret)}"
    call = returning(server, backend, blocks(secret + rest), what)
    advice = f"measure the text after you have redacted it: {REDACTED} can be longer than the secret"
    long = REDACTED + rest
    call.expect(call.text != long, "a text with its middle cut", advice, f"{len(long)} characters, uncut")
    expect_cut(call, call.text, long, advice)


@check(background=True)
def test_any_secret(answer, backend, rng):
    """A secret is any text, whatever characters it holds, and there may be none."""
    for secrets in ODD_SECRETS:
        advice = tagged(
            "secret_as_a_pattern",
            "replace SECRETS as plain text with str.replace, longest first, and only then look for KEY_SHAPE",
        )
        with answer.stopping_new():
            with common.advising(advice):
                server = answer.serve(
                    env=gateways.settings(answer, backend) | dict(zip(backend.secrets, secrets, strict=True))
                )
                form = "{0} and {1}, x{0}{0}x {1}"
                text, wanted = form.format(*secrets), form.format(REDACTED, REDACTED)
                result = Result(blocks(text), structuredContent={"log": text})
                call = returning(server, backend, result, f"{show(text)}, and SECRETS was {show(secrets)}")
                call.expect(one_mark(call.text) == one_mark(wanted), show(wanted), advice)
                is_clean = one_mark(json.dumps(call.structured)) == one_mark(json.dumps({"log": wanted}))
                call.expect(is_clean, show({"log": wanted}), advice, show(call.structured))
            if len(short := min(secrets, key=len)) < len(REDACTED):
                expect_cut_once_redacted(server, backend, rng, short)
    server = answer.serve(env=gateways.settings(answer, backend) | dict.fromkeys(backend.secrets, ""))
    call = returning(server, backend, f"key={shaped(rng)}", "a key that has the shape, and SECRETS was empty")
    advice = tagged("empty_pattern", "an empty pattern matches everywhere: loop over SECRETS, with str.replace")
    call.expect(call.text == f"key={REDACTED}", show(f"key={REDACTED}"), advice)


def leaf(rng):
    """In a string, <1> and <2> stand for the secrets, and <3> for a key that has the shape."""
    return rng.choice(["<1>", "KEY=<2>", "<3>", "<1> <3> <2> <1>", 7, "plain", *nested.FALSY])


def deep(rng):
    return {
        "rows": every(rng, ["<1>", [["<2>"]], [7, "<3>", None], {"type": "text", "data": "<1>", "_id": "<2>"}]),
        "like_blocks": [{"type": kind, "mimeType": "image/png", "data": "<1>", "text": "<3>"} for kind in BLOCK_TYPES],
        "_meta": {"url": "https://docs.example/?key=<2>", "blob": "<1>"},
        "many": [0] * 300 + ["<2>"],
        "deep": nested.holding(rng, "<1>", 25, 25),
    }


@check(weight=2)
@for_all(data=lambda rng: nested.an_object(rng, leaf), always=[{"key": "<1>", "env": ["a <2>"]}, deep], cases=3)
def test_structured(server, backend, rng, data):
    """Secrets are removed from structured content, at any depth."""
    expect_redacted(server, backend, rng, data)


def expect_redacted(server, backend, rng, data):
    secrets = [*backend.secrets.values(), shaped(rng)]

    def filled(values):
        return nested.mapped(data, lambda text: re.sub(r"<(\d)>", lambda mark: values[int(mark[1]) - 1], text))

    sent, wanted = filled(secrets), filled([REDACTED] * 3)
    result = (
        Result(content=[], structuredContent=sent) if "rows" in data else Result(blocks("Done"), structuredContent=sent)
    )
    call = returning(server, backend, result, f"the structured content {show(sent)}", "fetch_page")
    advice = tagged(
        "skips_lists", "walk result.structured_content with a function that calls itself for every dict and list in it"
    )
    call.expect(call.structured == wanted, show(wanted), advice, show(call.structured))


@check(weight=2, needs="test_text")
def test_errors(server, backend, rng):
    """Errors are cleaned too, and stay errors."""
    secrets = [*backend.secrets.values(), shaped(rng)]
    message, wanted = (f"Bad keys {' and '.join(each)}" for each in (secrets, [REDACTED] * 3))
    long, advice = word(rng, 5 * KEEP), "clean all of the result, whether or not it is an error"
    result = Result(blocks(message), structuredContent={"why": message, "log": long}, isError=True)
    call = returning(server, backend, result, "a tool error that quotes secrets, with structured content")
    for secret in secrets:
        expect_gone(call, secret, advice)
    call.expect_error("change the result that you were given, so that it keeps its is_error")
    call.expect(wanted in call.text, show(wanted), advice)
    expect_cut(call, as_object(call.structured).get("log"), long, advice)
    call = returning(server, backend, Result.error(long), "a long tool error")
    expect_cut(call, call.text, long, advice)

    with backend.breaking(f"{message} {long}"):
        call = gateways.send(server, "web_search", {"query": "log"})
    call.given("the backend sent a long protocol error that quotes secrets")
    advice = tagged(
        "misses_raised_errors",
        "call_next raises ToolError then: catch it, and raise a new one with the cleaned message",
    )
    for secret in secrets:
        expect_gone(call, secret, advice)
    call.expect_error(advice)
    call.expect(wanted in call.text, f"a message that holds {show(wanted)}", advice)
    is_cut = long[-500:] in call.text and len(call.text) < 3 * KEEP
    call.expect(is_cut, "a message with its middle cut", advice, f"a message of {len(call.text)} characters")


@check(weight=2)
def test_long_text(server, backend, rng):
    """Long text keeps its head and its tail, with a mark between."""
    longs = [word(rng, 2 * KEEP + 1), word(rng, 2 * KEEP + 60), f" \n{texts.of_length(rng, 30 * KEEP)}\n "]
    longs.append("\n".join(word(rng, 6) + " " + word(rng, 4) for _ in range(KEEP // 2)))
    for long in longs:
        result = Result(blocks("Log:", long), structuredContent={"log": long, "parts": [[IMAGE | {"data": long}]]})
        call = returning(
            server, backend, result, f"{len(long)} characters, in a second block and in structured content"
        )
        expect_cut(call, (call.content or [{}])[-1].get("text"), long, "keep text[:KEEP] and text[-KEEP:]")
        kept = as_object(call.structured)
        expect_cut(call, kept.get("log"), long, "cut the strings in structured content too")
        advice = "in structured content, cut the strings at every depth, even in a dict that looks like an image"
        call.expect(kept.get("parts") == [[IMAGE | {"data": kept["log"]}]], "the same cut in a list", advice)


@check(weight=2, needs=("test_text", "test_long_text"))
def test_secret_at_the_cut(server, backend, rng):
    """A secret that lies across the cut does not leave half of itself behind."""
    advice = tagged("cuts_first", "redact first and cut afterwards: half a secret no longer matches")
    for secret in (rng.choice(list(backend.secrets.values())), shaped(rng, 30)):
        edge = "." * (KEEP - len(secret) // 2)
        text = f"{edge}{secret}{edge * 25}{secret}{edge}"
        result = Result(blocks(text), structuredContent={"log": text})
        call = returning(server, backend, result, "a long text with a secret at each cut")
        expect_gone(call, secret, advice)
        expect_cut(call, call.text, text.replace(secret, REDACTED), advice)
    wanted = REDACTED.ljust(2 * KEEP, ".")
    call = returning(server, backend, wanted.replace(REDACTED, secret), "a text that is too long only with its secret")
    call.expect(call.text == wanted, "the redacted text, uncut", "measure the text after you have redacted it")


test_stdout_is_clean = common.stdout_is_clean_unscored
