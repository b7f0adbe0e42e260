"""What the command line's --team, --as and --skill do."""

from pathlib import Path

from agent.approval import confirm_in_terminal, someone_is_there
from agent.errors import AgentError
from agent.keys import without_keys
from agent.model import Model, setting
from agent.team.agents import Agents
from agent.team.audit import Audit
from agent.team.page import read_page
from agent.team.specs import DEFAULT_FILE, read_team_file
from agent.team.tiers import run_team
from agent.trace import Trace

AUDIT_FILE = "team-audit.jsonl"


async def run(
    question: str, model: Model, trace: Trace, max_steps: int, path: Path | None, agent: str | None, skill: str | None
) -> str:
    """With neither `agent` nor `skill`, the question is the address or the path of a page for the team."""
    path, folder = path or DEFAULT_FILE, Path(setting("WORKSPACE_ROOT")).resolve()
    file, audit = read_team_file(path), Audit(folder / AUDIT_FILE, trace)
    agents = Agents(file, path.with_name("skills"), model, audit, max_steps)
    audit.record({"step": "question", "text": without_keys(question)})
    try:
        if skill:
            answer = await agents.use_skill(skill, question)
        elif agent:
            answer, _ = await agents.ask(agent, question)
        elif file.team:
            confirm = confirm_in_terminal if someone_is_there() else None
            answer = await run_team(agents, file.team, await read_page(question), folder, confirm)
        else:
            raise AgentError(f"{path} has no [team] table.")
    except AgentError as failure:
        audit.record({"step": "stopped", "text": without_keys(str(failure))})
        raise
    audit.record({"step": "answer", "text": without_keys(answer)})
    return answer
