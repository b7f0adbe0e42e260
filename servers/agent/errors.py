"""The ways in which a run ends without an answer."""

from collections.abc import Iterator
from contextlib import contextmanager


class AgentError(Exception):
    """Its text is for the person who asked: what went wrong, and what to try. It never holds a key."""


class ServerLost(AgentError):
    """An MCP server did not start, went away, or broke the protocol."""


@contextmanager
def talking_to_server() -> Iterator[None]:
    """The client has many exceptions for this, which differ by transport and may quote an address with a key in it."""
    try:
        yield
    except Exception:
        raise ServerLost("The MCP server does not answer.") from None
