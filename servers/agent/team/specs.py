"""The team's file. What would break the split by trust is refused here, before any model is asked."""

import tomllib
from pathlib import Path
from string import Template
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from agent.errors import AgentError
from agent.team.skills import read_text

DEFAULT_FILE = Path(__file__).with_name("team.toml")
MAX_CHARACTERS = 1_000_000
LOAD_SKILL = "load_skill"


class Table(BaseModel, extra="forbid", strict=True):
    """A misspelt key is an error, since it may have been meant to forbid something."""


class Connector(Table):
    url: str | None = Field(default=None, pattern="^https?://")
    gateway_role: str | None = None
    safe: list[str] = []

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.url) == bool(self.gateway_role):
            raise ValueError("give either url or gateway_role")
        return self


class Spec(Table):
    identity: str
    deliverables: list[str] = []
    workflow: list[str] = []
    guardrails: list[str] = []
    skills: list[str] = []
    grants: dict[str, list[str]] = {}


class Range(Table):
    min: int
    max: int


class Team(Table):
    orchestrator: str
    task: str
    form: dict[str, Annotated[list[str], Field(min_length=1)] | Range]

    @model_validator(mode="after")
    def _task_uses_the_form(self) -> Self:
        task = Template(self.task)
        if not task.is_valid() or not set(task.get_identifiers()) <= self.form.keys():
            raise ValueError("each $name in task must be a field of the form; write $$ for a dollar sign")
        return self

    @property
    def fields(self) -> dict[str, dict[str, Any]]:
        """The form as JSON Schemas. Null lets the reader say that none of the choices is in the page."""
        return {
            name: {"type": "integer", "minimum": kind.min, "maximum": kind.max}
            if isinstance(kind, Range)
            else {"enum": [None, *kind]}
            for name, kind in self.form.items()
        }

    def fits(self, name: str, value: object) -> bool:
        kind = self.form[name]
        return type(value) is int and kind.min <= value <= kind.max if isinstance(kind, Range) else value in kind


class TeamFile(Table):
    connectors: dict[str, Connector] = {}
    agents: dict[str, Spec] = {}
    team: Team | None = None

    @model_validator(mode="after")
    def _grants_are_sound(self) -> Self:
        for name, spec in self.agents.items():
            if unknown := sorted(spec.grants.keys() - self.connectors.keys()):
                raise ValueError(f"{name} has a grant on {unknown[0]}, which is not a connector")
            tools = [LOAD_SKILL, *(tool for granted in spec.grants.values() for tool in granted)]
            if twice := [tool for tool in tools if tools.count(tool) > 1]:
                raise ValueError(f"{name} would have two tools called {twice[0]}")
        if self.team:
            if self.team.orchestrator not in self.agents:
                raise ValueError(f"the orchestrator {self.team.orchestrator} is not one of the agents")
            for connector, granted in self.agents[self.team.orchestrator].grants.items():
                if unsafe := [tool for tool in granted if tool not in self.connectors[connector].safe]:
                    raise ValueError(
                        f"the orchestrator is granted {unsafe[0]}, which {connector} does not list as safe"
                    )
        return self


def read_team_file(path: Path) -> TeamFile:
    try:
        return TeamFile.model_validate(tomllib.loads(read_text(path, MAX_CHARACTERS)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AgentError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        parts = (str(path), ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, "))
        raise AgentError(": ".join(filter(None, parts)) + ".") from None
