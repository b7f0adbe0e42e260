"""A connection to the server under review, whatever carries it."""

from abc import ABC, abstractmethod
from typing import Literal

from mcplings.checking.call import show
from mcplings.review.report import Finding
from mcplings.runner.session import CLIENT_INFO, LEGACY, MODERN, Era, Message, as_object


class Breakdown(Exception):
    """A request got no usable reply, and the link is of no more use."""

    def __init__(
        self, kind: Literal["ended", "hang", "flood", "refused"], what: str, evidence: str = "", fix: str = ""
    ) -> None:
        super().__init__(what)
        self.kind = kind
        self.what = what
        """Follows "the server", as in "exited with status 1"."""
        self.evidence = evidence
        self.fix = fix


class Link(ABC):
    def __init__(self, era: Era, seconds: float) -> None:
        self.era = era
        self.seconds = seconds
        """The time limit for each reply."""
        self.protocol = MODERN if era == "modern" else LEGACY
        self.capabilities: Message = {}
        self.progressed = False
        """Whether the last request reported progress."""

    @abstractmethod
    def request(self, method: str, params: Message, input_schema: Message | None = None) -> Message:
        """The whole reply, with `result` or `error`. Raises Breakdown."""

    @abstractmethod
    def notify(self, method: str) -> None: ...

    @abstractmethod
    def stop(self) -> None:
        """End it at once. Safe to repeat."""

    def hang_up(self) -> list[Finding]:
        """End it as a host does, and give what was wrong with the transport itself."""
        self.stop()
        return []

    @property
    def worn(self) -> bool:
        """Whether a new link is needed, so that many fair replies do not add up to a flood."""
        return False

    def greet(self) -> None:
        if self.era == "modern":
            reply = self.request("server/discover", {})
        else:
            hello = {"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": CLIENT_INFO}
            reply = self.request("initialize", hello)
        if "result" not in reply:
            raise Breakdown("refused", "refused the greeting", show(reply.get("error")))
        result = as_object(reply["result"])
        self.capabilities = as_object(result.get("capabilities"))
        if self.era == "legacy":
            self.protocol = str(result.get("protocolVersion", LEGACY))
            self.notify("notifications/initialized")
