"""The orders server's page, in a browser, behind the host bridge of the official MCP Apps SDK."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from mcplings.checking import create_shop
from mcplings.course.catalog import KIT
from mcplings.standins import Reply
from playwright.sync_api import expect
from support import PATIENT, need_program, screenshot

NAME = '<img src="data:," onerror="document.title = 1"> & Sons'
HOST = """
import { AppBridge, PostMessageTransport, getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";

window.problems = [];
window.draw = async (tool, args) => {
  const frame = Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", width: 700, height: 10 });
  document.body.append(frame);
  window.bridge = new AppBridge(null, { name: "test", version: "1" }, { serverTools: {} });
  bridge.onerror = (error) => problems.push(String(error));
  bridge.oncalltool = (params) => callTool(params.name, params.arguments);
  bridge.onsizechange = ({ height }) => (frame.height = height);
  const ready = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = await readPage(getToolUiResourceUri(tool));
  await ready;
  await bridge.sendToolInput({ arguments: args });
  await bridge.sendToolResult(await callTool(tool.name, args));
};
"""


@pytest.fixture
def bundle():
    command = [need_program("esbuild"), "--bundle", "--log-level=error"]
    built = subprocess.run(command, input=HOST.encode(), capture_output=True, cwd=KIT / ".ci/tools", timeout=PATIENT)
    assert built.returncode == 0, built.stderr
    return built.stdout.decode()


def wire(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def test_the_page_works_behind_the_official_bridge(bundle, browser, services, tmp_path):
    create_shop(path := tmp_path / "shop.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("UPDATE customers SET name = ? || id", [NAME])
        paid = db.execute("SELECT count(*) FROM orders WHERE status = 'paid'").fetchone()[0]
    args = [str(KIT / "servers/orders"), "--db", str(path)]
    transport = StdioTransport(sys.executable, args, keep_alive=False, log_file=tmp_path / "server.log")
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(transport)) as client:
        call = partial(portal.call, client.call_tool_mcp)
        page = browser.new_page()
        page.expose_function("callTool", lambda name, arguments: wire(call(name, arguments)))
        page.expose_function("readPage", lambda uri: portal.call(client.read_resource, uri)[0].text)
        page.goto(services.web.serve(Reply.text("<!doctype html><body>", kind="text/html")))
        page.add_script_tag(content=bundle)
        tool = next(tool for tool in portal.call(client.list_tools) if tool.name == "find_orders")
        page.evaluate("([tool, args]) => draw(tool, args)", [wire(tool), {"status": "paid", "limit": paid - 1}])

        app = page.frame_locator("iframe")
        rows = app.locator("tbody tr")
        expect(rows).to_have_count(paid - 1)
        expect(rows.first).to_contain_text(NAME)
        expect(app.locator("img")).to_have_count(0)
        page.wait_for_function("document.querySelector('iframe').height > 100")

        app.get_by_role("button", name="More orders").click()
        expect(rows).to_have_count(paid)
        expect(app.get_by_role("button", name="More orders")).to_be_hidden()
        order = call("get_order", {"order_id": int(rows.first.locator("td").first.inner_text())}).structured_content
        rows.first.get_by_role("button").click()
        expect(rows.first).to_contain_text(f"{order['items'][0]['quantity']} × {order['items'][0]['name']}")
        screenshot(page, "orders-app")

        page.evaluate("bridge.setHostContext({theme: 'dark'})")
        expect(app.locator("html")).to_have_css("color-scheme", "dark")
        page.evaluate("async () => bridge.sendToolResult(await callTool('find_orders', {cursor: 'x'}))")
        expect(app.get_by_role("status")).to_contain_text("That is not a cursor.")
        assert page.evaluate("bridge.teardownResource({})") == {}
        assert page.evaluate("problems") == []
