"""Waits on a future, closes its buttons, and has a third."""

import asyncio
import html
import json
import os
import re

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


async def expand(client, line):
    arguments = {key: quoted or bare for key, quoted, bare in re.findall(r'(\w+)=(?:"([^"]*)"|(\S+))', line)}
    result = await client.get_prompt(line.split()[0][1:], arguments=arguments)
    dumped = [message.model_dump() for message in result.messages]
    return [
        {"role": each["role"], "content": each["content"].get("resource", each["content"])["text"]} for each in dumped
    ]


async def fill_picker(client):
    for resource in await client.list_resources():
        picker.options = [*picker.options, (resource.name, str(resource.uri))]


async def attachment(client):
    if not picker.index:
        return []
    text = "".join(part.text for part in await client.read_resource(picker.value))
    say("attached", picker.label)
    picker.label = "nothing"
    return [{"role": "user", "content": [{"type": "text", "text": text}]}]


async def approve(name, arguments):
    future = asyncio.get_running_loop().create_future()
    buttons = [widgets.Button(description=label) for label in ("Decline", "Not now", "Approve")]
    for button in buttons:
        button.on_click(lambda pressed: future.set_result(pressed.description))
    shown = html.escape(json.dumps(arguments, indent=2))
    log.children = [*log.children, widgets.HTML(f"<code>{html.escape(name)}</code><pre>{shown}</pre>"), *buttons]
    choice = await future
    log.children = [each for each in log.children if each not in buttons]
    for button in buttons:
        button.close()
    say("you chose", choice)
    return choice == "Approve"


async def rename(text: str):
    title.value = html.escape(text)
    return "Done."


ui.tool(rename, name="set_title")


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
    return widgets.VBox([title, log, picker, widgets.HBox([entry, send])])


if __name__ == "__main__":
    import person

    asyncio.run(person.use(start))
