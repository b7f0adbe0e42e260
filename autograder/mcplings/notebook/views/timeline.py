"""Calls that start together, drawn as bars on one time axis."""

import asyncio
import itertools
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import mcp_types as types
from fastmcp import Client, FastMCP
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from mcp import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from mcplings.base.errors import UsageError
from mcplings.notebook.html import render
from mcplings.notebook.views.connection import as_arguments, connect, find_tool, transport_of
from mcplings.notebook.views.output import as_call, brief, show
from mcplings.notebook.views.result import call

MAX_CALLS = 100
PULSE_SECONDS = 0.03
BLOCKED_SECONDS = 0.15
"""A server that is silent for this long counts as blocked."""
HEAD_START_TURNS = 20
COLUMNS = 40

Call = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Bar:
    label: str
    start: float
    """When the tool began, in seconds since all were sent. Zero for a server that we cannot see into."""
    end: float
    failed: bool


@dataclass(frozen=True)
class Timeline:
    bars: tuple[Bar, ...]
    blocked: tuple[tuple[float, float], ...]
    total: float

    @property
    def ticks(self) -> list[float]:
        """Round numbers from zero to the end of the axis."""
        power = 10 ** math.floor(math.log10(max(self.total, 0.05) / 5))
        step = next(power * factor for factor in (1, 2, 5, 10) if self.total <= 6 * power * factor)
        return [round(step * index, 6) for index in range(max(math.ceil(self.total / step), 1) + 1)]

    @property
    def waited(self) -> bool:
        return any(bar.start >= BLOCKED_SECONDS for bar in self.bars)

    @property
    def headline(self) -> str:
        return f"{len(self.bars)} {'call' if len(self.bars) == 1 else 'calls sent together'} took {self.total:.2f} s."

    @property
    def verdict(self) -> str:
        if not self.blocked:
            return "The server stayed free to answer others."
        return (
            f"The server was blocked for {sum(end - start for start, end in self.blocked):.2f} s: it answered nobody."
        )

    def draw(self, spans: Iterable[tuple[float, float]], ink: str, before: str = " ") -> str:
        """A row in characters, for a reader that drops styles."""
        row = ""
        for start, end in spans:
            first, last = (round(moment / self.ticks[-1] * COLUMNS) for moment in (start, end))
            row = row.ljust(min(first, COLUMNS - 1), before)
            row += ink * max(last - len(row), 1)
        return row.ljust(COLUMNS)

    @property
    def chart(self) -> str:
        rows = [
            (bar.label, self.draw([(bar.start, bar.end)], "█", "·"), f"{bar.end:.2f} s{' ✗ error' * bar.failed}")
            for bar in self.bars
        ]
        rows += [("server blocked", self.draw(self.blocked, "x"), "")] if self.blocked else []
        width = max(len(label) for label, _, _ in rows)
        lines = [f"{label:<{width}} |{row}| {note}".rstrip() for label, row, note in rows]
        return "\n".join([*lines, f"{'':<{width}} 0{f'{self.ticks[-1]:g} s':>{COLUMNS + 1}}"])


async def show_timeline(target: Any, calls: Iterable[Call], **client_options: Any) -> None:
    """Send the calls at the same moment, and draw when each ran and when the server was blocked."""
    timeline = await measure(target, calls, client_options)
    show(render("timeline", timeline=timeline), f"{timeline.headline} {timeline.verdict}\n{timeline.chart}")


async def measure(target: Any, calls: Iterable[Call], options: dict[str, Any]) -> Timeline:
    wanted = _checked(calls)
    async with connect(transport_of(target), options) as client:
        tools = await client.list_tools()
        for name, _ in wanted:
            find_tool(tools, name)

        async def timed(name: str, arguments: dict[str, Any]) -> tuple[bool, float]:
            return (await call(client, name, arguments)).failed, perf_counter()

        in_process, asked = isinstance(target, FastMCP), perf_counter()
        await _until_free(client, in_process)
        silence = BLOCKED_SECONDS + perf_counter() - asked  # A distant server is slow to answer even when it is free.
        with _stopwatch(target) as watch:
            # One moment for all: a blocking tool in this process also holds up whoever would read the clock later.
            zero = perf_counter()
            beats = [zero]
            async with asyncio.TaskGroup() as group:
                pulse = group.create_task(_take_pulse(client, beats, in_process))
                ends = await asyncio.gather(*(group.create_task(timed(*each)) for each in wanted))
                pulse.cancel()
    finish = max(end for _, end in ends)
    bars = []
    for (name, arguments), (failed, answered) in zip(wanted, ends, strict=True):
        start, end = watch.take(name, arguments) or (zero, answered)
        bars.append(Bar(brief(as_call(name, arguments), 40), start - zero, end - zero, failed))
    moments = [beat - zero for beat in beats if beat < finish] + [finish - zero]
    blocked = tuple((start, end) for start, end in itertools.pairwise(moments) if end - start >= silence)
    return Timeline(tuple(bars), blocked, finish - zero)


def _checked(calls: Iterable[Call]) -> list[Call]:
    try:
        wanted = [(name, as_arguments(arguments)) for name, arguments in calls]
    except (TypeError, ValueError):
        raise UsageError('Give the calls as a list of pairs, as in [("get_weather", {"city": "Oslo"})].') from None
    if not 1 <= len(wanted) <= MAX_CALLS:
        raise UsageError(f"A timeline takes 1 to {MAX_CALLS} calls, not {len(wanted)}.")
    return wanted


async def _take_pulse(client: Client[Any], beats: list[float], in_process: bool) -> None:
    """Note each moment at which the server is free."""
    while True:
        await asyncio.sleep(PULSE_SECONDS)
        await _until_free(client, in_process)
        beats.append(perf_counter())


async def _until_free(client: Client[Any], in_process: bool) -> None:
    if in_process:  # It shares our loop, so it is free whenever we are.
        return
    with suppress(MCPError):  # A refusal is an answer too.
        if (version := client.protocol_version) in MODERN_PROTOCOL_VERSIONS:
            await client.session.send_discover(str(version))
        else:
            await client.session.send_ping()


class Stopwatch(Middleware):
    """Times calls inside the server, since a blocked one delivers all its replies together."""

    def __init__(self) -> None:
        self.runs: list[tuple[Call, float, float]] = []
        self.one_at_a_time = asyncio.Lock()

    async def on_call_tool(
        self, context: MiddlewareContext[types.CallToolRequestParams], call_next: CallNext[Any, Any]
    ) -> Any:
        # FastMCP yields to the loop on its way from here to the tool. Letting each call get there before the next
        # comes in costs microseconds, and keeps one that is still queued from being drawn as running.
        async with self.one_at_a_time:
            for _ in range(HEAD_START_TURNS):
                await asyncio.sleep(0)
        asked, start = (context.message.name, dict(context.message.arguments or {})), perf_counter()
        try:
            return await call_next(context)
        finally:
            self.runs.append((asked, start, perf_counter()))

    def take(self, name: str, arguments: dict[str, Any]) -> tuple[float, float] | None:
        for run in self.runs:
            if run[0] == (name, arguments):
                self.runs.remove(run)
                return run[1:]
        return None


@contextmanager
def _stopwatch(target: Any) -> Iterator[Stopwatch]:
    watch = Stopwatch()
    middleware = target.middleware if isinstance(target, FastMCP) else []
    middleware.append(watch)
    try:
        yield watch
    finally:
        middleware.remove(watch)
