"""Read, change, write: whatever was altered on the way out never takes the place of the original."""

import re
import shlex
import tomllib
from contextlib import asynccontextmanager

import fastmcp
import files_terminal
import pytest
from gateway.policy import DEFAULT_POLICY
from mcp.server import Server

from .support import Person, gateway, posix, refused_by, text

pytestmark = pytest.mark.anyio
TOOLS = tomllib.loads(DEFAULT_POLICY.read_text(encoding="utf-8"))["tools"]
CONFIG = b"name = shop\napi_key = sk-dummy0000dummy0000dummy0000\n"
LONG = "".join(f"line{number} of many\n" for number in range(3000)).encode()
ONE_LINE = b",".join(b"%d" % number for number in range(10_000))


@asynccontextmanager
async def files(workspace, person=None):
    """The default policy's file tools, before the real file server."""

    async def list_tools(ctx, params):
        return await server.list_tools_mcp()

    async def call_tool(ctx, params):
        return await server.call_tool_mcp(params.name, params.arguments)

    async with (
        fastmcp.Client(files_terminal.build(workspace, behind_gateway=True)) as server,
        gateway(
            workspace,
            Server("files", on_list_tools=list_tools, on_call_tool=call_tool),
            person=person or Person(),
            backends={"files": {"command": ["in-memory"]}},
            tools={name: rule for name, rule in TOOLS.items() if rule["backend"] == "files"},
            folders={"workspace": {"root": str(workspace)}},
        ) as client,
    ):
        yield client


async def read(client, **lines):
    return text(await client.call_tool("read_file", {"file_path": "a", **lines}))


async def write(client, content, name="a"):
    return await client.call_tool("write_file", {"file_path": name, "content": content})


async def edit(client, old, new):
    return await client.call_tool("edit_file", {"file_path": "a", "old_text": old, "new_text": new})


async def run(client, command):
    return await client.call_tool("run_terminal_command", {"command": command})


@posix
@pytest.mark.parametrize("original", [CONFIG, LONG, ONE_LINE], ids=["redacted", "cut", "one long line"])
async def test_altered_text_is_not_saved_by_any_route_even_after_a_restart(workspace, original):
    (file := workspace / "a").write_bytes(original)
    async with files(workspace) as client:
        shown = await read(client)
    marked = next(line for line in shown.splitlines() if "[" in line)
    async with files(workspace, person := Person()) as client:
        attempts = [
            await write(client, shown + "debug = on\n"),
            await write(client, shown.replace(f"{marked}\n", "")),
            await write(client, shown.partition("[")[0]),
            await write(client, shown, name="a.new"),
            await edit(client, shown[:11], marked),
            await run(client, f"echo {shlex.quote(marked)} > a"),
            await run(client, f"cat > b <<'E'\n{marked}\nE\nmv b a"),
        ]
    assert [refused_by(attempt) for attempt in attempts] == ["write_back"] * len(attempts)
    assert (list(workspace.iterdir()), file.read_bytes(), person.questions) == ([file], original, [])


@posix
async def test_the_file_alone_is_enough_to_tell(workspace):
    """No mark has passed through this gateway."""
    (workspace / "a").write_bytes(CONFIG)
    async with files(workspace) as client:
        assert refused_by(await write(client, "key: [REDACTED]")) == "write_back"
        for command in ("sed -i 's/name.*/\\[REDACTED\\]/' a", "echo 'name = shop' > a", "echo name = shop | tee a"):
            assert refused_by(await run(client, command)) == "write_back"
        assert (await run(client, "grep -cF '[REDACTED]' a")).structured_content["stdout"] == "0\n"
        assert not (await run(client, "echo 'name = shop' >> a")).is_error
    assert (workspace / "a").read_bytes() == CONFIG + b"name = shop\n"


@posix
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
async def test_letters_that_the_terminal_could_not_decode_are_not_lost(workspace, encoding):
    (workspace / "a").write_bytes(original := "café\n".encode(encoding))
    async with files(workspace) as client:
        shown = (await run(client, "cat a")).structured_content["stdout"]
        assert refused_by(await write(client, shown + "tea\n")) == "write_back"
    assert (workspace / "a").read_bytes() == original


@pytest.mark.parametrize(
    "original",
    [
        *("a\r\nb\r\n", "\ufeffa\r\nb\r\n", "\ufeffa\nb\n", "a\rb\r", "x\r\na\nb\nx\ny\r\n"),
        *("a\x1b[31m red\x1b[0m\x0c\x00\u2028\n", '{"a":  "b\\n",  "Authorization": 1}\n'),
        "a: MAX_TOKEN=4096\nClient(api_key=config.key_v2)\n",
        "a [REDACTED] [... 5 characters truncated ...] \ufffd\n",
    ],
)
async def test_what_the_model_did_not_change_stays_byte_for_byte(workspace, original):
    (file := workspace / "a").write_bytes(original.encode())
    end = "\r\n" if original.endswith("b\r\n") else "\r" if original.endswith("\r") else "\n"
    async with files(workspace) as client:
        assert not (await write(client, await read(client) + "new\n")).is_error
        assert file.read_bytes().decode() == f"{original}new{end}"
        assert not (await edit(client, "new\n", "one\ntwo\n")).is_error
        assert file.read_bytes().decode() == f"{original}one{end}two{end}"


async def test_part_of_a_file_can_be_read_and_changed(workspace):
    (file := workspace / "a").write_bytes(CONFIG + LONG)
    async with files(workspace) as client:
        assert await read(client, start_line=1503, end_line=1504) == "line1500 of many\nline1501 of many\n"
        edits = [await edit(client, "line1500 ", "middle "), await edit(client, "shop", "café")]
        assert not any(result.is_error or "dummy" in result.model_dump_json() for result in edits)
        assert "3,000 times" in text(await edit(client, "of many", "x"))
        assert "not in the file" in text(await edit(client, "absent", "x"))
        assert "3,002 lines" in await read(client, start_line=4000)
    assert file.read_bytes() == (CONFIG + LONG).replace(b"line1500 ", b"middle ").replace(b"shop", "café".encode())


async def test_no_range_of_lines_shows_a_private_key(workspace):
    body = [f"{letter}SECRET" * 9 + "0" for letter in "ABCD"]
    lines = ["a", "-----BEGIN PRIVATE KEY-----", *body, "SECRET==", "-----END PRIVATE KEY-----", "b"]
    (workspace / "a").write_text("\n".join(lines), encoding="utf-8")
    async with files(workspace) as client:
        for start in range(1, 10):
            for end in {start, min(start + 2, 9), 9}:
                assert "SECRET" not in await read(client, start_line=start, end_line=end)
        assert "SECRET" not in (await edit(client, "\nb", "\nc")).model_dump_json()


@pytest.mark.parametrize(
    ("original", "new", "warning"),
    [
        (CONFIG, "Closed.\n", "removes a secret from a"),
        (CONFIG, "name = shop\napi_key = sk-other1111other1111other1111\n", "removes a secret from a"),
        (LONG, "Closed.\n", "too long"),
        (LONG, LONG.decode().replace("line1500", "middle"), r"\(the policy asks before every use\)"),
        (b"", "Names are shown as [REDACTED].", "may stand for"),
    ],
    ids=["new text", "new key", "new text for a long file", "a long file that was read whole", "a mark of one's own"],
)
async def test_a_deliberate_replacement_runs_once_the_person_is_told(workspace, original, new, warning):
    (workspace / "a").write_bytes(original)
    async with files(workspace, person := Person()) as client:
        assert not (await write(client, new)).is_error
    assert (workspace / "a").read_bytes() == new.encode() and re.search(warning, person.questions[0])


async def test_a_secret_added_while_the_person_decides_is_kept(workspace):
    (file := workspace / "a").write_bytes(b"name = shop\n")
    async with files(workspace, Person(meanwhile=lambda: file.write_bytes(CONFIG))) as client:
        assert refused_by(await write(client, "name = shop\ndebug = on\n")) == "write_back"
    assert file.read_bytes() == CONFIG
