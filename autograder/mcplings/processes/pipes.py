"""A running program: its pipes, read without blocking it and without letting it flood us."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import psutil

from mcplings.processes.child import Child
from mcplings.processes.deadline import POLL_SECONDS, Deadline

MAX_OUTPUT_BYTES = 16_000_000
MAX_OUTPUT_LINES = 20_000
EXIT_IDLE_SECONDS = 2.0
RELEASE_SECONDS = 0.5

Trouble = Literal["ended", "flood", "busy", "idle"]


class Pipes:
    def __init__(self, child: Child) -> None:
        self.pid = child.pid
        self.lines: list[str] = []
        """Stdout so far, a line an item."""
        self.flooded: str | None = None
        """The stream that passed its limit."""
        self.status: int | None = None
        """The exit status, once stopped."""
        self._child = child
        self._stderr = bytearray()
        self._closed_stdout = False
        self._changed = threading.Condition()
        self._wakes = 0
        self._stopping = threading.Lock()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=job, daemon=True)
            for job in (self._read_stdout, self._read_stderr, self._write_stdin)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    @property
    def thread_ids(self) -> list[int]:
        """The system's ids of our own threads that serve its pipes."""
        return [thread.native_id for thread in self._threads if thread.native_id]

    @property
    def alive(self) -> bool:
        return self.status is None and not self._closed_stdout and not self.flooded

    def send(self, text: str) -> None:
        """Queue text for stdin. A program that does not read cannot block us."""
        self._outbox.put(text.encode())

    def close_stdin(self) -> None:
        self._outbox.put(None)

    def wait_until(
        self,
        done: Callable[[], object],
        idle_seconds: float | None = None,
        poll: float = POLL_SECONDS,
        cpu_seconds: float | None = None,
    ) -> Trouble | None:
        """Wait until `done()`, which is asked at each line, each `wake` and every `poll` seconds, or say why not."""
        deadline = Deadline(self.pid, idle_seconds, cpu_seconds)
        imported = self._imported()
        while True:
            if self._imported() > imported:  # Loading a library takes as long as the disk and the virus scanner say.
                imported = self._imported()
                deadline.renew()
            seen, over = self._wakes, not self.alive
            if done():
                return None
            if over:
                return "flood" if self.flooded else "ended"
            if overrun := deadline.overrun():
                return overrun
            with self._changed:
                if self._wakes == seen and self.alive and self._changed.wait(min(poll, deadline.interval)):
                    continue
            if self._exited():  # A child of its own may still hold stdout open.
                self.stop()

    def wake(self) -> None:
        """From any thread: what `wait_until` waits for may have happened."""
        with self._changed:
            self._wakes += 1
            self._changed.notify_all()

    def finish(self, idle_seconds: float | None = EXIT_IDLE_SECONDS) -> Trouble | None:
        """Close stdin as a host does, read to the end, and stop whatever is left. None is a clean end."""
        self.close_stdin()
        trouble = self.wait_until(lambda: False, idle_seconds)
        if trouble == "ended":
            # Stdout closes a moment before the exit status is set, and a kill now would replace that.
            deadline = Deadline(self.pid, EXIT_IDLE_SECONDS)
            while not self._exited() and not deadline.overrun():
                threading.Event().wait(0.001)
        self.stop()
        return None if trouble == "ended" else trouble

    def release(self) -> None:
        """Stop it, when nothing more is to be seen of it. If its process can be used again, let it end by itself."""
        if self.alive and self._child.finished:
            self.close_stdin()
            deadline = Deadline(self.pid, RELEASE_SECONDS, cpu_seconds=2 * RELEASE_SECONDS)
            while not self._exited() and not deadline.overrun():
                time.sleep(0.002)
        self.stop()

    def stop(self) -> None:
        """Kill it and all that it started. Any thread may."""
        with self._stopping:
            if self.status is None:
                self._child.kill(self.pid)
                self.close_stdin()
                self.status = self._child.reap()
                for thread in self._threads:
                    thread.join(timeout=1)

    def _imported(self) -> int:
        """How many modules it has, if it says."""
        return 0

    def _exited(self) -> bool:
        if self._child.finished and self._child.finished():
            return True
        try:
            return self.status is not None or psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True

    def _write_stdin(self) -> None:
        with suppress(OSError), self._child.stdin as stdin:
            while (data := self._outbox.get()) is not None:
                stdin.write(data)
                stdin.flush()

    def _read_stdout(self) -> None:
        room, unfinished = MAX_OUTPUT_BYTES, b""
        with self._child.stdout as stdout:
            while line := stdout.readline(room):
                room -= len(line)
                if room <= 0 or len(self.lines) > MAX_OUTPUT_LINES:
                    self._flood("stdout")
                    break
                unfinished += self._output_in(line)
                if unfinished.endswith(b"\n"):
                    self._take_line(unfinished)
                    unfinished = b""
        if unfinished:
            self._take_line(unfinished)
        self._closed_stdout = True
        self.wake()

    def _take_line(self, line: bytes) -> None:
        self.lines.append(line.decode(errors="replace").rstrip("\r\n"))
        self.wake()

    def _output_in(self, line: bytes) -> bytes:
        """The part of a line that the program itself wrote."""
        return line

    def _read_stderr(self) -> None:
        with self._child.stderr as stderr:
            while chunk := stderr.read1(1 << 16):  # type: ignore[attr-defined]
                self._stderr += chunk
                if len(self._stderr) > MAX_OUTPUT_BYTES:
                    self._flood("stderr")
                    break

    def _flood(self, stream: str) -> None:
        self.flooded = self.flooded or stream
        self.wake()
