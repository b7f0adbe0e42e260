import json
import os
import sys
from pathlib import Path

import yaml
from openai import OpenAI

SKILLS = Path(__file__).parent / "skills"  # One folder for each skill, with a SKILL.md in it.
AGENTS = {
    "forecaster": {"identity": "You are a forecaster.", "skills": ["weather-report"]},
    "travel-agent": {"identity": "You are a travel agent.", "skills": ["weather-report", "packing-list"]},
}
LOAD_SKILL = {
    "name": "load_skill",
    "description": "Read the instructions of one of your skills.",
    "parameters": {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]},
}

### BEGIN SOLUTION
#> MY_SKILL = """..."""
MY_SKILL = """---
name: storm-warning
description: Word a warning that people will act on. Use when the wind is over 60 km/h.
---
Say what to do first, then where, and then until when.
"""
### END SOLUTION


def chat(messages: list, **options):
    reply = OpenAI().chat.completions.create(
        model=os.environ["OPENAI_MODEL"], messages=messages, reasoning_effort="none", **options
    )
    return reply.choices[0].message


def read_skill(name: str) -> tuple[str, str]:
    """The description and the body."""
    text = (SKILLS / name / "SKILL.md").read_text(encoding="utf-8")
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    front, body = text.removeprefix("---\n").split("\n---\n", 1)
    return yaml.safe_load(front)["description"], body
    ### END SOLUTION


def agent_prompt(agent: dict) -> str:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    listed = [f"- {name}: {read_skill(name)[0]}" for name in agent["skills"]]
    return "\n".join([agent["identity"], "Load a skill before you do the work that it describes:", *listed])
    ### END SOLUTION


def load_skill(agent: dict, name: str) -> str:
    """The result of the model's call. The model chose `name`."""
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    if name not in agent["skills"]:
        return "You have no such skill."
    return read_skill(name)[1]
    ### END SOLUTION


def toolkit(name: str, question: str) -> str:
    ### BEGIN SOLUTION
    #> raise NotImplementedError  # Replace this line with your code.
    messages = [{"role": "system", "content": read_skill(name)[1]}, {"role": "user", "content": question}]
    return chat(messages).content
    ### END SOLUTION


def ask(agent: dict, question: str) -> str:
    messages = [{"role": "system", "content": agent_prompt(agent)}, {"role": "user", "content": question}]
    for _ in range(5):
        message = chat(messages, tools=[{"type": "function", "function": LOAD_SKILL}])
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = load_skill(agent, json.loads(call.function.arguments)["name"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    sys.exit("The model had no answer after 5 steps.")


if __name__ == "__main__":
    if sys.argv[1] == "--mine":
        print(MY_SKILL)
    elif sys.argv[1].startswith("/"):
        print(toolkit(sys.argv[1][1:], sys.argv[2]))
    else:
        print(ask(AGENTS[sys.argv[1]], sys.argv[2]))
