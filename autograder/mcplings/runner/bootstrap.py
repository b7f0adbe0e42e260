"""Runs an answer as `python FILE` would, inside the answer's process, and takes notes on where it goes wrong.

A note travels on the answer's stdout behind NOTE_MARK, so it stays in order with the replies.
Notes word a failure, and tell an error that was meant from an accident. No note can stand in for a right reply.
"""

import asyncio
import atexit
import ipaddress
import json
import logging
import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any, NoReturn

NOTE_MARK = b"\0mcplings:"
SAMPLE_SECONDS = 0.2
MAX_PRINTED = 200_000
"""Characters of a stream that are noted, so that the notes themselves can never make a flood."""
CLOCK_VARIABLE = "MCPLINGS_CLOCK"
"""Names a file whose size is the milliseconds by which a check has put the event loop's clock forward."""
REAL_LOOP_TIME = asyncio.BaseEventLoop.time
WRITES_FOR_OTHERS = ("logging", "pprint", "traceback")


class Watcher:
    def __init__(self) -> None:
        self.path = ""
        self.hard_exit = os._exit
        self._wire: int | None = None
        self._install()

    def start(self, path: str) -> None:
        self.path = path
        # While a server runs, the SDK points descriptor 1 at stderr. Our copy keeps its number from run to run: were
        # it closed, a note that another thread was about to write would go to whatever took the number.
        self._wire = os.dup(1) if self._wire is None else os.dup2(1, self._wire, inheritable=False)
        self.watch_writes(sys.stdout, "stdout")
        self.watch_writes(sys.stderr, "stderr")

    def note(self, kind: str, line: int | None, text: str = "") -> None:
        if self._wire is not None:
            with suppress(OSError):
                os.write(self._wire, NOTE_MARK + json.dumps([kind, line, text[:300]]).encode() + b"\n")

    def line_in(self, frame: FrameType | None) -> int | None:
        """The answer's innermost line on this stack."""
        while frame and frame.f_code.co_filename != self.path:
            frame = frame.f_back
        return frame.f_lineno if frame else None

    def note_exception(self, kind: str, error: BaseException) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == self.path]
        if isinstance(error, SyntaxError) and error.filename == self.path:
            self.note("syntax", error.lineno, error.msg)
        elif lines or kind == "crash":
            self.note(kind, lines[-1] if lines else None, f"{type(error).__name__}: {error}")

    def _install(self) -> None:
        make_record = logging.getLogRecordFactory()

        def noting_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
            """An exception that escapes a tool or a middleware is logged, which is our chance to see its line."""
            record = make_record(*args, **kwargs)
            if record.name.startswith(("fastmcp", "mcp.")) and record.exc_info and record.exc_info[1]:
                self.note_exception("raised", record.exc_info[1])
            return record

        def noting_exit(status: int) -> NoReturn:
            self.note("exit", self.line_in(sys._getframe()), f"os._exit({status})")
            self.hard_exit(status)

        logging.setLogRecordFactory(noting_record)
        os._exit = noting_exit
        self.watch_listening()
        self.watch_exits_in_tools()
        self.watch_connections()
        threading.Thread(target=self.sample, daemon=True).start()

    def watch_writes(self, stream: Any, kind: str) -> None:
        vars(stream).pop("write", None)  # That of an earlier run.
        write, last, unfinished, room = stream.write, None, "", MAX_PRINTED

        def noting_write(text: str) -> int:
            nonlocal last, unfinished, room
            line = self.line_in(sys._getframe())
            if line != last and line is not None:
                last = line
                self.note(kind, line)
            written = int(write(text))
            if line is not None and room > 0 and self.is_own(sys._getframe(1)):
                *whole, unfinished = (unfinished[:300] + text).split("\n")
                for each in whole[-20:]:
                    room -= min(len(each), 300) + 20
                    self.note(f"own {kind}", line, each)
            return written

        stream.write = noting_write

    def watch_listening(self) -> None:
        """The system tells who listens only by listing every connection of the machine, and Wine does not tell."""
        listen = socket.socket.listen

        def noting_listen(server: socket.socket, *backlog: int) -> None:
            listen(server, *backlog)
            # On Windows, every event loop makes its socket pair by listening for a moment.
            is_pair = sys._getframe(1).f_code.co_name.endswith("socketpair")
            if server.family in (socket.AF_INET, socket.AF_INET6) and not is_pair:
                host, port, *_ = server.getsockname()
                self.note("listens", None, f"{host} {port}")

        socket.socket.listen = noting_listen  # type: ignore[assignment, method-assign]

    def is_own(self, writer: FrameType | None) -> bool:
        """Whether the answer itself prints or logs this, and not a library that it runs."""
        while writer and writer.f_globals.get("__name__") in WRITES_FOR_OTHERS:
            writer = writer.f_back
        return writer is not None and writer.f_code.co_filename == self.path

    def watch_exits_in_tools(self) -> None:
        """`sys.exit` in a tool ends the event loop, and leaves the server waiting for its thread that reads stdin."""
        run_forever = asyncio.BaseEventLoop.run_forever

        def noting_run(loop: asyncio.BaseEventLoop) -> None:
            try:
                run_forever(loop)
            except SystemExit as stop:
                modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(stop.__traceback__)]
                if any(module.startswith("fastmcp.tools") for module in modules):
                    self.note_exception("exit", stop)
                    self.hard_exit(1)
                raise

        asyncio.BaseEventLoop.run_forever = noting_run  # type: ignore[assignment, method-assign]

    def watch_connections(self) -> None:
        def audit(event: str, args: tuple[Any, ...]) -> None:
            """It runs for every id(), and Python takes over twice as long over a hook that is a method."""
            if event in ("socket.getaddrinfo", "socket.gethostbyname"):
                self.keep_to_loopback(args[0])
            elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
                self.keep_to_loopback(args[1][0])

        sys.addaudithook(audit)

    def keep_to_loopback(self, named: str | bytes | None) -> None:
        host = os.fsdecode(named or "localhost")
        if not _is_local(host):
            self.note("network", self.line_in(sys._getframe()), host)
            raise ConnectionRefusedError(f"{host} cannot be reached during a check")

    def sample(self) -> None:
        """Keep saying where the answer is, so that a hang can be pointed at, and whether it is still importing."""
        last, modules, sleep = None, len(sys.modules), time.sleep
        while True:
            sleep(SAMPLE_SECONDS)
            frames = sys._current_frames()
            main = frames.pop(threading.main_thread().ident or 0, None)
            # Plain `def` tools run on other threads, while the main one waits in mcp.run().
            line = next(filter(None, map(self.line_in, [*frames.values(), main])), None)
            del frames, main
            if (self.path, line) != last:
                last = self.path, line
                self.note("at", line)
            if len(sys.modules) > modules:
                modules = len(sys.modules)
                self.note("modules", modules)


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower().rstrip(".") == "localhost"
    return address.is_loopback or address.is_unspecified


def set_clock(file: str) -> None:
    def ahead(loop: asyncio.BaseEventLoop) -> float:
        return REAL_LOOP_TIME(loop) + os.stat(file).st_size / 1000

    asyncio.BaseEventLoop.time = ahead if file else REAL_LOOP_TIME  # type: ignore[assignment, method-assign]


def run(path: str, *args: str) -> NoReturn:
    watcher = Watcher()
    shut_down(watcher, execute(watcher, path, args))


def execute(watcher: Watcher, path: str, args: Sequence[str]) -> int:
    """Gives the exit status."""
    watcher.start(path)
    set_clock(os.environ.pop(CLOCK_VARIABLE, ""))
    sys.argv = [path, *args]
    sys.path.insert(0, os.path.dirname(path))
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = path
    status = 0
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec")
        exec(code, vars(main))
    except SystemExit as stop:
        watcher.note_exception("exit", stop)
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        if not isinstance(stop.code, int | None):
            print(stop.code, file=sys.stderr)
    except BaseException as error:
        watcher.note_exception("crash", error)
        traceback.print_exc()
        status = 1
    return status


def shut_down(watcher: Watcher, status: int) -> NoReturn:
    """What Python does at exit, short of taking a thousand modules apart, which costs more than the checks."""
    with suppress(Exception):
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    watcher.hard_exit(status)
