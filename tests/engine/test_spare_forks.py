"""A fork that was made in a pause runs an answer as one that is made on demand does."""

import sys
from contextlib import closing

import psutil
import pytest
from mcplings.checking import Answer
from mcplings.runner.launcher import ForkLauncher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks answers")

CURIOUS = """
import asyncio, os, sys, threading
files = sorted(os.path.realpath(f"/proc/self/fd/{n}").split("/")[-1][:4] for n in os.listdir("/proc/self/fd"))
print(os.getpid())
print(files, threading.active_count(), os.getsid(0) == os.getpid(), sorted(os.environ), sys.argv[1:], input())
print(asyncio.run(asyncio.sleep(0, "a loop runs")))
"""


@pytest.fixture(scope="module")
def launcher():
    with closing(ForkLauncher()) as launcher:
        yield launcher


def spares_of(launcher):
    return psutil.Process(*launcher.helpers()).children()


def run(launcher, folder, source=CURIOUS):
    folder.mkdir()
    pid, *seen = Answer("a", source, folder, launcher, {}).run("", "typed\n", args=["x"]).stdout.splitlines()
    return int(pid), seen


def test_an_answer_cannot_tell_a_spare_from_a_new_fork(launcher, tmp_path):
    launcher.rest()
    _, new = run(launcher, tmp_path / "new")
    launcher.prepare()
    spares = {each.pid for each in spares_of(launcher)}
    runs = [run(launcher, tmp_path / str(number)) for number in range(launcher.spares)]
    assert {pid for pid, _ in runs} == spares
    assert [seen for _, seen in runs] == [new] * launcher.spares
    assert "sock" not in new[0] and new[1] == "a loop runs"


def test_spares_that_were_killed_are_passed_over(launcher, tmp_path):
    launcher.prepare()
    for spare in spares_of(launcher):
        spare.kill()
        while spare.status() != psutil.STATUS_ZOMBIE:
            pass
    assert run(launcher, tmp_path / "a")[1][1] == "a loop runs"
    assert not spares_of(launcher)


def test_spares_that_lack_a_library_are_not_used(launcher, tmp_path):
    launcher.prepare()
    assert run(launcher, tmp_path / "a", "import sys\nprint(0)\nprint('bs4' in sys.modules)")[1] == ["True"]


def test_rest_ends_them(launcher):
    launcher.prepare()
    launcher.prepare()
    assert len(spares_of(launcher)) == launcher.spares
    launcher.rest()
    assert not spares_of(launcher)
