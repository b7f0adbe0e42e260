"""A chat for JupyterLab, with slash commands, attachments, approval buttons, and tools that work on the chat itself.

copilot = await Copilot({"weather": transport, "notes": url}, allowed=["weather__*"]).open()
copilot.view
"""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import AsyncExitStack
from typing import Annotated, Any, Self

from fastmcp import FastMCP
from pydantic import Field

from agent import context
from agent.chat import Chat, Colour
from agent.errors import AgentError
from agent.host import Host
from agent.loop import AT_ONCE, INSTRUCTIONS, run_loop
from agent.model import Messages, Model
from agent.permission import Permission
from agent.tools import Toolbox
from agent.trace import Step, Trace, describe

SCRIPTED_MODEL = "scripted-stand-in"
SCRIPTED_NOTICE = "The model is a scripted stand-in. It matches keywords, and understands nothing."


def chat_server(chat: Chat) -> FastMCP:
    """The chat's own functions. They are `async` so that they run on the event loop, as all else here does."""
    server = FastMCP("chat")

    @server.tool
    async def set_title(title: Annotated[str, Field(min_length=1, max_length=100)]) -> str:
        """Change the title of this chat."""
        chat.set_title(title)
        return "The title is changed."

    @server.tool
    async def set_colour(colour: Colour) -> str:
        """Change the colour of this chat's frame."""
        chat.set_colour(colour)
        return "The colour is changed."

    return server


class Copilot:
    """`servers` are as for Host. A call to any tool but the chat's own and those in `allowed` asks first."""

    def __init__(self, servers: Mapping[str, Any], allowed: Collection[str] = ()) -> None:
        if "chat" in servers:
            raise AgentError("Rename the server 'chat': the copilot's own has that name.")
        if isinstance(allowed, str):
            allowed = [allowed]
        self._chat = Chat(self._begin)
        self._host = Host(
            {**servers, "chat": chat_server(self._chat)}, Permission(self._chat.ask, [*allowed, "chat__*"])
        )
        self._stack = AsyncExitStack()
        self._turn: asyncio.Task[None] | None = None
        self.view = self._chat.view
        self.messages: Messages = [{"role": "system", "content": INSTRUCTIONS}]

    async def open(self) -> Self:
        async with AsyncExitStack() as stack:
            self._model = await stack.enter_async_context(Model())
            host = await stack.enter_async_context(self._host)
            self._toolbox = await Toolbox.of(host, Trace(self._show_call))
            self._commands = await context.list_commands(host)
            self._chat.picker.options = [("nothing", ""), *await context.list_attachments(host)]
            self._stack = stack.pop_all()
        for notice in [SCRIPTED_NOTICE] * (self._model.name == SCRIPTED_MODEL) + host.notices:
            self._chat.say("note", notice)
        return self

    async def close(self) -> None:
        if self._turn:
            self._turn.cancel()
            await asyncio.wait([self._turn])
        await self._stack.aclose()
        self._chat.close()

    def _begin(self, text: str) -> None:
        self._chat.set_busy(True)  # Now, or a second click could get in before the task starts.
        self._turn = asyncio.create_task(self.send(text))

    async def send(self, text: str) -> None:
        """One turn, as if this had been typed. A failure is shown in the chat, since no cell is there to show it."""
        self._chat.set_busy(True)
        self._chat.say("you", text)
        try:
            await self._answer(text.strip())
        except AgentError as error:
            self._chat.say("error", str(error))
        except Exception as error:
            self._chat.say("error", f"{type(error).__name__}: {error}")
        finally:
            self._chat.set_busy(False)

    async def _answer(self, text: str) -> None:
        if text == "/":
            lines = [
                f"{context.usage(command, prompt)}\n    {prompt.description or ''}"
                for command, (_, prompt) in self._commands.items()
            ]
            self._chat.say("commands", "\n".join(lines) or "These servers have no prompts.", is_code=True)
            return
        said = await context.expand(self._host, self._commands, text)
        picker = self._chat.picker
        if text.startswith("/"):  # A server wrote these words, and they go out in the person's name.
            self._chat.say("prompt", "\n".join(message["content"] for message in said))
        if picker.value:
            said = await context.attach(self._host, picker.value) + said
            self._chat.say("attached", picker.label)
            picker.index = 0
        messages = self.messages + said
        asked = len(messages)
        try:
            answer = await run_loop(self._model, self._toolbox, messages, at_once=AT_ONCE)
        finally:
            if len(messages) > asked:  # A message that the model refused would otherwise spoil every later turn.
                self.messages = messages
        self._chat.say("scripted model" if self._model.name == SCRIPTED_MODEL else self._model.name, answer)

    def _show_call(self, step: Step) -> None:
        self._chat.say("tool", describe(step), is_code=True)
