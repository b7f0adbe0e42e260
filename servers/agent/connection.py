"""Reaching the tools: through the gateway that stands beside this package, or at an address."""

import os
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from fastmcp import Client
from fastmcp.client.elicitation import ElicitationHandler
from fastmcp.client.transports import StdioTransport

from agent.errors import ServerLost, talking_to_server
from agent.keys import remember_keys_of, without_keys

GATEWAY = Path(__file__).resolve().parent.parent / "gateway"
CONNECT_SECONDS = 90
CALL_SECONDS = 120


def folder_is_named(policy: str | None) -> bool:
    """The default policy, like a copy of it, falls back on the current folder, which the person never chose."""
    if os.environ.get("WORKSPACE_ROOT"):
        return True
    with suppress(OSError):  # The gateway will say what is wrong with the file.
        return bool(policy and b"${WORKSPACE_ROOT:-" not in Path(policy).read_bytes())
    return False


@asynccontextmanager
async def connect(
    url: str | None = None,
    role: str | None = None,
    policy: str | None = None,
    approve: ElicitationHandler | None = None,
) -> AsyncIterator[Client[Any]]:
    """A client of the server at `url`, or of a new gateway. With no `approve`, the gateway refuses risky calls."""
    remember_keys_of(url)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "gateway.log")
        log.touch()
        # The gateway passes each backend only what its policy names. The model's key is none of its business.
        env = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "OPEN_AI_"))}
        command = [str(GATEWAY)]
        command += [f"{flag}={value}" for flag, value in (("--role", role), ("--policy", policy)) if value]
        command += [] if folder_is_named(policy) else ["--confirm-files"]
        target = url or StdioTransport(sys.executable, command, env=env, log_file=log, keep_alive=False)
        client = Client(target, elicitation_handler=approve, timeout=CALL_SECONDS, init_timeout=CONNECT_SECONDS)
        try:
            with talking_to_server():
                await client.__aenter__()
            try:
                yield client
            finally:
                with suppress(Exception):  # A server that has died fails again at the goodbye.
                    await client.close()
        except ServerLost:
            if url:
                raise ServerLost("The MCP server does not answer. Check --server, and that it is running.") from None
            said = log.read_text(encoding="utf-8", errors="replace").strip().removeprefix("Error: ")
            cause = without_keys(" ".join(said.split()))[-400:] or "It gave no reason."
            raise ServerLost(f"The gateway has stopped. {cause}") from None
