"""show_app: what it refuses, and what a page can and cannot do in JupyterLab."""

import nbformat
import pytest
from fastmcp import FastMCP
from fastmcp.apps import AppConfig
from mcplings.base.errors import UsageError
from mcplings.notebook import show_app
from mcplings.notebook.views.app import policy_of
from mcplings.standins import Reply
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect
from support import screenshot

URI = "ui://test/page.html"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
PAGE = """<!doctype html><p id="state"></p><script>
const waiting = [], send = (message) => parent.postMessage({jsonrpc: "2.0", ...message}, "*");
const ask = (method, params) => new Promise((resolve) => send({id: waiting.push(resolve), method, params}));
addEventListener("message", ({data}) => data.method || waiting[data.id - 1](data));
ask("ui/initialize", {}).then(() => state.textContent = "ready");
</script>"""
SERVER = """
from fastmcp import FastMCP
from fastmcp.apps import AppConfig, ResourceCSP
from mcplings.notebook import show_app

mcp, ran = FastMCP("test"), []
mcp.resource({uri!r}, name="page", app=AppConfig(csp=ResourceCSP(connect_domains=[{declared!r}])))(lambda: {page!r})
mcp.tool(lambda: "shown", name="show", app=AppConfig(resource_uri={uri!r}))
mcp.tool(lambda: ran.append("closed"), name="closed", app=AppConfig(visibility=["model"]))
mcp.tool(lambda: f"ran: {{ran}}", name="opened", app=AppConfig(visibility=["app"]))
await show_app(mcp, "show")
"""


def page_in(output):
    return output.frame_locator("iframe").frame_locator("iframe").locator("body")


def server(uri=URI, **resource):
    mcp = FastMCP("test")
    mcp.resource(URI, name="page", **resource)(lambda: PAGE)
    mcp.tool(lambda text: text, name="echo", app=AppConfig(resource_uri=uri))
    return mcp


@pytest.mark.anyio
async def test_the_static_form_has_the_text_as_text_and_no_page(shown):
    await show_app(server(), "echo", {"text": "<script>1</script>"})
    assert shown.live and "<script>1</script>" in shown.text
    assert shown.page.pre.text == "<script>1</script>" and not shown.page.find(["script", "iframe"])


@pytest.mark.anyio
@pytest.mark.parametrize(
    "options, says",
    [
        ({"uri": None}, "names no ui://"),
        ({"uri": "ui://test/other.html"}, "cannot be read"),
        ({"mime_type": "text/html"}, "must have the MIME type"),
    ],
)
async def test_a_tool_without_a_page_is_named(shown, options, says):
    with pytest.raises(UsageError, match=says):
        await show_app(server(**options), "echo", {"text": "a"})


@pytest.mark.parametrize(
    "declared",
    [
        "https://a.example",
        *([each] for each in ("*", "https:", "https://*", "https://a.example; img-src *", "'self'", 1)),
    ],
)
def test_a_policy_takes_only_origins(declared):
    with pytest.raises(UsageError, match="must list origins"):
        policy_of({"resourceDomains": declared})


def test_an_origin_is_allowed_only_for_what_it_was_declared():
    policy = policy_of({"connectDomains": ["https://*.a.example:8443"]})
    assert policy.startswith("default-src 'none'; ")
    assert [part for part in policy.split("; ") if "example" in part] == ["connect-src https://*.a.example:8443"]


def test_a_page_keeps_to_its_sandbox(lab, services):
    declared, other = services.web, services.dictionary
    declared.always_answer(lambda _: Reply.text("hello", headers={"Access-Control-Allow-Origin": "*"}))
    cell = new_code_cell(SERVER.format(uri=URI, declared=declared.url, page=PAGE))
    nbformat.write(new_notebook(cells=[cell], metadata={"kernelspec": KERNEL}), lab.root / "lessons/app.ipynb")
    lab.open("lessons/app.ipynb")
    output = lab.run("show_app(")
    page = page_in(output)
    expect(page).to_contain_text("ready")

    def call(name):
        return page.evaluate("(_, name) => ask('tools/call', {name})", name)

    assert "visibility" in call("closed")["error"]["message"]
    assert call("unknown")["error"]["code"] == -32602
    assert call("opened")["result"]["content"][0]["text"] == "ran: []"
    expect(output).to_contain_text("The page called opened(): a result")
    assert page.evaluate("ask('ui/open-link', {})")["error"]["code"] == -32601

    fetch = "(_, url) => fetch(url).then((response) => response.text(), () => 'blocked')"
    assert (page.evaluate(fetch, declared.url), page.evaluate(fetch, other.url)) == ("hello", "blocked")
    for private in ("top.document.title", "document.cookie", "localStorage.length"):
        assert (
            page.evaluate(f"() => {{ try {{ {private} }} catch (error) {{ return error.name }} }}") == "SecurityError"
        )
    with lab.page.expect_console_message(lambda message: "frame-src" in message.text):
        page.evaluate("(_, url) => { setTimeout(() => location.href = url) }", other.url)
    assert not other.requests


def test_the_lesson_shows_what_it_says(lab):
    lab.open("lessons/28_apps.ipynb")
    lab.run_all()
    expect(page_in(lab.cell("TYPED = "))).to_contain_text("1121: This name ran a script.")
    expect(page_in(lab.cell("SAFE_PAGE = "))).to_contain_text('1121: <img src="data:,"')
    for text, width in (("LOGO = ", 0), ("resource_domains=", 40)):
        lab.cell(text).scroll_into_view_if_needed()
        logo = page_in(lab.cell(text)).locator("img")
        expect(logo).to_have_js_property("complete", True)
        expect(logo).to_have_js_property("naturalWidth", width)
    screenshot(lab.page, "app-logo")

    cell = lab.cell("BUTTON_PAGE = ")
    page_in(cell).get_by_role("button", name="Ship 1111").click()
    expect(page_in(cell)).to_contain_text("Order 1111 is shipped.")
    cell.get_by_text("The page called ship_order(order_id=1111)").scroll_into_view_if_needed()
    screenshot(lab.page, "app-button")
    again = page_in(lab.run("BUTTON_PAGE = "))
    expect(again.get_by_role("button")).to_have_text(["Ship 1112", "Ship 1113", "Ship 1114"])
    assert not lab.errors()
