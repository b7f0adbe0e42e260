"""What the checks of lesson 28 share: finding a tool's page, as a host does."""

import base64
from contextlib import suppress

import pytest
from mcplings.checking import Call, as_object, as_objects, show
from shoppers import Shop

MIME_TYPE = "text/html;profile=mcp-app"


@pytest.fixture(scope="module")
def shop(answer):
    return Shop(answer)


def ui_of(item):
    return as_object(as_object(item.get("_meta")).get("ui"))


def audience(server, name):
    """Who may call the tool."""
    visibility = ui_of(server.tool(name).listing).get("visibility", ["model", "app"])
    return sorted(set(map(str, visibility))) if isinstance(visibility, list) else []


def read_page(server):
    """Gives the reading, the page's HTML, and its `_meta.ui`."""
    tool = server.tool("show_orders")
    uri = ui_of(tool.listing).get("resourceUri")
    advice = 'give the tool app=AppConfig(resource_uri="ui://orders/list.html")'
    tool.expect(str(uri).startswith("ui://"), "a ui:// URI in _meta.ui.resourceUri", advice, show(uri))
    read = Call(f"resources/read of {uri}", server.request("resources/read", {"uri": uri}))
    contents = as_objects(read.result.get("contents"))
    read.expect(contents, "the page", f'put @mcp.resource("{uri}") above a function that returns PAGE')
    kind, html = contents[0].get("mimeType"), str(contents[0].get("text"))
    read.expect(kind == MIME_TYPE, MIME_TYPE, "leave mime_type out: FastMCP sets it for a ui:// URI", show(kind))
    with suppress(KeyError, ValueError, TypeError):
        html = base64.b64decode(contents[0]["blob"]).decode()
    whole = html.lstrip().lower().startswith("<!doctype") and "ui/initialize" in html
    read.expect(whole, "the HTML of PAGE", "return PAGE as it is", html)
    return read, html, ui_of(contents[0])
