"""The backend that checks own is an MCP server to a real client, and sees what that client does."""

import anyio
import pytest
from fastmcp import Client
from mcplings.checking.backend import Backend, Result

pytestmark = pytest.mark.anyio
each_era = pytest.mark.parametrize(("era", "mode"), [("modern", "auto"), ("legacy", "legacy")])


@pytest.fixture
def backend():
    with Backend() as running:
        running.add_tool(
            "add", lambda given: {"sum": given["a"] + given["b"]}, a="number", b={"type": "number", "default": 0}
        )
        yield running


async def until(happened):
    with anyio.fail_after(60):
        while not happened():
            await anyio.sleep(0.005)


@each_era
async def test_serves_and_records(backend, era, mode):
    backend.add_tool("refuse", lambda _: Result.error("No."))
    async with Client(backend.url, mode=mode) as client:
        tools = await client.list_tools()
        added = await client.call_tool_mcp("add", {"a": 1, "b": 2, "unasked": True})
        failures = [await client.call_tool_mcp(name, {}) for name in ("add", "refuse", "missing")]
    assert [(tool.name, tool.input_schema["required"]) for tool in tools] == [("add", ["a"]), ("refuse", [])]
    assert (added.structured_content, added.content[0].text, added.is_error) == ({"sum": 3}, '{"sum": 3}', False)
    assert [failure.is_error for failure in failures] == [True] * 3
    assert list(map(str, backend.calls)) == ["add(a=1, b=2, unasked=true)", "add()", "refuse()", "missing()"]
    assert {call.era for call in backend.calls} == {era}


async def test_a_client_falls_back_to_the_era_that_is_served():
    with Backend(eras=["legacy"]) as backend:
        backend.methods["prompts/list"] = lambda _: {"prompts": [{"name": "review"}]}
        async with Client(backend.url) as client:
            assert [prompt.name for prompt in await client.list_prompts()] == ["review"]
    assert [message["method"] for message in backend.messages][:2] == ["server/discover", "initialize"]


@each_era
async def test_a_held_call_can_be_cancelled_or_released(backend, era, mode):
    async with Client(backend.url, mode=mode) as client:
        with backend.holding("add"):
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(client.call_tool, "add", {"a": 1, "b": 2})
                await until(lambda: backend.calls)
                tasks.cancel_scope.cancel()
            await until(lambda: backend.calls[0].cancelled)
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(client.call_tool, "add", {"a": 3, "b": 4})
                await until(lambda: len(backend.calls) == 2)
                assert not backend.calls[1].finished
                backend.release()
    assert [(call.cancelled, call.finished) for call in backend.calls] == [(True, False), (False, True)]
