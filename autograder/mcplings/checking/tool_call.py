"""The result of one tool call, and the things that a check may expect of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcplings.checking.advice import READ_THE_ERROR, UNDEFINED_NAME, advice_for
from mcplings.checking.failure import Failure, Observation, tagged
from mcplings.checking.replay import MadeCall
from mcplings.client.protocol import Message, show
from mcplings.client.result import TRACEBACK, CallResult
from mcplings.runner.process import Note


@dataclass
class Call(CallResult, Observation):
    raised: Note | None = None
    """An exception that escaped the tool during the call."""
    program_folder: Path | None = None
    printed: str = ""
    made: MadeCall | None = None
    seconds: float = math.inf
    """From sending it to reading its reply."""

    def holds(self, secret: str) -> bool:
        """Whether this text is anywhere in the reply."""
        return show(secret)[1:-1] in show(self.reply) or secret in self.text

    def failure(self, expected: str, next_step: str, received: str | None = None) -> Failure:
        failure = super().failure(expected, next_step, received)
        failure.line = self.raised.line if self.raised else None
        failure.printed, failure.call = self.printed, self.made
        return failure

    def expect_success(self, next_step: str = READ_THE_ERROR) -> Any:
        """The call worked. Gives its data."""
        if "result" in self.reply and not self.is_error:
            return self.data
        if self.raised and not self.raised.text.startswith("ToolError"):
            raise self._crash(self.raised, "a result", next_step)
        raise self.failure("a result", advice_for(self.text) or next_step)

    def waited(self, seconds: float = 0.2) -> bool:
        """By default, for the limit of `common.SHORT_TIMEOUT`."""
        # A busy machine can only make a wait longer. A clock with coarse ticks can make it a little shorter.
        return self.seconds > seconds * 0.75

    def expect_waited(self, seconds: float = 0.2) -> None:
        """It did not give up before its time limit."""
        self.expect(
            self.waited(seconds),
            received=f"it gave up sooner: {self.summary}",
            expected=f"a wait of {seconds} seconds",
            next_step=tagged("gives_up_early", "use the limit just as it is given: it may be a fraction of a second"),
        )

    def _crash(self, raised: Note, expected: str, next_step: str) -> Failure:
        received = f"a tool error, because the tool raised {raised.text}"
        if raised.text.startswith("NotImplementedError"):
            received = "the starter's placeholder"
        failure = self.failure(expected, advice_for(raised.text) or next_step, received)
        failure.kind = "crash"
        return failure

    def expect_object(self, *keys: str, next_step: str = READ_THE_ERROR) -> Message:
        """The call worked and gave an object with at least these keys."""
        data = self.expect_success(next_step)
        wanted = f"an object with the keys {', '.join(keys)}"
        self.expect(isinstance(data, dict), wanted, "return a dict, or a Pydantic model")
        missing = [key for key in keys if key not in data]
        self.expect(not missing, wanted, f"add {', '.join(missing)}, spelled just so")
        return dict(data)

    def expect_error(
        self,
        next_step: str = tagged("raise_tool_error", 'raise ToolError("…") in place of returning the message'),
        without: Iterable[str] = (),
    ) -> None:
        """The call was a tool error whose message is there, with no traceback, internal path or given secret."""
        self.expect(
            self.is_error, tagged("not_an_error", "isError: true, so that the model knows the call failed"), next_step
        )
        if self.raised and UNDEFINED_NAME.match(self.raised.text):  # The call failed, but only by accident.
            raise self._crash(self.raised, "an error whose message says what went wrong", next_step)
        own_words = "raise ToolError with a sentence of your own, and log the details to stderr"
        self.expect(self.text.strip() not in ("", "None"), "an error whose message says what went wrong", own_words)
        self.expect(
            not TRACEBACK.search(self.text),
            tagged("traceback_in_error", "an error message with no traceback in it"),
            own_words,
        )
        if self.program_folder:
            self.expect(not self.holds(str(self.program_folder)), "an error with no internal path in it", own_words)
        for secret in without:
            self.expect(
                not self.holds(secret),
                tagged("secret_in_error", f"an error that does not reveal {show(secret)}"),
                own_words,
            )
