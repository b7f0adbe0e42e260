"""POST /v1/responses."""

import time
from collections.abc import Iterator, Mapping

from mcplings.standins.base import Reply
from mcplings.standins.model import refusals, tokens
from mcplings.standins.model.conversation import Json, Message, Prompt, ToolCall
from mcplings.standins.model.refusals import Refused, expect, objects, one_of

ROLES = ("system", "developer", "user", "assistant")
ITEMS = ("message", "function_call", "function_call_output")


def read(body: Json, stored: Mapping[str, Prompt]) -> Prompt:
    """`stored` holds the earlier requests by the id of their reply, for `previous_response_id`."""
    messages = _earlier(body.get("previous_response_id"), stored)
    if isinstance(body.get("input"), str):
        messages.append(Message("user", body["input"]))
    else:
        messages += [_item(*each) for each in objects(body.get("input"), "input")]
    _expect_calls_answered(messages)
    prompt = Prompt("responses", body, messages)
    wanted = expect(expect(body.get("text") or {}, dict, "text").get("format") or {"type": "text"}, dict, "text.format")
    # The real API looks for the word "json" in the input, and not in the instructions.
    prompt.schema = refusals.reply_schema(wanted.get("type"), wanted, prompt.text, "text.format")
    if body.get("instructions"):
        messages.insert(0, Message("system", expect(body["instructions"], str, "instructions")))
    functions = objects(body["tools"], "tools") if body.get("tools") else []
    for where, function in functions:
        one_of(function.get("type"), ("function",), f"{where}.type")
    prompt.tools = refusals.offered(functions)
    prompt.tool_choice = refusals.tool_choice(body.get("tool_choice"), prompt.tools)
    prompt.max_tokens = expect(body.get("max_output_tokens") or 0, int, "max_output_tokens")
    return prompt


def _earlier(response_id: object, stored: Mapping[str, Prompt]) -> list[Message]:
    if response_id is None:
        return []
    before = stored.get(str(response_id).removeprefix("resp_"))
    if before is None or before.reply is None or before.api != "responses" or before.body.get("store") is False:
        message = f"Previous response with id '{response_id}' not found."
        raise Refused(message, "previous_response_id", "previous_response_not_found")
    return [*before.messages[bool(before.body.get("instructions")) :], before.reply]  # Instructions do not carry over.


def _item(where: str, item: Json) -> Message:
    def field(name: str) -> str:
        return str(expect(item.get(name), str, f"{where}.{name}"))

    kind = one_of(item.get("type", "message"), ITEMS, f"{where}.type")
    if kind == "function_call":
        return Message("assistant", calls=(ToolCall(field("name"), field("arguments"), field("call_id")),))
    if kind == "function_call_output":
        return Message("tool", refusals.content(item.get("output"), f"{where}.output"), call_id=field("call_id"))
    role = one_of(item.get("role"), ROLES, f"{where}.role")
    return Message(role, refusals.content(item.get("content"), f"{where}.content"))


def _expect_calls_answered(messages: list[Message]) -> None:
    made = {call.id for message in messages for call in message.calls}
    answered = {message.call_id for message in messages if message.role == "tool"}
    if answered - made:
        raise Refused(f"No tool call found for function call output with call_id {min(answered - made)}.", "input")
    if made - answered:
        raise Refused(f"No tool output found for function call {min(made - answered)}.", "input")


def write(prompt: Prompt, said: Message, reply_id: str, cut: bool) -> Reply:
    output: list[Json] = []
    if said.text or not said.calls:
        part = {"type": "output_text", "text": said.text, "annotations": []}
        output.append({"type": "message", "id": f"msg_{reply_id}", "role": "assistant", "content": [part]})
    for call in said.calls:
        ids = {"id": call.id.replace("call", "fc"), "call_id": call.id}
        output.append({"type": "function_call", **ids, "name": call.name, "arguments": call.arguments})
    status = "incomplete" if cut else "completed"
    read_count, written = tokens.used(prompt, said)
    response = {
        "id": f"resp_{reply_id}",
        "object": "response",
        "created_at": int(time.time()),
        "model": prompt.body["model"],
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": [item | {"status": status} for item in output],
        "parallel_tool_calls": prompt.body.get("parallel_tool_calls") is not False,
        "tool_choice": prompt.body.get("tool_choice") or "auto",
        "tools": prompt.body.get("tools") or [],
        "usage": {
            "input_tokens": read_count,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read_count + written,
        },
    }
    if not prompt.body.get("stream"):
        return Reply.json(response)
    return tokens.event_stream(
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(_events(response))
    )


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    begun: Json = response | {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        empty: Json = {"content": []} if item["type"] == "message" else {"arguments": ""}
        yield "output_item.added", {"output_index": index, "item": item | empty | {"status": "in_progress"}}
        if item["type"] == "message":
            part, place = item["content"][0], place | {"content_index": 0}
            yield "content_part.added", place | {"part": part | {"text": ""}}
            for piece in tokens.split(part["text"]):
                yield "output_text.delta", place | {"delta": piece, "logprobs": []}
            yield "output_text.done", place | {"text": part["text"], "logprobs": []}
            yield "content_part.done", place | {"part": part}
        else:
            for piece in tokens.split(item["arguments"]):
                yield "function_call_arguments.delta", place | {"delta": piece}
            yield "function_call_arguments.done", place | {"arguments": item["arguments"]}
        yield "output_item.done", {"output_index": index, "item": item}
    yield response["status"], {"response": response}
