"""Saving a pin, and what counts as a change."""

from pathlib import Path

import pytest
from mcplings.base.errors import UsageError
from mcplings.cli import mcplings as cli
from mcplings.review.pins import Pin
from support import mcplings

PIN = Path("tools.pin.json")


@pytest.mark.parametrize(
    ("lines", "changes", "called"),
    [
        ("TOOLS = [dict(reversed(TOOL.items())) | {'_meta': {'build': 2}, 'title': None}]", [], ["get_lows"]),
        ("TOOL['description'] += ' Be brief.'", ["get_lows has changed its description."], []),
        ("DAYS['description'] += '?'", ["get_lows has changed its inputSchema."], []),
        ("TOOL['annotations']['openWorldHint'] = True", ["get_lows has changed its annotations."], []),
        ("TOOL['name'] = 'get_highs'", ["get_highs is new.", "get_lows has gone."], []),
        ("GREETING['instructions'] = 'Be brief.'", ["The server's instructions have changed."], ["get_lows"]),
    ],
)
def test_a_change_is_found_and_that_tool_is_left_alone(write, look, lines, changes, called):
    look(write(), save_pin=PIN)
    review = look(write(lines), pin=Pin.load(PIN))
    assert [(found.rule, found.message) for found in review.findings] == [("changed-since-pin", one) for one in changes]
    assert (review.called, review.passed) == (called, not changes)


def test_a_list_that_fails_leaves_the_pin_as_it_was(write, look):
    look(write(), save_pin=PIN)
    before = PIN.read_bytes()
    review = look(write("listing = lambda cursor: None"), pin=Pin.load(PIN), save_pin=PIN)
    assert [finding.rule for finding in review.findings] == ["malformed-reply"] and PIN.read_bytes() == before


def test_a_pin_as_an_editor_saves_it_is_the_same_pin(write, look):
    look(write(), save_pin=PIN)
    saved = Pin.load(PIN)
    PIN.write_text(PIN.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Pin.load(PIN) == saved


@pytest.mark.parametrize(
    ("option", "file", "complaint"),
    [
        ("--pin", "none.json", "no pin at"),
        ("--pin", "server.py", "not a pin"),
        ("--save-pin", "server.py", "not a pin"),
    ],
)
def test_another_file_is_refused_and_kept(write, option, file, complaint):
    before = write().read_bytes()
    with pytest.raises(UsageError, match=complaint):
        cli(["review", "server.py", option, file], standalone_mode=False)
    assert Path("server.py").read_bytes() == before


@pytest.mark.sweep
def test_the_command_saves_compares_and_saves_again(write):
    write()
    assert mcplings("review", "server.py", "--save-pin", PIN).returncode == 0
    write("TOOL['title'] = 'Lows'")
    assert mcplings("review", "server.py", "--pin", PIN, "--save-pin", PIN).returncode == 1
    assert mcplings("review", "server.py", "--pin", PIN).returncode == 0
