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


async def expand(client: Client, line: str) -> list[dict]:
    ### BEGIN SOLUTION
    #> raise NotImplementedError("Write expand.")  # Replace this line with your code.
    name, *pairs = shlex.split(line[1:])
    prompt = await client.get_prompt(name, dict(pair.split("=", 1) for pair in pairs))
    return [
        {"role": each.role, "content": each.content.text if each.content.type == "text" else each.content.resource.text}
        for each in prompt.messages
    ]
    ### END SOLUTION


async def fill_picker(client: Client) -> None:
    ### BEGIN SOLUTION
    #> pass  # Replace this line with your code.
    picker.options += tuple((each.name, each.uri) for each in await client.list_resources())
    ### END SOLUTION


async def attachment(client: Client) -> list[dict]:
    ### BEGIN SOLUTION
    #> return []  # Replace this line with your code.
    if not picker.value:
        return []
    contents = await client.read_resource(picker.value)
    picker.index = 0
    return [{"role": "user", "content": contents[0].text}]
    ### END SOLUTION


async def approve(name: str, arguments: dict) -> bool:
    ### BEGIN SOLUTION
    #> return False  # Replace this line with your code.
    say("Run this?", f"{name} {json.dumps(arguments)}")
    yes, no = widgets.Button(description="Approve"), widgets.Button(description="Decline")
    clicks = asyncio.Queue()
    yes.on_click(clicks.put_nowait)
    no.on_click(clicks.put_nowait)
    row = widgets.HBox([yes, no])
    log.children += (row,)
    pressed = await clicks.get()
    row.children = []
    return pressed is yes
    ### END SOLUTION


### BEGIN SOLUTION
#> # Add the tool set_title here.
@ui.tool
async def set_title(text: str) -> str:
    """Change the title of this chat."""
    title.value = f"<h3>{html.escape(text)}</h3>"
    return "The title is changed."
### END SOLUTION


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
        reply = await llm.chat.completions.create(model=MODEL, messages=messages, tools=tools, reasoning_effort="none")
        message = reply.choices[0].message
        messages.append(message)
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            (owner, tool), arguments = routes[call.function.name], json.loads(call.function.arguments)
            text = "The person did not approve this call."
            if owner is own or await approve(tool.name, arguments):
                result = await owner.call_tool(tool.name, arguments, raise_on_error=False)
                text = "\n".join(block.text for block in result.content if block.type == "text")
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
        if entry.value:
            line, entry.value, send.disabled = entry.value, "", True
            send.task = asyncio.create_task(turn(line))

    send.on_click(on_send)
    return widgets.VBox([title, log, picker, widgets.HBox([entry, send])])


if __name__ == "__main__":
    import person

    asyncio.run(person.use(start))
