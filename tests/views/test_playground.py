import asyncio
import functools
import json

import mcp_types as types
import pytest
from fastmcp import Client, FastMCP
from fastmcp.tools import ToolResult
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from mcplings.notebook import playground
from mcplings.notebook.views.connection import find_tool, transport_of
from mcplings.notebook.views.fields import fields_of
from mcplings.notebook.views.form import Group
from mcplings.notebook.views.output import pretty
from mcplings.notebook.views.playground import Playground, call_server
from pydantic import BaseModel
from views.demo import server

pytestmark = pytest.mark.anyio

KEYWORDS = ["type", "properties", "items", "anyOf", "allOf", "$ref", "enum", "required", "default", "const"]
WORDS = st.sampled_from([*KEYWORDS, "#", "#/properties/type", "object", "array", "string", "null", "é\n"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=15,
)


@pytest.fixture
async def view():
    async with Client(server) as client:
        tools = await client.list_tools()
    return Playground(tools, find_tool(tools, "forecast"), functools.partial(call_server, transport_of(server), {}))


async def press_call(view):
    view.button.click()
    await asyncio.wrap_future(view.running)
    return view.result.value


async def test_static_form_shows_the_fields_and_the_result(shown):
    await playground(server, "forecast", {"city": "Oslo"})
    assert shown.live
    assert "days: integer, optional, at least 1, at most 7, default 3" in shown.text
    assert '✓ Result: forecast(city="Oslo")' in shown.text
    assert [code.text for code in shown.page.select("td code")][4:] == ["near", "near.lat", "near.lon", "tags"]
    assert json.loads(shown.page.select("pre")[-1].text)["days"] == 3


async def test_no_call_is_made_without_arguments(shown):
    await playground(server, "chart")
    assert not shown.page.select("img")
    await playground(server, "chart", {})
    assert shown.page.img["src"].startswith("data:image/png;base64,iVBOR")
    assert "resource link: weather://oslo (Oslo)" in shown.text


@pytest.mark.parametrize(
    ("arguments", "as_json"),
    [
        ({"city": "Oslo", "days": 2, "units": "imperial", "hourly": False}, False),
        ({"city": "123", "near": {"lat": 1.5}, "tags": ["a", "b c"]}, False),
        ({"city": "two\nlines"}, True),
        ({"city": "Oslo", "days": "2"}, False),
        ({"city": ""}, True),
        ({"city": 3}, True),
        ({"units": "kelvin"}, True),
        ({"hourly": 1}, True),
        ({"near": None}, True),
        ({"tags": []}, True),
        ({"extra": 1}, True),
    ],
)
async def test_a_filled_form_sends_exactly_what_it_was_given(view, arguments, as_json):
    view.fill(arguments)
    assert view.as_json.value is as_json
    assert json.dumps(view.arguments()) == json.dumps(arguments)


@pytest.mark.parametrize("typed", ["ten", "8", "NaN", "1e999"])
async def test_the_server_is_the_one_to_refuse(view, typed):
    view.fill({"city": "Oslo"})
    view.form.inputs["days"].widget.value = typed
    result = await press_call(view)
    assert "Error (isError: true)" in result and "validation error" in result and typed in result


async def test_broken_json_is_not_sent_and_the_next_call_works(view):
    view.as_json.value = True
    view.json.value = '{"city": '
    assert "not valid JSON" in await press_call(view)
    view.json.value = '{"city": "Lima"}'
    view.as_json.value = False
    assert "Lima" in await press_call(view)


async def test_a_result_that_breaks_its_schema_is_explained(shown):
    liar = FastMCP("liar")

    @liar.tool(output_schema={"type": "object", "properties": {"n": {"type": "integer"}}})
    def count():
        return ToolResult(structured_content={"n": "many"})

    await playground(liar, "count", {})
    assert shown.text.splitlines()[1].startswith("✗") and "many" in shown.text


async def test_only_web_links_can_be_opened_and_long_text_is_cut(shown):
    links = FastMCP("links")
    addresses = ["https://example.org/a", "javascript:void(0)"]
    links.tool(lambda: ["x" * 10_005, *(types.ResourceLink(uri=uri, name="n") for uri in addresses)], name="both")
    await playground(links, "both", {})
    assert [link["href"] for link in shown.page.select("a")] == addresses[:1]
    assert "x… (5 more characters)" in shown.text


class Node(BaseModel):
    name: str
    children: list["Node"]


class Tree(BaseModel):
    top: Node
    spare: Node | None = None


def test_references_are_followed_and_a_model_inside_itself_is_typed_as_json():
    fields = fields_of(Tree.model_json_schema())
    assert [(field.name, field.kind) for field in fields[0].children] == [("name", "string"), ("children", "array")]
    assert fields[0].children[1].children[0].kind == "json"
    form = Group(fields)
    assert form.get() == {"top": {"children": []}}
    tree = {"top": {"name": "a", "children": [{"name": "b", "children": []}]}}
    form.set(tree)
    assert form.get() == tree


@hypothesis_settings(max_examples=60)
@given(JSON)
def test_any_json_is_a_schema_that_gives_a_field(value):
    assert [field.name for field in fields_of({"properties": {"type": value}})] == ["type"]
    assert json.loads(pretty(value, 12)) == value
