"""Keep a connection to one backend, and replace it when it dies. No backend waits for another."""

import logging
import math
import time
from collections.abc import Callable
from typing import Any

import anyio
import httpx2
import mcp_types as T
from anyio.abc import TaskGroup
from mcp import Client, MCPError
from mcp.shared.dispatcher import ProgressFnT
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from gateway.call import Refusal
from gateway.policy import BackendRule, Policy
from gateway.processes import Job

log = logging.getLogger("gateway")
RETRY_SECONDS = 2

Opener = Callable[[BackendRule, Policy, Callable[[], None]], Any]
"""Makes what `mcp.Client` connects to. The callback is for reporting that the backend has gone."""


class NotSent(Refusal):
    """The backend is out of reach, and certainly did not get the call."""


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

    async def call(
        self, connection: Connection, tool: str, arguments: dict[str, Any], progress: ProgressFnT, resend: bool = True
    ) -> T.CallToolResult:
        if connection.client is None:
            raise self.unavailable()
        connection.calls += 1
        try:
            return await connection.client.call_tool(tool, arguments, progress_callback=progress)
        except SessionNotFoundError:
            # The backend forgot an idle session and turned the call away, so sending it again is safe.
            connection.retired.set()
            if not resend:
                raise self.unavailable() from None
            return await self.call(await self.connected(), tool, arguments, progress, resend=False)
        except ConnectionClosedError as error:
            connection.retired.set()
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise self.unavailable() from None
            message = f"The backend {self.name!r} went away during the call. Check whether it took effect."
            raise Refusal("backend", message) from None
        except MCPError as error:
            text = f"The backend answered with error {error.code}: {error.message}"
            return T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)
        finally:
            connection.calls -= 1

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
                async with Client(target, mode=self.rule.protocol, validate_tool_results=False, cache=None) as client:
                    self.tools = await list_tools(client)
                    starting.deadline = math.inf
                    self.on_tools()
                    connection.client = client
                    connection.settled.set()
                    await connection.retired.wait()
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
    tools: dict[str, T.Tool] = {}
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            return tools


def first_cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) or type(error).__name__
