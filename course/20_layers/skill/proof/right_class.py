"""An async client, a class for a skill, and a tool result that is the whole file, as JSON."""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

import yaml
from openai import AsyncOpenAI

MINE = "---\n" + yaml.safe_dump({"name": "météo", "description": "Use for French. " * 60}) + "---\nRépondez."
OWN = {"forecaster": ["weather-report"], "travel-agent": ["weather-report", "packing-list"]}
TOOL = {"type": "function", "function": {"name": "load_skill", "parameters": {"type": "object", "properties": {}}}}


class Skill:
    def __init__(self, name):
        self.text = Path(__file__).with_name("skills").joinpath(name, "SKILL.md").read_text(encoding="utf-8")
        _, front, self.body = re.split(r"(?m)^---$", self.text, maxsplit=2)
        self.line = "{name} ({description})".format(**yaml.safe_load(front))


async def main(who, question):
    skills = {name: Skill(name) for name in OWN.get(who, [])}
    if skills:
        system = [f"You are a {who.replace('-', ' ')}.", *(skill.line for skill in skills.values())]
    else:
        system = [Skill(who.lstrip("/")).body]
    messages = [{"role": "developer", "content": text} for text in system] + [{"role": "user", "content": question}]
    options = {"model": os.environ["OPENAI_MODEL"]} | ({"tools": [TOOL]} if skills else {})
    async with AsyncOpenAI() as llm:
        while True:
            message = (await llm.chat.completions.create(messages=messages, **options)).choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                skill = skills.get(json.loads(call.function.arguments).get("name"))
                result = json.dumps({"file": skill.text} if skill else {"error": "not yours"})
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


print(MINE if sys.argv[1] == "--mine" else asyncio.run(main(*sys.argv[1:])))
