"""Drives JupyterLab in a browser, as a learner does."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from mcplings.processes.cleanup import kill_family
from playwright.sync_api import Error, expect

from support import PATIENT, free_port, wait_for

expect.set_options(timeout=PATIENT * 1000)

# Every cell stays in the page, so that one can be found without scrolling to it.
NOTEBOOK_SETTINGS = '{"windowingMode": "none"}'
# An editor that is off the screen draws no text, so cells are looked up in `window.jupyterapp`.
EXPOSE_APP = '{"LabApp": {"expose_app_in_browser": true}}'


class Lab:
    def __init__(self, browser, root: Path, env=None, size=(1280, 900)):
        self.root = root
        self.home = root.parent / "jupyter"
        self.env = env or {}
        self.page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        self.page.set_default_timeout(PATIENT * 1000)
        self.configure("notebook-extension/tracker", NOTEBOOK_SETTINGS)
        self.configure("apputils-extension/notification", '{"fetchNews": "false"}')
        (self.home / "config/jupyter_lab_config.json").write_text(EXPOSE_APP, encoding="utf-8")

    def configure(self, plugin, settings):
        """Takes effect when the page is next loaded."""
        path = self.home / "config/lab/user-settings/@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings, encoding="utf-8")

    def start(self):
        """Run `mcplings start`, and go to the address that it prints."""
        log = self.home / "lab.log"
        env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        env |= {f"JUPYTER_{kind.upper()}_DIR": str(self.home / kind) for kind in ("config", "data")} | self.env
        command = [sys.executable, "-m", "mcplings", "start", self.root, "--no-browser", f"--port={free_port()}"]
        with log.open("wb") as output:
            self.server = subprocess.Popen(command, env=env, stdout=output, stderr=output, start_new_session=True)

        def address():
            text = log.read_text(encoding="utf-8", errors="replace")
            assert self.server.poll() is None, text
            return re.search(r"(http://127\.0\.0\.1:\d+)/\S*token=\w+(?=\s)", text)

        found = wait_for(address)
        self.url = found[1]
        self.page.goto(found[0])
        self.page.locator("#jp-main-dock-panel .jp-Document").first.wait_for(state="attached")

    def stop(self):
        with suppress(Error):  # The page may be on its way somewhere else just then.
            self.page.goto("about:blank")
        kill_family(self.server.pid)
        self.server.wait()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def notebook(self):
        return self.page.locator(".jp-NotebookPanel:has(.jp-Notebook:visible)")  # A hidden tab keeps its box.

    def open(self, path):
        self.page.goto(f"{self.url}/lab/tree/{path}?reset")
        self.wait_for_notebook(Path(path).name)

    def wait_for_notebook(self, name):
        """Until the notebook of this name is in front and its kernel is idle."""
        expect(self.page.locator("#jp-main-dock-panel .lm-TabBar-tab.jp-mod-current")).to_contain_text(name)
        self.page.wait_for_function(KERNEL_IS_READY, polling=100)  # The indicator says idle before there is a kernel.
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self.notebook.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0)
        indicator = self.notebook.locator(".jp-Notebook-ExecutionIndicator").first
        expect(indicator).to_have_attribute("data-status", "idle")

    def cell(self, text):
        """The first code cell whose source holds this text."""
        position = self.page.wait_for_function(FIND_CELL, arg=text, polling=100).json_value()
        return self.notebook.locator(".jp-CodeCell").nth(position - 1)

    def run(self, text, source=None, wait=True):
        """Run the cell that holds `text`, after replacing its source if one is given. Gives its output area."""
        cell = self.cell(text)
        cell.scroll_into_view_if_needed()
        prompt = cell.locator(".jp-InputPrompt")
        cell.locator(".cm-content").first.focus()
        if source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        cell.evaluate(WATCH_PROMPT)
        self.page.keyboard.press("ControlOrMeta+Enter")
        expect(cell).to_have_attribute("data-started", "yes")
        if wait:
            expect(prompt).to_have_text(re.compile(r"\[\d+\]"))
        return cell.locator(".jp-OutputArea").first

    def run_all(self):
        last = self.notebook.locator(".jp-CodeCell").last
        last.evaluate(WATCH_PROMPT)
        self.menu("Run", "Run All Cells")
        expect(last).to_have_attribute("data-started", "yes")
        self.wait_until_idle()

    def menu(self, name, item):
        self.page.locator(".lm-MenuBar-itemLabel").get_by_text(name, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def errors(self):
        """The text of every traceback and stderr output in the notebook."""
        return self.notebook.locator('[data-mime-type="application/vnd.jupyter.stderr"]').all_inner_texts()


KERNEL_IS_READY = """() => {
    const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
    return context?.isReady && context.session?.kernel?.connectionStatus === "connected";
}"""
FIND_CELL = """text => 1 + (window.jupyterapp?.shell.currentWidget?.content?.widgets ?? [])
    .filter(cell => cell.model?.type === "code")
    .findIndex(cell => cell.model.sharedModel.getSource().includes(text))"""
# A quick cell shows [*] too briefly to wait for, and a stored one already has a number.
WATCH_PROMPT = """cell => {
    delete cell.dataset.started;
    const watcher = new MutationObserver(() => { cell.dataset.started = "yes"; watcher.disconnect(); });
    watcher.observe(cell.querySelector(".jp-InputPrompt"), {childList: true, characterData: true, subtree: true});
}"""
