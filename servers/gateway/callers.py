"""Who is calling: the account that runs the gateway, the holder of a token, or an OAuth token's subject.

An identity comes from the operating system or from a credential. Nothing in an MCP message is read for it.
"""

from collections.abc import Iterator
from typing import Literal, Self
from urllib.parse import urlsplit

import psutil
from pydantic import Field, PositiveInt, field_validator, model_validator

from gateway.section import Section

REMOTE_PER_MINUTE = 600
LOOPBACK = ("127.0.0.1", "localhost", "::1")


class CallerRule(Section):
    token: str | None = Field(default=None, min_length=16, repr=False)
    subject: str | None = Field(default=None, min_length=1)
    user: str | None = Field(default=None, min_length=1)
    role: str | None = None
    requests_per_minute: PositiveInt | None = None

    @model_validator(mode="after")
    def one_credential(self) -> Self:
        if len(list(self.credentials())) != 1:
            raise ValueError("give one of token, subject and user")
        return self

    def credentials(self) -> Iterator[tuple[str, str]]:
        return ((kind, value) for kind in ("token", "subject", "user") if (value := getattr(self, kind)))


class OAuth(Section):
    issuer: str
    jwks_url: str
    audience: str
    algorithm: Literal["RS256", "PS256", "ES256", "Ed25519"] = "RS256"
    scopes: list[str] = []
    role: str | None = None

    @field_validator("issuer", "jwks_url", "audience")
    @classmethod
    def private(cls, url: str) -> str:
        parts = urlsplit(url)
        if not (parts.hostname if parts.scheme == "https" else parts.scheme == "http" and parts.hostname in LOOPBACK):
            raise ValueError("must be an https:// address, or an http:// one on this computer")
        return url


def local_user() -> str:
    """The account of this process. getpass would believe USER or LOGNAME, which a host can set."""
    return psutil.Process().username()
