import os
from pathlib import Path

import pytest
from hypothesis import settings
from mcplings.course.catalog import Course
from mcplings.grading.grader import Grader
from mcplings.standins import Services
from mcplings.workspace import Workspace
from support import need_program
from support.lab import Lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.setdefault("MCPLINGS_SEED", "1729")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A browser takes seconds to start, and JupyterLab in it many more.

    In CI, a test that drives one gets a second try, which the summary lists. No other test does."""
    for item in items:
        if "browser" in item.fixturenames and not item.get_closest_marker("hub"):
            item.add_marker(pytest.mark.sweep)
            if os.environ.get("CI"):
                item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def course():
    return Course()


@pytest.fixture(scope="session")
def grader():
    with Grader() as warm:
        yield warm


@pytest.fixture
def services():
    with Services() as running:
        yield running


@pytest.fixture
def workspace(tmp_path, monkeypatch) -> Workspace:
    """The current folder, with a name such as people really use."""
    made = Workspace.create(tmp_path / "khóa học 课程")
    made.update()
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def browser():
    """Not shared between tests: while Playwright is open, no other event loop can run on this thread."""
    from playwright.sync_api import sync_playwright

    chromium = need_program("chromium", "chromium-browser", "google-chrome")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*quiet, loopback_only])


@pytest.fixture
def lab(browser, tmp_path: Path):
    """JupyterLab as `mcplings start` opens it, in a new workspace."""
    with Lab(browser, tmp_path / "khóa học 课程") as running:
        yield running
