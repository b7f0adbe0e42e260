"""roots: the checks that students get."""

import pytest
from mcplings.checking import check, coined, common, show, tagged

TOOL = "read_file"
LIST = "roots/list"
ROUNDS = "return T.InputRequiredResult(input_requests={…}) in round one, and read ctx.input_responses in round two"


def uri_of(root):
    """A path need not escape a plus sign."""
    return root.as_uri().replace("%2B", "+")


class Host:
    def __init__(self):
        self.roots = []
        self.handlers = {LIST: lambda _: {"roots": [self.entry(*each) for each in enumerate(self.roots)]}}

    def entry(self, place, root):
        """Every second one ends in a slash. Those and the third have the same name, which is only for show."""
        return {"uri": uri_of(root) + "/" * (place % 2)} | ({"name": "Project"} if place else {})

    def open(self, server, *roots):
        self.roots = roots
        if server.session.mode == "legacy":
            server.session.notify("notifications/roots/list_changed")
            server.tools()  # Its reply shows that the notification has been read.

    def read(self, server, path):
        roots = ", ".join(map(uri_of, self.roots)) or "an empty list"
        return server.call(TOOL, path=str(path)).given(f"the {server.session.mode} host's roots were {roots}")


@pytest.fixture(scope="module")
def host():
    return Host()


@pytest.fixture
def server(answer, host):
    return answer.shared(handlers=host.handlers)


@pytest.fixture
def plant(answer, rng):
    """Makes a file. One that lies in the workspace is named by its absolute path."""
    home = answer.new_folder()

    def plant(name, text=None):
        file = home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes((text or f"{coined(rng)} at 20°C").encode())
        return file

    return plant


def expect_text(call, file, next_step):
    call.expect(call.result.get("resultType") != "input_required", "a finished call", next_step, "another question")
    text = file.read_text(encoding="utf-8")
    call.expect(call.expect_success(next_step) == text, f"the file's text, {show(text)}", next_step)


test_starts = common.starts
test_has_tool = common.has_tool(TOOL, "path")


@check(gate=True, weight=0, visible=True)
def test_reads(server, host, plant):
    """A file under a modern host's root is read."""
    file = plant("trip/packing.txt", "An umbrella")
    host.open(server, file.parent)
    expect_text(
        host.read(server, file),
        file,
        tagged("uri_as_a_path", f"{ROUNDS}; a root's URI becomes a path with url2pathname"),
    )
