"""tracing: some calls, with all that they left behind; and the checks that students get."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

import pytest
from mcplings.checking import Backend, Clock, Observation, Reply, as_object, check, common, texts

NO_REPLY = {"dropped": "the connection dropped", "silent": "the service did not answer in time"}
REFUSED = "Key in the shed"
"""The text of a call that has no order_id."""
UNTRACED = 201
"""The outcome of the call that has no traceparent. It is for the first call's order, with a new phone number."""
SLOW = 202
"""The outcome of the call with a long text, which the service takes 12 seconds to answer."""
ELSEWHERE = "/sign-in"


@dataclass
class Traced(Observation):
    order: int
    phone: str
    text: str
    trace: str
    parent: str
    """Empty where the host sends no traceparent."""
    outcome: str | int
    """The text service's status, or a key of NO_REPLY."""
    sent: str = ""
    call: object = None
    asked: list = field(default_factory=list)
    requests: list = field(default_factory=list)
    spans: list = field(default_factory=list)
    """Those in its trace."""

    @property
    def trouble(self):
        return self.outcome not in range(200, 300)


def notify(server, alerts, clock, each):
    released = threading.Event()

    def respond(request):
        if request.path == ELSEWHERE:
            return Reply.text("Please sign in.")
        if each.outcome in ("silent", SLOW):
            released.wait()
        if each.outcome in NO_REPLY:
            return alerts.hang_up(request)
        headers = {"Location": ELSEWHERE} if each.outcome == 302 else {}
        return Reply.json({"message": request.json}, each.outcome, headers)  # Services quote what they were sent.

    with alerts.answering(respond):
        try:
            meta = {"traceparent": f"00-{each.trace}-{each.parent}-01"} if each.parent else None
            pending = server.begin("notify_customer", {"order_id": each.order, "text": each.text}, meta)
            if each.outcome in ("silent", SLOW):
                server.wait_until(lambda: alerts.requests or pending.done)
            if each.outcome == "silent":
                skip_the_wait(server, clock, pending)
            elif each.outcome == SLOW:
                skip_some_seconds(server, clock)
        finally:
            released.set()
        return pending.result()


def skip_the_wait(server, clock, pending):
    """An answer that does not go by this clock gets a dropped connection afterwards, which is a failure too."""
    for _ in range(3):  # Its wait for the reply may begin just after the clock has moved.
        clock.advance(31)
        server.session.send("tools/list", {})  # This wakes its loop.
        if server.wait_until(lambda: pending.done, idle_seconds=0.05):
            return


def skip_some_seconds(server, clock):
    """More than httpx waits by default, and far fewer than the starter's 30."""
    for _ in range(2):  # Its wait for the reply may begin just after the clock has moved.
        clock.advance(6)
        waking = server.begin("notify_customer", {})
        server.wait_until(lambda waking=waking: waking.done, idle_seconds=0.05)


def spans_in(text):
    for line in text.splitlines():
        with suppress(ValueError, RecursionError):
            yield as_object(json.loads(line))


def id_of(span, key):
    return str(as_object(span.get("context")).get(key)).removeprefix("0x")


def play(answer, alerts, rng, outcomes):
    """Gives the calls, and the text of the file of spans."""
    made = [
        Traced(rng.randint(1000, 9999), f"+1202555{rng.randint(100, 199):04}", texts.word(rng, 14, 20),
               f"{rng.getrandbits(120):032x}", f"{rng.getrandbits(64):016x}", outcome)
        for outcome in outcomes
    ]  # fmt: skip
    for each in made:
        if each.outcome == SLOW:
            each.order, each.text = 0, each.text + " Your  Tea is here.\r\n" * 1000
        if each.outcome == UNTRACED:
            each.order, each.parent = made[0].order, ""
    path, clock = answer.new_folder() / "spans.jsonl", Clock(answer)
    with Backend() as backend:
        server = answer.serve(env=backend.env | clock.env | {"TRACE_FILE": str(path), "OTEL_SERVICE_NAME": "host"})
        for each in made:
            backend.add_tool(
                "get_order", lambda _, each=each: {"id": each.order, "phone": each.phone}, order_id="integer"
            )
            backend.reset()
            alerts.forget_requests()
            each.call = notify(server, alerts, clock, each)
            if each.outcome != 200:
                when = " after 12 seconds" * (each.outcome == SLOW)
                each.call.given(NO_REPLY.get(each.outcome, f"the service answered {each.outcome}{when}"))
            each.sent = f"{each.call.sent}, " + (f"in the trace {each.trace}" if each.parent else "with no traceparent")
            each.asked, each.requests = list(backend.calls), list(alerts.requests)
            if not each.parent and each.asked:
                each.trace = str(each.asked[0].meta.get("traceparent"))[3:35]
        server.call("notify_customer", text=REFUSED)
        common.expect_clean_stdout(server)
    text = path.read_text("utf-8", "replace") if path.is_file() and not path.is_symlink() else ""
    for each in made:
        each.spans = [span for span in spans_in(text) if id_of(span, "trace_id") == each.trace]
    return made, text


@pytest.fixture(scope="module")
def played(answer, alerts):
    return play(answer, alerts, Random(0), [200])


@check(gate=True, weight=0, visible=True)
def test_starts(played):
    """The server starts, answers, and keeps its stdout clean."""


def expect_as_before(each):
    if each.trouble:
        each.call.expect_error(
            "follow no redirect, keep raise_for_status(), which refuses a 3xx too, and let it reach the tool"
        )
    else:
        each.call.expect_success(
            "keep timeout=30, and raise_for_status(), which takes any 2xx status; a host may send no traceparent"
        )
    bodies = [request.json for request in each.requests]
    wanted = [{"to": each.phone, "text": each.text}]
    each.call.expect(bodies == wanted, f"one request, with {wanted[0]}", "send it as before", f"these: {bodies}")


def expect_one_trace(each):
    advice = "give a TracerProvider a span processor with the exporter, and pass it to trace.set_tracer_provider"
    under_the_host = any(span.get("parent_id") == f"0x{each.parent}" for span in each.spans)
    each.expect(
        under_the_host or (each.spans and not each.parent),
        "a span in the call's trace, under the host's if there is one",
        advice,
        f"{len(each.spans)} spans in that trace",
    )
    ours = [f"00-{each.trace}-{id_of(span, 'span_id')}" for span in each.spans]
    passed = [str(call.meta.get("traceparent"))[:-3] for call in each.asked]
    holds = passed and set(passed) <= set(ours)
    each.expect(holds, "get_order is called from one of your spans", "call it inside the tool, as before", f"{passed}")


@check(gate=True, weight=0, visible=True)
def test_still_sends(played):
    """notify_customer works as before."""
    expect_as_before(played[0][0])


@check(gate=True, weight=2, visible=True)
def test_one_trace(played):
    """Its spans continue the host's trace, and the next server continues from them."""
    expect_one_trace(played[0][0])


@check(visible=True)
def test_service_name(played):
    """Its spans have the service.name notifier."""
    advice = 'pass resource=Resource.create({"service.name": "notifier"}) to the provider'
    advice += ", whatever OTEL_SERVICE_NAME says"
    for each in played[0]:
        for span in each.spans:
            name = as_object(as_object(span.get("resource")).get("attributes")).get("service.name")
            each.expect(name == "notifier", "the service.name notifier", advice, f"the service.name {name}")
