"""test_failures: the right parcel server, and the checks that students get."""

import json
from random import Random

import pytest
from mcplings.checking import check
from planted import Refused, examine, expect_caught, expect_right_ones_pass

MODULE = """\
import httpx
from fastmcp.server.dependencies import get_server
from relay import ask, serving


async def track_parcel(number: str):
    replies = []
    async with httpx.AsyncClient(transport=get_server().transport, base_url="https://carrier.example") as http:
        while "path" in (step := ask("step", number=number, replies=replies)):
            try:
                response = await http.request(step["method"], step["path"], headers=step["headers"])
                replies.append([response.status_code, response.text])
            except httpx.TransportError as error:
                replies.append([0 if isinstance(error, httpx.TimeoutException) else -1, ""])
    return step


def make_server(transport, api_key):
    server = serving("parcels", [track_parcel], api_key=api_key)
    server.transport = transport
    return server
"""
TIMEOUT = 0
SAME_WORDS = [
    "Error calling tool 'track_parcel':",
    "Internal error (Exception, no Traceback).",
    "Unknown parcel, or its status is unknown.",
    "Is the X-API-Key header set, and the API key valid?",
]


class Parcels:
    tries = 3

    def __init__(self, style, api_key):
        self.style, self.key = style, api_key

    def refuse(self, reason):
        words = [each for each in SAME_WORDS if self.key.lower() not in each.lower()]  # A test's key may be "key".
        raise Refused(" ".join([*words, "No tracking just now."]) if self.style else reason)

    def step(self, number, replies):
        """The next request, or else the result."""
        if not replies or (self.is_retried(replies[-1][0]) and len(replies) < self.tries):
            return self.request(number)
        return {"number": number, "status": self.status(replies)}

    def request(self, number):
        return {"method": "GET", "path": f"/parcels/{number}", "headers": {"X-API-Key": self.key}}

    def is_retried(self, code):
        return code >= 500

    def status(self, replies):
        code, body = replies[-1]
        if code == 404:
            self.refuse("There is no such parcel.")
        if code != 200:
            self.refuse("The carrier is not working. Try again later.")
        try:
            return json.loads(body)["status"]
        except (ValueError, KeyError, TypeError):
            self.refuse("The carrier sent no status.")


class NoKey(Parcels):
    fault = "sends no key"
    advice = 'look at the request that the carrier got: request.headers["X-API-Key"]'

    def request(self, number):
        return super().request(number) | {"headers": {}}


def outcomes_of(answer, config, faulty):
    return examine(answer, Random(config.option.seed), {"parcels.py": MODULE}, Parcels, faulty)


@pytest.fixture(scope="module")
def outcomes(answer, pytestconfig):
    return outcomes_of(answer, pytestconfig, [NoKey])


@check(gate=True, weight=0, visible=True)
def test_right_servers(outcomes):
    """Your tests pass on both right servers."""
    expect_right_ones_pass(outcomes)


@check(visible=True)
def test_key_is_sent(outcomes):
    """They catch a request without the key."""
    expect_caught(outcomes, NoKey)
