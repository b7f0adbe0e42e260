"""The button under a verdict that opens the learner's own answer in the playground, at the call that failed."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import ipywidgets

from mcplings.base.errors import McplingsError
from mcplings.course.catalog import Exercise
from mcplings.grading.grader import Grader
from mcplings.notebook.html import render
from mcplings.notebook.views.stopping import stoppable

if TYPE_CHECKING:
    from mcplings.notebook.views.playground import Playground

ABOUT = (
    "This is the answer that was graded. Each call meets the same upstreams, files and earlier calls as the one that "
    "failed. Change an argument and call again; to change the code, edit the cell above and run it."
)
OTHER_PATH = "This time the checks did not come to that call, so your answer does not do the same in every run."


@dataclass(frozen=True)
class FailedCall:
    grader: Grader
    exercise: Exercise
    source: str
    seed: int
    made: dict[str, Any]

    async def again(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        replay = {"failed": self.made, "tool": tool, "arguments": arguments}
        with stoppable("Stopped before your answer had replied."):
            try:
                outcome = await asyncio.to_thread(self.grader.replay, self.exercise, self.source, self.seed, replay)
            except asyncio.CancelledError:
                self.grader.interrupt()
                raise
        if not outcome:
            raise McplingsError(OTHER_PATH)
        return outcome


def replay_button(failed: FailedCall) -> ipywidgets.VBox:
    loop = asyncio.get_running_loop()
    button = ipywidgets.Button(
        description="Try the failing call", icon="play", layout={"width": "auto", "align_self": "flex-start"}
    )
    panel = ipywidgets.VBox()

    async def show() -> None:
        try:
            view = await open_replay(failed)
            panel.children = [ipywidgets.HTML(render("note", lines=[ABOUT])), view.widget]
        except McplingsError as error:
            panel.children = [ipywidgets.HTML(render("problem", text=str(error)))]

    def click(_: object) -> None:
        if len(panel.children) != 1 or button.opening.done():
            panel.children = [ipywidgets.HTML(render("note", lines=["Starting your answer…"]))]
            button.opening = asyncio.run_coroutine_threadsafe(show(), loop)

    button.on_click(click)
    return ipywidgets.VBox([button, panel])


async def open_replay(failed: FailedCall) -> "Playground":
    """The call is filled in, and its result shown."""
    from mcp_types import Tool

    from mcplings.notebook.views.playground import Playground, with_prints
    from mcplings.notebook.views.result import outcome_of_reply

    def draw(tool: str, arguments: dict[str, Any], outcome: dict[str, Any]) -> str:
        if "reply" not in outcome:
            return with_prints(render("problem", text=f"No reply: {outcome['trouble']}"), outcome["printed"])
        reply = outcome_of_reply(tool, arguments, outcome["reply"])
        return with_prints(render("outcome", outcome=reply), outcome["printed"])

    async def call(tool: str, arguments: dict[str, Any]) -> str:
        return draw(tool, arguments, await failed.again(tool, arguments))

    name, arguments = failed.made["tool"], failed.made["arguments"]
    first = await failed.again(name, arguments)
    # A server that has crashed lists nothing, and a gateway may hide the tool that was called.
    unlisted = Tool(name=name, description="Your answer did not list this tool.", input_schema={"type": "object"})
    tools = {name: unlisted} | {tool.name: tool for tool in _well_formed(Tool.model_validate, first.get("tools", []))}
    view = Playground(list(tools.values()), tools[name], call)
    view.fill(arguments)
    view.result.value = draw(name, arguments, first)
    return view


def _well_formed(read: Callable[[Any], Any], listed: list[Any]) -> list[Any]:
    try:
        return list(map(read, listed))
    except ValueError:
        return []
