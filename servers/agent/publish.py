"""Publishes the agent over A2A 1.0, on loopback. Start it with `python servers/agent/publish.py`, from any folder.

Anyone may read the card. All else needs the bearer token in AGENT_TOKEN, or the one that is made and printed.
"""

import sys
from pathlib import Path

if not __package__:
    # Python put this folder on the path; importing the package needs the folder above it.
    sys.path[0] = str(Path(__file__).resolve().parent.parent)
    # Where Jupyter has installed it, jsonschema spends seconds importing this, for a check that is never used here.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]

import asyncio
import socket
from contextlib import suppress

import click
import uvicorn
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)
from dotenv import load_dotenv
from fastmcp.server.http import HostOriginGuardMiddleware
from gateway.http_token import Token
from starlette.applications import Starlette

from agent.connection import connect
from agent.errors import AgentError
from agent.executor import Ask, Executor
from agent.keys import remember_key
from agent.loop import conversation, run_loop
from agent.model import Model
from agent.tools import Toolbox
from agent.trace import Trace, describe

CARD_PATH = "/.well-known/agent-card.json"
MAX_REQUEST_BYTES = 1_000_000
# A caller can try to talk the model into using any tool that it has, so it gets only what the card advertises.
ROLE = "researcher"


def card_at(url: str) -> AgentCard:
    return AgentCard(
        name="Weather and news",
        description="Answers questions about the current weather, and about what is on the web, in under 100 words.",
        version="1.0.0",
        supported_interfaces=[AgentInterface(url=f"{url}/a2a", protocol_binding="JSONRPC", protocol_version="1.0")],
        capabilities=AgentCapabilities(streaming=True),
        security_schemes={"token": SecurityScheme(http_auth_security_scheme=HTTPAuthSecurityScheme(scheme="Bearer"))},
        security_requirements=[SecurityRequirement(schemes={"token": StringList()})],
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[
            AgentSkill(
                id="weather",
                name="Weather",
                description="The current weather in one city or several.",
                tags=["weather"],
                examples=["What is the weather in Mumbai?"],
            ),
            AgentSkill(
                id="search",
                name="Web search",
                description="A short summary of the top results of a web search.",
                tags=["search", "news"],
                examples=["What is the latest AI news?"],
            ),
        ],
    )


def application(url: str, ask: Ask, token: Token) -> Starlette:
    card = card_at(url)
    handler = DefaultRequestHandler(Executor(ask), InMemoryTaskStore(), card)
    routes = create_agent_card_routes(card) + create_jsonrpc_routes(handler, "/a2a")
    app = Starlette(routes=routes, max_body_size=MAX_REQUEST_BYTES)
    app.add_middleware(token.guard, public_paths=[CARD_PATH])
    app.add_middleware(HostOriginGuardMiddleware, mode="strict")
    return app


async def serve(listener: socket.socket, server: str | None, token: Token) -> None:
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    async with Model() as model, connect(server, ROLE) as client:

        async def ask(question: str) -> str:
            trace = Trace(lambda step: click.secho(describe(step), dim=True, err=True))
            trace.add("question", text=question)
            return await run_loop(model, await Toolbox.of(client, trace), conversation(question))

        if token.generated:
            click.echo(f"Callers need this token, which is new at each start: AGENT_TOKEN={token.value}", err=True)
        click.echo(f"The agent's card is at {url}{CARD_PATH}", err=True)
        config = uvicorn.Config(application(url, ask, token), log_level="warning", timeout_graceful_shutdown=2)
        await uvicorn.Server(config).serve([listener])


@click.command()
@click.option(
    "--port", envvar="PORT", type=click.IntRange(0, 65535), default=8001, help="The port on 127.0.0.1 (8001)."
)
@click.option("--server", metavar="URL", help="Use every tool of this MCP server, and start no gateway.")
def main(port: int, server: str | None) -> None:
    """Publish the agent over A2A, with the weather and search tools only."""
    if server and not server.startswith(("http://", "https://")):
        raise click.UsageError("--server takes an http:// or https:// address.")
    load_dotenv(encoding="utf-8-sig")  # Windows editors may begin the file with a byte order mark.
    try:
        token = Token.choose("AGENT_TOKEN")
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    remember_key("AGENT_TOKEN", token.value)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise click.ClickException(f"Port {port} cannot be opened: {error.strerror}. Try another --port.") from None
    try:
        with listener, suppress(KeyboardInterrupt):
            asyncio.run(serve(listener, server, token))
    except AgentError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
