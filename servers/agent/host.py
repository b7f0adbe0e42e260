"""Many servers as one: a client for each, tools named SERVER__TOOL, and permission before each call."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Self

from fastmcp import Client
from mcp import ConnectionClosedError, MCPError
from mcp_types import CallToolResult, TextContent, Tool

from agent.connection import CALL_SECONDS, CONNECT_SECONDS
from agent.errors import AgentError
from agent.keys import remember_keys_of
from agent.permission import Permission


class Host:
    """Use it with `async with`. Each of `servers` is anything that FastMCP's Client takes."""

    def __init__(self, servers: Mapping[str, Any], permission: Permission) -> None:
        for name, server in servers.items():
            remember_keys_of(server)
            if "__" in f"{name}_":  # Otherwise a tool of one server could pass for an allowed tool of another.
                raise AgentError(f"Rename the server {name!r}: a name may neither hold __ nor end in _.")
        self._servers = servers
        self._permission = permission
        self._routes: dict[str, tuple[str, Tool]] = {}
        self.clients: dict[str, Client[Any]] = {}
        """Those that connected."""
        self.notices: list[str] = []
        """For the person: a sentence about each server that was left out."""

    async def __aenter__(self) -> Self:
        try:
            listings = await asyncio.gather(*map(self._connect, self._servers))
        except BaseException:
            await self.__aexit__()
            raise
        for server, tools in zip(self._servers, listings, strict=True):
            self._routes |= {f"{server}__{tool.name}": (server, tool) for tool in tools}
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*map(self._close, list(self.clients)))

    async def _connect(self, server: str) -> list[Tool]:
        try:
            client = self.clients[server] = Client(
                self._servers[server],
                elicitation_handler=partial(self._permission.answer_form, server),
                timeout=CALL_SECONDS,
                init_timeout=CONNECT_SECONDS,
            )
            await client.__aenter__()
            return await client.list_tools() if offers(client, "tools") else []
        except Exception as error:  # Its text differs by transport, and may quote an address with a key in it.
            await self._close(server)
            missing = isinstance(error.__cause__ or error, FileNotFoundError)
            cause = "its command or folder was not found" if missing else "it does not answer. Try it by itself"
            self.notices.append(f"The server {server} is left out: {cause}.")
            return []

    async def _close(self, server: str) -> None:
        with suppress(Exception):  # A server that has died fails again at the goodbye.
            await self.clients.pop(server).close()

    async def list_tools(self) -> list[Tool]:
        return [tool.model_copy(update={"name": name}) for name, (_, tool) in self._routes.items()]

    async def call_tool_mcp(self, name: str, arguments: dict[str, Any]) -> CallToolResult:
        """A refusal and a dead server are results like any other, so the model can go on with the other servers."""
        server, tool = self._routes[name]
        if not await self._permission.granted(name, arguments):
            return _error("The person did not approve this call, so it was not made.")
        try:
            return await self.clients[server].call_tool_mcp(tool.name, arguments)
        except Exception as error:
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                return _error(error.message)
            return _error(f"The server {server} did not answer. The call may or may not have been carried out.")


def offers(client: Client[Any], feature: str) -> bool:
    """Whether the server has "tools", "prompts" or "resources". One that lacks them may refuse to list them."""
    return getattr(client.server_capabilities, feature, None) is not None


def _error(text: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)
