"""What lessons 10 to 12 teach holds outside their checks: before a real server, and in the finished gateway."""

import hashlib
import os
import subprocess
import sys

import nbformat
import pytest
from fastmcp import Client, FastMCP
from mcplings.checking import Backend
from mcplings.course.catalog import KIT

FINISHED_POLICY = f"""
import os, sys
sys.path.insert(0, {str(KIT / "servers")!r})
from fastmcp import FastMCP
from gateway.guardrails import commands, paths

mcp = FastMCP("commands")

@mcp.tool
def classify_command(command: str) -> dict:
    return commands.classify(command, commands.Table(), paths.Folder(root=os.environ["WORKSPACE_ROOT"]))._asdict()

mcp.run()
"""


def test_the_finished_gateway_keeps_the_exercises_command_table(grader, course):
    report = grader.grade(course.exercise("command_policy"), FINISHED_POLICY, 4711)
    assert report.passed, report.failures


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_reference_gateway_stands_before_a_real_server(course, tmp_path, monkeypatch, mode):
    backend, asked = FastMCP("files"), []

    @backend.tool
    def write_file(file_path: str, content: str) -> int:
        with open(file_path, "a", encoding="utf-8") as file:
            return file.write(content)

    async def approve(message, response_type, params, context):
        asked.append(message)
        return dict.fromkeys(params.requested_schema["properties"], True)

    settings = {"WORKSPACE_ROOT": tmp_path, "GATEWAY_STATE": ":memory:", "GATEWAY_ROLE": "assistant"}
    for name, value in (settings | {"ALLOWED_HOSTS": "", "UPSTREAM_TIMEOUT": 120}).items():
        monkeypatch.setenv(name, str(value))
    program = {"backend": backend}
    exec(course.exercise("gateway").solution.replace('os.environ["BACKEND_URL"]', "backend"), program)

    call = "write_file", {"file_path": "a.txt", "content": "28°C"}
    async with Client(program["gateway"], mode=mode, elicitation_handler=approve) as client:
        results = [await client.call_tool(*call, meta={"gateway/idempotency_key": "k"}) for _ in range(2)]
    program["db"].close()
    evidence = {"sha256": hashlib.sha256("28°C".encode()).hexdigest(), "bytes": 5}
    assert [(result.data, result.meta["gateway/evidence"]) for result in results] == [(4, evidence)] * 2
    assert ((tmp_path / "a.txt").read_text(encoding="utf-8"), len(asked)) == ("28°C", 1)


def test_a_yes_in_the_approval_lesson_reaches_the_backend(course):
    """test_notebooks.py holds the stored output to a fresh run."""
    path = course.exercise("confirmation").lesson.lesson_notebook
    notebook = nbformat.read(KIT / path, as_version=4)
    replay = next(number for number, cell in enumerate(notebook.cells) if "allow_input_required" in cell.source)
    assert notebook.cells[replay].outputs[-1].data["text/plain"] == "['Lima', 'Lima']"


def test_approving_while_the_backend_is_down_keeps_the_pins(course, tmp_path):
    (program := tmp_path / "pin_tools.py").write_text(course.exercise("pin_tools").solution, encoding="utf-8")
    (pins := tmp_path / "pins.json").write_text('{"stock": "approved"}')
    with Backend("shop") as backend, backend.failing(503):
        env = os.environ | {"PINS_FILE": str(pins), "BACKEND_URL": backend.url}
        done = subprocess.run([sys.executable, program, "--approve"], env=env, capture_output=True)
        assert backend.requests
    assert (done.returncode, pins.read_text()) == (1, '{"stock": "approved"}')


def test_a_known_secret_inside_a_key_leaves_nothing_of_the_key(course, monkeypatch):
    monkeypatch.setenv("BACKEND_URL", "http://127.0.0.1/never-asked")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    exec(course.exercise("normalize_output").solution, program := {"__name__": "answer"})
    assert program["clean"]("key=sk-Ab3dEf6hIjnone9lMn2pQr5tUv") == "key=[REDACTED]"
