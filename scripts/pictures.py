"""Takes the pictures of the README and of docs/learning.md in a real JupyterLab: uv run scripts/pictures.py"""

import base64
import shutil
import sys
import tempfile
from pathlib import Path

from mcplings.course.catalog import KIT, Course
from playwright.sync_api import Browser, expect, sync_playwright

sys.path.append(str(KIT / "tests"))
from support.lab import Lab

IMAGES = KIT / "docs/images"
ANSWER = '''\
%%exercise calculate_sum
from fastmcp import FastMCP

mcp = FastMCP("calculator")


@mcp.tool
def calculate_sum(a: float, b: float) -> float:
    """Add two numbers."""
    print(a + b)


mcp.run()'''
SHEET = """<body style="margin: 0; font: 15px sans-serif"><main style="display: inline-block; columns: 2; column-gap: 0;
background: #eef1f5; padding: 8px">{}</main>"""
PANEL = """<section style="break-inside: avoid; padding: 8px; {}"><div style="background: white; border-radius: 8px;
padding: 12px"><h2 style="margin: 0 0 8px">{}</h2><img src="data:image/png;base64,{}" style="display: block"></div>
</section>"""


def the_loop(lab: Lab) -> dict[str, bytes]:
    lab.open(Course().exercise("calculate_sum").lesson.exercise_notebook)
    lab.page.evaluate("jupyterapp.shell.collapseLeft()")
    lab.page.set_viewport_size({"width": 800, "height": 1500})
    outputs = lab.run("%%exercise calculate_sum", ANSWER).locator(".jp-OutputArea-output")
    cell = lab.cell("%%exercise calculate_sum")
    panels = {"1. Write": cell.locator(".jp-InputArea-editor").screenshot(), "2. Fail": outputs.first.screenshot()}
    outputs.get_by_role("button", name="Show hint").click()
    outputs.get_by_role("button", name="Try the failing call").click()
    expect(outputs.last).to_contain_text("The server printed")
    panels["3. Learn"] = outputs.last.screenshot()
    lab.run("%%exercise calculate_sum", ANSWER.replace("print(a + b)", "return a + b"))
    expect(outputs.first).to_contain_text("calculate_sum: passed")
    return panels | {"4. Pass": outputs.first.screenshot()}


def the_dashboard(lab: Lab) -> None:
    lab.page.set_viewport_size({"width": 1280, "height": 1100})
    lab.open("dashboard.ipynb")
    expect(lab.notebook.locator('[data-exercise="calculate_sum"]')).to_contain_text("passed")
    lab.page.screenshot(path=IMAGES / "dashboard.png")


def side_by_side(browser: Browser, panels: dict[str, bytes], path: Path) -> None:
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    sections = [
        PANEL.format("break-before: column" * (place == 2), title, base64.b64encode(picture).decode())
        for place, (title, picture) in enumerate(panels.items())
    ]
    page.set_content(SHEET.format("".join(sections)))
    page.locator("main").screenshot(path=path)


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with Lab(browser, Path(folder, "workspace")) as lab:
            side_by_side(browser, the_loop(lab), IMAGES / "walk.png")
            the_dashboard(lab)


if __name__ == "__main__":
    main()
