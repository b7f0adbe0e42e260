"""search: the checks that students get."""

import secrets

import pytest
from mcplings.checking import check, common, show, tagged

test_starts = common.starts
test_has_tool = common.has_tool("web_search", "query")


@pytest.fixture(scope="module")
def key():
    return secrets.token_hex(20)


@pytest.fixture
def server(answer, serper, key):
    serper.accepted_keys = {key}
    return answer.shared(env={"SERPER_API_KEY": key})


@check(gate=True, weight=0, visible=True)
def test_request(server, serper, key):
    """The request is the one that Serper expects."""
    call = server.call("web_search", query="latest AI news")
    if not serper.requests:
        call.expect_success()
    call.expect(serper.requests, "a request to the search service", 'post to f"{SERPER_URL}/search"')
    request, body = serper.requests[0], {"q": "latest AI news", "num": 5}
    call.expect(
        str(request) == "POST /search", "POST /search", 'post to f"{SERPER_URL}/search"', f"the service saw {request}"
    )
    call.expect(
        request.headers.get("X-API-KEY") == key,
        received="the service saw a request without the right X-API-KEY",
        expected="the header X-API-KEY, holding the value of SERPER_API_KEY",
        next_step=tagged("bearer_token", 'pass headers={"X-API-KEY": os.environ["SERPER_API_KEY"]}'),
    )
    call.expect(
        isinstance(request.json, dict) and body.items() <= request.json.items(),
        received=f"the service saw the body {request.body.decode(errors='replace') or '(empty)'}",
        expected=f"the JSON body {show(body)}",
        next_step=tagged("form_body", "pass the body with json=, not data= or params="),
    )
