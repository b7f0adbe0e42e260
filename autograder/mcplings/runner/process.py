"""A running answer, and the notes that the bootstrap writes among its output."""

import json
from contextlib import suppress
from dataclasses import dataclass

from mcplings.processes.child import Child
from mcplings.processes.pipes import Pipes
from mcplings.runner.bootstrap import NOTE_MARK

PLACES = ("stdout", "stderr", "at", "modules")
"""Where the answer last wrote, where it was, and how many modules it has. Each such note replaces the one before."""


@dataclass(frozen=True)
class Note:
    """Something that the bootstrap saw, and the answer's line at the time."""

    kind: str
    line: int | None
    text: str


class Process(Pipes):
    def __init__(self, child: Child, own_lines: bool = True) -> None:
        """`own_lines` is False where the program is a check's, and its lines would mean nothing to a learner."""
        self._own_lines = own_lines
        self.notes: list[Note] = []
        """All the others, since a verdict may rest on any. The limit on stdout bounds them."""
        self._places: dict[str, int | None] = {}
        super().__init__(child)

    def last_note(self, *kinds: str, since: int = 0) -> Note | None:
        return next((note for note in reversed(self.notes[since:]) if note.kind in kinds), None)

    def printed(self, since: int = 0, kinds: tuple[str, ...] = ("own stdout", "own stderr")) -> str:
        """What the answer's own code has printed or logged, since it had that many notes."""
        return "\n".join(note.text for note in self.notes[since:] if note.kind in kinds)

    def last_line(self, kind: str) -> int | None:
        return self._places.get(kind)

    def _imported(self) -> int:
        return self._places.get("modules") or 0

    def _output_in(self, line: bytes) -> bytes:
        text, mark, note = line.partition(NOTE_MARK)  # A note can land in the middle of a line.
        if mark:
            self._take_note(note)
        return text

    def _take_note(self, data: bytes) -> None:
        with suppress(ValueError, TypeError, RecursionError):
            kind, line, text = json.loads(data)
            line = line if isinstance(line, int) and (self._own_lines or kind == "modules") else None
            if kind in PLACES:
                self._places[kind] = line
            else:
                self.notes.append(Note(str(kind), line, str(text)))
            if kind == "listens":
                self.wake()
