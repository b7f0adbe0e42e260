"""POST /v1/chat/completions."""

import time
from collections.abc import Iterator

from mcplings.standins.base import Reply
from mcplings.standins.model import refusals, tokens
from mcplings.standins.model.conversation import Json, Message, Prompt, ToolCall
from mcplings.standins.model.refusals import Refused, expect, objects, one_of

ROLES = ("system", "developer", "user", "assistant", "tool")


def read(body: Json) -> Prompt:
    prompt = Prompt("chat", body, [_message(*each) for each in objects(body.get("messages"), "messages")])
    _expect_calls_answered(prompt.messages)
    if body.get("tools") is not None:
        prompt.tools = refusals.offered([_function(*each) for each in objects(body["tools"], "tools")])
    elif body.get("tool_choice") is not None:
        raise Refused("'tool_choice' is only allowed when 'tools' are specified.", "tool_choice")
    prompt.tool_choice = refusals.tool_choice(body.get("tool_choice"), prompt.tools)
    wanted = expect(body.get("response_format") or {"type": "text"}, dict, "response_format")
    prompt.schema = refusals.reply_schema(wanted.get("type"), wanted.get("json_schema"), prompt.text, "response_format")
    prompt.max_tokens = expect(body.get("max_completion_tokens") or body.get("max_tokens") or 0, int, "max_tokens")
    return prompt


def _function(where: str, holder: Json) -> tuple[str, Json]:
    one_of(holder.get("type"), ("function",), f"{where}.type")
    return f"{where}.function", expect(holder.get("function"), dict, f"{where}.function")


def _message(where: str, message: Json) -> Message:
    role = one_of(message.get("role"), ROLES, f"{where}.role")
    calls = []
    if role == "assistant" and message.get("tool_calls") is not None:
        for place, call in objects(message["tool_calls"], f"{where}.tool_calls"):
            inner, function = _function(place, call)
            name, arguments = (expect(function.get(key), str, f"{inner}.{key}") for key in ("name", "arguments"))
            calls.append(ToolCall(name, arguments, expect(call.get("id"), str, f"{place}.id")))
    text = "" if calls and not message.get("content") else refusals.content(message.get("content"), f"{where}.content")
    call_id = expect(message.get("tool_call_id"), str, f"{where}.tool_call_id") if role == "tool" else ""
    return Message(role, text, tuple(calls), call_id)


def _expect_calls_answered(messages: list[Message]) -> None:
    waiting: list[str] = []
    for message in [*messages, Message("end")]:
        if message.role == "tool":
            if message.call_id not in waiting:
                raise Refused(
                    "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'. "
                    f"No call with the id {message.call_id!r} is waiting for one.",
                    "messages",
                )
            waiting.remove(message.call_id)
        elif waiting:
            raise Refused(
                "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
                f"'tool_call_id'. These did not have one: {', '.join(waiting)}",
                "messages",
            )
        else:
            waiting = [call.id for call in message.calls]


def write(prompt: Prompt, said: Message, reply_id: str, cut: bool) -> Reply:
    head = {"id": f"chatcmpl-{reply_id}", "created": int(time.time()), "model": prompt.body["model"]}
    finish = "length" if cut else "tool_calls" if said.calls else "stop"
    read_count, written = tokens.used(prompt, said)
    usage = {"prompt_tokens": read_count, "completion_tokens": written, "total_tokens": read_count + written}
    if not prompt.body.get("stream"):
        message: Json = {"role": "assistant", "content": said.text or (None if said.calls else ""), "refusal": None}
        if said.calls:
            message["tool_calls"] = [_call(call, call.arguments) for call in said.calls]
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return Reply.json(head | {"object": "chat.completion", "choices": [choice], "usage": usage})
    chunks: list[Json] = [{"choices": [{"index": 0, "delta": each, "finish_reason": None}]} for each in _deltas(said)]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    if (prompt.body.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    head["object"] = "chat.completion.chunk"
    return tokens.event_stream((head | chunk for chunk in chunks), end="data: [DONE]\n\n")


def _call(call: ToolCall, arguments: str) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _deltas(said: Message) -> Iterator[Json]:
    yield {"role": "assistant", "content": None if said.calls and not said.text else ""}
    for piece in tokens.split(said.text):
        yield {"content": piece}
    for index, call in enumerate(said.calls):
        yield {"tool_calls": [{"index": index, **_call(call, "")}]}
        for piece in tokens.split(call.arguments):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
