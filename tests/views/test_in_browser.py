"""Every view in one JupyterLab, as a learner uses it."""

import shutil
from pathlib import Path

import nbformat
from mcplings.workspace import Workspace
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect
from support import screenshot

CELLS = [
    "%load_ext mcplings\nfrom demo import server\nfrom mcplings.notebook import *",
    'await playground(server, "forecast", {"city": "Oslo"})',
    'await show_schema(server, "forecast")',
    'await show_messages(server, "forecast", {"city": "Oslo"})',
    'for tool in ("blocking", "waiting"):\n'
    '    await show_timeline(server, [(tool, {"city": city}) for city in ("Oslo", "Lima", "Hanoi")])',
    "%quiz 02",
]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def test_every_view(lab):
    page, folder = lab.page, lab.root / "lessons"
    shutil.copy(Path(__file__).with_name("demo.py"), folder)
    notebook = new_notebook(cells=list(map(new_code_cell, CELLS)), metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, folder / "views.ipynb")
    page.set_viewport_size({"width": 1400, "height": 3900})
    lab.open("lessons/views.ipynb")
    lab.run("%load_ext")

    form = lab.run("playground(")
    call, status = form.get_by_role("button", name="Call"), form.get_by_role("status")
    expect(form.get_by_label("city")).to_have_value("Oslo")
    form.get_by_label("days").fill("ten")
    call.press("Space")
    expect(status).to_contain_text('Error (isError: true) from forecast(city="Oslo", days="ten")')
    expect(call).to_be_focused()

    form.get_by_label("Tool").select_option("chart")
    expect(form).to_contain_text("A picture, and a link to its data.")
    call.click()
    expect(form.get_by_role("img")).to_have_js_property("naturalWidth", 240)
    screenshot(page, "views-picture")

    form.get_by_label("Tool").select_option("forecast")
    form.get_by_label("city").fill("<u>$Lima$</u>")
    form.get_by_label("units").select_option('"imperial"')
    form.get_by_label("hourly").select_option("true")
    form.get_by_label("lat").fill("-12.5")
    form.get_by_role("button", name="Add to tags").click()
    form.get_by_label("tags[0]").fill("coast")
    call.click()
    sent = 'city="<u>$Lima$</u>", units="imperial", hourly=true, near={"lat": -12.5}, tags=["coast"]'
    expect(status).to_have_text(f"✓ Result from forecast({sent})")

    columns = lab.run("show_schema(").get_by_role("group")
    left, right = columns.first.bounding_box(), columns.last.bounding_box()
    assert left["y"] == right["y"] and left["x"] < right["x"]

    request = lab.run("show_messages(").locator("details", has_text="tools/call")
    expect(request.locator("pre")).to_be_hidden()
    request.locator("summary").press("Enter")
    expect(request.locator("pre")).to_be_visible()

    expect(lab.run("show_timeline(").locator("table").first).to_contain_text("server blocked")

    quiz = lab.run("%quiz")
    quiz.get_by_role("button", name="A", exact=True).first.press("Space")
    expect(quiz.get_by_role("status")).to_have_text("✗ You chose A. The answer is B.")
    expect(quiz).to_contain_text("Nothing crashed")
    quiz = lab.run("%quiz")
    expect(quiz.get_by_role("status")).to_have_text("✗ Last time you chose A. The answer is B.")
    screenshot(page, "views-light")
    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    screenshot(page, "views-dark")
    quiz.get_by_role("button", name="Ask me again").press("Space")
    expect(quiz).not_to_contain_text("Nothing crashed")
    expect(quiz.get_by_role("button", name="A", exact=True).first).to_be_focused()
    assert [answer.correct for answer in Workspace.create(lab.root).progress.quiz_answers()] == [False]

    form.get_by_label("Edit as JSON").press("Space")
    form.get_by_label("Arguments").fill('{"city": "Oslo", "units": "kelvin"}')
    call.click()
    expect(form).to_contain_text("Input should be 'metric' or 'imperial'")
    assert lab.errors() == []

    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    lab.open("lessons/views.ipynb")
    expect(lab.cell("playground(")).to_contain_text("Run the cell to get a form")
    option = lab.cell("%quiz").locator("details").first
    option.locator("summary").press("Space")
    expect(option.get_by_text("means nothing to the protocol")).to_be_visible()
    screenshot(page, "views-reopened")
