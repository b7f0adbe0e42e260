"""Keep a connection to one backend, and replace it when it dies. No backend waits for another."""

import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import anyio
import httpx2
import mcp_types as T
from anyio.abc import TaskGroup
from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from gateway.call import Refusal
from gateway.policy import BackendRule, Policy
from gateway.processes import Job

log = logging.getLogger("gateway")
RETRY_SECONDS = 2
LIST_PAUSE_SECONDS = 0.2
Answer = TypeVar("Answer")

Opener = Callable[[BackendRule, Policy, Callable[[], None]], Any]
"""Makes what `mcp.Client` connects to. The callback is for reporting that the backend has gone."""


class NotSent(Refusal):
    """The backend certainly did not get the call."""


class Connection:
    def __init__(self) -> None:
        self.client: Client | None = None
        self.settled = anyio.Event()  # Connected, or given up.
        self.retired = anyio.Event()  # Takes no new calls, and closes after the last one.
        self.calls = 0
        self.job, self.timed_out = Job(), False
        self.failed_at = -math.inf


class Backend:
    def __init__(self, name: str, policy: Policy, opener: Opener, tasks: TaskGroup, on_tools: Callable[[], None]):
        self.name, self.policy, self.rule = name, policy, policy.backends[name]
        self.opener, self.tasks, self.on_tools = opener, tasks, on_tools
        self.tools: dict[str, T.Tool] | None = None
        self.pinned = self.rule.pinned and any(rule.backend == name for rule in policy.tools.values())
        self.listed_at = self.notified_at = -math.inf
        self.notified = anyio.Event()
        self.connection = Connection()
        tasks.start_soon(self.hold, self.connection)

    def wake(self) -> Connection:
        """The current connection, replaced first if it is finished."""
        if self.connection.retired.is_set() and time.monotonic() > self.connection.failed_at + RETRY_SECONDS:
            self.connection = Connection()
            self.tasks.start_soon(self.hold, self.connection)
        return self.connection

    async def connected(self) -> Connection:
        connection = self.wake()
        if not connection.settled.is_set():
            await connection.settled.wait()
        if connection.client is None:
            raise self.unavailable()
        return connection

    def unavailable(self) -> NotSent:
        return NotSent("backend", f"The backend {self.name!r} is unavailable. Nothing was run; try again later.")

    async def send(
        self, connection: Connection, request: Callable[[Client], Awaitable[Answer]], resend: bool = True
    ) -> Answer:
        if connection.client is None:
            raise self.unavailable()
        connection.calls += 1
        try:
            return await request(connection.client)
        except SessionNotFoundError:
            # The backend forgot an idle session and turned the call away, so sending it again is safe.
            connection.retired.set()
            if not resend:
                raise self.unavailable() from None
            return await self.send(await self.connected(), request, resend=False)
        except ConnectionClosedError as error:
            connection.retired.set()
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise self.unavailable() from None
            message = f"The backend {self.name!r} went away during the call. Check whether it took effect."
            raise Refusal("backend", message) from None
        finally:
            connection.calls -= 1

    async def listing(self, request: Callable[[Client], Awaitable[Answer]]) -> Answer:
        """A list changes nothing, so however it fails, nothing was run."""
        try:
            return await self.send(await self.connected(), request)
        except Refusal:
            raise self.unavailable() from None
        except Exception as error:
            log.error("backends.%s: %s", self.name, first_cause(error))
            raise self.unavailable() from None

    async def resources(self) -> list[T.Resource]:
        return await self.listing(lambda client: every_page(client.list_resources, "resources"))

    async def templates(self) -> list[T.ResourceTemplate]:
        return await self.listing(lambda client: every_page(client.list_resource_templates, "resource_templates"))

    async def prompts(self) -> list[T.Prompt]:
        return await self.listing(lambda client: every_page(client.list_prompts, "prompts"))

    async def refresh_tools(self) -> None:
        asked_at = time.monotonic()
        tools = await self.listing(list_tools)
        if asked_at < self.listed_at:  # A later list overtook this one.
            return
        self.listed_at = asked_at
        if tools != self.tools:
            self.tools = tools
            self.on_tools()

    def is_stale(self) -> bool:
        """Must a call wait for a new list? Seldom, since `poll` keeps ahead of this."""
        oldest = time.monotonic() - 2 * self.policy.limits.pin_seconds
        return self.pinned and self.listed_at <= max(self.notified_at, oldest)

    def note_change(self) -> None:
        self.notified_at = time.monotonic()
        self.notified.set()

    async def hear(self, message: object) -> None:
        if isinstance(message, T.ToolListChangedNotification):
            self.note_change()

    async def listen(self, client: Client) -> None:
        """From 2026-07-28, a backend announces changes only to those who subscribe."""
        with suppress(Exception):  # Whatever keeps us from subscribing, `poll` still works.
            async with client.listen(tools_list_changed=True) as changes:
                try:
                    async for _ in changes:
                        self.note_change()
                finally:
                    self.note_change()  # The stream ends when an HTTP backend is replaced.

    async def poll(self) -> None:
        """List when told to, and now and then besides: a backend need not announce a change."""
        while True:
            with anyio.move_on_after(self.policy.limits.pin_seconds or math.inf):
                await self.notified.wait()
            self.notified = anyio.Event()
            with suppress(Refusal), anyio.move_on_after(self.policy.limits.connect_seconds):
                await self.refresh_tools()
            await anyio.sleep(LIST_PAUSE_SECONDS)

    @contextmanager
    def answering(self, connection: Connection, seconds: float) -> Iterator[None]:
        """The deadline for a list that comes before a call."""
        with anyio.move_on_after(seconds) as scope:
            yield
        if scope.cancelled_caught:
            self.stop_work(connection)
            raise NotSent("timeout", f"The backend {self.name!r} did not answer within {seconds:g} s. Nothing was run.")

    def stop_work(self, connection: Connection) -> None:
        if self.rule.command and self.rule.on_timeout == "restart":
            connection.timed_out = True
            connection.retired.set()

    async def hold(self, connection: Connection) -> None:
        """Own one connection from start to end. Whatever goes wrong with it stays in this task."""
        seconds = self.policy.limits.connect_seconds
        try:
            with anyio.move_on_after(seconds) as starting:
                rule = self.rule.model_copy(update={"env": self.rule.env | connection.job.environment})
                target = self.opener(rule, self.policy, connection.retired.set)
                # Checking a result against its schema is the host's job; a proxy relays what it gets.
                async with Client(
                    target, mode=self.rule.protocol, validate_tool_results=False, cache=None, message_handler=self.hear
                ) as client:
                    asked_at = time.monotonic()
                    self.tools, self.listed_at = await list_tools(client), asked_at
                    starting.deadline = math.inf
                    self.on_tools()
                    connection.client = client
                    connection.settled.set()
                    async with anyio.create_task_group() as watchers:
                        if self.pinned:
                            watchers.start_soon(self.poll)
                            if (able := client.server_capabilities.tools) and able.list_changed:
                                watchers.start_soon(self.listen, client)
                        await connection.retired.wait()
                        watchers.cancel_scope.cancel()
                    while connection.calls:
                        await anyio.sleep(0.05)
                    connection.client = None
            if starting.cancelled_caught:
                log.error("backends.%s: no answer within %g s", self.name, seconds)
        except Exception as error:
            log.error("backends.%s: %s", self.name, first_cause(error))
        finally:
            if connection.timed_out:  # A backend that exits when asked to may still leave its helpers at work.
                connection.job.kill()
            if not connection.settled.is_set():
                connection.failed_at = time.monotonic()
            connection.client = None
            connection.retired.set()
            connection.settled.set()


async def list_tools(client: Client) -> dict[str, T.Tool]:
    return {tool.name: tool for tool in await every_page(client.list_tools, "tools")}


async def every_page(ask: Callable[..., Awaitable[Any]], field: str) -> list[Any]:
    items, cursor = [], None
    while True:
        try:
            page = await ask(cursor=cursor)
        except MCPError as error:
            if error.code == T.METHOD_NOT_FOUND:  # It has none of this kind.
                return []
            raise
        items += getattr(page, field)
        if not (cursor := page.next_cursor):
            return items


def first_cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
