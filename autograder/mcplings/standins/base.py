"""What every stand-in can do: serve on loopback, log requests, and fail or stall on demand."""

import json
import select
import socket
import struct
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler
from typing import Any, ClassVar, Self
from urllib.parse import parse_qsl

MAX_BODY_BYTES = 8_000_000
# Over ten times the limit that a stall check sets, so a busy machine cannot make a right answer late.
STALL_SECONDS = 2.5
NO_LINGER = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
"""With this option, closing a socket resets its connection."""


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    """The path and query as they came over the wire, still escaped."""
    headers: Message
    body: bytes
    hung_up: Callable[[], bool] = field(default=lambda: False, compare=False, repr=False)
    """Tells a responder that is still at work whether the caller has closed the connection."""

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def json(self) -> Any:
        """The decoded body, or None if it is not JSON."""
        with suppress(ValueError):
            return json.loads(self.body)
        return None

    def __str__(self) -> str:
        return f"{self.method} {self.target}"


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)
    chunks: Iterable[bytes] | None = None
    """More of the body, sent piece by piece. Such a reply has no Content-Length unless `headers` gives one."""
    reason: str | None = None
    """The words after the status, in place of the usual ones."""

    @classmethod
    def json(cls, value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> "Reply":
        return cls.text(json.dumps(value, ensure_ascii=False), status, "application/json", headers)

    @classmethod
    def text(
        cls, text: str, status: int = 200, kind: str = "text/plain", headers: Mapping[str, str] | None = None
    ) -> "Reply":
        body = text.encode(errors="replace")
        return cls(status, body, {"Content-Type": f"{kind}; charset=utf-8", **(headers or {})})


Responder = Callable[[Request], Reply]
"""With ConnectionAbortedError it closes the connection without a reply, and with ConnectionResetError it resets it."""


class StandIn:
    """A real HTTP service on 127.0.0.1. A subclass names itself and implements `respond`."""

    name: ClassVar[str]
    """Its attribute on Services, and its fixture in a check."""
    title: ClassVar[str]
    """What a lesson calls it."""
    url_variable: ClassVar[str]
    real_host: ClassVar[str | None] = None
    """The service that it imitates, if there is one."""
    key_variable: ClassVar[str | None] = None
    """Set if the real service needs a key."""
    other_variables: ClassVar[tuple[str, ...]] = ()
    """Any further settings that a program needs in order to use it."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self._address = self._listener.getsockname()
        self._closed = False
        self._changed = threading.Condition()
        self._released = threading.Event()
        self.url = f"http://127.0.0.1:{self._address[1]}"
        self.key = f"simulated-{self.name}-key"
        self.reset()
        threading.Thread(target=self._accept, name=f"stand-in {self.name}", daemon=True).start()

    @classmethod
    def real_url(cls) -> str:
        return f"https://{cls.real_host}"

    def respond(self, request: Request) -> Reply:
        """What the real service would say."""
        raise NotImplementedError

    def error(self, status: int) -> Reply:
        """How the real service words a failure with this status."""
        return Reply.text("the service is not available", status)

    @property
    def env(self) -> dict[str, str]:
        """The variables that point a program here."""
        return {self.url_variable: self.url} | ({self.key_variable: self.key} if self.key_variable else {})

    def live_env(self, settings: Mapping[str, str]) -> dict[str, str] | None:
        """The variables that point a program at the real service, if a person's settings are enough to use it."""
        if not self.real_host or (self.key_variable and not settings.get(self.key_variable)):
            return None
        own = {name: settings[name] for name in (*self.env, self.key_variable) if name and name in settings}
        return {self.url_variable: self.real_url()} | own

    def reset(self) -> None:
        """Forget the log and any misbehaviour, and let held requests go. Subclasses forget planted data."""
        self.release()
        self.requests: list[Request] = []
        self.delay = 0.0
        """Seconds before each reply, for a lesson that shows waiting. A check holds requests instead."""
        self._script: deque[Reply | Responder] = deque()
        self._responder: Responder = self.respond

    def forget_requests(self) -> None:
        """Between the cases of a check: empty the log and the script, and keep what was planted."""
        self.requests.clear()
        self._script.clear()

    # Misbehaving

    def script(self, *replies: Reply | Responder) -> None:
        """Give these replies to the next requests, one each, and then carry on as before."""
        self._script.extend(replies)

    def always_answer(self, responder: Responder) -> None:
        """Until the next `reset`."""
        self._responder = responder

    @contextmanager
    def answering(self, responder: Responder) -> Iterator[None]:
        """Answer every request in the block with `responder`."""
        before, self._responder = self._responder, responder
        try:
            yield
        finally:
            self._responder = before

    @contextmanager
    def failing(self, status: int = 500) -> Iterator[None]:
        """Fail every request in the block."""
        with self.answering(lambda _: self.error(status)):
            yield

    @contextmanager
    def stalling(self, seconds: float | None = STALL_SECONDS) -> Iterator[None]:
        """Hold each request for `seconds`, until `release()` or until the block ends; then answer it well."""
        released = self._released = threading.Event()

        def late(request: Request) -> Reply:
            released.wait(seconds)
            return self.respond(request)

        try:
            with self.answering(late):
                yield
        finally:
            released.set()

    @staticmethod
    def hang_up(request: Request) -> Reply:
        """A responder that drops the connection without a word."""
        raise ConnectionAbortedError

    def release(self) -> None:
        self._released.set()

    def wait_for_requests(self, count: int, timeout: float) -> bool:
        """Whether `count` requests have arrived, waiting up to `timeout` seconds for them."""
        with self._changed:
            return self._changed.wait_for(lambda: len(self.requests) >= count, timeout)

    # Serving

    def handle(self, request: Request) -> Reply:
        with self._changed:
            self.requests.append(request)
            step = self._script.popleft() if self._script else self._responder
            self._changed.notify_all()
        if self.delay:
            time.sleep(self.delay)
        return step if isinstance(step, Reply) else step(request)

    def _accept(self) -> None:
        # socketserver's own loop polls for shutdown, which would add its interval to every verdict.
        with self._listener:
            while True:
                connection, peer = self._listener.accept()
                if self._closed:
                    connection.close()
                    return
                threading.Thread(target=self._converse, args=(connection, peer), daemon=True).start()

    def _converse(self, connection: socket.socket, peer: Any) -> None:
        with connection, suppress(OSError):  # A caller that times out hangs up, as it should.
            try:
                _Handler(connection, peer, self)  # type: ignore[arg-type]
            except ConnectionResetError:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, NO_LINGER)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.release()
            with suppress(OSError), socket.socket() as waker:
                waker.connect(self._address)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Handler(BaseHTTPRequestHandler):
    server: Any
    disable_nagle_algorithm = True
    timeout = 30

    def _serve(self) -> None:
        # self.path has doubled slashes folded away; a check wants what was really sent.
        target = self.requestline.split()[1]
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.server.requests.append(Request(self.command, target, self.headers, b""))  # A verdict may rest on it.
            self.send_error(413)
            return
        body = self.rfile.read(int(length))
        reply = self.server.handle(Request(self.command, target, self.headers, body, self._hung_up))
        self.send_response(reply.status, reply.reason)
        sized = {"Content-Length": str(len(reply.body))} if reply.chunks is None else {}
        for name, value in {**sized, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)
            self.wfile.writelines(reply.chunks or ())

    def _hung_up(self) -> bool:
        try:
            readable = select.select([self.connection], [], [], 0)[0]
            return bool(readable) and not self.connection.recv(1, socket.MSG_PEEK)
        except (OSError, ValueError):
            return True

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, format: str, *args: Any) -> None:
        """The request log is StandIn.requests, not stderr."""
