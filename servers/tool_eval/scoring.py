"""Asks the finished agent's model one question, and scores its first turn."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.errors import AgentError
from agent.loop import conversation
from agent.model import Model, answer_of
from agent.tools import Toolbox
from pydantic_core import from_json

from tool_eval.tool_sets import ACTIONS


@dataclass(frozen=True)
class Question:
    text: str
    tool: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Score:
    did: str
    right_tool: bool = False
    right_call: bool = False
    """The right tool, and the right arguments too."""
    failed: bool = False
    """There was no usable reply."""


LABELS = tomllib.loads(Path(__file__).with_name("questions.toml").read_text("utf-8"))
QUESTIONS = [Question(**each) for each in LABELS["questions"]]


async def score(model: Model, toolbox: Toolbox, question: Question) -> Score:
    """Arguments are judged as the tool got them: with its defaults filled in, and "1042" read as 1042."""
    try:
        reply = await model.reply(conversation(question.text), tools=toolbox.functions)
        if not reply.calls:
            return Score(f"said {answer_of(reply)!r}", question.tool is None, question.tool is None)
    except AgentError as error:
        return Score(str(error), failed=True)
    did = ", ".join(f"{call.name}({call.arguments})" for call in reply.calls)
    first, *more = reply.calls
    if more or first.name not in toolbox.tools or ACTIONS.get(first.name, first.name) != question.tool:
        return Score(did)
    result = await toolbox.call(first.name, first.arguments)
    return Score(did, True, not result.startswith("Error: ") and fits(from_json(result), question.arguments))


def fits(got: dict[str, Any], wanted: dict[str, Any]) -> bool:
    def is_right(value: Any, label: Any) -> bool:
        value = value.strip().lower() if isinstance(value, str) else value
        return value in label if isinstance(label, list) else bool(value == label)

    return all(is_right(got[name], label) for name, label in wanted.items())
