"""Reads the `mcpServers` file that Claude Desktop, Cursor and other hosts use."""

import json
import os
import re
from pathlib import Path
from typing import Any

from fastmcp.client.transports import ClientTransport, StdioTransport
from fastmcp.mcp_config import RemoteMCPServer, StdioMCPServer
from pydantic import ValidationError

from agent.errors import AgentError


def read_config(path: Path) -> dict[str, ClientTransport]:
    """A transport for each server. `${NAME}` in an entry is that environment variable, so the file needs no key."""
    try:
        config = json.loads(path.read_bytes())
    except OSError as error:
        raise AgentError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise AgentError(f"{path} is not JSON: {error}.") from None
    servers = config.get("mcpServers") if isinstance(config, dict) else None
    if not servers or not isinstance(servers, dict):
        raise AgentError(f'{path} names no server. It needs {{"mcpServers": {{"NAME": {{...}}}}}}.')
    return {name: _transport(name, _filled(entry)) for name, entry in servers.items()}


def _transport(name: str, entry: Any) -> ClientTransport:
    try:
        if isinstance(entry, dict) and "url" in entry:
            return RemoteMCPServer.model_validate(entry).to_transport()
        local = StdioMCPServer.model_validate(entry)
    except ValidationError as error:  # Its own text quotes the entry, with any key that is in it.
        first = error.errors()[0]
        place = ".".join(map(str, [name, *first["loc"]]))
        raise AgentError(f"The server entry {place} is wrong: {first['msg']}.") from None
    except ValueError:
        raise AgentError(f"The server entry {name}.url is wrong: it must begin with http:// or https://.") from None
    env = {key: str(value) for key, value in local.env.items()}
    return StdioTransport(local.command, local.args, env, local.cwd, keep_alive=False, log_file=Path(os.devnull))


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item) for item in value]
    return re.sub(r"\$\{(\w+)\}", _variable, value) if isinstance(value, str) else value


def _variable(found: re.Match[str]) -> str:
    if found[1] not in os.environ:
        raise AgentError(f"The servers' file uses {found[0]}, which is not set.")
    return os.environ[found[1]]
