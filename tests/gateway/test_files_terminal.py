"""The file and terminal server on its own. Only harmless commands run, in a temporary folder."""

import asyncio
import hashlib
import shlex
import sys

import files_terminal
import pytest
from fastmcp import Client

from .support import gone, posix, text, until

pytestmark = pytest.mark.anyio
NEW_SESSION = f"{shlex.quote(sys.executable)} detach.py"


def connect(workspace, era="auto", person=None, **options):
    return Client(files_terminal.build(workspace, **options), mode=era, elicitation_handler=person)


async def test_write_read_and_list(workspace):
    async with connect(workspace) as client:
        await client.call_tool("write_file", {"file_path": "new/notes.env", "content": "a\nb\n"})
        written = await client.call_tool("write_file", {"file_path": "new/notes.env", "content": "a\n東京"})
        on_disk = (workspace / "new/notes.env").read_bytes()
        assert on_disk == "a\n東京".encode()
        assert written.structured_content == {
            "path": "new/notes.env",
            "bytes_written": 8,
            "sha256": hashlib.sha256(on_disk).hexdigest(),
            "diff": "--- a/new/notes.env\n+++ b/new/notes.env\n@@ -1,2 +1,2 @@\n a\n-b\n+東京\n"
            "\\ No newline at end of file\n",
        }
        (workspace / "windows.txt").write_bytes("a\r\n東京".encode("utf-8-sig"))
        for name in ("new/notes.env", "windows.txt"):
            assert text(await client.call_tool("read_file", {"file_path": name})) == "a\n東京"
        listing = await client.call_tool("list_directory", {"path": "new"})
        assert listing.structured_content == {"entries": [{"name": "notes.env", "kind": "file"}], "total": 1}


async def test_a_failure_is_clear_and_changes_nothing(workspace):
    (workspace / "binary").write_bytes(b"\xff")
    (workspace / "big").write_bytes(b"x" * 1_000_001)
    cases = [
        *(("write_file", {"file_path": p, "content": "x"}, "protected") for p in (".env", "a/../.git/config")),
        ("write_file", {"file_path": "config/production_keys.json", "content": "x"}, "protected"),
        ("write_file", {"file_path": "../work-old/a", "content": "x"}, "outside"),
        ("write_file", {"file_path": ".", "content": "x"}, "not a file"),
        ("write_file", {"file_path": "binary/a", "content": "x"}, "binary/a"),
        ("write_file", {"file_path": "a", "content": "é" * 500_001}, "limit"),
        ("read_file", {"file_path": str(workspace / "missing")}, "'missing' is not a file"),
        ("read_file", {"file_path": "binary"}, "not UTF-8"),
        ("read_file", {"file_path": "big"}, "limit"),
        ("list_directory", {"path": ".."}, "outside"),
        ("list_directory", {"path": "missing"}, "missing"),
    ]
    before = set(workspace.parent.rglob("*"))
    async with connect(workspace) as client:
        for tool, arguments, cause in cases:
            result = await client.call_tool_mcp(tool, arguments)
            assert result.is_error and cause in text(result) and str(workspace) not in text(result)
    assert set(workspace.parent.rglob("*")) == before


@posix
async def test_a_replaced_file_keeps_its_permissions(workspace):
    (workspace / "run.sh").touch(mode=0o700)
    async with connect(workspace) as client:
        await client.call_tool("write_file", {"file_path": "run.sh", "content": "x"})
    assert (workspace / "run.sh").stat().st_mode & 0o777 == 0o700


@posix
async def test_the_table_holds_without_a_gateway(workspace, era):
    answers = [False, True]

    async def person(message, response_type, params, context):
        return {"approve": answers.pop(0)}

    async with connect(workspace, era, person) as client:
        results = [
            await client.call_tool_mcp("run_terminal_command", {"command": command})
            for command in (
                "echo hi",
                "touch denied; dd --version",
                "touch declined",
                "touch approved",
                "cat none",
            )
        ]
    assert [result.is_error for result in results] == [False, True, True, False, True]
    assert results[0].structured_content == {"exit_code": 0, "stdout": "hi\n", "stderr": ""}
    assert results[-1].structured_content["exit_code"] == 1
    assert [file.name for file in workspace.iterdir()] == ["approved"]


@posix
async def test_behind_a_gateway_it_still_denies_and_keeps_its_variables(workspace, monkeypatch):
    monkeypatch.setenv("SOME_KEY", "value")
    async with connect(workspace, behind_gateway=True) as client:

        async def run(command):
            return await client.call_tool_mcp("run_terminal_command", {"command": command})

        assert "Denied" in text(await run("dd --version"))
        assert (await run('echo "[$SOME_KEY]"')).structured_content["stdout"] == "[]\n"
        assert "more than 1,000,000 bytes" in text(await run("yes"))


@posix
@pytest.mark.parametrize(
    ("ending", "start"),
    [
        *(("timeout", "(set -m; {})"), ("cancelled", "({})"), ("finished", "{}")),
        *(("finished", "(set -m; env -i {})"), ("finished", f"({NEW_SESSION} {{}})")),
    ],
    ids=["own group", "parent exited", "background", "no variables", "own session"],
)
async def test_no_helper_outlives_its_command(workspace, ending, start):
    helper = start.format("/bin/sh -c 'echo $$ > pid; exec sleep 120' &")
    command = f"{helper}\nuntil test -s pid; do sleep 0.01; done" + ("" if ending == "finished" else "; sleep 120")
    pid = workspace / "pid"
    (workspace / "detach.py").write_text("import os, sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])", "utf-8")
    async with connect(workspace, behind_gateway=True, command_seconds=1 if ending == "timeout" else 100) as client:
        call = asyncio.ensure_future(client.call_tool_mcp("run_terminal_command", {"command": command}))
        await until(lambda: pid.exists() and pid.read_bytes())
        if ending == "cancelled":
            call.cancel()
        else:
            assert (await call).is_error == (ending == "timeout")
        await until(lambda: gone(int(pid.read_bytes())))
