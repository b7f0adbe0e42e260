"""resources: the checks that students get."""

import pytest
from contents import listed, read
from mcplings.checking import check, common

TYPES = {"station://notes": "text/markdown", "station://cities": "application/json", "station://map": "image/png"}
PNG = b"\x89PNG\r\n\x1a\n"


@pytest.fixture(autouse=True)
def _furnished(answer):
    """Every file is there before the server starts, so that only its own check finds one missing."""
    for name, data in {"notes.md": b"# Notes\n", "cities.txt": b"Oslo\n", "map.png": PNG}.items():
        (answer.workspace / name).write_bytes(data)


def find(server, uri):
    return listed(server, "resources/list", "resources", "uri", uri, f'put @mcp.resource("{uri}") above a function')


test_starts = common.starts


@check(gate=True, weight=0, visible=True)
def test_listed(server):
    """The three resources are listed."""
    for uri in TYPES:
        find(server, uri)


@check(gate=True, weight=0, visible=True)
def test_first_read(server):
    """The notes can be read."""
    got = read(server, "station://notes").given('notes.md held "# Notes"')
    got.expect_result()
    got.expect(got.holds("# Notes"), "the text of notes.md", 'return (ROOT / "notes.md").read_text(encoding="utf-8")')
