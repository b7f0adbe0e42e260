"""translate_text: the checks that students get."""

from mcplings.checking import check, common, show, tagged

BODY = 'send json={"q": text, "source": source_language, "target": target_language}, and read "translatedText"'
DETECTED = tagged(
    "auto_is_reported_as_the_language",
    'with "auto", it is reply["detectedLanguage"]["language"]; otherwise it is the code that was given',
)

test_starts = common.starts
test_has_tool = common.has_tool("translate_text", "text", "target_language", "source_language")


def expect_translation(call, translation, source, next_step=BODY):
    found = call.expect_object("translation", "source_language", next_step=next_step)
    for key, right, advice in (("translation", translation, BODY), ("source_language", source, DETECTED)):
        call.expect(found[key] == right, f"{key}: {show(right)}", advice, f"{key}: {show(found[key])}")


@check(gate=True, weight=0, visible=True)
def test_example(server):
    """It translates "It is raining." into Spanish."""
    call = server.call("translate_text", text="It is raining.", target_language="es")
    expect_translation(call, "Está lloviendo.", "en")
