"""What the person, and not the model, brings into a chat: prompts as slash commands, and resources as attachments."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcp import ConnectionClosedError, MCPError
from mcp_types import Prompt, TextResourceContents

from agent.errors import AgentError
from agent.host import Host, offers
from agent.model import Messages
from agent.tools import text_of_block, text_of_resource

MAX_CHARACTERS = 100_000

Source = tuple[str, str]
"""A server's name, and a resource's URI there."""


async def list_commands(host: Host) -> dict[str, tuple[str, Prompt]]:
    """Each prompt, with its server. A name that two servers use becomes /SERVER:NAME on both."""
    found = await _listed(host, "prompts")
    names = [prompt.name for _, prompt in found]
    return {
        f"/{prompt.name}" if names.count(prompt.name) == 1 else f"/{server}:{prompt.name}": (server, prompt)
        for server, prompt in found
    }


async def list_attachments(host: Host) -> list[tuple[str, Source]]:
    return [(f"{server}: {each.name}", (server, str(each.uri))) for server, each in await _listed(host, "resources")]


def usage(command: str, prompt: Prompt) -> str:
    arguments = [f"{each.name}=…" if each.required else f"[{each.name}=…]" for each in prompt.arguments or []]
    return " ".join([command, *arguments])


async def expand(host: Host, commands: dict[str, tuple[str, Prompt]], text: str) -> Messages:
    """The messages for what was typed: plain words, or a command such as /pack city="New York" days=3"""
    if not text.startswith("/"):
        return _limited([{"role": "user", "content": text}], "Your message")
    reader = shlex.shlex(text, posix=True)
    # An apostrophe, a backslash and a # are ordinary characters.
    reader.whitespace_split, reader.quotes, reader.escape, reader.commenters = True, '"', "", ""
    try:
        command, *pairs = reader
    except ValueError:
        raise AgentError("A double quote is not closed.") from None
    if command not in commands:
        raise AgentError(f"There is no command {command}. Send / to see them all.")
    server, prompt = commands[command]
    arguments = dict(pair.split("=", 1) for pair in pairs if "=" in pair)
    known = {each.name: each.required for each in prompt.arguments or []}
    if len(arguments) != len(pairs) or not set(filter(known.get, known)) <= set(arguments) <= set(known):
        raise AgentError(f"Write it as {usage(command, prompt)}, with double quotes around a value that has spaces.")
    with _asking(server):
        result = await host.clients[server].get_prompt(prompt.name, arguments)
    if not result.messages:
        raise AgentError(f"The server {server} gave no message for {command}.")
    return _limited([{"role": each.role, "content": text_of_block(each.content)} for each in result.messages], command)


async def attach(host: Host, source: Source) -> Messages:
    server, uri = source
    with _asking(server):
        contents = await host.clients[server].read_resource(uri)
    texts = [text_of_resource(each) for each in contents if isinstance(each, TextResourceContents)]
    if len(texts) < len(contents):
        raise AgentError(f"{uri} is not text, so it cannot be attached.")
    return _limited([{"role": "user", "content": text} for text in texts], uri)


async def _listed(host: Host, feature: str) -> list[tuple[str, Any]]:
    found = []
    for server, client in host.clients.items():
        if offers(client, feature):
            try:
                found += [(server, each) for each in await getattr(client, f"list_{feature}")()]
            except Exception:
                host.notices.append(f"The server {server} did not list its {feature}.")
    return found


@contextmanager
def _asking(server: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        refused = isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError)
        raise AgentError(f"The server {server} {f'refused: {error}' if refused else 'does not answer.'}") from None


def _limited(messages: Messages, name: str) -> Messages:
    if (size := sum(len(message["content"]) for message in messages)) > MAX_CHARACTERS:
        raise AgentError(f"{name} has {size:,} characters, and the chat takes {MAX_CHARACTERS:,} at once.")
    return messages
