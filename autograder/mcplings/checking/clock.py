"""The clock of an answer's event loop, which a check can put forward where it would otherwise sit through a wait."""

from mcplings.checking.answer import Answer
from mcplings.runner.bootstrap import CLOCK_VARIABLE


class Clock:
    """A program that is started with `env` goes by it. `time.sleep` and threads keep to the real time."""

    def __init__(self, answer: Answer) -> None:
        self._file = answer.new_folder() / "clock"
        self._file.touch()
        self.env = {CLOCK_VARIABLE: str(self._file)}

    def advance(self, seconds: float) -> None:
        """A timer that this makes due fires when the loop next wakes, which under uvicorn is ten times a second."""
        with self._file.open("ab") as file:
            file.write(bytes(round(seconds * 1000)))
