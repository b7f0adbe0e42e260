"""A model's reply in one form. Services that call themselves OpenAI-compatible differ, local ones most of all."""

import json
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

# A server that does not know a model's template leaves its reasoning in the text, between these marks.
THINKING = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<thought>": "</thought>",
    "<reasoning>": "</reasoning>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
WRITTEN_CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)
CALL_MARK = re.compile(r"^(?:<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>)", re.MULTILINE)


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str
    """JSON text. A bad model's need not parse."""
    extra: Json = field(default_factory=dict)
    """What the service added, and wants back: Gemini signs each call."""

    def as_sent(self) -> Json:
        """Ollama and llama.cpp refuse a whole conversation in which one call's arguments are not an object."""
        arguments = self.arguments if isinstance(_parsed(self.arguments), dict) else "{}"
        function = {"name": self.name or "unnamed", "arguments": arguments}
        return self.extra | {"id": self.id, "type": "function", "function": function}


@dataclass(frozen=True)
class Reply:
    text: str
    """Without the model's reasoning."""
    calls: list[Call]
    reasoning: Json

    def as_message(self) -> Json:
        """For the next request. A model needs its reasoning back with its calls, and some then refuse text as well."""
        if not self.calls:
            return {"role": "assistant", "content": self.text}
        calls = [call.as_sent() for call in self.calls]
        return {
            "role": "assistant",
            "content": "" if self.reasoning else self.text,
            "tool_calls": calls,
        } | self.reasoning


def read_reply(message: Json, offered: Collection[str], used_ids: Collection[str]) -> Reply:
    """`offered` names the tools of the request. Each call gets an id that is not among `used_ids`."""
    text = without_thinking(_text_of(message.get("content")) or _text_of(message.get("refusal")))
    asked = message.get("tool_calls") or [message.get("function_call")]
    listed = [each for each in (asked if isinstance(asked, list) else [asked]) if isinstance(each, dict)]
    if not listed and (listed := _written_calls(text, offered)):
        text = ""
    calls: list[Call] = []
    for each in listed:
        calls.append(_call(each, {*used_ids, *(call.id for call in calls)}))
    return Reply(text, calls, {name: message[name] for name in REASONING_FIELDS if message.get(name)})


def without_thinking(text: str) -> str:
    """Reasoning comes first, so a mark in the middle of a sentence is the answer's own."""
    text = text.strip()
    if not text.startswith(tuple(THINKING)):
        # Some templates write the opening mark themselves, so that the reply holds only the closing one.
        for opening, closing in THINKING.items():
            mark = re.escape(closing)
            if (end := re.search(rf"(?<![ `'\"]){mark}|{mark} *\n", text)) and opening not in text[: end.start()]:
                text = text[end.end() :].strip()
                break
    while opening := next(filter(text.startswith, THINKING), ""):
        text = text.partition(THINKING[opening])[2].strip()
    return text


def _text_of(content: object) -> str:
    if isinstance(content, list):  # Mistral's reasoning models send parts, of the types "thinking" and "text".
        parts = [part for part in content if isinstance(part, dict) and part.get("type") == "text"]
        return "".join(_text_of(part.get("text")) for part in parts)
    return content if isinstance(content, str) else ""


def _written_calls(text: str, offered: Collection[str]) -> list[Json]:
    """Calls that the server failed to recognise, and left at the end of the text. One inside a sentence is none."""
    if start := CALL_MARK.search(text):
        bare = text[start.start() :].removeprefix("[TOOL_CALLS]").removeprefix("<|python_tag|>")
    else:
        bare = text.removeprefix("```json").removeprefix("```").removesuffix("```")
    tagged = not WRITTEN_CALL.sub("", bare).strip()
    found = map(_parsed, WRITTEN_CALL.findall(bare) if tagged else [bare])
    calls = [call for each in found for call in (each if isinstance(each, list) else [each])]
    if all(isinstance(each, dict) and each.keys() & {"arguments", "parameters"} for each in calls):
        return calls if all(str(each.get("name")) in offered for each in calls) else []
    return []


def _call(asked: Json, used_ids: Collection[str]) -> Call:
    function = asked["function"] if isinstance(asked.get("function"), dict) else asked
    arguments = function.get("arguments", function.get("parameters"))
    if isinstance(arguments, str) and isinstance(inner := _parsed(arguments), str):  # Encoded twice.
        arguments = inner
    if arguments is None or (isinstance(arguments, str) and arguments.strip() in ("", "null")):
        arguments = {}
    given = asked.get("id")
    return Call(
        # Mistral's templates take only an id of nine letters and digits.
        id=given if given and isinstance(given, str) and given not in used_ids else secrets.token_hex(5)[:9],
        name=str(function.get("name") or ""),
        arguments=arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False),
        extra={"extra_content": asked["extra_content"]} if "extra_content" in asked else {},
    )


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
