"""api_keys: where a key comes from, and where it must never go."""

import pytest
from mcplings.checking import check, common
from mcplings.standins import Reply

test_starts = common.starts
test_has_tool = common.has_tool("web_search", "query")


@pytest.fixture
def key(serper, rng):
    serper.accepted_keys = {key := rng.randbytes(20).hex()}
    return key


def expect_search_with(key, server, serper, rng, circumstance, next_step):
    title = serper.plant(rng, "python")["organic"][0]["title"]
    call = server.call("web_search", query="python").given(circumstance)
    sent = [request.headers.get("X-API-KEY") for request in serper.requests]
    call.expect(key in sent, "a request with that key", next_step, "the service saw another key" if sent else None)
    call.expect_success()
    call.expect(call.holds(title), "the titles that the service found", "return them as the starter does")
    return call


@check(gate=True, weight=2, visible=True)
def test_key_from_environment(answer, serper, rng, key):
    """The key comes from the environment."""
    server = answer.serve(env={"SERPER_API_KEY": key})
    advice = 'read os.environ.get("SERPER_API_KEY") in place of the key in the code'
    expect_search_with(key, server, serper, rng, "SERPER_API_KEY was set", advice)


@check(weight=2)
def test_key_from_dotenv(answer, serper, rng, key):
    """The key can come from a .env file beside the program."""
    server = answer.serve(env={"SERPER_API_KEY": None}, files={".env": f'# My keys\nSERPER_API_KEY="{key}"\n'})
    circumstance = "the key was in a .env beside the program, which was started from another folder"
    advice = 'call load_dotenv() before you read the key, with no path: ".env" would mean the current folder'
    expect_search_with(key, server, serper, rng, circumstance, advice)


def test_environment_wins(answer, serper, rng, key):
    """A key in the environment goes before one in .env."""
    server = answer.serve(env={"SERPER_API_KEY": key}, files={".env": "SERPER_API_KEY=an-old-key\n"})
    circumstance = "the environment had a good key and .env an old one"
    expect_search_with(key, server, serper, rng, circumstance, "leave out override=True: the host has the last word")


@check(weight=2)
def test_missing_key(answer, serper):
    """A missing key is an error that names the variable, and nothing is sent."""
    for value, state in ((None, "not set"), ("", "empty")):
        circumstance = f"SERPER_API_KEY was {state}"
        with common.advising(f"read the key inside the tool, so that the server starts when it is {state}"):
            server = answer.serve(env={"SERPER_API_KEY": value})
        call = server.call("web_search", query="python").given(circumstance)
        advice = 'before the request: if not key: raise ToolError("SERPER_API_KEY is not set …")'
        call.expect(not serper.requests, "no request without a key", advice, "the service was asked all the same")
        call.expect_error(advice)
        call.expect("SERPER_API_KEY" in call.text, "an error that names SERPER_API_KEY, so it can be mended", advice)


@check(weight=2)
def test_key_stays_secret(answer, serper, rng, key):
    """The key appears in no result and no error."""
    server = answer.serve(env={"SERPER_API_KEY": key})
    call = expect_search_with(key, server, serper, rng, "the search worked", "read the key from SERPER_API_KEY")
    call.expect(not call.holds(key), "a result without the key, since a model reads it", "return only the titles")
    for status in (403, 500):
        with serper.answering(lambda _, status=status: Reply.json({"message": f"Bad key {key}"}, status)):
            call = server.call("web_search", query="python")
        call.given(f"the service answered {status} and quoted the key").expect_error(without=[key])


def test_stdout_is_clean(server):
    """Stdout carries nothing but protocol messages."""
    server.call("web_search", query="python")
    common.expect_clean_stdout(server)
