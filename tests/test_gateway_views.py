"""The view of a call's guardrails, and the approval buttons."""

import asyncio
from types import SimpleNamespace

import ipywidgets
import mcp_types as T
import nbformat
import pytest
from mcplings.base.errors import UsageError
from mcplings.notebook.views import approval, guardrails
from playwright.sync_api import expect
from support import screenshot, wait_for
from support.axe import serious_faults

pytestmark = pytest.mark.anyio
HOSTILE = "<img src=x onerror=alert(1)>"


def drawn(monkeypatch, *decisions, text="Done"):
    shown = []
    monkeypatch.setattr(guardrails, "display", lambda bundle, raw: shown.append(bundle))
    meta = {"gateway/decisions": [dict(zip(("guardrail", "verdict"), d.split(), strict=True)) for d in decisions]}
    guardrails.show_guardrails(SimpleNamespace(meta=meta, content=[T.TextContent(text=text)], is_error=False), text)
    return shown[0]


@pytest.mark.parametrize(
    ("decisions", "marks", "outcome"),
    [
        (["visibility refused"], "✗··········", "Stopped at visibility, before the backend."),
        (["visibility passed", "domains refused"], "✓––✗·······", "Stopped at domains, before the backend."),
        (["visibility passed", "idempotency replayed"], "✓––––↺·····", "Replayed, and not run again."),
        (["visibility passed", "backend refused"], "✓––––––✗···", "Stopped at backend."),
        (["visibility passed", "timeout refused"], "✓––––––✓✗··", "Stopped at timeout."),
        (["visibility passed", "timeout passed", "normalize changed"], "✓––––––✓✓–✎", "The backend answered."),
        (["visibility passed", "gateway refused"], "✓··········✗", "Stopped at gateway."),
    ],
)
def test_each_step_has_its_mark(monkeypatch, decisions, marks, outcome):
    _, way, last = drawn(monkeypatch, *decisions)["text/plain"].splitlines()
    assert ("".join(step[0] for step in way.split(" → ")), last) == (marks, f"{outcome} Done")


def test_a_result_stays_text(monkeypatch):
    html = drawn(monkeypatch, "<script> refused", text=HOSTILE)["text/html"]
    assert "<img" not in html and "<script" not in html and "&lt;img" in html


def test_a_result_from_elsewhere_is_explained(monkeypatch):
    with pytest.raises(UsageError, match="gateway/decisions"):
        drawn(monkeypatch)


async def test_with_nobody_there_nothing_is_approved_or_waited_for():
    box = ipywidgets.VBox()
    assert await approval.ask_approval(f"{HOSTILE}\u202e", within=box) == "unattended"
    (record,) = box.children[0].children
    assert "&lt;img" in record.value and "\\u202e" in record.value and "nobody is here" in record.value


async def test_a_question_that_lapses_or_is_interrupted_leaves_no_buttons(monkeypatch):
    monkeypatch.setattr(approval, "somebody_is_there", lambda: True)
    box = ipywidgets.VBox()
    assert await approval.ask_approval("Now?", seconds=0, within=box) == "unanswered"
    waiting = asyncio.create_task(approval.ask_approval("Later?", within=box))
    await asyncio.sleep(0)
    assert [len(card.children) for card in box.children] == [1, 2]
    waiting.cancel()
    await asyncio.wait([waiting])
    assert ["no answer" in record.value for card in box.children for record in card.children] == [True, True]


@pytest.mark.parametrize("kinds", [["string"], ["boolean", "boolean"]])
async def test_a_form_that_buttons_cannot_fill_is_cancelled(monkeypatch, kinds):
    monkeypatch.setattr(approval, "ask_approval", None)
    form = {"type": "object", "properties": {f"field{n}": {"type": kind} for n, kind in enumerate(kinds)}}
    params = T.ElicitRequestFormParams(message="?", requested_schema=form)
    assert (await approval.approval_buttons("?", None, params, None)).action == "cancel"


WRITES = f"""
from fastmcp import Client
from mcplings.notebook import approval_buttons, save_program, show_guardrails, stdio

policy = save_program("policy.toml", '''
    backends.files.command = ["${{PYTHON}}", "${{SERVERS_DIR}}/files_terminal.py"]
    backends.files.env.WORKSPACE_ROOT = "."
    limits.connect_seconds = 300
    tools.write_file = {{ backend = "files", confirm = true }}
''')
gateway = stdio("servers/gateway", "--policy", str(policy), "--state", str(policy.with_name("state.db")))
async with Client(gateway, elicitation_handler=approval_buttons) as client:
    for name in ["yes.txt", "no.txt"]:
        result = await client.call_tool("write_file", dict(file_path=name, content="{HOSTILE}"), raise_on_error=False)
        show_guardrails(result, name)
"""


def test_a_person_approves_and_declines_in_a_running_cell(lab):
    path = lab.root / "ask.ipynb"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(WRITES)], metadata=kernel), path)
    lab.open(path.name)
    output = lab.run("approval_buttons", wait=False)

    expect(output.get_by_role("button", name="Approve")).to_be_visible()
    expect(output).to_contain_text(HOSTILE)
    assert not (lab.root / "yes.txt").exists()
    output.get_by_role("button", name="Approve").click()
    expect(output.get_by_role("img", name="confirmation: passed")).to_be_visible()
    expect(output).to_contain_text('"file_path": "no.txt"')
    output.get_by_role("button", name="Decline").scroll_into_view_if_needed()
    screenshot(lab.page, "approval")
    output.get_by_role("button", name="Decline").press("Enter")
    expect(output.get_by_role("img", name="confirmation: refused")).to_be_visible()
    expect(output.get_by_role("img", name="backend: not reached")).to_be_visible()
    lab.wait_until_idle()

    assert (lab.root / "yes.txt").read_text(encoding="utf-8") == HOSTILE
    assert not (lab.root / "no.txt").exists()
    expect(output.locator("button, img")).to_have_count(0)
    assert not lab.errors()
    assert serious_faults(lab, "guardrails") == []
    lab.page.keyboard.press("ControlOrMeta+s")
    saved = wait_for(lambda: "Stopped at" in (text := path.read_text(encoding="utf-8")) and text)
    assert "✓ Approved." in saved and "✗ Declined." in saved
