"""tracing: one trace across the host, the answer and what stands behind it."""

from random import Random

import pytest
from mcplings.checking import Observation, as_object, check, show, tagged
from visible import test_tracing as visible
from visible.test_tracing import id_of


@pytest.fixture(scope="module")
def played(answer, alerts, pytestconfig):
    rng = Random(pytestconfig.option.seed)
    outcomes = [
        200,
        rng.choice([500, 503]),
        400,
        rng.choice([422, 429]),
        302,
        "dropped",
        visible.SLOW,
        visible.UNTRACED,
        "silent",
    ]
    return visible.play(answer, alerts, rng, outcomes)


test_starts = visible.test_starts
test_still_sends = visible.test_still_sends
test_one_trace = visible.test_one_trace
test_service_name = visible.test_service_name


def test_any_outcome(played):
    """The tool works as before, and stays in its trace, whatever the text and the service's answer."""
    for each in played[0][1:]:
        visible.expect_as_before(each)
        visible.expect_one_trace(each)
        if not each.trouble:
            each.call.expect(each.call.text == "Sent.", "the text Sent., as before", "leave the return as it was")


def own_span(each):
    found = [span for span in each.spans if span.get("name") == "send text"]
    names = ", ".join(str(span.get("name")) for span in each.spans)
    advice = (
        'put the request inside `with tracer.start_as_current_span("send text")`, which ends it even after an error'
    )
    each.expect(len(found) == 1, "one span called send text, in that trace", advice, f"these spans: {names}")
    return found[0]


@check(weight=2)
def test_own_span(played):
    """Each request has a span called send text, with its order.id."""
    for each in played[0]:
        found = as_object(own_span(each).get("attributes"))
        advice = 'pass attributes={"order.id": order_id} as you start the span'
        each.expect(str(found.get("order.id")) == str(each.order), f"order.id: {each.order}", advice, show(found))


@check(weight=2, needs="test_own_span")
def test_header(played):
    """The request's traceparent names that span."""
    for each in played[0]:
        wanted = f"00-{each.trace}-{id_of(own_span(each), 'span_id')}-01"
        found = each.requests[0].headers["traceparent"] if each.requests else None
        advice = "call propagate.inject(headers) inside the span's block, and send those headers"
        each.expect(str(found)[:-2] == wanted[:-2], f"traceparent: {wanted}", advice, f"traceparent: {found}")


@check(weight=2, needs="test_own_span")
def test_status(played):
    """The span is marked ERROR when the service fails, and only then."""
    for each in played[0]:
        status = as_object(own_span(each).get("status")).get("status_code")
        advice = "call raise_for_status() inside the span's block, and catch exceptions only outside it"
        wanted = "the status ERROR" if each.trouble else "a status other than ERROR"
        each.expect((status == "ERROR") == bool(each.trouble), wanted, advice, f"a span with the status {status}")


def test_nothing_private(played):
    """No span holds the text or the phone number."""
    calls, text = played
    for each in calls:
        for what, private in {"text": each.text[:8], "phone number": each.phone[1:]}.items():
            advice = "record ids and sizes, and never a request's or a reply's body: many people can read traces"
            Observation(each.sent).expect(
                private not in text, f"spans without the {what}", advice, "a span that holds it"
            )
    advice = "keep the starter's exporter: FastMCP records why it refused a call, and that message quotes the arguments"
    Observation(f"notify_customer(text={show(visible.REFUSED)}), with no order_id").expect(
        visible.REFUSED not in text, "spans without the text", tagged("words_of_errors", advice), "a span that holds it"
    )
