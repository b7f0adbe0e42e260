"""The Responses API. Every skill is read at the start, line by line, and a refusal names what may be loaded."""

import json
import os
import sys
from pathlib import Path

import yaml
from openai import OpenAI

MINE = """
---
name: "3-day-outlook"
license: MIT
description: "Outlooks: use for the days ahead."
metadata:
  version: "1"
---

# Outlook

One line a day.
"""
AGENTS = {
    "forecaster": ("You are a forecaster.", ["weather-report"]),
    "travel-agent": ("You are a travel agent.", ["packing-list", "weather-report"]),
}

skills = {}
for path in Path(__file__).parent.glob("skills/*/SKILL.md"):
    lines = path.read_text(encoding="utf-8").splitlines()
    end = lines.index("---", 1)
    skills[path.parent.name] = yaml.safe_load("\n".join(lines[1:end])), "\n".join(lines[end + 1 :]).strip()


def respond(**request):
    return OpenAI().responses.create(model=os.environ["OPENAI_MODEL"], **request)


def main(who, question=None):
    if who == "--mine":
        return MINE
    if who[0] == "/":
        return respond(input=f"{skills[who[1:]][1]}\n\n{question}").output_text
    identity, names = AGENTS[who]
    bodies = {name: skills[name][1] for name in names}
    parameters = {"type": "object", "properties": {"name": {"enum": names}}}
    tools = [{"type": "function", "name": "load_skill", "parameters": parameters}]
    reply = respond(
        instructions=identity + json.dumps([skills[name][0] for name in names]), input=question, tools=tools
    )
    while calls := [item for item in reply.output if item.type == "function_call"]:
        texts = [bodies.get(json.loads(call.arguments)["name"], f"Choose from {names}.") for call in calls]
        outputs = [
            {"type": "function_call_output", "call_id": call.call_id, "output": text}
            for call, text in zip(calls, texts, strict=True)
        ]
        reply = respond(input=outputs, previous_response_id=reply.id, tools=tools)
    return reply.output_text


print(main(*sys.argv[1:]))
