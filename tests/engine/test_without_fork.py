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


@pytest.mark.sweep
def test_a_library_that_a_spare_lacks_is_not_held_against_an_answer_and_the_next_spares_have_it(tmp_path, monkeypatch):
    (libraries := tmp_path / "libraries").mkdir()
    (libraries / "bs4.py").write_text("import sys, time\ntime.sleep(2)\nAHEAD = 'bs4' in sys.argv\n")
    monkeypatch.setenv("PYTHONPATH", str(libraries))
    with closing(SpawnLauncher()) as launcher:
        launcher.prepare()
        answer = Answer("a", "import bs4\nprint(bs4.AHEAD)", tmp_path, launcher, {})
        assert answer.run("", idle_seconds=1).stdout == "False"
        launcher.prepare()
        assert answer.run("", idle_seconds=1).stdout == "True"


LATE_NOTE = """\
import _thread, os, sys, time
def write_late(wire, done, os=os, time=time):
    time.sleep(0.5)
    try:
        os.write(wire, b"late\\n")
    finally:
        os.mkdir(done)
if sys.argv[1:]:
    wire = next(number for number in range(3, 9) if os.path.sameopenfile(number, 1))
    _thread.start_new_thread(write_late, (wire, sys.argv[1]))
print(os.getpid())
"""


@pytest.mark.sweep
def test_a_note_that_is_written_after_its_run_has_ended_harms_no_later_run(tmp_path):
    """The thread that samples the answer's line can lose the processor between choosing a descriptor and writing."""
    with closing(SpawnLauncher()) as launcher:
        answer = Answer("a", LATE_NOTE, tmp_path, launcher, {})
        first = answer.run("", args=[str(tmp_path / "done")])
        wait_for((tmp_path / "done").exists)
        second = answer.run("")
        assert (first.status, second.status, second.stdout) == (0, 0, first.stdout), second.stderr


@pytest.mark.sweep
def test_a_module_beside_the_answer_and_its_widgets_are_new_in_each_run(tmp_path):
    source = "import os, person, ipywidgets as w\nopen = w.Widget.get_manager_state()['state']\nw.Button()\n"
    with closing(SpawnLauncher()) as launcher:
        answer = Answer("a", source + "print(os.getpid(), person.NAME, len(open))", tmp_path, launcher, {})
        people = ("NAME = 1", "NAME = 2", "import os\nNAME = os.left = 3", "NAME = 4")
        runs = [answer.run("", files={"person.py": each}).stdout.split() for each in people]
    assert [seen for _, *seen in runs] == [[name, "0"] for name in "1234"]
    assert runs[0][0] == runs[1][0] != runs[3][0]
