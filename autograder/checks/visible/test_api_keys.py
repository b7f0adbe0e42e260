"""api_keys: the checks that students get."""

import pytest
from mcplings.checking import check, common

test_starts = common.starts
test_has_tool = common.has_tool("web_search", "query")


@pytest.fixture
def key(serper, rng):
    serper.accepted_keys = {key := f"Key{rng.randbytes(20).hex()}"}
    return key


def expect_search_with(key, server, serper, rng, circumstance, next_step):
    titles = [hit["title"] for hit in serper.plant(rng, "python")["organic"]]
    call = server.call("web_search", query="python").given(circumstance)
    sent = [request.headers.get("X-API-KEY") for request in serper.requests]
    call.expect(key in sent, "a request with that key", next_step, "the service saw another key" if sent else None)
    call.expect_success()
    call.expect(all(map(call.holds, titles)), "the titles that the service found", "return them as the starter does")
    return call


@check(gate=True, weight=2, visible=True)
def test_key_from_environment(answer, serper, rng, key):
    """The key comes from the environment."""
    server = answer.serve(env={"SERPER_API_KEY": key})
    advice = 'read os.environ.get("SERPER_API_KEY") in place of the key in the code'
    expect_search_with(key, server, serper, rng, "SERPER_API_KEY was set", advice)
