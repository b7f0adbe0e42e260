"""The cycle of docs/teaching.md on a real JupyterHub. `.ci/try-hub` runs this, since it makes accounts."""

import csv
import json
import os
import re
import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from classroom.hub import running_hub
from classroom.school import LESSON, PARTLY_IN_THE_KIT, press
from playwright.sync_api import expect
from support import screenshot

pytestmark = pytest.mark.hub


def assignment_list(page, url):
    page.goto(f"{url}/lab?reset")
    page.locator(".lm-MenuBar-itemLabel").get_by_text("Nbgrader", exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text("Assignment List", exact=True).click()
    return page


def answer(hub, student, course, *edit):
    path = hub.home(student) / LESSON / f"{LESSON}.ipynb"
    notebook, solutions = (
        json.loads(path.read_bytes()),
        {each.id: each.solution for each in course.lesson(LESSON).exercises},
    )
    for cell in notebook["cells"]:
        if (name := cell["metadata"].get("nbgrader", {}).get("grade_id")) in solutions:
            cell["source"] = f"%%exercise {name}\n{solutions[name]}".replace(*edit)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def test_a_class_on_a_hub(browser, course):
    shared, mark = Path(os.environ["MCPLINGS_HUB"]), secrets.token_hex(2)
    teacher, ann, bob = users = [name + mark for name in ("teacher", "ann", "bob")]
    exchange, settings = shared / "exchange", shared / "env/etc/jupyter/nbgrader_config.py"
    exchange.mkdir()
    exchange.chmod(0o1777)
    settings.write_text(f"c.Exchange.root = {str(exchange)!r}", encoding="utf-8")
    due = datetime.now(UTC) - timedelta(hours=30)

    with running_hub(shared, browser, users) as hub:
        hub.shell(
            teacher,
            f"""mcplings teach init ~/mcp101 --exchange {exchange} --late-penalty 10
            mkdir -p ~/.jupyter && ln -s ~/mcp101/nbgrader_config.py ~/.jupyter/
            cd mcp101
            printf 'id,name\\n{ann.title()},Ann\\n{bob.upper()},Bob\\n' > students.csv
            mcplings teach roster students.csv
            mcplings teach due 01 {due:%Y-%m-%dT%H:%MZ}
            mcplings teach due 01 2999-01-01 --student {ann}
            mcplings teach release 01""",
        )
        student, student_url = hub.log_in(ann.title())
        assignment_list(student, student_url).get_by_role("button", name="Fetch", exact=True).click()
        expect(student.get_by_role("button", name="Submit")).to_be_visible()
        answer(hub, ann, course, "a: float, b: float) -> float:", "a: int, b: int) -> int:  # Ann's")
        student.get_by_role("button", name="Submit").click()
        expect(student.get_by_role("button", name="Fetch Feedback")).to_be_visible()

        hub.shell(bob, f"nbgrader fetch_assignment {LESSON} --course mcp101")
        answer(hub, bob, course, "", "")
        assert "The class's due date is" in hub.shell(bob, "mcplings submit 01")
        # Bob hands in as Ann, and dates his own work back.
        hub.shell(bob, f"nbgrader submit {LESSON} --course mcp101 --student {ann}")
        hub.shell(bob, f"cp -r {LESSON} '{exchange}/mcp101/inbound/{bob}+{LESSON}+2020-01-01 00:00:00 UTC+x'")
        said = hub.shell(teacher, "cd mcp101; mcplings teach collect 01", status=1)
        assert "Collected 2 new" in said and len(re.findall("^! ", said, re.MULTILINE)) == 2
        assert f"it names {ann.title()}, but the account jupyter-{bob} wrote it" in said
        assert "is dated 2020-01-01 00:00, but was written" in said

        page, url = hub.log_in(teacher)
        page.goto(f"{url}/formgrader/manage_submissions/{LESSON}")
        for name in (ann.title(), bob.upper()):
            press(page, name, ".autograde")
        expect(page.locator("#main-table")).to_contain_text(f"{PARTLY_IN_THE_KIT} / 20")
        screenshot(page, "hub-submissions")
        page.goto(f"{url}/formgrader/manage_assignments")
        for button in (".generate-feedback", ".release-feedback"):
            press(page, LESSON, button)
        student.get_by_role("button", name="Fetch Feedback").click()
        expect(student.get_by_text("view feedback")).to_be_visible()
        screenshot(student, "hub-student")
        (fetched,) = hub.home(ann).glob(f"{LESSON}/feedback/*/*.html")
        assert f"{PARTLY_IN_THE_KIT} of 20 points" in fetched.read_text("utf-8")

        root = hub.home(teacher) / "mcp101"
        hub.shell(teacher, "cd mcp101; mcplings teach export")
        with (root / "outbox/grades-plain.csv").open(encoding="utf-8-sig") as file:
            assert {row["student_id"]: row["score"] for row in csv.DictReader(file)} == {
                ann.title(): f"{PARTLY_IN_THE_KIT}",
                bob.upper(): "16",
            }

        hub.home(teacher).chmod(0o755)  # The class's folder must be enough.
        for path in (
            root / "private-seed.txt",
            root / "autograder/checks",
            exchange / "mcp101/inbound",
            exchange / "mcp101/feedback",
        ):
            assert "Permission denied" in hub.shell(bob, f"ls {path}", status=2)
        assert "not permitted" in hub.shell(bob, f"mv {exchange}/mcp101 {exchange}/mine", status=1)
        within_reach = hub.shell(
            bob, f"find {exchange} {shared}/home -type f -readable -exec grep -Ih '' {{}} + || true"
        )
        assert "test_two_and_three" in within_reach
        for secret in (
            (root / "private-seed.txt").read_text("utf-8").strip(),
            "test_fractions",
            "# Ann's",
            f"{PARTLY_IN_THE_KIT} of 20",
        ):
            assert secret not in within_reach
