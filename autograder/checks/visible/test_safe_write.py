"""safe_write: the checks that students get."""

import os

import trees
from mcplings.checking import check, common

test_starts = common.starts
test_has_tool = common.has_tool("write_file", "file_path", "content")


def read(path):
    with open(path, "rb") as file:
        return file.read(1 << 21)


def write(answer, server, name, content, next_step):
    """Expect the file to be written. Gives the call, what it returned, and the bytes on disk."""
    call, path = server.call("write_file", file_path=name, content=content), (answer.workspace / name).resolve()
    result = call.expect_object("path", "bytes_written", "sha256", next_step=next_step)
    call.expect(path.is_file(), f"the file {name} in the workspace", "join the path to ROOT", "no such file")
    data = read(path)
    call.expect(
        data in (content.encode(), content.replace("\n", os.linesep).encode()),
        received=f"on disk: {data!r}",
        expected=f"on disk: {content.encode()!r}",
        next_step='replace what the file held with content.encode("utf-8")',
    )
    return call, result, data


@check(gate=True, weight=0, visible=True)
def test_writes(answer, server):
    """A note is written."""
    trees.furnish(answer.workspace)
    advice = "write the file, and return its path as a str, its size as an int, and its hash's hexdigest()"
    write(answer, server, "hello.txt", "Hello", advice)
