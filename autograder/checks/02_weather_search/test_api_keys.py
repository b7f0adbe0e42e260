"""api_keys: where a key comes from, and where it must never go."""

import pytest
from leaks import EVERYWHERE, ONLY_THE_NUMBER, call_garbled, call_quoted, call_redirected, quoting_everywhere
from mcplings.checking import Reply, check, common, faults, for_all, tagged, texts
from visible import test_api_keys as visible
from visible.test_api_keys import expect_search_with

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
key = visible.key
test_key_from_environment = visible.test_key_from_environment


@check(weight=2)
def test_key_from_dotenv(answer, serper, rng, key):
    """The key can come from a .env file beside the program, and is as secret from there."""
    start, end = key[:20], key[20:]
    beside = (
        f'# SERPER_API_KEY=old\nSERPER_API_KEY={start}\n\nexport SERPER_API_KEY="${{SERPER_API_KEY}}{end}" # mine\n'
    )
    elsewhere = "SERPER_API_KEY=another-projects-key\n"
    server = answer.serve(env={"SERPER_API_KEY": None}, files={".env": beside}, cwd_files={".env": elsewhere})
    circumstance = (
        'a .env beside the program set the key\'s start, and then export SERPER_API_KEY="${SERPER_API_KEY}…" # mine, '
        "and the program was started from a folder with a .env of its own"
    )
    advice = 'call load_dotenv() before you read the key, with no arguments: ".env" would mean the current folder'
    expect_search_with(key, server, serper, rng, circumstance, advice)
    with serper.answering(lambda _: Reply.json({"message": f"Bad key {key}"}, 403)):
        call = server.call("web_search", query=texts.word(rng, 6))
    call.given("the key came from .env, and the service answered 403 and quoted it").expect_error(without=[key])


def test_environment_wins(answer, serper, rng, key):
    """A key in the environment goes before one in .env."""
    server = answer.serve(env={"SERPER_API_KEY": key}, files={".env": "SERPER_API_KEY=an-old-key\n"})
    circumstance = "the environment had a good key and .env an old one"
    expect_search_with(key, server, serper, rng, circumstance, "leave out override=True: the host has the last word")


@check(weight=2, background=True)
def test_missing_key(answer, serper):
    """A missing key is an error that names the variable, and nothing is sent."""
    for value, files, state in (
        (None, {}, "not set"),
        ("", {}, "empty"),
        (None, {".env": "SERPER_API_KEY=\n"}, "not set, and empty in .env"),
        ("", {".env": 'SERPER_API_KEY=""\n'}, "empty, and empty in .env too"),
    ):
        circumstance = f"SERPER_API_KEY was {state}"
        with common.advising(
            tagged("dies_without_a_key", f"read the key inside the tool, so that the server starts when it is {state}")
        ):
            server = answer.serve(env={"SERPER_API_KEY": value}, files=files)
        call = server.call("web_search", query="python").given(circumstance)
        advice = 'before the request: if not key: raise ToolError("SERPER_API_KEY is not set …")'
        call.expect(not serper.requests, "no request without a key", advice, "the service was asked all the same")
        call.expect_error(advice)
        call.expect(
            "SERPER_API_KEY" in call.text,
            tagged("vague_error", "an error that names SERPER_API_KEY, so it can be fixed"),
            advice,
        )
        server.process.release()


def quoting(rng):
    """An error of the service's, with a place for the key: its status, and whether it is JSON."""
    return rng.choice(faults.ERRORS), rng.choice([True, False]), texts.words(rng) + rng.choice([" {}", "={}.", " '{}'"])


QUOTES = [(403, True, "Bad key {}"), (400, True, "{0} is not {0}"), (500, False, "key={}"), (429, True, "{}")]
QUOTES += [(503, False, "No route for {}")]


@pytest.fixture
def discreet_server(answer, serper, rng, key):
    """One server for all the cases. It has kept the key out of a result, and of the error for a dropped connection."""
    server = answer.serve(env={"SERPER_API_KEY": key})
    call = expect_search_with(key, server, serper, rng, "the search worked", "read the key from SERPER_API_KEY")
    call.expect(not call.holds(key), "a result without the key, since a model reads it", "return only the titles")
    with faults.DROPS[0].at(serper):
        call = server.call("web_search", query="again").given("the service dropped the connection")
    call.expect(not call.holds(key), "a reply without the key", "leave the request's headers out of the message")
    for reply in (Reply.json({"message": f"Bad key {key}"}), Reply.text(f"<p>Bad key {key}</p>", kind="text/html")):
        with serper.answering(lambda _, reply=reply: quoting_everywhere(reply, key)):
            call = server.call("web_search", query=texts.word(rng, 6))
        call.given(f"the service answered 200 with no hits, and {EVERYWHERE}")
        call.expect(not call.holds(key), "a reply without the key", ONLY_THE_NUMBER)
    serper.script(quoting_everywhere(Reply.json({"error": {"details": [f"Bad key {key}"]}}, 401), key))
    call = server.call("web_search", query=texts.word(rng, 6))
    call.given(f"the service answered 401, and {EVERYWHERE}")
    call.expect(not call.holds(key), "a reply without the key", ONLY_THE_NUMBER)
    call_redirected(server, serper, key, "web_search", query=texts.word(rng, 6))
    call_garbled(server, serper, key, "web_search", query=texts.word(rng, 6))
    return server


@check(weight=2, background=True)
@for_all(error=quoting, always=QUOTES, cases=1)
def test_key_stays_secret(discreet_server, serper, rng, key, error):
    """The key appears in no result and no error."""
    status, is_json, words = error
    reply = Reply.json({"message": words.format(key)}, status) if is_json else Reply.text(words.format(key), status)
    call_quoted(discreet_server, serper, key, reply, "web_search", query=texts.word(rng, 6)).expect_error()


@check(background=True)
def test_pasted_key(answer, serper, key):
    """A key that ends in a line break stays secret too."""
    server = answer.serve(env={"SERPER_API_KEY": f"{key}\r\n"})
    call = server.call("web_search", query="python")
    advice = "httpx quotes a header that it refuses: catch httpx.HTTPError, and raise ToolError in words of your own"
    call.given("the key ended in a line break, \\r\\n as on Windows")
    call.expect(not call.holds(key), "a reply without the key", advice)
    with serper.answering(lambda _: Reply.json({"message": f"Bad key {key}"}, 403)):
        call = server.call("web_search", query="again")
    call.given("the key ended in a line break, and the service answered 403 and quoted it without one")
    advice = tagged("hides_another_spelling", "leave the reply's body out of the message: replace() can miss the key")
    call.expect(not call.holds(key), "a reply without the key", advice)


def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    server.call("web_search", query="python")
    common.expect_clean_stdout(server)
