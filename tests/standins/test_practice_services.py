"""The dictionary, the translator and the project tracker keep their contracts."""

from random import Random

import httpx
import pytest


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=None) as client:
        yield client


def test_a_word_is_trimmed_and_lower_cased_and_gives_a_list(services, http):
    entries = http.get(f"{services.dictionary.url}/api/v2/entries/en/%20HAIL").json()
    assert [entry["word"] for entry in entries] == ["hail", "hail"]


def test_an_unknown_word_is_a_404_with_an_object(services, http):
    response = http.get(f"{services.dictionary.url}/api/v2/entries/en/qwzx")
    assert (response.status_code, response.json()["title"]) == (404, "No Definitions Found")


@pytest.mark.parametrize("form", ["json", "data"])
def test_the_language_is_detected_only_on_request(services, http, form):
    def translate(source):
        asked = {"q": "Il pleut.", "source": source, "target": "de"}
        return http.post(f"{services.translate.url}/translate", **{form: asked}).json()

    assert translate("fr") == {"translatedText": "Es regnet."}
    assert translate("auto")["detectedLanguage"]["language"] == "fr"


def test_a_list_gives_a_list_and_what_is_unknown_is_labelled(services, http):
    asked = {"q": ["Hello", "Goodbye"], "source": "en", "target": "es"}
    reply = http.post(f"{services.translate.url}/translate", json=asked).json()
    assert reply == {"translatedText": ["Hola", "(Simulated es) Goodbye"]}


@pytest.mark.parametrize(
    ("change", "status", "error"),
    [
        ({"q": ""}, 400, "Invalid request: missing q parameter"),
        ({"source": None}, 400, "Invalid request: missing source parameter"),
        ({"target": "Spanish"}, 400, "Spanish is not supported"),
        ({"api_key": "wrong"}, 403, "Invalid API key"),
    ],
)
def test_the_translator_refuses(services, http, change, status, error):
    asked = {"q": "Hello", "source": "en", "target": "es"} | change
    response = http.post(f"{services.translate.url}/translate", json=asked)
    assert (response.status_code, response.json()) == (status, {"error": error})


def test_a_project_id_is_one_piece_of_the_path(services, http):
    project = services.projects.plant(Random(1), "a/b")
    assert http.get(f"{services.projects.url}/projects/a%2Fb/budget").json() == project["budget"]
    assert http.get(f"{services.projects.url}/projects/a/b/budget").status_code == 404
