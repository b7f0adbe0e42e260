"""A learner in JupyterLab who skips a cell, uses only the keyboard, presses Stop, or reloads the page."""

import re

import nbformat
from mcplings.course.catalog import KIT
from mcplings.workspace import Workspace
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from support import screenshot, wait_for
from support.axe import serious_faults

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
SERVER = '''\
%load_ext mcplings
import asyncio, pathlib
from fastmcp import Client, FastMCP
from mcplings.notebook import *

mcp, calls = FastMCP("demo"), []

@mcp.tool
async def greet(city: str) -> str:
    """Greet a city."""
    pathlib.Path(city).touch()
    while city == "spin":
        pass
    await asyncio.sleep(0.5)
    calls.append(city)
    return f"Hello, {city}. That makes {len(calls)}."
'''
ASKING = """\
from fastmcp import Context

@mcp.tool
async def careful(ctx: Context) -> str:
    return (await ctx.elicit("Go on?", response_type=bool)).action

async with Client(mcp, mode="legacy", elicitation_handler=approval_buttons) as client:
    print("It was", (await client.call_tool("careful")).data)"""


def open_new(lab, *cells):
    nbformat.write(new_notebook(cells=list(cells), metadata=KERNEL), lab.root / "lessons/mine.ipynb")
    lab.open("lessons/mine.ipynb")


def stop(lab):
    lab.page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")


def test_from_the_dashboard_to_a_pass_by_keyboard(lab, course):
    page, weather = lab.page, course.exercise("weather")
    expect(page.locator(".mcplings-board")).to_contain_text("Choose a route")
    assert "Nbgrader" not in page.locator(".lm-MenuBar-itemLabel").all_inner_texts()
    faults = serious_faults(lab, "routes", ".mcplings-board")

    page.locator('[data-exercise="api_keys"] a').press("Enter")
    lab.wait_for_notebook("02_weather_search.ipynb")
    heading = re.search(r"## (.+)", (KIT / "course/02_weather_search/api_keys/task.md").read_text("utf-8"))[1]
    expect(lab.notebook.get_by_role("heading", name=heading)).to_be_in_viewport()
    tab = page.locator("#jp-main-dock-panel .jp-mod-current .lm-TabBar-tabLabel")
    assert tab.evaluate("label => getComputedStyle(label, '::before').content") == '"Exercises "'

    wrong = weather.solution.replace("temp_F", "temp_C").replace(
        "    try:", "    print('looking for', city)\n    try:", 1
    )
    verdict = lab.run("%%exercise weather", f"# No %load_ext has run.\n%%exercise weather\n{wrong}")
    expect(verdict).to_contain_text(re.compile(r"Printed\s+looking for \w+"))
    hint = verdict.get_by_role("button", name="Show hint")
    hint.dblclick()
    expect(verdict).to_contain_text("Hint 1 of 3.")
    page.keyboard.press("Tab")
    expect(verdict.get_by_role("button", name="Try the failing call")).to_be_focused()
    page.keyboard.press("Space")
    expect(verdict).to_contain_text("✓ Result from get_weather")
    verdict.get_by_label("city").fill("seattle")
    page.keyboard.press("Enter")
    expect(verdict).to_contain_text("Seattle, United States")
    expect(verdict).to_contain_text("looking for seattle")
    expect(hint).to_have_text("Show hint 2 of 3")
    faults += serious_faults(lab, "verdict")
    expect(lab.run("%verify weather")).to_contain_text("The verdict under your answer says why")

    expect(lab.run("%%exercise weather", f"%%exercise weather\n{weather.solution}")).to_contain_text("%compare weather")
    lab.cell("%%exercise weather").locator(".cm-content").first.press_sequentially("# edited")
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    expect(lab.run("%verify weather")).to_contain_text("since you ran it")
    assert len(Workspace(lab.root).progress.attempts()) == 2
    assert faults == []


def test_stop_a_reload_and_a_narrow_window(lab):
    page = lab.page
    views = [
        'await playground(mcp, "greet")',
        'await show_schema(mcp, "greet")',
        'await show_timeline(mcp, [("greet", {"city": "Llanfairpwllgwyngyllgogerychwyrndrobwll"})] * 2)',
        'await show_messages(mcp, "greet", {"city": "Oslo"})',
        "%quiz 02",
    ]
    far = new_markdown_cell("\n\n".join(["Words."] * 100))
    cells = [*map(new_code_cell, [SERVER, *views, ASKING]), far, new_code_cell("'the end'")]
    open_new(lab, *cells)
    lab.menu("Run", "Run All Cells")
    approve = lab.notebook.get_by_role("button", name="Approve")
    expect(approve).to_be_in_viewport()
    faults = serious_faults(lab, "approval")
    stop(lab)
    lab.wait_until_idle()
    expect(lab.cell("ctx.elicit")).to_contain_text("Not approved")
    assert "Traceback" not in lab.cell("ctx.elicit").inner_text()
    expect(lab.cell("'the end'").locator(".jp-OutputArea-output")).to_have_count(0)

    form = lab.cell("playground(")
    form.get_by_label("city").fill("spin")
    page.keyboard.press("Enter")
    wait_for((lab.root / "lessons/spin").exists)
    stop(lab)
    expect(form).to_contain_text("Stopped before the server had answered")
    form.get_by_label("city").fill("Lima")
    form.get_by_role("button", name="Call").dblclick()
    expect(form).to_contain_text("Hello, Lima. That makes 5.")

    (lab.root / "lessons/spin").unlink()
    view = lab.run("show_messages(", 'await show_messages(mcp, "greet", {"city": "spin"})', wait=False)
    wait_for((lab.root / "lessons/spin").exists)
    stop(lab)
    expect(view).to_have_text("Stopped before the server had answered.")

    page.evaluate("jupyterapp.shell.collapseLeft()")
    page.set_viewport_size({"width": 600, "height": 900})
    for name in ("show_schema(", "show_timeline("):
        output = lab.cell(name).locator(".jp-OutputArea-output")
        output.scroll_into_view_if_needed()
        wait_for(lambda output=output: output.evaluate("view => view.scrollWidth <= view.clientWidth + 1"))
        assert output.bounding_box()["width"] < 600
    screenshot(page, "curious-narrow")

    lab.run("ctx.elicit", ASKING.replace('"Go on?"', '"Once" + " more?"'), wait=False)
    wait_for(lambda: "Once more?" in (lab.root / "lessons/mine.ipynb").read_text("utf-8"))
    page.reload()
    approve.click()
    expect(lab.cell("ctx.elicit")).to_contain_text("✓ Approved.")
    expect(lab.run("'the end'")).to_contain_text("the end")
    assert faults == []


def test_every_diagram_is_drawn(lab):
    texts = [path.read_text("utf-8") for path in sorted(KIT.glob("course/*/lesson.md"))]
    diagrams = [each for text in texts for each in re.findall(r"~~~mermaid\n.*?~~~", text, re.DOTALL)]
    open_new(lab, new_markdown_cell("\n\n".join(diagrams)))
    expect(lab.notebook.locator(".jp-RenderedMermaid")).to_have_count(len(diagrams))
    expect(lab.notebook.locator(".jp-RenderedMermaid img[alt]")).to_have_count(len(diagrams))
