"""Time a call through the gateway against the same call through FastMCP's bare proxy.

    python benchmarks/gateway.py [--calls N]

Each proxy is a process in front of its own copy of one backend, all over stdio. The proxies take turns
call by call, in shuffled order, so that a busy machine slows them alike. Exits 1 if a call with no key and
no approval is above TARGET. The others wait for the disk, so their time is mostly the disk's.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
import uuid
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import click
import mcp_types as T
from mcp import Client, StdioServerParameters

TARGET = 1.15
GATEWAY = Path(__file__).resolve().parent.parent / "servers" / "gateway"
QUIET = {"FASTMCP_LOG_LEVEL": "ERROR", "FASTMCP_CHECK_FOR_UPDATES": "off"}
EVERY_GUARDRAIL = {
    *("visibility", "validation", "paths", "domains", "commands"),
    *("timeout", "evidence", "normalize"),
}
BACKEND = """
import mcp_types as T
from fastmcp import Context, FastMCP

mcp = FastMCP("backend")
FORM = {"type": "object", "properties": {"approve": {"type": "boolean"}}}

@mcp.tool
async def ask_then_work(
    path: str, url: str, command: str, lines: int, ctx: Context
) -> dict | T.InputRequiredResult:
    if not ctx.input_responses:
        ask = T.ElicitRequest(params=T.ElicitRequestFormParams(message=command, requested_schema=FORM))
        return T.InputRequiredResult(input_requests={"approval": ask})
    return await work(path, url, command, lines)

@mcp.tool
async def work(path: str, url: str, command: str, lines: int) -> dict:
    log = "copied a file to the archive as planned\\n" * lines
    return {"exit_code": 0, "log": log + "API_KEY=abc123def456"}

mcp.run(show_banner=False, log_level="ERROR")
"""
# The usual form, which opens a session with the backend for each call.
BARE = """
from pathlib import Path
from fastmcp.server import create_proxy

create_proxy(Path("backend.py")).run(show_banner=False, log_level="ERROR")
"""
# The fastest form: one session, kept open.
BARE_KEPT_OPEN = """
import asyncio
from pathlib import Path
from fastmcp import Client
from fastmcp.server import create_proxy

async def main():
    async with Client(Path("backend.py")) as backend:
        await create_proxy(backend).run_async(show_banner=False, log_level="ERROR")

asyncio.run(main())
"""
POLICY = """
backends.b.command = ["${PYTHON}", "backend.py"]
folders.f.root = "."
sites.s.hosts = ["docs.example.test"]

[tools.work]
backend = "b"
paths = { path = "f" }
urls = { url = "s" }
commands = { command = "f" }
evidence = { files = ["path"], fields = ["exit_code"] }
"""
# The backend never runs the command or fetches the URL. They are there to be checked.
CASES = {
    "short result": {"command": "ls -l notes.txt", "lines": 1},
    "4 kB result": {"command": "ls -l notes.txt", "lines": 100},
    "40 kB result": {"command": "ls -l notes.txt", "lines": 1000},
    "short result, with a key": {"command": "ls -l notes.txt", "lines": 1},
    "short result, approved": {"command": "touch notes.txt", "lines": 1},
}


async def approve(context: Any, params: Any) -> T.ElicitResult:
    return T.ElicitResult(action="accept", content={"approve": True})


async def timed_call(name: str, client: Client, case: dict[str, Any], keyed: bool) -> float:
    arguments = {"path": "notes.txt", "url": "https://docs.example.test/a", **case}
    asks = case["command"].startswith("touch")
    # An approval is a second round trip whoever asks for it. Behind a bare proxy, the backend has to.
    tool = "ask_then_work" if asks and name != "gateway" else "work"
    if name == "gateway" and keyed:
        arguments["idempotency_key"] = uuid.uuid4().hex
    start = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    elapsed = time.perf_counter() - start
    assert not result.is_error, result
    if name == "gateway":
        expected = EVERY_GUARDRAIL | ({"confirmation"} if asks else set()) | ({"idempotency"} if keyed else set())
        assert {d["guardrail"] for d in (result.meta or {})["gateway/decisions"]} == expected
        assert "abc123def456" not in result.model_dump_json()
    return elapsed * 1000


async def measure(folder: Path, calls: int) -> float:
    files = {"backend.py": BACKEND, "bare.py": BARE, "open.py": BARE_KEPT_OPEN, "policy.toml": POLICY}
    for name, text in (files | {"notes.txt": "notes\n"}).items():
        (folder / name).write_text(text, encoding="utf-8")
    programs = {
        "gateway": [str(GATEWAY), "--policy", "policy.toml", "--state", "state.sqlite3"],
        "bare": ["bare.py"],
        "kept open": ["open.py"],
    }
    order, worst = random.Random(0), 0.0
    async with AsyncExitStack() as stack:
        clients = {}
        for name, args in programs.items():
            program = StdioServerParameters(command=sys.executable, args=args, cwd=folder, env=QUIET)
            client = Client(program, elicitation_callback=approve, validate_tool_results=False)
            clients[name] = await stack.enter_async_context(client)
        print(f"Median of {calls} calls, in ms (gateway / that proxy)")
        for title, case in CASES.items():
            times: dict[str, list[float]] = {name: [] for name in clients}
            for _ in range(20 + calls):
                for name in order.sample(list(clients), len(clients)):
                    times[name].append(await timed_call(name, clients[name], case, keyed="key" in title))
            ours, bare, kept = (statistics.median(times[name][20:]) for name in programs)
            print(
                f"{title:24} gateway {ours:5.2f}   create_proxy {bare:5.2f} ({ours / bare:.2f})"
                f"   with a session kept open {kept:5.2f} ({ours / kept:.2f})"
            )
            if title.endswith("result"):
                worst = max(worst, ours / bare)
    return worst


@click.command()
@click.option("--calls", default=300, help="Timed calls for each proxy and case.")
def main(calls: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        worst = asyncio.run(measure(Path(folder), calls))
    print(f"Worst ratio to create_proxy, with no key or approval: {worst:.2f} (target: at most {TARGET})")
    sys.exit(worst > TARGET)


if __name__ == "__main__":
    main()
