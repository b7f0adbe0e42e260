"""A stand-in for OpenAI's API: Chat Completions and Responses, with tool calls and streaming.

It is scripted, and a lesson or a command that uses it says so. Left alone it follows the keyword rules of rules.py,
which are enough for a demo. A check never leans on those: it says what the model does, and reads what it was shown.

    model.play(call("get_weather", city="Oslo"), "It is cold.")     # one turn for each request, then the rules
    model.play([call("a"), call("b", x=1)])                         # two calls in one turn
    model.play(ToolCall("get_weather", '{"city": "Os'))             # broken JSON; any name makes an unknown tool
    model.play(lambda prompt: prompt.text.upper())                  # a turn that depends on the Prompt
    with model.behaving(lambda prompt: call("web_search", query="again")): ...      # an endless loop
    with model.behaving(obey_instructions): ...     # obeys instruction("write_file", ...) wherever it reads it
    model.script(model.error(429))                  # one failure; `with model.failing(429)` for all

    model.prompts       each accepted request: .messages, .text, .holds(text), .tools, .results, .reply, .body
    model.refusals      why each 400, 401 or 404 was sent: a bad tool name, an unanswered call, a wrong key ...
"""

import itertools
import math
import runpy
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from mcplings.course.catalog import KIT
from mcplings.standins.base import Reply, Request, StandIn
from mcplings.standins.model import chat, models, responses, tokens
from mcplings.standins.model.conversation import Message, Prompt, ToolCall, call
from mcplings.standins.model.refusals import Refused, expect
from mcplings.standins.model.rules import follow_rules, instruction, obey_instructions

__all__ = ["Message", "Model", "Prompt", "ToolCall", "Turn", "call", "follow_rules", "instruction", "obey_instructions"]

Turn = str | ToolCall | Sequence[ToolCall] | Message
"""What a model says in one reply: text, a call, several calls, or a Message with both."""
Behaviour = Callable[[Prompt], Turn]

SCRIPTED_MODEL = "scripted-stand-in"
ERRORS = {
    401: ("Incorrect API key provided.", "invalid_request_error", "invalid_api_key"),
    404: ("The model does not exist or you do not have access to it.", "invalid_request_error", "model_not_found"),
    403: ("Country, region, or territory not supported", "request_forbidden", "unsupported_country_region_territory"),
    429: ("Rate limit reached. Please try again shortly.", "requests", "rate_limit_exceeded"),
}


def default_model() -> str:
    """The finished agent's. It cannot import us, since it is copied elsewhere, so the name is written there."""
    return str(runpy.run_path(str(KIT / "servers/agent/defaults.py"))["DEFAULT_MODEL"])


class Model(StandIn):
    name = "model"
    title = "model"
    url_variable = "OPENAI_BASE_URL"
    real_host = "api.openai.com"
    key_variable = "OPENAI_API_KEY"
    other_variables = ("OPENAI_MODEL",)
    knows_models = True
    """Whether it refuses what models.py lists. Not while grading: a grade must not change when a model is retired."""
    ample_tokens = math.inf
    """A request's limit of this many tokens, or more, cuts no reply."""

    @classmethod
    def real_url(cls) -> str:
        return f"{super().real_url()}/v1"

    @property
    def env(self) -> dict[str, str]:
        return super().env | {self.url_variable: f"{self.url}/v1", "OPENAI_MODEL": SCRIPTED_MODEL}

    def live_env(self, settings: Mapping[str, str]) -> dict[str, str] | None:
        """An address is enough: Ollama and llama.cpp want no key, though the client insists on having one."""
        key = settings.get(self.key_variable) or settings.get("OPEN_AI_KEY")
        if not key and not settings.get(self.url_variable):
            return None
        return {
            self.url_variable: settings.get(self.url_variable) or self.real_url(),
            self.key_variable: key or "no-key",
            "OPENAI_MODEL": settings.get("OPENAI_MODEL", "").strip() or default_model(),
        }

    def reset(self) -> None:
        super().reset()
        self.prompts: list[Prompt] = []
        self.refusals: list[str] = []
        self._stored: dict[str, Prompt] = {}
        self._turns: deque[Turn | Behaviour] = deque()
        self._behaviour: Behaviour = follow_rules
        self._numbers = itertools.count(1)

    def play(self, *turns: Turn | Behaviour) -> None:
        """Say these to the next accepted requests, one each."""
        self._turns.extend(turns)

    @contextmanager
    def behaving(self, behaviour: Behaviour) -> Iterator[None]:
        """In the block, `behaviour` takes the place of the rules. Turns given to `play` still come first."""
        before, self._behaviour = self._behaviour, behaviour
        try:
            yield
        finally:
            self._behaviour = before

    def respond(self, request: Request) -> Reply:
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if key != self.key:
            # The real API quotes both ends of the key, so its words are not fit to show either.
            message = f"Incorrect API key provided: {key[:8]}{'*' * len(key[8:-4])}{key[8:][-4:]}."
            self.refusals.append("Incorrect API key provided.")
            return _failure(401, message, code="invalid_api_key")
        if (request.method, request.path) == ("GET", "/v1/models"):
            listed = {"id": SCRIPTED_MODEL, "object": "model", "created": 0, "owned_by": "mcplings"}
            return Reply.json({"object": "list", "data": [listed]})
        if request.method != "POST" or request.path not in ("/v1/chat/completions", "/v1/responses"):
            self.refusals.append(f"Invalid URL ({request.method} {request.path})")
            return _failure(404, self.refusals[-1])
        try:
            body = expect(request.json, dict, "body")
            expect(body.get("model") or None, str, "model")
            prompt = responses.read(body, self._stored) if request.path == "/v1/responses" else chat.read(body)
            if self.knows_models:
                models.expect_supported(prompt)
        except Refused as refused:
            self.refusals.append(str(refused))
            return _failure(refused.status, str(refused), param=refused.param, code=refused.code)
        return self._answer(prompt)

    def _answer(self, prompt: Prompt) -> Reply:
        with self._changed:
            self.prompts.append(prompt)
            turn = self._turns.popleft() if self._turns else self._behaviour
        said = _as_message(turn(prompt) if callable(turn) else turn)
        calls = tuple(replace(each, id=f"call_{next(self._numbers)}") for each in said.calls)
        limit = prompt.max_tokens if prompt.max_tokens and prompt.max_tokens < self.ample_tokens else None
        text = "".join(tokens.split(said.text)[:limit])
        prompt.reply = Message("assistant", text, calls)
        reply_id = str(next(self._numbers))
        self._stored[reply_id] = prompt
        write = responses.write if prompt.api == "responses" else chat.write
        return write(prompt, prompt.reply, reply_id, cut=text != said.text)

    def error(self, status: int) -> Reply:
        message, kind, code = ERRORS.get(status, ("The server had an error.", "server_error", None))
        return _failure(status, message, kind, code=code)

    def out_of_credit(self) -> Reply:
        """It has the status of a rate limit, but waiting does not help."""
        return _failure(429, "You have no credits remaining.", "insufficient_quota", code="credit_balance_exhausted")


def _as_message(turn: Turn) -> Message:
    if isinstance(turn, Message):
        return turn
    if isinstance(turn, str):
        return Message("assistant", turn)
    return Message("assistant", calls=(turn,) if isinstance(turn, ToolCall) else tuple(turn))


def _failure(
    status: int, message: str, kind: str = "invalid_request_error", param: str | None = None, code: str | None = None
) -> Reply:
    error = {"message": message, "type": kind, "param": param, "code": code}
    # The client retries a 429 or a 500 twice. This spares a check the waits in between.
    return Reply.json({"error": error}, status, {"retry-after-ms": "1"})
