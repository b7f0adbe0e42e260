"""validation_patterns: the checks that students get."""

import json
from contextlib import suppress

import pytest
from mcplings.checking import check, common, joined, show

GOOD = {"city": "Oslo", "direction": "below", "threshold": 0, "send_at": "07:30"}

test_starts = common.starts
test_has_tool = common.has_tool("create_alert", *GOOD)


class Alerts:
    """Calls the tool with one argument changed, and looks at the file."""

    def __init__(self, server, file):
        self.server, self.file = server, file

    def lines(self):
        return self.file.read_text(encoding="utf-8", errors="replace").splitlines() if self.file.is_file() else []

    def create(self, **changed):
        return self.server.call("create_alert", **GOOD | changed)

    def accepts(self, next_step, **changed):
        before = self.lines()
        call = self.create(**changed)
        call.expect_success(next_step)
        after, saved = self.lines(), None
        with suppress(ValueError, IndexError):
            saved = json.loads(after[-1])
        wanted = GOOD | changed
        wanted["city"] = wanted["city"].strip()
        call.expect(
            after[:-1] == before and isinstance(saved, dict) and wanted.items() <= saved.items(),
            received=f"alerts.jsonl has {len(after)} line(s), and had {len(before)}; the last is {show(saved)}",
            expected=f"one more line: {show(wanted)}",
            next_step="save the alert as the starter does, with the white space taken off the ends of the city",
        )

    def refuses(self, next_step, **changed):
        call = self.create(**changed)
        call.expect_error(joined(next_step, "to refuse from the body, raise ToolError"))
        return call


@pytest.fixture
def alerts(server, answer):
    return Alerts(server, answer.workspace / "alerts.jsonl")


@check(gate=True, weight=0, visible=True)
def test_good_alert(alerts):
    """A good alert is saved."""
    alerts.accepts("this alert keeps all four rules: see which of yours is too strict")


@check(weight=2, visible=True)
def test_allowed_values(alerts):
    """direction is above or below."""
    for direction in ("above", "below"):
        alerts.accepts("allow both words", direction=direction)
    for direction in ("near", "Above", "BELOW", "", "bel", "above below", " above", "below\n", "abovee", "a below"):
        alerts.refuses('use Literal["above", "below"], or test for a member of a tuple', direction=direction)
