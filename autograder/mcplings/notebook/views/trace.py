"""An agent's run, step by step: question, route, tool calls with the gateway's decisions, answer.

    with Trace("What is the weather in Mumbai?") as trace:     # drawn when the block ends, also after an exception
        trace.route({"tool": "get_weather", "params": {"city": "Mumbai"}, "reason": "..."})
        trace.call("get_weather", {"city": "Mumbai"}, await client.call_tool(...))
        trace.add("critic", "any other step, as a label and a text")
        trace.answer("It is 28°C.")

`show_trace(steps)` draws the `trace` that `mcplings ask --json` prints.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from mcplings.notebook.html import render
from mcplings.notebook.views.output import as_call, brief, clip, compact, show
from mcplings.review.secrets import Secrets

Step = Mapping[str, Any]

SHORTEST_KEY = 8
RESULT_CHARACTERS = 300


class Trace:
    def __init__(self, question: str) -> None:
        self.question = question
        self.steps: list[Step] = []
        self.add("question", question)

    def add(self, label: str, text: object) -> None:
        self.steps.append({"step": label, "text": str(text)})

    def route(self, choice: Mapping[str, Any]) -> None:
        self.steps.append({"step": "route", **{key: choice.get(key) for key in ("tool", "params", "reason")}})

    def call(self, tool: str, arguments: Mapping[str, Any], result: Any) -> None:
        """`result` is what `call_tool` or `call_tool_mcp` gave."""
        text = "\n".join(getattr(block, "text", f"[{block.type}]") for block in result.content)
        decisions = (result.meta or {}).get("gateway/decisions", [])
        outcome = {"result": text, "is_error": result.is_error, "decisions": decisions}
        self.steps.append({"step": "call", "tool": tool, "arguments": dict(arguments), **outcome})

    def answer(self, text: object) -> None:
        self.add("answer", text)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind:
            self.add("stopped", kind.__name__)  # Its text is in the traceback below, and may quote a key.
        show_trace(self.steps)


@dataclass
class Row:
    label: str
    text: str = ""
    is_code: bool = False
    marks: list[tuple[bool, str]] = field(default_factory=list)
    """The guardrails, each with whether the call got past it."""


def show_trace(steps: Iterable[Step]) -> None:
    rows = [row for step in steps for row in _rows(step)]
    marks = {True: "✓", False: "✗"}
    lines = [f"{row.label:<9} {row.text}{'  '.join(f'{marks[ok]} {name}' for ok, name in row.marks)}" for row in rows]
    show(render("trace", rows=rows), "\n".join(lines))


def _rows(step: Step) -> Iterator[Row]:
    """Keys go before anything is cut short, or half of one would stay."""
    if step["step"] == "route" and "tool" in step:
        yield Row("route", clip(_without_keys(f"{step['tool']}: {step['reason']}")))
    elif step["step"] == "call" and "tool" in step:
        name, given = step["tool"], step["arguments"]
        called = as_call(name, given) if isinstance(given, dict) else f"{name}({compact(given)})"
        yield Row("call", brief(_without_keys(called), RESULT_CHARACTERS), is_code=True)
        if step["decisions"]:
            yield Row("gateway", marks=[_mark(decision) for decision in step["decisions"]])
        outcome = brief(_without_keys(step["result"]), RESULT_CHARACTERS)
        yield Row("error" if step["is_error"] else "result", outcome, is_code=True)
    else:
        yield Row(step["step"], clip(_without_keys(step["text"])))


def _mark(decision: Step) -> tuple[bool, str]:
    verdict = decision["verdict"]
    return verdict != "refused", decision["guardrail"] + ("" if verdict == "passed" else f" ({verdict})")


def _without_keys(text: str) -> str:
    secrets = Secrets()
    for name, value in os.environ.items():
        if len(value.strip()) >= SHORTEST_KEY:
            secrets.add(name, value)
    return secrets.hide(text)
