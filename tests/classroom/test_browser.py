"""A class's whole cycle, by nbgrader's own buttons in a real browser."""

import getpass
import os
import re
import subprocess
import sys
from contextlib import contextmanager

from classroom.school import INTEGERS, LESSON, MARKER, grades, press, share, teach
from mcplings.processes.cleanup import kill_family
from playwright.sync_api import expect
from support import PATIENT, free_port, need_program, screenshot, wait_for
from support.lab import Lab

WHY = "The host reads stdout.\n\n<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"


@contextmanager
def formgrader(browser, root, scratch):
    """The teacher's own JupyterLab, started in the class's folder."""
    port, log = free_port(), scratch / "lab.log"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=teacher"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    with log.open("wb") as output:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=root, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        wait_for(lambda: "is running at" in log.read_text("utf-8") or server.poll() is not None)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENT * 1000)
        page.goto(f"http://127.0.0.1:{port}/formgrader/manage_assignments?token=teacher")
        yield page
    finally:
        kill_family(server.pid)
        server.wait()


def assignment_list(lab):
    lab.page.goto(f"{lab.url}/lab?reset")
    lab.menu("Nbgrader", "Assignment List")
    return lab.page


def test_release_fetch_submit_autograde_mark_and_feedback(class_, browser, tmp_path):
    need_program("bwrap")
    exchange, student = tmp_path / "exchange", getpass.getuser()
    share(class_, exchange)
    teach(class_, "due", "01", "2999-01-01")
    for name in ("student", "teacher"):
        (tmp_path / name).mkdir()
    learner = Lab(browser, tmp_path / "student/home")
    (learner.home / "config/nbgrader_config.py").write_text(f"c.Exchange.root = {str(exchange)!r}", encoding="utf-8")

    with learner, formgrader(browser, class_.root, tmp_path / "teacher") as page:
        manage = page.url.partition("?")[0]
        page.locator("#main-table tr", has_text=LESSON).locator(".edit a").click()
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.get_by_role("button", name="Save").click()
        assert "due Tuesday 2999-01-01" in (class_.handout(LESSON) / f"{LESSON}.ipynb").read_text("utf-8")
        page.reload()
        expect(page.locator("#main-table tr", has_text=LESSON)).to_contain_text("2999-01-0")
        press(page, LESSON, ".assign")
        press(page, LESSON, ".release")

        assignment_list(learner).get_by_role("button", name="Fetch", exact=True).click()
        expect(learner.page.get_by_role("button", name="Submit")).to_be_visible()
        learner.open(f"{LESSON}/{LESSON}.ipynb")
        learner.run("%load_ext mcplings")
        verdict = learner.run("%%exercise quiet_stdout")
        expect(verdict).to_contain_text("quiet_stdout: not yet")
        verdict.get_by_role("button", name="Show hint 1 of 3").click()
        expect(verdict).to_contain_text("Hint 1 of 3.")
        solution = class_.course.exercise("calculate_sum").solution.replace(f"  # {MARKER}", "").replace(*INTEGERS)
        verdict = learner.run("%%exercise calculate_sum", f"%%exercise calculate_sum\n{solution}")
        expect(verdict).to_contain_text("passes its visible checks; your teacher runs more")
        screenshot(learner.page, "class-assignment")
        learner.page.evaluate(WRITE_AND_SAVE, WHY)
        assignment_list(learner).get_by_role("button", name="Submit").click()
        expect(learner.page.get_by_role("button", name="Fetch Feedback")).to_be_visible()

        press(page, LESSON, ".collect")
        page.goto(manage.replace("manage_assignments", f"manage_submissions/{LESSON}"))
        press(page, student, ".autograde")
        expect(page.locator("#main-table")).to_contain_text(re.compile(r"needs manual grading\s*9 / 25"))
        press(page, student, ".generate-feedback", "Error")
        page.goto(manage.replace("manage_assignments", f"gradebook/{LESSON}/{LESSON}"))
        page.get_by_role("link", name="Submission #1").click()
        expect(page.locator("#calculate_sum-checks")).to_have_attribute("placeholder", "9")
        expect(page.get_by_role("main")).to_contain_text("✗ It adds fractions")
        expect(page.get_by_role("main")).to_contain_text(WHY)
        assert page.title() != "run"
        for field, text in {"#why_stderr": "4", "#why_stderr-comment": "Say what the host does then."}.items():
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.fill(field, text)
                page.locator(field).blur()
        screenshot(page, "class-formgrader")

        page.goto(manage.replace("manage_assignments", f"manage_submissions/{LESSON}"))
        press(page, student, ".autograde")
        expect(page.locator("#main-table")).to_contain_text(re.compile(r"graded\s*13 / 25"))
        press(page, student, ".generate-feedback")
        press(page, student, ".release-feedback")

        learner.page.get_by_role("button", name="Fetch Feedback").click()
        expect(learner.page.get_by_text("view feedback")).to_be_visible()
        (fetched,) = learner.root.glob(f"{LESSON}/feedback/*/*.html")
        page.goto(fetched.as_uri())
        for words in ("13 of 25 points", "It adds fractions", "int refuses a fraction", "Say what the host does", WHY):
            expect(page.locator("main")).to_contain_text(words)
        assert MARKER not in page.content() and str(class_.seed) not in page.content()
        screenshot(page, "class-feedback")
        teach(class_, "report")
        page.set_viewport_size({"width": 320, "height": 900})
        for name, path in {"feedback": fetched, "report": class_.root / "report.html"}.items():
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 320
            screenshot(page, f"class-{name}-phone")
    assert grades(class_)[student]["score"] == "13"


WRITE_AND_SAVE = """async text => {
    const panel = window.jupyterapp.shell.currentWidget;
    panel.content.widgets.at(-1).model.sharedModel.setSource(text);
    await panel.context.save();
}"""
