"""The schema, the messages and the timeline, and what all views share."""

import asyncio
import json
import socket
import subprocess
import sys

import mcp_types as types
import pytest
import uvicorn
from fastmcp import Client, Context, FastMCP
from fastmcp.server.auth.providers.jwt import StaticTokenVerifier
from mcplings.base.errors import UsageError
from mcplings.notebook import playground, save_program, show_messages, show_schema, show_timeline, stdio
from mcplings.notebook.saving import WIDGET, keep_static_forms
from mcplings.notebook.views import timeline
from mcplings.notebook.views.connection import NoAnswer
from mcplings.notebook.views.schema import signature_of
from mcplings.notebook.views.timeline import Bar, Timeline, measure
from support import PATIENT, free_port
from views import demo
from views.demo import server

pytestmark = pytest.mark.anyio

VIEWS = {
    "playground": playground,
    "schema": lambda target, tool, arguments: show_schema(target, tool),
    "messages": show_messages,
    "timeline": lambda target, tool, arguments: show_timeline(target, [(tool, arguments)]),
}
each_view = pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
CITIES = [{"city": city} for city in ("Oslo", "Lima", "Oslo")]


def messages(shown):
    return [json.loads(block.text) for block in shown.page.select("details pre")]


def test_the_magics_load_without_fastmcp():
    code = "import sys, mcplings.notebook.magics; print('fastmcp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@each_view
async def test_an_unknown_tool_suggests_the_nearest(view):
    with pytest.raises(UsageError, match="no tool 'forcast'. Did you mean 'forecast'"):
        await view(server, "forcast", {})


@each_view
async def test_a_server_that_has_gone_gives_one_line(view):
    with pytest.raises(NoAnswer, match=r"^No answer from the server: .*Is it running at that address\?.*$"):
        await view(f"http://127.0.0.1:{free_port()}/mcp", "forecast", {})


async def test_a_server_that_cannot_start_gives_its_last_line():
    with pytest.raises(NoAnswer, match=r"^No answer .*ZeroDivisionError: division by zero$"):
        await show_messages(stdio(save_program("broken.py", "1 / 0")), "forecast")


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: playground(42), "42 is not a server"),
        (lambda: playground(FastMCP("empty")), "no tools"),
        (lambda: playground(server, "forecast", "Oslo"), "must be a dict"),
        (lambda: show_messages(server, "forecast", {"city": {1}}), "cannot be sent as JSON"),
        (lambda: show_messages(server, "forecast", era="2024"), "cannot be '2024'"),
        (lambda: show_timeline(server, ("forecast", {})), "list of pairs"),
        (lambda: show_timeline(server, []), "1 to 100 calls, not 0"),
        (lambda: show_timeline(server, [("chart", {})] * 101), "1 to 100 calls, not 101"),
    ],
)
async def test_wrong_use_is_named(attempt, message):
    with pytest.raises(UsageError, match=message):
        await attempt()


@each_view
async def test_a_servers_text_stays_text(view, shown):
    marked, text = FastMCP("marked"), '<u>"\u202e'
    marked.tool(lambda word=text: word, name="echo", description=text)
    await view(marked, "echo", {"word": text})
    assert not shown.page.select("u")
    assert "<u>" in shown.page.text
    assert "\u202e" not in shown.page.text + shown.text


@pytest.mark.parametrize(("metadata", "kept"), [({}, ["text/html"]), ({"widgets": {}}, [WIDGET, "text/html"])])
def test_a_widget_is_saved_only_with_its_state(metadata, kept):
    data = {WIDGET: {}, "text/html": "form"}
    cells = [{"source": "prose"}, {"outputs": [{"text": "printed"}, {"data": data}]}]
    keep_static_forms({"type": "file", "content": "text"}, path="a.txt")
    keep_static_forms({"type": "notebook", "content": {"metadata": metadata, "cells": cells}}, path="a.ipynb")
    assert list(data) == kept


async def test_schema_stands_beside_the_signature(shown):
    await show_schema(server, "forecast")
    async with Client(server) as client:
        listed = (await client.list_tools())[0]
    source, description, takes, gives = (block.text for block in shown.page.select("pre"))
    assert source.startswith("async def forecast(") and source.endswith('"""The forecast for a city."""')
    assert (description, json.loads(takes), json.loads(gives)) == (
        listed.description,
        listed.input_schema,
        listed.output_schema,
    )
    await show_schema(server, "chart")
    assert "outputSchema" not in shown.text


def test_a_signature_has_no_body_and_needs_no_source():
    assert signature_of(demo.refuse) == "def refuse(reason: str):\n    ..."
    assert signature_of(eval("lambda a, b=2: a")) == "def <lambda>(a, b=2): ..."


@pytest.mark.parametrize(
    ("era", "opening"),
    [("2026-07-28", ["server/discover", None]), ("2025-11-25", ["initialize", None, "notifications/initialized"])],
)
async def test_messages_of_each_era(shown, era, opening):
    await show_messages(server, "forecast", {"city": "Oslo"}, era=era)
    seen = messages(shown)
    rest = ["tools/list", None, "tools/call", "notifications/progress", None]
    assert [message.get("method") for message in seen] == opening + rest
    assert all(message["jsonrpc"] == "2.0" for message in seen)
    assert seen[-1]["id"] == seen[-3]["id"] and seen[-1]["result"]["structuredContent"]["city"] == "Oslo"
    assert shown.text.startswith(f"{len(seen)} messages, protocol {era}\n")
    assert "client ← server  notifications/progress  1 of 2 half way" in shown.text


async def test_a_question_from_the_server_shows_both_rounds(shown):
    asking = FastMCP("asking")

    @asking.tool
    async def wipe(ctx: Context) -> str | types.InputRequiredResult:
        if ctx.input_responses:
            return "wiped"
        form = {"type": "object", "properties": {"ok": {"type": "boolean"}}}
        ask = types.ElicitRequest(params=types.ElicitRequestFormParams(message="Sure?", requested_schema=form))
        return types.InputRequiredResult(input_requests={"q": ask}, request_state="asked")

    async def agree(*_):
        return {"ok": True}

    await show_messages(asking, "wipe", elicitation_handler=agree)
    assert [line.split("  ")[-1] for line in shown.text.splitlines()[-3:]] == [
        "input_required: the server has a question",
        "wipe() with the answers",
        "wiped",
    ]
    await playground(asking, "wipe", {})
    assert "✗" in shown.text and "licitation" in shown.text


async def test_a_flood_of_messages_keeps_the_last(shown):
    chatty = FastMCP("chatty")

    @chatty.tool
    async def count(ctx: Context) -> str:
        for done in range(100):
            await ctx.report_progress(done)
        return "counted"

    await show_messages(chatty, "count")
    assert shown.text.startswith("106 messages") and shown.text.endswith("counted")
    assert len(messages(shown)) == 60


async def test_blocking_calls_run_one_after_another():
    before = list(server.middleware)
    measured = await measure(server, [("blocking", city) for city in CITIES], {})
    first, second, third = sorted(measured.bars, key=lambda bar: bar.start)
    assert first.end <= second.start and second.end <= third.start
    assert sum(end - start for start, end in measured.blocked) >= 0.75
    assert server.middleware == before


async def test_waiting_calls_overlap_and_a_failure_is_marked(monkeypatch):
    meeting, everyone = FastMCP("meeting"), asyncio.Barrier(3)
    meeting.tool(demo.refuse)
    monkeypatch.setattr(timeline, "BLOCKED_SECONDS", PATIENT)

    @meeting.tool
    async def meet(city: str) -> None:
        await everyone.wait()

    measured = await measure(meeting, [*(("meet", city) for city in CITIES), ("refuse", {"reason": "no"})], {})
    assert max(bar.start for bar in measured.bars[:3]) < min(bar.end for bar in measured.bars[:3])
    assert [bar.failed for bar in measured.bars] == [False, False, False, True]
    assert measured.verdict == "The server stayed free to answer others."


def test_the_chart_in_characters():
    chart = Timeline((Bar("a()", 0, 1, False), Bar("b()", 1, 2, True)), ((0.5, 2),), 2).chart
    assert chart.splitlines()[:3] == [
        f"a()            |{'█' * 20}{' ' * 20}| 1.00 s",
        f"b()            |{'·' * 20}{'█' * 20}| 2.00 s ✗ error",
        f"server blocked |{' ' * 10}{'x' * 30}|",
    ]


async def test_a_server_in_another_process(shown):
    transport = stdio(demo.__file__)
    transport.keep_alive = True
    try:
        await show_schema(transport, "forecast")
        assert "You write" not in shown.page.text and "inputSchema" in shown.text
        measured = await measure(transport, [("blocking", city) for city in CITIES * 2], {})
        assert measured.blocked and measured.total >= 1.5
        with pytest.raises(NoAnswer, match="Connection closed"):
            await show_timeline(transport, [("waiting", CITIES[0]), ("die", {})])
    finally:
        await transport.close()


async def test_a_server_at_a_url_that_wants_a_token(shown):
    locked = FastMCP("locked", auth=StaticTokenVerifier({"sesame": {"client_id": "learner", "scopes": []}}))
    locked.tool(demo.forecast)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        web = uvicorn.Server(uvicorn.Config(locked.http_app(), log_config=None, timeout_graceful_shutdown=1))
        serving = asyncio.create_task(web.serve([listener]))
        try:
            for era in ("modern", "legacy"):
                await show_messages(url, "forecast", CITIES[0], era, auth="sesame")
                assert messages(shown)[-2]["method"] == "notifications/progress"
            await show_timeline(url, [("forecast", CITIES[0])], auth="sesame", mode="legacy")
            assert shown.text.startswith("1 call took") and "error" not in shown.text
            with pytest.raises(NoAnswer, match="error response.*pass `auth=`"):
                await playground(url)
        finally:
            web.should_exit = True
            await serving
