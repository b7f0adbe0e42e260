"""lookup_word: a dictionary's nested reply, cut down to what a model needs."""

import string

from mcplings.checking import check, common, tagged
from visible import test_lookup_word as visible
from visible.test_lookup_word import expect_word

OPTIONAL = tagged("needs_a_phonetic", 'read "phonetic" and "example" with .get, which gives None when they are missing')

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def new_word(rng):
    return "".join(rng.choices(string.ascii_lowercase, k=10))


test_example = visible.test_example


@check(gate=True, weight=3)
def test_any_word(server, dictionary, rng):
    """It gives the first definition of each meaning of the word asked."""
    entry = dictionary.plant(rng, word := new_word(rng))
    expect_word(server.call("lookup_word", word=word.title()), entry)


def test_several_entries(server, dictionary, rng):
    """The meanings of all of a word's entries are there."""
    word = new_word(rng)
    entries = [dictionary.plant(rng, word) for _ in range(3)]
    expect_word(server.call("lookup_word", word=word).given("the dictionary had three entries for it"), *entries)


def test_missing_fields(server, dictionary, rng):
    """A missing phonetic or example is None."""
    entry = dictionary.plant(rng, word := new_word(rng), phonetic=False)
    del entry["meanings"][0]["definitions"][0]["example"]
    call = server.call("lookup_word", word=word).given("its entry had no phonetic, and one meaning had no example")
    expect_word(call, entry, next_step=OPTIONAL)


def test_word_is_escaped(server, dictionary, rng):
    """A word stays one piece of the URL."""
    entry = dictionary.plant(rng, word := f"{new_word(rng)} and/or c#")
    expect_word(server.call("lookup_word", word=word), entry, next_step='escape it with quote(word, safe="")')


def test_blank_word(server, dictionary):
    """A blank word is refused before any request."""
    for word in ("", "  "):
        call = server.call("lookup_word", word=word)
        advice = "begin the tool with `if not word.strip():`, and raise ToolError"
        call.expect(not dictionary.requests, "no request", advice, "a request to the dictionary")
        call.expect_error(advice)


@check(weight=2)
def test_unknown_is_not_broken(server, dictionary, rng):
    """An unknown word and a failing service are tool errors, with different messages."""
    word = new_word(rng)
    unknown = server.call("lookup_word", word=word).given("the dictionary answered 404")
    unknown.expect_error()
    with dictionary.failing(500):
        broken = server.call("lookup_word", word=word).given("the dictionary answered 500")
    broken.expect_error()
    broken.expect(
        broken.text != unknown.text,
        expected=tagged(
            "every_failure_is_an_unknown_word",
            "another message than for an unknown word, so that the model knows whether to try again",
        ),
        next_step="test for 404 first, and then for any other status that is not 200",
    )
    with dictionary.answering(dictionary.hang_up):
        server.call("lookup_word", word=word).given("the dictionary dropped the connection").expect_error()


@check(needs="test_unknown_is_not_broken")
def test_stalled_service(answer, dictionary):
    """A service that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)
    with dictionary.stalling():
        call = server.call("lookup_word", word="monsoon")
    call.given("UPSTREAM_TIMEOUT was 0.2, and the dictionary took over ten times as long")
    call.expect_error("pass timeout=TIMEOUT to the request")


test_stdout_is_clean = common.stdout_is_clean
