"""upstream_failures: ask again only when it can help, and never when it can harm."""

import time
from contextlib import contextmanager
from functools import partial
from itertools import pairwise

from fallbacks import OUTAGES, TIME_OUT, expect_no_fallback
from mcplings.checking import (
    Observation,
    Reply,
    check,
    common,
    faults,
    for_all,
    joined,
    lists_of,
    show,
    tagged,
    texts,
)
from stalls import call_just_late, call_stalled
from visible import test_upstream_failures as visible
from visible.test_upstream_failures import QUICK, expect_requests, expect_weather

server = visible.server
test_starts = visible.test_starts
test_has_get_weather = visible.test_has_get_weather
test_has_send_alert = visible.test_has_send_alert


@contextmanager
def always(service, reply):
    """Give this reply, or use this responder, ten times over. An endless loop then ends, and can be counted."""
    service.requests.clear()
    replies = [reply] * 10

    def responder(request):
        step = replies.pop() if replies else service.respond
        return step if isinstance(step, Reply) else step(request)

    with service.answering(responder):
        yield


def fails_at_once(server, wttr, city, circumstance, reply, why):
    with always(wttr, reply):
        call = server.call("get_weather", city=city).given(circumstance)
    expect_requests(call, wttr, 1, joined("raise ToolError at once", why))
    call.expect_error()
    return call


test_mumbai = visible.test_mumbai


def hiccup(rng):
    return rng.choice([faults.status(rng, faults.SERVER_ERRORS), *faults.DROPS])


def play(wttr, hiccups):
    """Gives the words for Sent."""
    wttr.script(*(partial(each.reply, wttr) if isinstance(each, faults.Fault) else each[1] for each in hiccups))
    return "the service " + ", and then ".join(
        str(each) if isinstance(each, faults.Fault) else each[0] for each in hiccups
    )


LOOKS_UNKNOWN = [
    ('answered 500, "cache: location not found"', Reply.text("cache: location not found", 500)),
    ('answered 500, "location service is down"', Reply.text("location service is down", 500)),
]
ODD_REPLIES = [
    ("answered 503 with Retry-After: 0", Reply.text("Busy", 503, headers={"Retry-After": "0"})),
    ("answered 500 with a body in Latin-1", Reply(500, "Accès refusé".encode("latin-1"))),
]
HICCUPS = [
    [faults.Fault(500), faults.Fault(502, "page")],
    [faults.Fault(520, "good"), faults.Fault(501, "empty")],
    [faults.Fault(599), faults.Fault(504)],
    [faults.DROPS[0], faults.DROPS[2]],
    LOOKS_UNKNOWN,
    ODD_REPLIES,
]


def expect_retried(server, wttr, rng, hiccups):
    place, circumstance = wttr.plant(rng), play(wttr, hiccups)
    call = server.call("get_weather", city=place.name).given(f"{circumstance}, and would then have answered")
    expect_weather(call, place, "loop three times, and `continue` after a failure of this kind")
    expect_requests(call, wttr, len(hiccups) + 1, "return from inside the loop as soon as a request works")


@check(gate=True, weight=1)
def test_one_retry(server, wttr, rng):
    """After a 503, it asks again."""
    expect_retried(server, wttr, rng, [faults.Fault(503)])


@check(weight=2)
@for_all(hiccups=lists_of(hiccup, 1, 2), always=HICCUPS, cases=1)
def test_hiccups_are_retried(server, wttr, rng, hiccups):
    """A dropped connection or a status of 500 or above is tried again."""
    expect_retried(server, wttr, rng, hiccups)


def test_retries_are_bounded(server, wttr, rng):
    """After three requests it gives up with an error."""
    busy, dropped = faults.Fault(503, "good"), faults.DROPS[0]
    for hiccups in ([busy] * 3, list(faults.DROPS), [busy, dropped, busy], [dropped, busy, dropped]):
        with always(wttr, wttr.error(503)):
            circumstance = play(wttr, hiccups)
            call = server.call("get_weather", city=wttr.plant(rng).name).given(circumstance)
        expect_requests(call, wttr, 3, "loop over range(3): the first request is one of the three")
        call.expect_error("after the loop, raise ToolError")
        forgot = "NoneType" in call.text
        call.expect(not forgot, "an error that says that the service failed", "after the loop, raise ToolError")
    wttr.forget_requests()
    expect_weather(
        server.call("get_weather", city=(place := wttr.plant(rng)).name), place, "keep nothing from a failed call"
    )
    expect_no_fallback(server, wttr, "get_weather", {"city": place.name}, [*OUTAGES, faults.Fault(429)])


PAUSE = 0.08


@check(background=True)
def test_pause_between_requests(answer, wttr, rng):
    """It pauses for RETRY_PAUSE seconds before it asks again."""
    advice = "call time.sleep(RETRY_PAUSE) before the second and the third request, whatever the failure, however slow"
    server = answer.serve(env={"RETRY_PAUSE": str(PAUSE)})
    busy, dropped = Reply.text("Busy", 503, headers={"Retry-After": "0"}), faults.DROPS[0]
    times = []

    def timed(request):
        if len(times) == 1:
            time.sleep(PAUSE / 2)  # The time that a reply takes is no part of the pause after it.
        times.append(time.perf_counter())
        return dropped.reply(wttr, request) if len(times) == 1 else busy

    with always(wttr, timed):
        call = server.call("get_weather", city=wttr.plant(rng).name)
    # A busy machine can only make a pause longer. A clock with coarse ticks can make it a little shorter.
    early = [number for number, (a, b) in enumerate(pairwise(times), 2) if b - a < PAUSE * 0.75]
    call.given(f"RETRY_PAUSE was {PAUSE}; the service {dropped}, and then slowly answered 503 with Retry-After: 0")
    call.expect(not early, "a pause before each further request", advice, early and f"request {early[0]} came sooner")

    patient = answer.serve(env={"RETRY_PAUSE": "3600"})
    kinds = [faults.Fault(503), *faults.DROPS, faults.Fault(500), faults.Fault(502, "page")]
    unused, met, hasty = kinds[::-1], {}, []

    def failing(request):
        """Each city meets a failure of another kind."""
        if request.path in met or not unused:
            hasty.append(met.get(request.path, kinds[0]))
            return busy
        met[request.path] = unused.pop()
        return met[request.path].reply(wttr, request)

    with wttr.answering(failing):
        calls = [patient.begin("get_weather", {"city": wttr.plant(rng).name}) for _ in kinds]
        asked = patient.wait_until(lambda: met)
        patient.wait_until(lambda: hasty, idle_seconds=0.1)
    Observation(f"{calls[0].sent}; RETRY_PAUSE was an hour, and the service {(hasty or kinds)[0]}").expect(
        asked and not hasty,
        received="another request straight away" if asked else "no request: the pause came before the first",
        expected="one request, and then a pause",
        next_step=advice,
    )


def test_unknown_city(server, wttr, rng):
    """An unknown city fails at once, and is named."""
    city = (
        f"são {wttr.unknown_city(rng)} (north of the river, by the old mill at the far end of the long road to the sea)"
    )
    for circumstance, reply in {
        "the service answered 404": wttr.error(404),
        'the service answered 500, "location not found"': Reply.text("location not found", 500),
    }.items():
        why = tagged(
            "retries_an_unknown_city",
            "asking again will not make the city exist, so look for this before you retry a 500",
        )
        call = fails_at_once(server, wttr, city, circumstance, reply, why)
        call.expect(city in call.text, f"an error that names {city}", "put {city} in the message")
    with always(wttr, wttr.respond):
        circumstance = play(wttr, [faults.Fault(503), faults.DROPS[0]])
        call = server.call("get_weather", city=city).given(f"{circumstance}, and then did not know the city")
    call.expect(
        city in call.text, f"an error that names {city}", "look for an unknown city in every reply, the last too"
    )
    statuses = 503, rng.choice(faults.SERVER_ERRORS[1:])
    alike = [(f'answered {each}, "location not found"', Reply.text("location not found", each)) for each in statuses]
    place, circumstance = wttr.plant(rng), play(wttr, alike)
    call = server.call("get_weather", city=place.name).given(f"{circumstance}, and would then have answered")
    expect_weather(call, place, "that body means an unknown city only with the status 500: retry any status above")


def test_refusals(server, wttr, rng):
    """A status in the 400s fails at once, and a 429 passes on how long to wait."""
    place, wait = wttr.plant(rng), str(rng.randint(86_411, 86_899))
    why = "the same request would be refused again"
    refused = Reply.text("Bad request", 400, headers={"Retry-After": "1"})
    fails_at_once(server, wttr, place.name, "the service answered 400 with Retry-After: 1", refused, why)
    stale = Reply.json({"current_condition": [{"temp_C": "0", "weatherDesc": [{"value": "Sunny"}]}]}, 499)
    fails_at_once(server, wttr, place.name, "the service answered 499 with a body of JSON", stale, why)

    for status in (401, 403, 408, 409, rng.choice([405, 410, 422, 425, 451])):
        fails_at_once(server, wttr, place.name, f"the service answered {status}", wttr.error(status), why)
    with always(wttr, wttr.error(400)):
        circumstance = play(wttr, [faults.Fault(503)])
        call = server.call("get_weather", city=place.name).given(f"{circumstance}, and then 400")
    expect_requests(call, wttr, 2, joined("raise ToolError at once", why))
    why = "the service has asked for fewer requests"
    call = fails_at_once(server, wttr, place.name, "the service answered 429 with no Retry-After", wttr.error(429), why)
    advice = tagged(
        "needs_retry_after", 'read the header with response.headers.get("Retry-After"), since it may be missing'
    )
    call.expect(not call.text.lower().endswith("'retry-after'"), "an error that says that the service is busy", advice)
    busy = Reply.text("Not so fast!", 429, headers={"Retry-After": wait})
    call = fails_at_once(server, wttr, place.name, f"the service answered 429 with Retry-After: {wait}", busy, why)
    call.expect(wait in call.text.replace(",", ""), f"an error that holds the {wait} seconds", advice)
    with always(wttr, busy):
        circumstance = play(wttr, [faults.DROPS[0], faults.Fault(503)])
        call = server.call("get_weather", city=place.name).given(f"{circumstance}, and then 429, Retry-After: {wait}")
    last = "look for a 429 in every reply, the last too"
    call.expect(wait in call.text.replace(",", ""), f"an error that holds the {wait} seconds", last)
    busy = Reply.text("Not so fast!", 429, headers={"retry-after": "0"})
    call = fails_at_once(server, wttr, place.name, "the service answered 429 with retry-after: 0", busy, why)
    call.expect("0" in call.text, "an error that holds the 0 seconds", advice)


def test_web_page(server, wttr, rng):
    """A web page in place of JSON fails at once, in your own words."""
    words = f"Sign in to {rng.randbytes(4).hex()}"
    for start, kind in (("<html>", "text/html"), ("\n<!DOCTYPE html>\n<html>", "application/json")):
        page = Reply.text(f"{start}<body>{words}</body></html>", kind=kind)
        circumstance = f"the service sent a web page, as {kind}"
        call = fails_at_once(server, wttr, wttr.plant(rng).name, circumstance, page, "it would come again")
        call.expect(
            not call.holds(words) and "Expecting value" not in call.text,
            expected="an error with neither the page nor the JSON parser's complaint in it",
            next_step="put response.json() in a try, and turn its ValueError into a ToolError of your own",
        )
    with always(wttr, page):
        circumstance = play(wttr, [faults.Fault(503)])
        call = server.call("get_weather", city=wttr.plant(rng).name).given(f"{circumstance}, and then sent a web page")
    expect_requests(call, wttr, 2, "raise ToolError at once, on any attempt: the page would come again")
    call.expect_error(without=[words, "Expecting value"])


@check(weight=0)
def test_alert_is_sent(server, alerts, rng):
    """A text is delivered once."""
    text = f' Oslo is at -{rng.randint(2, 30)}°C & "snowing"\n{texts.of_length(rng, 5000)} '
    call = server.call("send_alert", text=text)
    call.expect_success()
    for got in map(str, alerts.delivered):
        whole = f"all {len(text):,} characters"
        call.expect(len(got) == len(text), whole, "send the text just as it came", f"the phone got {len(got):,}")
    advice = 'post to f"{ALERTS_URL}/messages" with json={"text": text}'
    call.expect(
        alerts.delivered == [text], f"the phone gets {show([text])}", advice, f"it got {show(alerts.delivered)}"
    )


@check(weight=0, needs="test_alert_is_sent")
def test_each_alert_is_sent(server, alerts):
    """Each call sends its text, and any reply with the status 200 means that it was sent."""
    for words, reply in (("no body", Reply.text("")), ("the body {}", Reply.json({}))):
        with always(alerts, reply):
            call = server.call("send_alert", text="Ice on the roads").given(f"the service answered 200 with {words}")
        expect_requests(call, alerts, 1, "send once for each call: a user may want the same text on two days")
        call.expect_success("go by the status alone, and leave the body unread")


@check(weight=2, needs="test_alert_is_sent")
def test_alert_is_never_repeated(server, alerts):
    """A text that may have arrived is not sent again."""
    for circumstance, reply in {
        "the text was delivered, and then the connection dropped": alerts.lose_reply,
        "the service answered 503": alerts.error(503),
        "the service reset the connection": partial(faults.DROPS[2].reply, alerts),
        **{f"the service answered {status}": Reply.json({}, status) for status in (400, 404, 429, 500, 502)},
        **{
            f"the service answered {status} with Retry-After: 1": Reply.text(
                "Busy", status, headers={"Retry-After": "1"}
            )
            for status in (429, 503)
        },
    }.items():
        with always(alerts, reply):
            call = server.call("send_alert", text="Frost tonight").given(circumstance)
        expect_requests(
            call, alerts, 1, tagged("repeats_the_alert", "use no retry here: each request may make the phone ring")
        )
        call.expect_error("raise ToolError if the request raises, and also if its status is not 200")


@check(needs="test_alert_is_sent", background=True)
def test_stalls(answer, wttr, alerts, rng):
    """Both tools give up on a stalled service after UPSTREAM_TIMEOUT, and do not ask again."""
    impatient = answer.serve(env=QUICK | common.SHORT_TIMEOUT)
    for service, tool, new_arguments in (
        (wttr, "get_weather", lambda: {"city": wttr.plant(rng).name}),
        (alerts, "send_alert", lambda: {"text": "Hail"}),
    ):
        call = call_just_late(impatient, service, tool, new_arguments, repeat=service is wttr)
        call.expect_error(TIME_OUT)
        call.expect_waited()
        if len(service.requests) > 1:
            expect_requests(
                call,
                service,
                1,
                tagged("retries_a_stall", "catch httpx.TimeoutException above httpx.HTTPError, and raise there"),
            )
    wttr.requests.clear()
    wttr.script(wttr.error(503))
    call = call_stalled(impatient, wttr, "get_weather", city="Mumbai")
    call.given("UPSTREAM_TIMEOUT was 0.2; the service answered 503, and then took over ten times as long")
    call.expect_error("pass timeout=TIMEOUT to every request, and raise ToolError when it runs out")
    if len(wttr.requests) > 2:
        expect_requests(call, wttr, 2, "raise ToolError after a timeout on any attempt, not only the first")


test_stdout_is_clean = common.stdout_is_clean
