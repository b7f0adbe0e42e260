"""The finished copilot: its widgets in this process, and then lesson 19 in a browser."""

import asyncio
import html
import re

import ipywidgets
import mcp_types as T
import pytest
from fastmcp import Context, FastMCP
from mcplings.course.catalog import KIT
from mcplings.standins.model import call
from playwright.sync_api import expect
from support import screenshot
from support.axe import serious_faults

HOSTILE = "<img src=x onerror=alert(1)> $5 or $6"
FORM = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}


def make_server():
    server = FastMCP("diary")

    @server.prompt
    def plan(city: str, days: str = "1") -> str:
        return f"{days} days in {city}"

    @server.resource("diary://today")
    def today() -> str:
        return "It rained."

    @server.resource("diary://photo")
    def photo() -> bytes:
        return b"\x89PNG"

    @server.tool
    async def wipe(ctx: Context) -> str | T.InputRequiredResult:
        if ctx.request_state != "asked":
            question = T.ElicitRequest(params=T.ElicitRequestFormParams(message="Wipe it all?", requested_schema=FORM))
            return T.InputRequiredResult(input_requests={"q": question}, request_state="asked")
        return ctx.input_responses["q"].action

    return server


@pytest.fixture
async def copilot(services, monkeypatch):
    monkeypatch.syspath_prepend(KIT / "servers")
    for name, value in (services.model.env | {"no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    from agent.copilot import Copilot

    opened = await Copilot({"a": make_server(), "b": make_server()}, allowed=["a__wipe"]).open()
    yield opened
    await opened.close()


def find(widget, kind):
    inner = [each for child in getattr(widget, "children", ()) for each in find(child, kind)]
    return [widget] * isinstance(widget, kind) + inner


def lines(copilot):
    return [html.unescape(re.sub("<.*?>", "", each.value)) for each in find(copilot.view, ipywidgets.HTML)]


@pytest.mark.anyio
async def test_commands(copilot, services):
    await copilot.send("/")
    assert "/a:plan city=… [days=…]" in lines(copilot)[-1] and "/b:plan" in lines(copilot)[-1]
    for line, words in [
        ("/plan city=Oslo", "There is no command"),
        ("/a:plan", "Write it as"),
        ("/a:plan city=New York", "Write it as"),
        ("/a:plan city=Oslo colour=red", "Write it as"),
        ('/a:plan city="Oslo', "not closed"),
        ("x" * 100_001, "100,001 characters"),
    ]:
        await copilot.send(line)
        assert lines(copilot)[-2] == "error" and words in lines(copilot)[-1]
    assert not services.model.prompts
    await copilot.send(r"""/b:plan days=#2\3 city="St John's" """)
    assert services.model.prompts[0].messages[-1].text == r"#2\3 days in St John's"
    assert lines(copilot)[-2] == "scripted model"


@pytest.mark.anyio
async def test_a_resource_is_attached_once_and_only_if_it_is_text(copilot, services):
    (picker,) = find(copilot.view, ipywidgets.Dropdown)
    for label in ("a: photo", "b: today", "nothing"):
        assert picker.label == ("a: photo" if label == "b: today" else "nothing")
        picker.label = label
        await copilot.send("Well?")
    assert "diary://photo is not text, so it cannot be attached." in lines(copilot)
    assert [prompt.text.count("It rained.") for prompt in services.model.prompts] == [1, 1]


@pytest.mark.anyio
async def test_a_servers_own_question_gets_the_buttons_and_no_answer_is_no(copilot, services, monkeypatch):
    services.model.play(call("a__wipe"), "Wiped.", call("a__wipe"), "Kept.")
    turn = asyncio.create_task(copilot.send("Wipe it."))
    while len(buttons := find(copilot.view, ipywidgets.Button)) == 1:
        assert not turn.done()
        await asyncio.sleep(0.01)
    assert lines(copilot)[-1] == "The server a asks:\nWipe it all?"
    buttons[0].click()
    await turn
    monkeypatch.setattr("agent.chat.APPROVAL_SECONDS", 0)
    await copilot.send("Again.")
    assert list(services.model.prompts[-1].results.values()) == ["accept", "decline"]
    assert len(find(copilot.view, ipywidgets.Button)) == 1


@pytest.mark.anyio
async def test_no_key_is_shown_and_a_refused_message_is_not_sent_again(copilot, services):
    services.model.script(services.model.error(401))
    await copilot.send(f"My key is {services.model.key}")
    assert "refused the key" in lines(copilot)[-1] and services.model.key not in "".join(lines(copilot))
    await copilot.send("Hello")
    assert [message.text for message in services.model.prompts[0].messages[1:]] == ["Hello"]


def test_lesson_19_in_a_browser(lab):
    lab.page.set_viewport_size({"width": 1280, "height": 1300})
    lab.open("lessons/19_copilot.ipynb")
    steps = ["%load_ext", "title = widgets", "html.escape(who)", "MODEL = ", "def on_send", "/plan city=Lima"]
    for step in [*steps, "picker.options = "]:
        lab.run(step)
    own = lab.run("clicks = asyncio.Queue")
    own.get_by_role("button", name="Send").click()
    expect(own).to_contain_text('Run this? diary__add_entry {"text": "Buy a fjord map"}')
    screenshot(lab.page, "copilot-lesson")
    lab.page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
    own = lab.run("clicks = asyncio.Queue")  # With the question still open.
    own.get_by_role("button", name="Send").click()
    expect(own.get_by_role("button", name="Approve")).to_have_count(1)
    lab.page.reload()
    lab.wait_for_notebook("19_copilot.ipynb")
    own = lab.run("clicks = asyncio.Queue", "show_widget(window)")
    own.get_by_role("button", name="Approve").click()
    expect(own).to_contain_text("scripted-stand-in The tool said: Entry 1 is saved.")

    chat = lab.run("import Copilot")
    entry, send = chat.get_by_role("textbox"), chat.get_by_role("button", name="Send")
    expect(chat).to_contain_text("The model is a scripted stand-in.")
    expect(chat).to_contain_text("In Oslo, Norway it is")

    def enter(text):
        expect(send).to_be_enabled()
        entry.fill(text)
        entry.press("Enter")

    enter(f'Add a diary entry: "{HOSTILE}"')
    expect(chat).to_contain_text(f'"text": "{HOSTILE}"')
    chat.get_by_role("button", name="Decline").scroll_into_view_if_needed()
    screenshot(lab.page, "copilot-approval")
    chat.get_by_role("button", name="Decline").click()
    expect(chat).to_contain_text("The tool said: Error: The person did not approve")
    enter('Add a diary entry: "Pack boots"')
    chat.get_by_role("button", name="Approve").click()
    expect(chat).to_contain_text("The tool said: Entry 2 is saved.")
    expect(chat.locator("img, mjx-container")).to_have_count(0)

    chat.get_by_label("Attach").select_option(label="diary: thermometer")
    enter("How is it outside?")
    expect(chat).to_contain_text("In the garden it is 4°C.")
    expect(send).to_be_enabled()
    entry.fill("Set the chat colour to green")
    send.click()
    expect(chat.locator(".widget-vbox").first).to_have_css("border-left-color", "rgb(46, 158, 79)")
    expect(send).to_be_enabled()
    send.scroll_into_view_if_needed()
    screenshot(lab.page, "copilot-finished")
    assert serious_faults(lab, "copilot") == []
    assert lab.errors() == []
