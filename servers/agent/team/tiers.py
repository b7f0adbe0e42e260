"""Reader, orchestrator, critic, resolver. No conversation holds both a stranger's text and a tool."""

import itertools
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any

from agent.errors import AgentError
from agent.keys import without_keys
from agent.team.agents import Agents, messages
from agent.team.specs import Team
from agent.trace import printable

READER = "You are the reader. Fill in the form from this page."
CRITIC = "You are the critic. Pass the note only if the task and the results bear it out."
VERDICT = {"reason": {"type": "string"}, "verdict": {"enum": ["pass", "fail"]}}

Confirm = Callable[[str], Awaitable[bool]]


async def run_team(agents: Agents, team: Team, page: str, folder: Path, confirm: Confirm | None) -> str:
    """The note, and whether it was saved in `folder`. With no `confirm`, it is not."""
    task = Template(team.task).substitute(await _reader(agents, team, page))
    note, results = await agents.ask(team.orchestrator, task)
    note = printable(without_keys(note))  # So that what the person is shown is what is saved.
    agents.audit.add("note", text=note)
    await _critic(agents, task, note, results)
    agents.audit.role = "resolver"
    outcome = await _resolver(note, folder, confirm)
    agents.audit.add("resolver", text=outcome)
    return f"{note}\n\n{outcome}"


async def _reader(agents: Agents, team: Team, page: str) -> dict[str, Any]:
    reply = await _fill_in(agents, "reader", READER, page, team.fields)
    # The value stays out of the message: a stranger may have dictated it.
    if unfit := [name for name in team.form if not team.fits(name, reply.get(name))]:
        raise AgentError(f"The reader found no {unfit[0]} that fits the team's form, so nothing was done.")
    form = {name: reply[name] for name in team.form}
    agents.audit.add("reader", text=json.dumps(form, ensure_ascii=False))
    return form


async def _critic(agents: Agents, task: str, note: str, results: list[str]) -> None:
    case = json.dumps({"task": task, "note": note, "results": results}, ensure_ascii=False)
    reply = await _fill_in(agents, "critic", CRITIC, case, VERDICT)
    if reply.get("verdict") != "pass":
        raise AgentError(f"The critic did not pass the note. {str(reply.get('reason', ''))[:300]}".strip())
    agents.audit.add("critic", text="pass")


async def _fill_in(agents: Agents, role: str, prompt: str, text: str, fields: dict[str, Any]) -> dict[str, Any]:
    """One request with no tools. A call in the reply is recorded, and there is nothing here that could make it."""
    agents.audit.role = role
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    reply = await agents.model.reply(
        messages(f"{prompt} Reply with JSON that fits: {json.dumps(schema, ensure_ascii=False)}", text),
        response_format={"type": "json_schema", "json_schema": {"name": role, "schema": schema}},
    )
    for call in reply.calls:
        agents.audit.add("refused", text=f"The {role} has no tools, and asked for {call.name} {call.arguments}")
    said = reply.text
    with suppress(ValueError, RecursionError):
        return dict(json.loads(said[said.find("{") : said.rfind("}") + 1]))
    return {}


async def _resolver(note: str, folder: Path, confirm: Confirm | None) -> str:
    """It has no model. The file's name is ours, and no file is ever replaced."""
    if not confirm:
        return "Not saved: there is no terminal in which to ask."
    if not await confirm(f"{note}\n\nThis note will be saved as a new file in {folder}."):
        return "Not saved: you declined."
    numbers = itertools.count(1)
    while True:
        path = folder / f"note-{next(numbers)}.txt"
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(note + "\n")
        except FileExistsError:
            continue
        except OSError as error:
            return f"Not saved: cannot write {path.name}: {error.strerror}."
        return f"Saved as {path.name}."
