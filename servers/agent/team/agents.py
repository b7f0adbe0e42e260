"""Runs an agent from its spec, or one skill with no agent."""

from dataclasses import dataclass
from pathlib import Path

from agent.errors import AgentError
from agent.loop import run_loop
from agent.model import Messages, Model
from agent.team.audit import Audit
from agent.team.grants import open_grants
from agent.team.skills import Skill, read_skill
from agent.team.sources import flag_unsourced
from agent.team.specs import LOAD_SKILL, Spec, TeamFile
from agent.tools import Toolbox


@dataclass(frozen=True)
class Agents:
    file: TeamFile
    skills_folder: Path
    model: Model
    audit: Audit
    max_steps: int

    async def use_skill(self, name: str, question: str) -> str:
        """Toolkit mode: one request, with no identity and no tools."""
        body = read_skill(self.skills_folder, name).body
        return await self.model.answer(messages(body, question))

    async def ask(self, name: str, question: str) -> tuple[str, list[str]]:
        """The answer, with its unsourced lines flagged, and the results that it may rest on."""
        if name not in self.file.agents:
            raise AgentError(f"There is no agent {name!r}. The agents are: {', '.join(self.file.agents) or 'none'}.")
        spec, start = self.file.agents[name], len(self.audit.steps)
        skills = {skill: read_skill(self.skills_folder, skill) for skill in spec.skills}
        self.audit.role = name
        async with open_grants(spec, self.file.connectors, skills) as grants:
            toolbox = await Toolbox.of(grants, self.audit)
            answer = await run_loop(self.model, toolbox, messages(prompt_of(spec, skills), question), self.max_steps)
        # An error repeats what the model sent, and a skill's numbers are only examples.
        results = [
            step["result"] for step in self.audit.steps[start:] if not step["is_error"] and step["tool"] != LOAD_SKILL
        ]
        return flag_unsourced(answer, [question, *results]), results


def prompt_of(spec: Spec, skills: dict[str, Skill]) -> str:
    parts = {
        "Deliverables": spec.deliverables,
        "Workflow": spec.workflow,
        "Guardrails": spec.guardrails,
        f"Skills, which {LOAD_SKILL} reads": [f"{name}: {skill.description}" for name, skill in skills.items()],
    }
    lists = ["\n- ".join([f"## {title}", *items]) for title, items in parts.items() if items]
    return "\n\n".join([spec.identity, *lists])


def messages(prompt: str, text: str) -> Messages:
    return [{"role": "system", "content": prompt}, {"role": "user", "content": text}]
