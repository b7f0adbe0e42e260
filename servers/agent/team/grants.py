"""All that one agent can reach, as one server: its granted tools, and its own skills."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any

from mcp import ConnectionClosedError, MCPError
from mcp_types import CallToolResult, TextContent, Tool

from agent.connection import connect
from agent.errors import AgentError, ServerLost, talking_to_server
from agent.team.skills import Skill
from agent.team.specs import LOAD_SKILL, Connector, Spec
from agent.tools import Server

SKILL_TOOL = Tool(
    name=LOAD_SKILL,
    description="Read the instructions of one of your skills.",
    input_schema={"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]},
)


class Grants:
    """A Toolbox refuses any call to a tool that is not listed here."""

    def __init__(self, skills: Mapping[str, Skill]) -> None:
        self._skills = skills
        self.routes: dict[str, tuple[str, Server, Tool]] = {}

    async def list_tools(self) -> list[Tool]:
        return [tool for _, _, tool in self.routes.values()] + [SKILL_TOOL] * bool(self._skills)

    async def call_tool_mcp(self, name: str, arguments: dict[str, Any]) -> CallToolResult:
        if name == LOAD_SKILL:
            skill = self._skills.get(str(arguments.get("name")))
            text = skill.body if skill else f"Your skills are: {', '.join(self._skills)}."
            return _result(text, is_error=not skill)
        connector, client, _ = self.routes[name]
        try:
            return await client.call_tool_mcp(name, arguments)
        except Exception as error:  # Its text differs by transport, and may quote an address with a key in it.
            answered = isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError)
            return _result(str(error) if answered else f"The connector {connector} did not answer.", is_error=True)


@asynccontextmanager
async def open_grants(
    spec: Spec, connectors: Mapping[str, Connector], skills: Mapping[str, Skill]
) -> AsyncIterator[Grants]:
    """A connector on which the agent has no grant is not even started."""
    grants = Grants(skills)
    async with AsyncExitStack() as stack:
        for name, granted in spec.grants.items():
            if not granted:
                continue
            connector = connectors[name]
            with _reaching(name, connector):
                client = await stack.enter_async_context(connect(connector.url, connector.gateway_role))
                with talking_to_server():
                    listed = {tool.name: tool for tool in await client.list_tools()}
            if missing := [tool for tool in granted if tool not in listed]:
                raise AgentError(f"The connector {name} has no tool {missing[0]}. Check the grant, and the server.")
            grants.routes |= {tool: (name, client, listed[tool]) for tool in granted}
        yield grants


@contextmanager
def _reaching(name: str, connector: Connector) -> Iterator[None]:
    try:
        yield
    except ServerLost as lost:
        advice = "Check its url, and that it is running." if connector.url else str(lost)
        raise AgentError(f"The connector {name} does not answer. {advice}") from None


def _result(text: str, is_error: bool) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=is_error)
