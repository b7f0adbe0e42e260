"""The worker in Gradescope's container, where we are root and can make no sandbox.

Answers run as nobody. The worker reads the checks as root, and then acts as nobody too, so that no link of an
answer's leads it to a file that the answer could not read. Its real user stays root, so an answer cannot signal it or
look into it.
"""

import os
from collections.abc import Generator

import pytest

from mcplings.grading.worker import Worker
from mcplings.runner.launcher import ForkLauncher, Launcher

NOBODY = 65534


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop() -> Generator[None, object, object]:
    os.setegid(NOBODY)
    os.seteuid(NOBODY)
    try:
        return (yield)
    finally:
        os.seteuid(0)
        os.setegid(0)


class RootWorker(Worker):
    def make_launcher(self) -> Launcher:
        os.setgroups([])
        os.chown(os.curdir, NOBODY, NOBODY)
        os.environ.update(HOME=os.getcwd(), PYTEST_PLUGINS="mcplings.gradescope.worker")
        return ForkLauncher(user=NOBODY)


if __name__ == "__main__":
    RootWorker().main()
