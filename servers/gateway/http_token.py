"""Give an HTTP server a token by default, as Jupyter does: every account on a computer can reach its loopback."""

import hmac
import os
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MIN_CHARS = 16


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    generated: bool

    @classmethod
    def choose(cls, variable: str, given: str | None = None) -> Self:
        """The given token, or else the one in that environment variable, or else a new one."""
        if not (chosen := given or os.environ.get(variable, "").strip()):
            return cls(secrets.token_hex(24), generated=True)
        if len(chosen) < MIN_CHARS:
            raise ValueError(f"{variable} needs {MIN_CHARS} characters or more. Unset it, and a token is made for you.")
        return cls(chosen, generated=False)

    def address(self, url: str) -> str:
        """The address to print at start-up. A token that the user chose stays out of the log."""
        return f"{url}?token={self.value}" if self.generated else url

    def guard(self, app: ASGIApp, public_paths: Collection[str] = ()) -> ASGIApp:
        """Answer 401 unless a request has `Authorization: Bearer TOKEN`, or `?token=TOKEN` in its address."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "lifespan" or scope["path"] in public_paths or self.is_in(HTTPConnection(scope)):
                return await app(scope, receive, send)
            advice = "Send the header `Authorization: Bearer TOKEN`. The server printed its token, unless you set one."
            await PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

        return guarded

    def is_in(self, request: HTTPConnection) -> bool:
        scheme, _, credential = request.headers.get("authorization", "").partition(" ")
        offered = [credential.strip() if scheme.lower() == "bearer" else "", request.query_params.get("token", "")]
        return any(hmac.compare_digest(each.encode(), self.value.encode()) for each in offered)
