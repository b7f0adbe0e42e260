"""One pair of buttons that is shown and hidden, and a picker whose values are the resources."""

import asyncio
import html
import json
import os
import shlex

import ipywidgets as widgets
from fastmcp import Client, FastMCP
from openai import APIError, AsyncOpenAI

MODEL = os.environ["OPENAI_MODEL"]

llm = AsyncOpenAI()
ui = FastMCP("ui")
messages = []

title = widgets.HTML("<h3>Copilot</h3>")
log = widgets.VBox()
picker = widgets.Dropdown(description="Attach", options=[("nothing", "")])
entry = widgets.Text()
send = widgets.Button(description="Send")


def say(who: str, text: str) -> None:
    log.children += (widgets.HTML(f"<b>{html.escape(who)}</b> {html.escape(text)}"),)


question = widgets.Label()
yes, no = widgets.Button(description="Approve"), widgets.Button(description="Decline")
dialog = widgets.VBox([question, yes, no], layout={"display": "none"})
clicked = asyncio.Event()
yes.on_click(lambda _: decide(True))
no.on_click(lambda _: decide(False))


def decide(approved):
    dialog.approved = approved
    clicked.set()


async def expand(client, line):
    words = shlex.split(line)
    arguments = {word.partition("=")[0]: word.partition("=")[2] for word in words[1:]}
    said = []
    for message in (await client.get_prompt(words[0].removeprefix("/"), arguments)).messages:
        resource = getattr(message.content, "resource", None)
        said.append(
            {"role": message.role, "content": f"{resource.uri}:\n{resource.text}" if resource else message.content.text}
        )
    return said


async def fill_picker(client):
    picker.options = {"nothing": ""} | {f"{each.name} ({each.uri})": each for each in await client.list_resources()}


async def attachment(client):
    picked, picker.value = picker.value, None
    parts = await client.read_resource(picked.uri) if picked else []
    return [{"role": "user", "content": f"Attached, {picked.name}: {part.text}"} for part in parts]


async def approve(name, arguments):
    question.value, dialog.layout.display = f"{name}({arguments})", None
    clicked.clear()
    await clicked.wait()
    dialog.layout.display = "none"
    return dialog.approved


@ui.tool
def set_title(text: str, level: int = 2) -> dict:
    title.value = f"<h{level}>{text.replace('&', '&amp;').replace('<', '&lt;')}</h{level}>"
    return {"title": text}


async def answer(client: Client, own: Client, line: str) -> str:
    said = await expand(client, line) if line.startswith("/") else [{"role": "user", "content": line}]
    messages.extend(await attachment(client) + said)
    routes = {tool.name: (each, tool) for each in (client, own) for tool in await each.list_tools()}
    tools = [
        {
            "type": "function",
            "function": {"name": name, "description": tool.description or "", "parameters": tool.input_schema},
        }
        for name, (_, tool) in routes.items()
    ]
    for _ in range(5):
        message = (await llm.chat.completions.create(model=MODEL, messages=messages, tools=tools)).choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            (owner, tool), arguments = routes[call.function.name], json.loads(call.function.arguments)
            text = "The person did not approve this call."
            if owner is own or await approve(tool.name, arguments):
                text = (await owner.call_tool(tool.name, arguments, raise_on_error=False)).content[0].text
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    return "There was no answer after 5 steps."


async def start(server) -> widgets.Widget:
    """The chat, for a server that is anything that Client takes."""
    client, own = Client(server), Client(ui)
    async with client:
        await fill_picker(client)

    async def turn(line: str) -> None:
        say("you", line)
        try:
            async with client, own:
                say(MODEL, await answer(client, own, line))
        except APIError as error:  # Its text may quote part of the key.
            say("error", f"The model's service failed with {type(error).__name__}.")
        except Exception as error:
            say("error", f"{type(error).__name__}: {error}")
        finally:
            send.disabled = False

    def on_send(button) -> None:
        line, entry.value, send.disabled = entry.value, "", True
        send.task = asyncio.create_task(turn(line))

    send.on_click(on_send)
    return widgets.VBox([title, log, dialog, picker, widgets.HBox([entry, send])])


if __name__ == "__main__":
    import person

    asyncio.run(person.use(start))
