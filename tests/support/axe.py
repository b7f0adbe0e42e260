"""What an accessibility checker finds in our widgets."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from support import screenshot


def serious_faults(lab, name, within=".jp-OutputArea-output"):
    """In both themes."""
    faults = []
    for theme, is_light in (("Dark", "false"), ("Light", "true")):
        lab.page.evaluate(f"jupyterapp.commands.execute('apputils:change-theme', {{theme: 'JupyterLab {theme}'}})")
        expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-light", is_light)
        expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)
        screenshot(lab.page, f"{name}-{theme.lower()}")
        for fault in Axe().run(lab.page, context=within).response["violations"]:
            if fault["impact"] in ("serious", "critical"):
                faults += [
                    (theme, fault["id"], node["html"][:200], node["failureSummary"]) for node in fault["nodes"][:3]
                ]
    return faults
