"""Reads a skill in the Agent Skills format: https://agentskills.io/specification."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from agent.errors import AgentError
from agent.tools import MAX_RESULT_CHARACTERS

PARTS = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")
MAX_NAME = 64
MAX_DESCRIPTION = 1024


@dataclass(frozen=True)
class Skill:
    description: str
    body: str


def read_skill(folder: Path, name: str) -> Skill:
    """Other fields are ignored, `allowed-tools` among them: only the team's file grants anything."""
    if not NAME.fullmatch(name) or name != name.lower() or len(name) > MAX_NAME:
        raise AgentError(f"{name!r} is not a skill's name: up to {MAX_NAME} lowercase letters, digits and hyphens.")
    path = folder / name / "SKILL.md"
    # The body is a tool's result, and half of a set of instructions is worse than none.
    parts = PARTS.fullmatch(read_text(path, MAX_RESULT_CHARACTERS))
    try:
        front = yaml.load(parts[1], yaml.BaseLoader) if parts else None  # It makes only strings, lists and dicts.
    except (yaml.YAMLError, RecursionError):
        front = None
    if not parts or not isinstance(front, dict):
        raise AgentError(f"{path} must begin with YAML between two --- lines. Quote a value that has a colon in it.")
    if front.get("name") != name:
        raise AgentError(f"{path} must have `name: {name}`, as its folder has.")
    description = front.get("description")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= MAX_DESCRIPTION:
        raise AgentError(f"{path} needs a description of 1 to {MAX_DESCRIPTION:,} characters.")
    return Skill(description.strip(), parts[2].strip())


def read_text(path: Path, most: int) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most + 1)
    except OSError as error:
        raise AgentError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise AgentError(f"{path} is not UTF-8 text.") from None
    if len(text) > most:
        raise AgentError(f"{path} is longer than {most:,} characters.")
    return text
