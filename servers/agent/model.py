"""The language model: any service that speaks OpenAI's Chat Completions, such as OpenAI, Ollama or llama.cpp."""

import json
import os
from collections.abc import Sequence
from typing import Any, Self
from urllib.parse import urlsplit

import openai

from agent.defaults import DEFAULT_MODEL
from agent.errors import AgentError
from agent.keys import for_the_model
from agent.refusals import blames, explain, words_of
from agent.replies import CALL_MARK, Json, Reply, read_reply

OPENAI_URL = "https://api.openai.com/v1"
# The client's own limit is ten minutes a try, and it tries three times.
REPLY_SECONDS = 120
MOST_CHARACTERS_PER_TOKEN = 8
OTHER_LIMIT_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}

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
        # OpenAI refuses the old name, which we can notice. Ollama ignores the new one, which we cannot.
        self._limit_name = "max_completion_tokens" if self._host == _host_of(OPENAI_URL) else "max_tokens"
        # The default model takes tools only with its reasoning off. Any other keeps its own setting unless it objects.
        self._no_reasoning = self.name == DEFAULT_MODEL
        # A local server wants no key, but the client insists on one.
        timeout = openai.Timeout(REPLY_SECONDS, connect=5)
        self._client = openai.AsyncOpenAI(base_url=url or OPENAI_URL, api_key=key or "no-key", timeout=timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def reply(self, messages: Messages, tools: Sequence[Json] = (), **options: Any) -> Reply:
        """One whole turn: a reply that was cut off is an error. `options` are those of chat.completions.create."""
        # The API refuses an empty list of tools.
        body = await self._post(for_the_model({"messages": messages, **options} | ({"tools": tools} if tools else {})))
        match body:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                self._expect_finished(choice.get("finish_reason"))
            case {"error": error} if error:  # A service that passes requests on may have sent its 200 already.
                raise AgentError(f"The model at {self._host} failed. {words_of(error)}".strip())
            case _:
                raise AgentError(f"{self._host} did not answer as a model does. Check OPENAI_BASE_URL: it ends in /v1.")
        self._expect_tools_were_read(body, tools)
        used_ids = {call["id"] for earlier in messages for call in earlier.get("tool_calls", [])}
        return read_reply(message, [tool["function"]["name"] for tool in tools], used_ids)

    async def answer(self, messages: Messages) -> str:
        """One turn with no tools."""
        return answer_of(await self.reply(messages))

    async def _post(self, request: Json) -> Any:
        """The reply's JSON, or None. Where a service refuses one of the two settings below, it gets the other form."""
        changed: set[str] = set()
        while True:
            no_reasoning, limit_name = self._no_reasoning, self._limit_name  # Another task may change them meanwhile.
            settings: Json = {"reasoning_effort": "none"} if no_reasoning else {}
            settings |= {limit_name: self._max_tokens} if self._max_tokens else {}
            try:
                response = await self._client.chat.completions.with_raw_response.create(
                    model=self.name, **request, **settings
                )
                return json.loads(response.text)
            except (ValueError, RecursionError):
                return None
            except openai.APIError as error:
                if "effort" not in changed and blames(error, "reasoning_effort"):
                    changed.add("effort")
                    self._no_reasoning = not no_reasoning
                elif "limit" not in changed and self._max_tokens and blames(error, limit_name):
                    changed.add("limit")
                    self._limit_name = OTHER_LIMIT_NAME[limit_name]
                else:
                    raise AgentError(explain(error, self._host, self.name)) from None

    def _expect_tools_were_read(self, body: Json, tools: Sequence[Json]) -> None:
        """If a model's chat template has no place for tools, llama.cpp drops them, and the model invents its answer.

        Only llama.cpp sends `timings`. Another service's count may leave out what it had cached."""
        match body:
            case {"timings": _, "usage": {"prompt_tokens": int(count)}} if tools:
                if count * MOST_CHARACTERS_PER_TOKEN < len(json.dumps(tools, ensure_ascii=False)):
                    raise AgentError(
                        f"{self._host} did not show the tools to the model, since its chat template has no place for "
                        "them. Start llama-server with a --chat-template-file that has, or use --graph."
                    )

    def _expect_finished(self, reason: object) -> None:
        """Half a sentence can say the opposite of the whole, and llama.cpp even closes half a call's arguments."""
        if reason in ("length", "model_length", "max_tokens"):
            advice = "Raise --max-tokens." if self._max_tokens else "Ask for less, or give the model a larger context."
            raise AgentError(f"The model's reply was cut off at its token limit. {advice}")
        if reason == "content_filter":
            raise AgentError(f"The content filter at {self._host} cut off the model's reply.")
        if reason in ("error", "abort", "insufficient_system_resource"):
            raise AgentError(f"The model's reply was cut off by a failure at {self._host}. Ask again.")


def answer_of(reply: Reply) -> str:
    if not reply.text:
        raise AgentError("The model's answer was empty. Ask again, or set OPENAI_MODEL to another model.")
    if CALL_MARK.match(reply.text):
        raise AgentError("The model wrote a tool call that cannot be read. Use --graph, or choose another model.")
    return reply.text


def _host_of(url: str) -> str:
    """The part of an address that is fit to show: a password or a key may be in the rest."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return parts.netloc.rpartition("@")[2]
    except ValueError:
        pass
    raise AgentError("OPENAI_BASE_URL is not an address. Write it like http://127.0.0.1:11434/v1.")
