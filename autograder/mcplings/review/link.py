"""A session with the server under review, in which each failure is put into words."""

from abc import ABC, abstractmethod
from typing import Literal

from mcplings.client.protocol import Message, Mode, as_object, show
from mcplings.client.session import NoReply, Session
from mcplings.processes.pipes import Trouble
from mcplings.review.report import Finding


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
        self.ran_to_its_end = False
        """Whether it is a program that ended with status 0."""


class Link(ABC):
    def __init__(self, session: Session, mode: Mode, seconds: float) -> None:
        self.session = session
        self.mode = mode
        self.seconds = seconds
        """The time limit for each reply."""
        self.capabilities: Message = {}
        self.progressed = False
        """Whether the last request reported progress."""
        self.stalled = False
        """Whether the last request was seen to keep another waiting."""

    def greet(self) -> None:
        try:
            self.session.open(self.mode)
        except NoReply as silence:
            raise self._breakdown(silence.trouble) from None
        if "result" not in self.session.greeting:
            raise Breakdown("refused", "refused the greeting", show(self.session.greeting.get("error")))
        self.capabilities = as_object(as_object(self.session.greeting["result"]).get("capabilities"))

    def request(self, method: str, params: Message, input_schema: Message | None = None) -> Message:
        """The whole reply, with `result` or `error`. Raises Breakdown."""
        self.session.notifications.clear()
        try:
            return self._exchange(method, params)
        except NoReply as silence:
            raise self._breakdown(silence.trouble) from None
        finally:
            self.progressed = any(news["method"] == "notifications/progress" for news in self.session.notifications)

    def _exchange(self, method: str, params: Message) -> Message:
        return self.session.request(method, params)

    @abstractmethod
    def stop(self) -> None:
        """End it at once. Safe to repeat."""

    def hang_up(self) -> list[Finding]:
        """End it as a host does, and give what was wrong with the transport itself."""
        self.stop()
        return []

    @property
    @abstractmethod
    def worn(self) -> bool:
        """Whether a new link is needed, so that many fair replies do not add up to a flood."""

    @abstractmethod
    def _breakdown(self, trouble: Trouble) -> Breakdown: ...
