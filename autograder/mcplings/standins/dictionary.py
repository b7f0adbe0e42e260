"""A stand-in for dictionaryapi.dev: a known word is a list of entries, and an unknown one is a 404 with an object."""

from random import Random
from typing import Any
from urllib.parse import unquote

from mcplings.standins._places import coined
from mcplings.standins.base import Reply, Request, StandIn

Entry = dict[str, Any]

ENTRIES = "/api/v2/entries/en/"
UNKNOWN = {
    "title": "No Definitions Found",
    "message": "Sorry pal, we couldn't find definitions for the word you were looking for.",
    "resolution": "You can try the search again at later time or head to the web instead.",
}


def _meaning(part_of_speech: str, *definitions: str, example: str | None = None) -> dict[str, Any]:
    senses: list[dict[str, Any]] = [{"definition": text, "synonyms": [], "antonyms": []} for text in definitions]
    if example:
        senses[0]["example"] = example
    return {"partOfSpeech": part_of_speech, "definitions": senses}


def _entry(word: str, phonetic: str | None, *meanings: dict[str, Any]) -> Entry:
    sound = {"phonetic": phonetic, "phonetics": [{"text": phonetic}]} if phonetic else {"phonetics": []}
    return {"word": word, **sound, "meanings": list(meanings)}


WORDS = (
    _entry(
        "monsoon",
        "/mɒnˈsuːn/",
        _meaning("noun", "A wind that turns with the season, and brings rain.", example="The monsoon came early."),
    ),
    _entry(
        "hail",
        "/heɪl/",
        _meaning("noun", "Rain that falls as balls of ice.", "A shower of anything.", example="Hail dented the car."),
        _meaning("verb", "To fall as balls of ice."),
    ),
    _entry("hail", "/heɪl/", _meaning("verb", "To call out to someone.", example="We hailed a taxi.")),
    _entry("petrichor", None, _meaning("noun", "The smell of rain on dry ground.")),
    _entry("hello", "/həˈləʊ/", _meaning("interjection", "A greeting.", example="Hello, everyone.")),
    _entry("protocol", "/ˈprəʊtəkɒl/", _meaning("noun", "The rules by which two programs exchange messages.")),
)


class Dictionary(StandIn):
    name = "dictionary"
    title = "dictionary"
    url_variable = "DICTIONARY_URL"
    real_host = "api.dictionaryapi.dev"

    def reset(self) -> None:
        super().reset()
        self.entries = list(WORDS)

    def plant(self, rng: Random, word: str, phonetic: bool = True) -> Entry:
        """Invent an entry with two meanings. A word that is planted twice has two entries."""
        meanings = (
            _meaning(part, f"A {coined(rng)}.", f"Also a {coined(rng)}.", example=f"What a {coined(rng)}!")
            for part in rng.sample(["noun", "verb", "adjective", "adverb"], 2)
        )
        self.entries.append(_entry(word, f"/{coined(rng)}/" if phonetic else None, *meanings))
        return self.entries[-1]

    def respond(self, request: Request) -> Reply:
        word = request.path.removeprefix(ENTRIES)
        if request.method != "GET" or not word or "/" in word:
            return Reply.text(f"<pre>Cannot {request.method} this path</pre>", 404, "text/html")
        found = [entry for entry in self.entries if entry["word"] == unquote(word).strip().lower()]
        return Reply.json(found) if found else self.error(404)

    def error(self, status: int) -> Reply:
        title = "API Rate Limit Exceeded" if status == 429 else "Something Went Wrong"
        return Reply.json(UNKNOWN if status == 404 else UNKNOWN | {"title": title, "message": f"{title}."}, status)
