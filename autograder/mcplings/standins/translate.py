"""A stand-in for a LibreTranslate server that asks for no key. It knows a few phrases, and labels the rest."""

from random import Random
from urllib.parse import parse_qsl

from mcplings.standins._places import coined
from mcplings.standins.base import Reply, Request, StandIn

LANGUAGES = ("en", "es", "fr", "de", "hi", "vi")
PHRASES = (
    ("It is raining.", "Está lloviendo.", "Il pleut.", "Es regnet.", "बारिश हो रही है।", "Trời đang mưa."),
    ("Hello", "Hola", "Bonjour", "Hallo", "नमस्ते", "Xin chào"),
    ("Thank you", "Gracias", "Merci", "Danke", "धन्यवाद", "Cảm ơn"),
)
ERRORS = {403: "Invalid API key", 404: "Not Found", 429: "Slowdown: 20 per 1 minute"}


class Translate(StandIn):
    name = "translate"
    title = "translation"
    url_variable = "TRANSLATE_URL"
    real_host = "libretranslate.com"
    key_variable = "TRANSLATE_API_KEY"

    @property
    def env(self) -> dict[str, str]:
        """Without a key: the public service needs one, and a server of one's own does not."""
        return {self.url_variable: self.url}

    def reset(self) -> None:
        super().reset()
        self.phrases = [dict(zip(LANGUAGES, phrase, strict=True)) for phrase in PHRASES]

    def plant(self, rng: Random, text: str, source: str, target: str) -> str:
        """Invent the translation of a text, which will be detected as `source`."""
        self.phrases.insert(0, {source: text, target: f"¡{coined(rng).title()} {coined(rng)}!"})
        return self.phrases[0][target]

    def respond(self, request: Request) -> Reply:
        if (request.method, request.path) != ("POST", "/translate"):
            return self.error(404)
        is_json = request.headers.get_content_type() == "application/json"
        asked = request.json if is_json else dict(parse_qsl(request.body.decode(errors="replace")))
        if not isinstance(asked, dict):
            return _refusal("Invalid JSON format")
        if asked.get("api_key") not in (None, "", self.key):
            return self.error(403)
        for name in ("q", "source", "target"):
            if not asked.get(name):
                return _refusal(f"Invalid request: missing {name} parameter")
        text, source, target = asked["q"], asked["source"], asked["target"]
        for language in (target,) if source == "auto" else (source, target):
            if language not in LANGUAGES:
                return _refusal(f"{language} is not supported")
        if not isinstance(text, list):
            return Reply.json(self._translated(str(text), source, target))
        each = [self._translated(str(item), source, target) for item in text]
        return Reply.json({key: [item[key] for item in each] for key in each[0]})

    def _translated(self, text: str, source: str, target: str) -> dict[str, object]:
        known = (
            (language, phrase[target])
            for phrase in self.phrases
            for language, words in phrase.items()
            if words.strip().casefold() == text.strip().casefold() and source in ("auto", language) and target in phrase
        )
        language, translation = next(known, ("en", f"(Simulated {target}) {text}"))
        detected = {"detectedLanguage": {"confidence": 90.0, "language": language}} if source == "auto" else {}
        return {"translatedText": translation, **detected}

    def error(self, status: int) -> Reply:
        return _refusal(ERRORS.get(status, "Cannot translate text: the model failed"), status)


def _refusal(reason: str, status: int = 400) -> Reply:
    return Reply.json({"error": reason}, status)
