"""lookup_word: a dictionary's nested reply, cut down to what a model needs."""

import string
from urllib.parse import unquote

from fallbacks import TIME_OUT, expect_no_fallback
from mcplings.checking import (
    Reply,
    check,
    common,
    faults,
    for_all,
    lists_of,
    several,
    shorten,
    show,
    tagged,
    texts,
)
from stalls import call_just_late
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
    expect_word(server.call("lookup_word", word=word), entry)


def definition(rng):
    return {"definition": texts.words(rng), **rng.choice([{"example": texts.words(rng)}, {}])}


def meaning(rng):
    return {"partOfSpeech": rng.choice(["noun", "verb"]), "definitions": several(rng, definition, 1, 3)}


def entry(rng):
    sound = rng.choice([{"phonetic": f"/{texts.word(rng)}/"}, {}])
    return {"word": texts.word(rng).title(), **sound, "phonetics": [], "meanings": several(rng, meaning, 1, 3)}


def look_up(server, dictionary, rng, entries, word=None):
    with dictionary.answering(lambda _: Reply.json(entries)):
        return server.call("lookup_word", word=word or new_word(rng)).given(
            f"the dictionary answered {shorten(show(entries), 600)}"
        )


def complete(rng, count=3):
    """Entries with every field. The same meaning comes twice."""
    senses = [{"definition": f"A {texts.word(rng)}.", "example": f"What a {texts.word(rng)}!"} for _ in range(2)]
    meanings = [{"partOfSpeech": part, "definitions": senses} for part in ("verb", "noun", "verb")]
    return [entry(rng) | {"phonetic": f"/{texts.word(rng)}/", "meanings": meanings} for _ in range(count)]


def large(rng):
    """Over a hundred meanings, of which the last is long."""
    sense = {"definition": f"a  <b>long</b> {texts.of_length(rng, 5000)}", "example": f'"{texts.of_length(rng, 5000)}"'}
    last = {"word": "last", "meanings": [{"partOfSpeech": "Proper noun", "definitions": [sense]}]}
    return [*complete(rng, 1) * 40, last]


@for_all(entries=lambda rng: complete(rng, rng.randint(2, 3)), always=[large], cases=1)
def test_several_entries(server, dictionary, rng, entries):
    """The meanings of all of a word's entries are there."""
    word = new_word(rng)
    entries = [*entries[:-1], entries[-1] | {"word": word}]  # The best match is not the first entry.
    expect_word(look_up(server, dictionary, rng, entries, word), *entries)


def only_later(rng):
    """The phonetic and the example are missing where the task looks, and present a little further on."""
    first, second = complete(rng, 2)
    first["phonetics"] = [{"text": first.pop("phonetic")}]
    first["meanings"] = [
        {"partOfSpeech": "noun", "definitions": [{"definition": "A."}, {"definition": "B.", "example": "C."}]}
    ]
    return [first, second]


def first_is_bare(rng):
    """The first entry has no meanings, but its word counts."""
    return [{"word": texts.word(rng), "phonetics": [], "meanings": []}, *complete(rng, 1)]


@for_all(entries=lists_of(entry, 1, 3), always=[only_later, first_is_bare], cases=2)
def test_missing_fields(server, dictionary, rng, entries):
    """A missing phonetic or example is None."""
    expect_word(look_up(server, dictionary, rng, entries), *entries, next_step=OPTIONAL)


def test_word_is_escaped(server, dictionary, rng):
    """A word is sent as it is, and stays one piece of the URL."""
    for word in (
        "é",
        f"{new_word(rng).title()} and/or  C#",
        new_word(rng) * 6,
        *(texts.with_each(texts.ONE_LINE[start::2])(rng).lower() for start in (0, 1)),
    ):
        planted, call = dictionary.plant(rng, word.lower()), server.call("lookup_word", word=word)
        expect_word(call, planted, next_step='escape it with quote(word, safe=""), and change nothing else')
        seen = [unquote(request.path.rpartition("/")[2]) for request in dictionary.requests]
        advice = 'send the word as it came, with its capitals: "Polish" is not "polish"'
        call.expect(word in seen, f"a request for {show(word)}", advice, f"a request for {show(seen[-1:])}")


def test_blank_word(server, dictionary):
    """A blank word is refused before any request."""
    for word in ("", " ", "    "):
        call = server.call("lookup_word", word=word)
        advice = "begin the tool with `if not word.strip():`, and raise ToolError"
        call.expect(not dictionary.requests, "no request", advice, "a request to the dictionary")
        call.expect_error(advice)


@check(weight=2)
def test_unknown_is_not_broken(server, dictionary, rng):
    """An unknown word and a failing service are tool errors, with different messages."""
    unknown = server.call("lookup_word", word=(word := new_word(rng))).given("the dictionary answered 404")
    unknown.expect_error()
    statuses = map(faults.Fault, (500, 502, 429, 403, 400))
    for fault in (*statuses, faults.Fault(503, "good"), *faults.DROPS[:2], faults.NOT_JSON[0]):
        dictionary.plant(rng, other := new_word(rng))
        with fault.at(dictionary):
            broken = server.call("lookup_word", word=other).given(f"the dictionary {fault}")
        broken.expect_error()
        broken.expect(
            broken.text != unknown.text.replace(word, other),
            expected=tagged(
                "every_failure_is_an_unknown_word",
                "another message than for an unknown word, so that the model knows whether to try again",
            ),
            next_step="test for 404 first, and then for any other status that is not 200",
        )
    call = server.call("lookup_word", word=other).given("the dictionary had failed on that word, and then recovered")
    call.expect_success("keep nothing from a failed call")
    expect_no_fallback(server, dictionary, "lookup_word", {"word": other})
    call = look_up(server, dictionary, rng, {"title": "Something Went Wrong"})
    call.expect_error("raise ToolError if the reply is not a list of entries, even when its status is 200")


@check(needs="test_unknown_is_not_broken", background=True)
def test_stalled_service(answer, dictionary, rng):
    """A service that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)

    def known_word():
        dictionary.plant(rng, word := new_word(rng))
        return {"word": word}

    call = call_just_late(server, dictionary, "lookup_word", known_word)
    call.expect_error(TIME_OUT)
    call.expect_waited()


test_stdout_is_clean = common.stdout_is_clean
