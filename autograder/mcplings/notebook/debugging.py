"""The button under a verdict that opens the learner's own answer in the playground, at the call that failed."""

import asyncio
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

import ipywidgets

from mcplings.base.errors import McplingsError
from mcplings.notebook.folders import temporary_folder
from mcplings.notebook.html import render
from mcplings.standins import Services
from mcplings.standins.replay import Replay, restore

if TYPE_CHECKING:
    from mcplings.notebook.views.playground import Playground

ABOUT = (
    "This is the answer that was graded. For each call it starts afresh, and the upstreams say what they said to the "
    "check. Change an argument and call again; to change the code, edit the cell above and run it."
)


def replay_button(name: str, source: str, replay: Replay) -> ipywidgets.VBox:
    loop = asyncio.get_running_loop()
    button = ipywidgets.Button(
        description="Try the failing call", icon="play", layout={"width": "auto", "align_self": "flex-start"}
    )
    panel = ipywidgets.VBox()

    async def show() -> None:
        try:
            view = await open_replay(name, source, replay)
            panel.children = [ipywidgets.HTML(render("note", lines=[ABOUT])), view.widget]
        except McplingsError as error:
            panel.children = [ipywidgets.HTML(render("problem", text=str(error)))]

    def click(_: object) -> None:
        if len(panel.children) != 1 or button.opening.done():
            panel.children = [ipywidgets.HTML(render("note", lines=["Starting your answer…"]))]
            button.opening = asyncio.run_coroutine_threadsafe(show(), loop)

    button.on_click(click)
    return ipywidgets.VBox([button, panel])


async def open_replay(name: str, source: str, replay: Replay) -> "Playground":
    """The call is filled in, and on its way."""
    from mcplings.notebook.setup import stdio
    from mcplings.notebook.views.connection import connect, find_tool
    from mcplings.notebook.views.playground import Playground

    rewind: Callable[[], Replay] = functools.partial(restore, _stand_ins(), replay)
    call, folder = rewind(), temporary_folder()
    (folder / ".env").touch()  # load_dotenv() searches upwards, and must not find the learner's real keys.
    (folder / f"{name}.py").write_text(source, encoding="utf-8")
    own = {"WORKSPACE_ROOT": str(temporary_folder()), "PYTHONUNBUFFERED": "1", "FASTMCP_LOG_LEVEL": "ERROR"}
    transport = stdio(folder / f"{name}.py")
    passed = {key: value for key, value in (transport.env or {}).items() if key not in _stand_ins().env}
    transport.env, transport.cwd = passed | call["env"] | own, str(folder)
    async with connect(transport, {}) as client:
        tools = await client.list_tools()
    view = Playground(transport, {}, tools, find_tool(tools, call["tool"]), before_call=rewind)
    view.fill(call["arguments"])
    view.button.click()
    return view


@functools.cache
def _stand_ins() -> Services:
    """Not those of `start_services`, which the notebook's own cells may be using."""
    return Services()
