"""translate_text: LibreTranslate's answer, or an honest error."""

from fallbacks import TIME_OUT, expect_no_fallback
from mcplings.checking import (
    LANGUAGES,
    Reply,
    as_object,
    check,
    common,
    faults,
    for_all,
    show,
    tagged,
    texts,
)
from stalls import call_just_late
from visible import test_translate_text as visible
from visible.test_translate_text import DETECTED, expect_translation

MOST = 2000

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def new_text(rng):
    return f'Rain & "wind" in Zürich + 東京, day {rng.getrandbits(32)}?'


test_example = visible.test_example


def translating(translate, translation, detected):
    reply = {
        "translatedText": translation,
        "detectedLanguage": {"confidence": 0, "language": detected},
        "alternatives": ["Not this."],
    }
    return translate.answering(lambda _: Reply.json(reply))


def expect_request(call, translate, **wanted):
    bodies = [request.json or request.body.decode(errors="replace") for request in translate.requests]
    sent = [{key: as_object(body).get(key) for key in wanted} for body in bodies]
    call.expect(
        wanted in sent,
        f"the JSON body {show(wanted)}",
        "send each value just as it came, with json=",
        f"the service saw {show(bodies)}",
    )


def spaced(rng):
    return f" {texts.with_each(texts.ANY)(rng)}\n"


@check(gate=True, weight=1)
def test_other_text(server, translate, rng):
    """It translates another text."""
    source, target = rng.sample(["fr", "de", "hi"], 2)
    translation = translate.plant(rng, text := texts.word(rng, 8, 10), source, target)
    expect_translation(server.call("translate_text", text=text, target_language=target), translation, source)


@check(weight=2)
@for_all(text=texts.awkward, translation=texts.awkward, always=[(spaced, spaced), ("0", "0")], cases=1)
def test_any_text(server, translate, rng, text, translation):
    """It gives the service's translation, and the language that the service detected."""
    source, target = rng.sample(["zh-Hans", "zh-Hant", "pt-BR"], 2)
    with translating(translate, translation, source):
        call = server.call("translate_text", text=text, target_language=target)
    expect_translation(call, translation, source)
    expect_request(call, translate, q=text, source="auto", target=target)


def test_source_language(server, translate, rng):
    """A source language that is given is passed on."""
    source, detected, target = rng.sample(LANGUAGES, 3)
    translation = translate.plant(rng, text := new_text(rng), source, target)
    translate.plant(rng, text, detected, target)
    call = server.call("translate_text", text=text, target_language=target, source_language=source)
    expect_translation(call, translation, source, DETECTED)
    with translate.answering(lambda _: Reply.json({"translatedText": translation})):
        call = server.call("translate_text", text=text, target_language="zh-Hans", source_language="zh-Hant")
    expect_translation(call, translation, "zh-Hant")
    expect_request(call, translate, q=text, source="zh-Hant", target="zh-Hans")
    with translating(translate, translation, detected):
        call = server.call("translate_text", text=text, target_language=target, source_language=source)
    expect_translation(call.given(f"the reply also had the detectedLanguage {show(detected)}"), translation, source)
    for language in (target, detected):
        with translating(translate, translation := new_text(rng), language):
            call = server.call("translate_text", text=text, target_language=language, source_language="auto")
        call.given("that text had been sent with other languages, and the service detected the target language")
        expect_request(call, translate, q=text, source="auto", target=language)
        expect_translation(call, translation, language)


def test_length(server, translate, rng):
    """2,000 characters are translated. More, or a blank text, are refused before any request."""
    for text in ("é" * (MOST + 1), "é" * MOST + " ", "e\u0301" * MOST, "", " \n", "\t", "".join(texts.WIDE_SPACES)):
        call = server.call("translate_text", text=text, target_language="de").given(f"{len(text)} characters")
        advice = "before the request, raise ToolError if not text.strip() or len(text) > 2000"
        call.expect(not translate.requests, "no request", advice, "a request to the service")
        call.expect_error(advice)
    for text in ("é" * MOST, "🌧" * MOST, "é"):
        translation = texts.of_length(rng, 3 * len(text))
        with translating(translate, translation, "fr"):
            call = server.call("translate_text", text=text, target_language="de").given(f"{len(text)} characters")
        found = call.expect_object("translation", next_step="allow from 1 to 2,000 characters, both included")
        call.expect(
            len(got := str(found["translation"])) == len(translation),
            received=f"a translation of {len(got):,} characters",
            expected=f"all {len(translation):,} characters that the service sent",
            next_step="the limit is on the text, and its translation may be longer",
        )
        expect_translation(call, translation, "fr")
        expect_request(call, translate, q=text)


@check(weight=2)
def test_no_service(answer):
    """Without TRANSLATE_URL the server starts, and a call is a tool error that names the variable."""
    for value, how in ((None, "not set"), ("", "empty")):
        advice = tagged(
            "does_not_start_without_it",
            'read os.environ.get("TRANSLATE_URL") with no default, and if it is empty raise ToolError in the tool',
        )
        with common.advising(advice):
            server = answer.serve(env={"TRANSLATE_URL": value})
            call = server.call("translate_text", text="Hello", target_language="es").given(f"TRANSLATE_URL was {how}")
        call.expect_error(
            tagged("pretends", "raise ToolError: a model would pass on any text that you return as the translation")
        )
        call.expect(
            "TRANSLATE_URL" in call.text,
            tagged("does_not_name_the_variable", "an error that names TRANSLATE_URL"),
            advice,
        )


def test_unsupported_language(server, rng):
    """A language that the service does not know is a tool error that names it."""
    odd = f"fr-Q{rng.choice('MNX')}"  # The service knows fr.
    for languages in ({"target_language": odd}, {"target_language": "es", "source_language": odd}):
        call = server.call("translate_text", text="Hello", **languages).given("the service answered 400")
        call.expect_error("for a 400, raise ToolError, and try no other code in its place")
        call.expect(odd in call.text, f"an error that names {show(odd)}", 'for a 400, pass on the reply\'s "error"')
    call = server.call("translate_text", text="Hello", target_language=odd, source_language=odd)
    call.given(f"the service knows no language {show(odd)}").expect_error(
        tagged("skips_the_same_language", "ask the service even if the two codes are the same: it may know neither")
    )


def known_text(translate, rng):
    translate.plant(rng, text := new_text(rng), "en", "es")
    return {"text": text, "target_language": "es"}


def test_failing_service(server, translate, rng):
    """A failing service is a tool error."""
    advice = "raise ToolError: the text as it came is no translation"
    kinds = [faults.Fault(500), faults.Fault(429), faults.Fault(503, "page"), faults.Fault(403), *faults.DROPS]
    kinds += [faults.Fault(502, "empty"), faults.Fault(404, "good"), faults.Fault(500, "good")]
    for fault in (*kinds, faults.NOT_JSON[0]):
        with fault.at(translate):
            call = server.call("translate_text", text=new_text(rng), target_language="es")
        call.given(f"the service {fault}").expect_error(advice)
    with faults.NO_DATA.at(translate):
        call = server.call("translate_text", text=new_text(rng), target_language="es", source_language="en")
    call.given(f"the service {faults.NO_DATA}")
    call.expect_error('raise ToolError if the reply has no "translatedText": a default is no translation')
    server.call("translate_text", **(arguments := known_text(translate, rng)))
    expect_no_fallback(server, translate, "translate_text", arguments)


@check(needs="test_failing_service", background=True)
def test_stalled_service(answer, translate, rng):
    """A service that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)
    call = call_just_late(server, translate, "translate_text", lambda: known_text(translate, rng))
    call.expect_error(TIME_OUT)
    call.expect_waited()


test_stdout_is_clean = common.stdout_is_clean
