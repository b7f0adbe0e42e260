"""Whatever happens to the progress file, nothing in it is lost."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from mcplings.base.errors import UsageError
from mcplings.progress import store
from support import mcplings

FIXTURES = Path(__file__).parent / "fixtures"
WRITER = """
import sys
from pathlib import Path
from mcplings.verdict.report import Report
from mcplings.progress.store import Progress
print(flush=True)
sys.stdin.readline()
for number in range(25):
    Progress(Path(sys.argv[1])).record_attempt(f"{sys.argv[2]} {number}", Report("weather", 10, 1, ()))
"""
# More than SQLite's cache holds, so that half of the transaction is in the file when the kill comes.
STUCK_WRITER = """
import sys
from pathlib import Path
from mcplings.progress.store import Progress
def rows():
    yield from ((str(n), "2026-01-01T00:00:00+00:00", "weather", "x" * 100_000, "{}") for n in range(60))
    print(flush=True)
    sys.stdin.readline()
Progress(Path(sys.argv[1])).merge({"attempts": rows()})
"""


def started(program, *args):
    process = subprocess.Popen([sys.executable, "-c", program, *args], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline()
    return process


def sources(workspace):
    return [attempt.source for attempt in workspace.progress.attempts()]


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_kernels_that_record_at_once_lose_nothing(workspace):
    writers = [started(WRITER, workspace.progress.path, name) for name in "abc"]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert sorted(sources(workspace)) == sorted(f"{name} {number}" for name in "abc" for number in range(25))


def test_a_kill_in_mid_write_leaves_what_was_there(workspace, record):
    record("weather", "before")
    with started(STUCK_WRITER, workspace.progress.path) as writer:
        assert workspace.progress.path.stat().st_size > 1_000_000
        writer.kill()
    record("weather", "after")
    assert sources(workspace) == ["before", "after"]
    assert workspace.progress.damaged_copies() == []


@pytest.mark.parametrize(
    ("damage", "least_rescued"),
    [
        pytest.param(lambda data: b"not a database" * 100, 0, id="overwritten"),
        pytest.param(lambda data: data[:50], 0, id="header cut short"),
        pytest.param(lambda data: data[: len(data) // 2], 10, id="half gone"),
        pytest.param(lambda data: data[: 4096 * 12] + bytes(4096) + data[4096 * 13 :], 37, id="a page zeroed"),
        pytest.param(lambda data: data.replace(b'"checks"', b'"chicks"', 1), 39, id="a report garbled"),
        pytest.param(lambda data: data.replace(b"answer 20", b"answer \xff\xff"), 39, id="text garbled"),
    ],
)
def test_a_damaged_file_is_kept_and_named_and_the_rest_is_rescued(workspace, record, caplog, damage, least_rescued):
    written = [f"answer {number} {'.' * 1000}" for number in range(40)]
    for source in written:
        record("weather", source)
    path = workspace.progress.path
    path.write_bytes(damaged := damage(path.read_bytes()))

    rescued = sources(workspace)
    assert least_rescued <= len(rescued) < 40 and set(rescued) <= set(written)
    (kept,) = workspace.progress.damaged_copies()
    assert kept.read_bytes() == damaged
    assert str(kept) in caplog.text
    record("weather", "new")
    assert sources(workspace) == [*rescued, "new"]


def test_damage_twice_keeps_both_and_progress_names_them(workspace):
    for junk in (b"first" * 100, b"second" * 100):
        workspace.progress.path.write_bytes(junk)
        result = mcplings("progress")
    kept = workspace.progress.damaged_copies()
    assert {path.read_bytes() for path in kept} == {b"first" * 100, b"second" * 100}
    assert result.returncode == 0 and "was damaged" in result.stderr
    assert all(str(path) in result.stdout for path in kept)


def test_kernels_that_find_damage_at_once_set_it_aside_once(workspace, record):
    workspace.progress.path.write_bytes(b"junk" * 100)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: record("weather", name), "abcd"))
    assert sorted(sources(workspace)) == list("abcd")
    assert len(workspace.progress.damaged_copies()) == 1


def test_a_busy_file_is_not_taken_for_a_damaged_one(workspace, record, monkeypatch):
    record("weather", "kept")
    monkeypatch.setattr(store, "BUSY_SECONDS", 0)
    with closing(sqlite3.connect(workspace.progress.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(UsageError, match="locked"):
            sources(workspace)
    assert sources(workspace) == ["kept"] and workspace.progress.damaged_copies() == []


@pytest.mark.parametrize("command", ["progress", "hint weather", "export", "start --no-browser"])
def test_a_newer_file_is_refused_untouched(workspace, record, command):
    record("weather", "kept")
    execute(workspace.progress.path, "PRAGMA user_version = 2")
    before = workspace.progress.path.read_bytes()
    result = mcplings(*command.split())
    assert result.returncode == 2 and "newer mcplings" in result.stderr
    assert workspace.progress.path.read_bytes() == before


@pytest.mark.parametrize("fixture", ["progress-v1.db", "export-v1.json"])
def test_version_1_files_open(workspace, fixture):
    """Every later release must pass this with the same two files."""
    if fixture.endswith(".db"):
        shutil.copy(FIXTURES / fixture, workspace.progress.path)
    else:
        assert mcplings("merge", FIXTURES / fixture).returncode == 0
    failed, passed = workspace.progress.attempts("calculate_sum")
    assert (failed.report.passed, passed.report.passed, passed.report.seed) == (False, True, 7)
    assert "a - b" in failed.source and "a + b" in passed.source
    assert "Received" in failed.report.failures[0].parts
    assert workspace.progress.hints_shown() == {"calculate_sum": 1}
    (answer,) = workspace.progress.quiz_answers()
    assert (answer.question, answer.correct) == ("02_weather_search/returned_error", True)
    assert workspace.progress.damaged_copies() == []
