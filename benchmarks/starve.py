"""Runs a command while its threads, and those of all that it starts, are starved of the processor at random.

Even load slows every thread alike, so it seldom shows a race. This holds back one thread while the others run on.
It needs Linux, root, and a command that keeps every core busy.
"""

import os
import random
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click
import psutil

TICK_SECONDS = 0.2


def under(pid: int) -> tuple[list[int], dict[int, int]]:
    """The threads, and one process of each session."""
    threads: list[int] = []
    sessions: dict[int, int] = {}
    with suppress(psutil.Error):
        for process in [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]:
            with suppress(OSError):
                threads += map(int, os.listdir(f"/proc/{process.pid}/task"))
                sessions.setdefault(os.getsid(process.pid), process.pid)
    return threads, sessions


@click.command(help=__doc__, context_settings={"allow_interspersed_args": False})
@click.option("--share", default=0.25, show_default=True, help="How many are starved at a time.")
@click.option("--seconds", default=0.6, show_default=True, help="How long one is starved, on average.")
@click.argument("command", nargs=-1, required=True)
def main(share: float, seconds: float, command: tuple[str, ...]) -> None:
    if os.geteuid():
        raise click.UsageError("Only root can give a starved thread its turn back.")
    ends = TICK_SECONDS / seconds
    begins = ends * share / (1 - share)
    slow_threads: set[int] = set()
    slow_sessions: set[int] = set()
    with subprocess.Popen(command, start_new_session=True) as process:
        signal.signal(signal.SIGINT, lambda *_: os.killpg(process.pid, signal.SIGINT))
        while process.returncode is None:
            threads, sessions = under(process.pid)
            slow_threads, slow_sessions = (
                {each for each in now if random.random() < (1 - ends if each in slow else begins)}
                for now, slow in ((threads, slow_threads), (sessions, slow_sessions))
            )
            for thread in threads:
                with suppress(ProcessLookupError):
                    policy = os.SCHED_IDLE if thread in slow_threads else os.SCHED_OTHER
                    os.sched_setscheduler(thread, policy, os.sched_param(0))
            # Linux shares the processor among sessions first, and each answer has one of its own.
            for session, member in sessions.items():
                with suppress(FileNotFoundError, ProcessLookupError):
                    Path(f"/proc/{member}/autogroup").write_text("19" if session in slow_sessions else "0")
            with suppress(subprocess.TimeoutExpired):
                process.wait(TICK_SECONDS)
    sys.exit(process.returncode)


if __name__ == "__main__":
    main()
