"""test_failures: each planted fault that the learner's tests catch earns a share."""

import pytest
from planted import Refused, expect_caught
from visible import test_test_failures as visible
from visible.test_test_failures import TIMEOUT, NoKey, Parcels

COUNT = "assert the exact number of requests that the carrier got"
DETAILS = "\n  while asking the carrier" * 40


class OtherPath(Parcels):
    fault, advice = "asks for /parcels/NUMBER/parcels/NUMBER", "compare the whole of request.url.path, with =="

    def request(self, number):
        return super().request(number) | {"path": f"/parcels/{number}" * 2}


class Posts(Parcels):
    fault, advice = "sends a POST", 'assert that request.method is "GET"'

    def request(self, number):
        return super().request(number) | {"method": "POST"}


class OtherNumber(Parcels):
    fault, advice = 'gives "" as the number', "compare the whole of result.structured_content with what you expect"

    def step(self, number, replies):
        step = super().step(number, replies)
        return step if "path" in step else step | {"number": ""}


class OwnStatus(Parcels):
    fault = 'always says "delivered"'
    advice = "let the carrier give another status too, and compare the whole result with what you expect"

    def status(self, replies):
        super().status(replies)
        return "delivered"


class Lenient(Parcels):
    def status(self, replies):
        try:
            return super().status(replies)
        except Refused:
            if replies[-1][0] not in self.codes:
                raise
            return "unknown"


class PageIsAStatus(Lenient):
    fault, codes = 'gives the status "unknown" for a body that is not JSON', [200]
    advice = 'let the carrier answer httpx.Response(200, text="<html>"), and assert that the result is an error'


class MissingIsAStatus(Lenient):
    fault, codes = 'gives the status "unknown" after a 404', [404]
    advice = "let the carrier answer 404, and assert that the result is an error"


class BrokenIsAStatus(Lenient):
    fault, codes = 'gives the status "unknown" after three failures', range(500, 1000)
    advice = "let the carrier answer 500 each time, and assert that the result is an error"


class SlowIsAStatus(Lenient):
    fault, codes = 'gives the status "unknown" after a timeout', [TIMEOUT]
    advice = "let the carrier raise httpx.ReadTimeout, and assert that the result is an error"


class RetriesMissing(Parcels):
    fault, advice = "asks again after a 404", COUNT

    def is_retried(self, code):
        return code == 404 or code >= 500


class RetriesSlow(Parcels):
    fault, advice = "asks again after a timeout", COUNT

    def is_retried(self, code):
        return code >= 500 or code == TIMEOUT


class Above500(Parcels):
    fault, advice = "asks again after 501 and above, but not after 500", "try the edge of the rule, which is 500 itself"

    def is_retried(self, code):
        return code > 500


class Only500(Parcels):
    fault, advice = "asks again after 500, but not after 501 and above", "try a status above 500 too, such as 503"

    def is_retried(self, code):
        return code == 500


class ThirdDiffers(Parcels):
    advice = "let the carrier fail twice, and compare the method, the whole path and the key of every request"

    def step(self, number, replies):
        step = super().step(number, replies)
        return step | self.change(step) if len(replies) == 2 and "path" in step else step


class ThirdHasNoKey(ThirdDiffers):
    fault = "leaves the key out of its third request"

    def change(self, step):
        return {"headers": {}}


class ThirdPosts(ThirdDiffers):
    fault = "sends its third request as a POST"

    def change(self, step):
        return {"method": "POST"}


class ThirdHasOtherPath(ThirdDiffers):
    fault = "asks for /parcels/NUMBER/parcels/NUMBER in its third request"

    def change(self, step):
        return {"path": step["path"] * 2}


class TwoTries(Parcels):
    fault, advice, tries = "gives up after two requests", COUNT, 2


class FourTries(Parcels):
    fault, advice, tries = "makes four requests", COUNT, 4


class IgnoresTheThird(Parcels):
    fault = "makes a third request, but gives an error whatever comes"
    advice = "try the last chance: let the carrier fail twice and then answer well, and look at the result"

    def status(self, replies):
        return super().status(replies[:2])


class Tells(Parcels):
    advice = "after each kind of failure, assert KEY not in result.content[0].text: it may be anywhere, even in a word"

    def status(self, replies):
        try:
            return super().status(replies)
        except Refused as refusal:
            if replies[-1][0] not in self.codes:
                raise
            raise Refused(f"{refusal}{DETAILS}\nkey%3D{self.key}_v1{DETAILS}") from None


class TellsOfAPage(Tells):
    fault, codes = "puts the key in its error about a body that is not JSON", [200]


class TellsOfA404(Tells):
    fault, codes = "puts the key in its error about a 404", [404]


class TellsOfA500(Tells):
    fault, codes = "puts the key in its error after three failures", range(500, 1000)


class TellsOfATimeout(Tells):
    fault, codes = "puts the key in its error about a timeout", [TIMEOUT]


LEAKS = {"a web page": TellsOfAPage, "a 404": TellsOfA404, "a 500": TellsOfA500, "a timeout": TellsOfATimeout}
GOOD_DAY = {"method": Posts, "path": OtherPath, "number": OtherNumber, "status": OwnStatus}
ERRORS = {"a web page": PageIsAStatus, "a 404": MissingIsAStatus, "a 500": BrokenIsAStatus, "a timeout": SlowIsAStatus}
RETRIES = {
    "after a 404": RetriesMissing,
    "after a timeout": RetriesSlow,
    "none after a 500": Above500,
    "none above 500": Only500,
    "too few": TwoTries,
    "too many": FourTries,
    "a last one that is ignored": IgnoresTheThird,
}
THIRD = {"key": ThirdHasNoKey, "method": ThirdPosts, "path": ThirdHasOtherPath}


@pytest.fixture(scope="module")
def outcomes(answer, pytestconfig):
    faulty = [kind for group in (GOOD_DAY, ERRORS, RETRIES, THIRD, LEAKS) for kind in group.values()]
    return visible.outcomes_of(answer, pytestconfig, [NoKey, *faulty])


test_right_servers = visible.test_right_servers
test_key_is_sent = visible.test_key_is_sent


@pytest.mark.parametrize("part", GOOD_DAY)
def test_good_day(outcomes, part):
    """They catch a wrong {part}."""
    expect_caught(outcomes, GOOD_DAY[part])


@pytest.mark.parametrize("failure", ERRORS)
def test_errors(outcomes, failure):
    """They catch {failure} that passes for a success."""
    expect_caught(outcomes, ERRORS[failure])


@pytest.mark.parametrize("fault", RETRIES)
def test_retries(outcomes, fault):
    """They catch a fault in the retries: {fault}."""
    expect_caught(outcomes, RETRIES[fault])


@pytest.mark.parametrize("part", THIRD)
def test_third_request(outcomes, part):
    """They catch a wrong {part} in the third request."""
    expect_caught(outcomes, THIRD[part])


@pytest.mark.parametrize("failure", LEAKS)
def test_key_is_kept(outcomes, failure):
    """They catch the key in the error about {failure}."""
    expect_caught(outcomes, LEAKS[failure])
