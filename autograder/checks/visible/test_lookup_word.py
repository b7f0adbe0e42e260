"""lookup_word: the checks that students get."""

from mcplings.checking import as_objects, check, common, show, tagged

KEYS = ("part_of_speech", "definition", "example")
MEANINGS = tagged(
    "first_entry_only", 'loop over every entry, and over its "meanings"; take the first of each one\'s "definitions"'
)

test_starts = common.starts
test_has_tool = common.has_tool("lookup_word", "word")


def expect_word(call, *entries, next_step=MEANINGS):
    found = call.expect_object("word", "phonetic", "meanings", next_step=next_step)
    for key in ("word", "phonetic"):
        right = entries[0].get(key)
        advice = f'take it from the first entry, with .get("{key}")'
        call.expect(found[key] == right, f"{key}: {show(right)}", advice, f"{key}: {show(found[key])}")
    wanted = [
        (meaning["partOfSpeech"], meaning["definitions"][0]["definition"], meaning["definitions"][0].get("example"))
        for entry in entries
        for meaning in entry["meanings"]
    ]
    meanings = as_objects(found["meanings"])
    call.expect(len(meanings) == len(wanted), f"a list of {len(wanted)} meanings, each a dict", MEANINGS)
    for meaning, right in zip(meanings, wanted, strict=True):
        for key, text in zip(KEYS, right, strict=True):
            if len(text or "") > 1000 and len(got := str(meaning.get(key))) != len(text):
                advice, received = "pass the text on as the dictionary sent it", f"{key}: {len(got):,} characters"
                raise call.failure(f"{key}: {len(text):,} characters", advice, received)
        holds = tuple(meaning.get(key, ...) for key in KEYS) == right
        call.expect(holds, show(dict(zip(KEYS, right, strict=True))), next_step, show(meaning))


@check(gate=True, weight=0, visible=True)
def test_example(server, dictionary):
    """It defines "monsoon"."""
    entries = [entry for entry in dictionary.entries if entry["word"] == "monsoon"]
    expect_word(server.call("lookup_word", word="monsoon"), *entries)
