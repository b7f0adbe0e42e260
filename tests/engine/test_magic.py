"""`%%exercise` in a real kernel."""

import tempfile
from pathlib import Path

import psutil
import pytest
from jupyter_client.manager import KernelManager
from mcplings.authoring.outputs import kernel_config
from support import PATIENT, wait_for


@pytest.fixture
def kernel(workspace):
    with tempfile.TemporaryDirectory() as sockets:
        manager = KernelManager(config=kernel_config(Path(sockets)))
        manager.start_kernel(cwd=str(workspace.root))
        client = manager.client()
        client.start_channels()
        client.wait_for_ready(PATIENT)
        yield manager, client
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run(client, code, on_start=None):
    """All that the cell shows, with HTML where there is some."""
    shown = []

    def keep(message):
        content = message["content"]
        data = content.get("data", {})
        shown.extend([data.get("text/html") or data.get("text/plain", ""), *content.get("traceback", [])])
        if message["msg_type"] == "execute_input" and on_start:
            on_start()

    client.execute_interactive(code, timeout=PATIENT, output_hook=keep, stop_on_error=False)
    return "".join(shown)


def test_a_kernel_outlives_bad_cells_and_loses_no_work(kernel, workspace, course, tmp_path):
    manager, client = kernel
    solution = course.exercise("calculate_sum").solution
    run(client, "%load_ext mcplings\nkept = 42")

    assert run(client, "%%exercise calculate_sun\npass").endswith("Did you mean 'calculate_sum'?")

    shown = run(client, "%%exercise calculate_sum\n\nraise ValueError('<img src=x onerror=alert(1)>')")
    assert "&lt;img src=x" in shown and "<img" not in shown
    assert "Line 3" in shown, "lines count as the cell shows them"

    note = tmp_path / "pid"
    sleeper = f"import os, pathlib, time\npathlib.Path({str(note)!r}).write_text(str(os.getpid()))\ntime.sleep(600)\n"

    def interrupt():
        wait_for(lambda: note.exists() and note.read_text())
        manager.interrupt_kernel()

    assert "Interrupted, so nothing was graded" in run(client, f"%%exercise calculate_sum\n{sleeper}", interrupt)
    assert workspace.answer_path("calculate_sum").read_text(encoding="utf-8") == sleeper
    wait_for(lambda: not psutil.pid_exists(int(note.read_text())))

    assert "calculate_sum: passed" in run(client, f"%%exercise calculate_sum\n{solution}")
    assert [path.read_text(encoding="utf-8") for path in workspace.root.glob("answers/earlier/*")] == [sleeper]
    assert [attempt.report.passed for attempt in workspace.progress.attempts("calculate_sum")] == [False, True]
    assert run(client, "kept") == "42"

    helpers = psutil.Process(manager.provisioner.pid).children(recursive=True)
    psutil.Process(manager.provisioner.pid).kill()
    assert helpers
    wait_for(lambda: not any(map(running, helpers)))


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
