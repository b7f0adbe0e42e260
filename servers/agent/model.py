"""The language model: any service that speaks OpenAI's Chat Completions, such as OpenAI, Ollama or llama.cpp."""

import os
from typing import Any, Self
from urllib.parse import urlsplit

import openai
from openai.types.chat import ChatCompletionMessage

from agent.errors import AgentError
from agent.keys import without_keys

OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_MODEL = "gpt-4.1-mini"
# The client's own limit is ten minutes a try, and it tries three times.
REPLY_SECONDS = 120

Messages = list[dict[str, Any]]


def setting(name: str) -> str:
    return os.environ.get(name, "").strip()


class Model:
    """OPENAI_BASE_URL, OPENAI_API_KEY (or OPEN_AI_KEY) and OPENAI_MODEL say which. Use it with `async with`."""

    def __init__(self, max_tokens: int | None = None) -> None:
        url, key = setting("OPENAI_BASE_URL"), setting("OPENAI_API_KEY") or setting("OPEN_AI_KEY")
        if not url and not key:
            raise AgentError("There is no model to ask. Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local one.")
        if not (key.isascii() and key.isprintable()):
            raise AgentError("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        self.name = setting("OPENAI_MODEL") or DEFAULT_MODEL
        self._host = _host_of(url or OPENAI_URL)
        self._max_tokens = max_tokens
        # A local server wants no key, but the client insists on one.
        timeout = openai.Timeout(REPLY_SECONDS, connect=5)
        self._client = openai.AsyncOpenAI(base_url=url or OPENAI_URL, api_key=key or "no-key", timeout=timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def reply(self, messages: Messages, **options: Any) -> ChatCompletionMessage:
        """One turn. `options` are those of chat.completions.create; an empty one is left out, as the API requires."""
        options = {"max_completion_tokens": self._max_tokens, **options}
        given = {name: value for name, value in options.items() if value not in (None, [])}
        try:
            completion = await self._client.chat.completions.create(
                model=self.name, messages=without_keys(messages), **given
            )
        except openai.APIError as error:
            raise AgentError(self._explain(error)) from None
        except ValueError:  # Labelled as JSON, and not JSON.
            completion = None
        # The client validates nothing: a web page at that address comes back as a string.
        choices = getattr(completion, "choices", None)
        if not choices or not isinstance(message := choices[0].message, ChatCompletionMessage):
            raise AgentError(f"{self._host} did not answer as a model does. Check OPENAI_BASE_URL: it ends in /v1.")
        return message

    def _explain(self, error: openai.APIError) -> str:
        if isinstance(error, openai.APITimeoutError):
            return f"The model at {self._host} did not answer in time. Try again later."
        if not isinstance(error, openai.APIStatusError):
            return f"The model at {self._host} cannot be reached. Check OPENAI_BASE_URL, and that it is running."
        if error.status_code in (401, 403):  # The service's own words quote part of the key.
            return f"{self._host} refused the key. Check OPENAI_API_KEY."
        if error.status_code == 404:
            return f"{self._host} has no model {self.name!r}. Check OPENAI_MODEL, and that OPENAI_BASE_URL ends in /v1."
        if error.code == "insufficient_quota":
            return f"The account at {self._host} has no credit left."
        if error.status_code == 429:
            return f"{self._host} is limiting the rate of requests. Wait a little, and ask again."
        said = without_keys(str(error.body.get("message", ""))) if isinstance(error.body, dict) else ""
        return f"The model at {self._host} failed with HTTP {error.status_code}. {said[:300]}".strip()


def _host_of(url: str) -> str:
    """The part of an address that is fit to show: a password or a key may be in the rest."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return parts.netloc.rpartition("@")[2]
    except ValueError:
        pass
    raise AgentError("OPENAI_BASE_URL is not an address. Write it like http://127.0.0.1:11434/v1.")
