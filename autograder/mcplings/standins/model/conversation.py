"""What a model is shown and what it says, in one form for both of OpenAI's APIs."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """JSON text, as on the wire. A bad model's need not parse."""
    id: str = ""
    """The stand-in gives each call that it sends a new one."""


def call(tool: str, /, **arguments: Any) -> ToolCall:
    return ToolCall(tool, json.dumps(arguments, ensure_ascii=False))


@dataclass(frozen=True)
class Message:
    role: str
    """system, developer, user, assistant or tool."""
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    """In a tool message, the call that it answers."""


@dataclass(frozen=True)
class Offered:
    """A tool, as the model was told of it."""

    name: str
    description: str
    parameters: Json
    strict: bool


@dataclass
class Prompt:
    """One request that the API accepted."""

    api: Literal["chat", "responses"]
    body: Json
    messages: list[Message]
    tools: dict[str, Offered] = field(default_factory=dict)
    tool_choice: str = "auto"
    """auto, none, required, or the name of the tool that must be called."""
    schema: Json | None = None
    """The JSON Schema that the reply must fit. JSON mode is the empty schema."""
    max_tokens: int | None = None
    reply: Message | None = None
    """What the model said to it."""

    @property
    def text(self) -> str:
        """Every message's text, whatever its role."""
        return "\n".join(message.text for message in self.messages)

    @property
    def results(self) -> dict[str, str]:
        """The tool results, by the id of their call."""
        return {message.call_id: message.text for message in self.messages if message.role == "tool"}

    def holds(self, text: str) -> bool:
        """Whether the model can read this in a message, plain or escaped as JSON."""
        forms = (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
        return any(form in self.text for form in forms)
