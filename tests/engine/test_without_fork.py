"""The runner of Windows and macOS: an interpreter that is used again shows nothing of the run before."""

import sys
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from mcplings.checking.answer import Answer
from mcplings.processes import deadline
from mcplings.runner.launcher import SpawnLauncher
from mcplings.runner.reuse import may_reuse
from support import wait_for

CURIOUS = """\
import asyncio, atexit, logging, os, sqlite3, sys
asyncio.get_event_loop().close()
asyncio.run(asyncio.sleep(0))
print(os.getpid(), sys.argv[1:], sys.stdin.read(), os.environ.get("LEFT"), len(logging.root.handlers))
os.environ["LEFT"] = "behind"
logging.basicConfig(stream=sys.stdout)
atexit.register(print, "bye")
db = sqlite3.connect(os.path.join(os.environ["WORKSPACE_ROOT"], "db"), timeout=0)
db.execute("begin exclusive")
if "thread" in sys.argv:
    import threading
    threading.Thread(target=threading.Event().wait, daemon=True).start()
sys.exit(len(sys.argv))
"""


def test_an_interpreter_is_used_again_only_for_the_same_answer_and_only_if_clean(tmp_path):
    def run(answer, *args):
        finished = answer.run("", stdin="typed", args=args)
        pid, seen = finished.stdout.split(" ", 1)
        assert (seen, finished.status) == (f"{list(args)} typed None 0\nbye", 1 + len(args)), finished.stderr
        return int(pid)

    for name in "ab":
        (tmp_path / name).mkdir()
    with closing(SpawnLauncher()) as launcher:
        answer = Answer("a", CURIOUS, tmp_path / "a", launcher, {})
        first = run(answer)
        assert run(answer, "one", "two") == run(answer, "thread") == first
        second = run(answer)
        third = run(Answer("b", CURIOUS + "\n", tmp_path / "b", launcher, {}))
        assert len({first, second, third}) == 3
    wait_for(lambda: not any(map(psutil.pid_exists, (first, second, third))))


@pytest.mark.parametrize(
    ("source", "reusable"),
    [
        ("import os, httpx\nos.environ['A'] = 'b'\nclient = httpx.Client()\nclient.timeout = 1", True),
        ("import httpx as h\nh.Client.get = None", False),
        ("from fastmcp import settings\nsettings.mask_error_details = True", False),
        ("import time\nsetattr(time, 'sleep', print)", False),
        ("import matplotlib.pyplot", False),
        ("import openai\nopenai.chat.completions.create()", False),
        ("def oops(:", False),
    ],
)
def test_a_program_that_may_change_a_library_gets_a_new_interpreter(tmp_path, source, reusable):
    assert may_reuse(tmp_path / "answer.py", source) == reusable


def outcome(monkeypatch, share, free, seconds=40):
    """What becomes of a program that gets this share of a processor, in Windows's ticks, with `free` ones idle."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(deadline, "THREAD_STATES", False)
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(psutil, "cpu_times", lambda: SimpleNamespace(idle=free * clock.now))
    monkeypatch.setattr(deadline.Deadline, "_sample", lambda _: ({1: int(share * clock.now * 64) / 64}, False))
    waiting = deadline.Deadline(1)
    while clock.now < seconds:
        clock.now += 0.11
        if overrun := waiting.overrun():
            return overrun, round(clock.now)
    return None


@pytest.mark.parametrize(
    ("share", "free", "expected"),
    [(0.05, 0, None), (0.15, 0, None), (0, 0, ("idle", 13)), (0.03, 1, ("idle", 12)), (1, 1, ("busy", 10))],
)
def test_a_starved_program_is_not_idle_where_threads_have_no_states(monkeypatch, share, free, expected):
    assert outcome(monkeypatch, share, free) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="the same code elsewhere, at the cost of a cold start")
def test_slow_imports_are_not_held_against_an_answer(tmp_path):
    from mcplings.runner.launcher import ForkLauncher

    slow = {f"slow{number}.py": "import time; time.sleep(0.2)" for number in range(12)}
    source = "".join(f"import {name[:-3]}\n" for name in slow)
    with closing(ForkLauncher()) as launcher:
        assert Answer("a", source, tmp_path, launcher, {}).run("", idle_seconds=1.2, files=slow).status == 0
