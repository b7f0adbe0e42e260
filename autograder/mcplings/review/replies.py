"""What is wrong with a reply."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Literal

import mcp_types
from pydantic import BaseModel, ValidationError

from mcplings.client.protocol import Message, as_object, show
from mcplings.client.result import TRACEBACK, CallResult
from mcplings.client.tool import ListedTool
from mcplings.review.hints import words_of
from mcplings.review.probes import Probe
from mcplings.review.report import Finding, found
from mcplings.review.schemas import flaw, mismatch
from mcplings.review.secrets import Secrets

MAX_APOLOGY = 600
MAX_RESULT = 50_000
OWN_LIMIT = "anthropic/maxResultSizeChars"
NODE_STACK = re.compile(r"\n +at [^\n]{1,300}:\d+:\d+\)?\n +at ")
ESCAPED = re.compile(r"Error calling tool '[^']+'(:|$)|Error executing tool \S+$")  # FastMCP's and the SDK's words.
SAYS_ERROR = re.compile(
    r"(?i)\W{0,4}(?:(?:\w+ )?\w*(?:error|exception)\]?(?: \d+)?(?::|$| -)|error \w+ing\b|failed to\b|an error occurred)"
)
APOLOGISES = re.compile(r"(?i)\W{0,4}(?:sorry\b|could not|couldn't|unable to|invalid\b|something went wrong)")
NOT_FOUND = re.compile(r"(?i)not found|does not exist|no such|\bunknown\b")
TRANSIENT = re.compile(r"(?i)rate.?limit|too many (?:requests|calls)|slow down|timed? ?out|\bbusy\b|\blocked\b")
"""A failure that may come of our pace or the machine's load, and so is no evidence."""
ENVELOPE = {"error", "errors", "message", "detail", "details", "code", "status", "success", "ok", "hint", "reason"}
# A tool that reads logs, judges text or runs code succeeds by telling of an error.
TELLS_OF_ERRORS = re.compile(
    r"(?i)\b(?:logs?|errors?|exceptions?|trace\w*|stack\w*|crash\w*|validat\w+|verify|lint\w*|diagnos\w+|syntax"
    r"|compile|debug|eval\w*|exec\w*|run|repl|tail)\b"
)

Sureness = Literal["sure", "likely"]


def shape_findings(kind: type[BaseModel], method: str, result: object, tool: str | None = None) -> Iterator[Finding]:
    """What the official SDK's client would refuse to read."""
    try:
        kind.model_validate(result, by_name=False)
    except ValidationError as error:
        first = error.errors()[0]
        place = "/".join(str(step) for step in first["loc"] if not re.search(r"^[A-Z]|\[", str(step)))
        message = f"The reply to {method} is wrong at /{place}: {first['msg']}."
        yield found("malformed-reply", message, show(first["input"]), tool=tool)


def secret_findings(reply: Message, secrets: Secrets, sent: str, tool: str | None = None) -> Iterator[Finding]:
    if leak := secrets.leaked(strings(reply), sent):
        name, text = leak
        hidden = secrets.hide(text)
        around = hidden[max(0, hidden.find(f"[{name}]") - 200) :]
        message = f"{tool or 'A list of what it offers'} gave away {name}, which the model would read."
        yield found("leaked-secret", message, around, sent=sent, tool=tool)


def call_findings(tool: ListedTool, probe: Probe, call: CallResult) -> Iterator[Finding]:
    name = tool.name
    finding = partial(found, evidence=call.summary, sent=call.sent, tool=name)
    if "result" in call.reply:
        if call.result.get("resultType", "complete") != "complete":  # It wants a person, or has become a task.
            return
        yield from shape_findings(mcp_types.CallToolResult, f"a call of {name}", call.reply["result"], name)
    failed = call.is_error or "result" not in call.reply
    expected = not probe.breach and bool(TELLS_OF_ERRORS.search(words_of(name)))
    failure = None if failed or expected else _reads_as_failure(tool, probe, call)

    stack = stack_in(call.reply)
    # A successful search or read may turn up a traceback that belongs to someone else.
    if stack and not expected and (failed or failure == "sure" or probe.breach and failure):
        yield finding("leaked-traceback", f"{name} shows the model its files and its code.", evidence=stack)
    if not failed and (size := _size(call)) > _limit(tool):
        message = f"{name} returned {size:,} characters, which is about {round(size / 4, -3):,.0f} tokens or more."
        yield finding("large-result", message, evidence="")
    if failed:
        reason = call.text if call.is_error else str(as_object(call.reply.get("error")).get("message") or "")
        if escaped := ESCAPED.match(reason):
            effect = "its raw text went to the model" if escaped[1] else "the model was told no reason"
            yield finding("uncaught-exception", f"An exception escaped {name}, and {effect}.")
        elif not reason.strip() and not call.structured and all(part.get("type") == "text" for part in call.content):
            yield finding("empty-error", f"{name} failed without a word.", evidence=show(call.reply))
    elif failure:
        verb = "reports" if failure == "sure" else "seems to report"
        yield finding("error-as-success", f"{name} {verb} a failure, but isError is not set.", mild=failure != "sure")
    elif probe.breach:
        message = f"By the schema of {name}, {probe.breach}, yet the call succeeded."
        yield finding("bad-arguments-accepted", message, mild=probe.forgivable)
    elif tool.output_schema and not flaw(tool.output_schema):
        if "structuredContent" not in call.result:
            yield finding("output-mismatch", f"{name} has an outputSchema, but returned no structuredContent.")
        elif problem := mismatch(call.structured, tool.output_schema):
            yield finding("output-mismatch", f"The result of {name} breaks its outputSchema.", evidence=problem)


def stack_in(reply: Message) -> str | None:
    return next((text for text in strings(reply) if TRACEBACK.search(text) or NODE_STACK.search(text)), None)


def _size(call: CallResult) -> int:
    """In characters. A host gives the model the content or the structured content, and a picture is not text."""
    attached = sum(len(str(as_object(part.get("resource")).get("text", ""))) for part in call.content)
    media = {str(part.get("data") or as_object(part.get("resource")).get("blob")) for part in call.content}
    copied = sum(len(text) for text in strings(call.structured) if text in media)
    return max(
        len(call.text) + attached, len(json.dumps(call.structured, ensure_ascii=False, separators=(",", ":"))) - copied
    )


def _limit(tool: ListedTool) -> int:
    own = as_object(tool.listing.get("_meta")).get(OWN_LIMIT)
    return max(own, MAX_RESULT) if isinstance(own, int) else MAX_RESULT


def strings(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str() as text:
                yield text
            case dict() as fields:
                waiting += reversed(fields.values())
            case list() as items:
                waiting += reversed(items)


def _reads_as_failure(tool: ListedTool, probe: Probe, call: CallResult) -> Sureness | None:
    """Only wording tells. We are sure when it says "error" in answer to a call that had to fail."""
    data = call.data
    if isinstance(data, dict):
        own = {key: value for key, value in data.items() if value not in (None, [], {}, "")}
        own = {key: value for key, value in own.items() if key in ENVELOPE or value not in probe.arguments.values()}
        flagged = own.get("success") is False or own.get("ok") is False or own.get("status") == "error"
        says_error = own.keys() <= ENVELOPE and (bool(own.get("error")) or flagged and len(own) > 1)
        says_error |= data.get("isError") is True  # The flag itself, but inside the value.
        hints = False
    elif isinstance(data, str) and (text := data.strip()) and text not in strings(probe.arguments):
        short = len(text) <= MAX_APOLOGY
        begins = text.startswith("Traceback (most recent call last)")
        says_error = begins or bool((short or TRACEBACK.search(text)) and SAYS_ERROR.match(text[:MAX_APOLOGY]))
        says_error &= not re.match(r"(?i)\W*(no|0|zero|last) ", text)
        fetches = re.match(r"(?i)(get|read|fetch|load|lookup)\b", words_of(tool.name))
        hints = short and bool(APOLOGISES.match(text) or fetches and len(text) < 150 and NOT_FOUND.search(text))
    else:
        return None
    if probe.breach:
        return "sure" if says_error and not probe.forgivable else "likely" if says_error or hints else None
    judges = re.search(r"(?i)\b(check|test|health|status|ping)", words_of(tool.name))
    if says_error:
        return "sure" if probe.made_up and not judges else "likely"
    return "likely" if hints and probe.made_up and not judges else None
