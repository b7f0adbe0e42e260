"""Read and change text for files_terminal.py. A model sees \\n and no byte order mark; a file keeps its own."""

import os
import re
import shutil
import uuid
from collections import Counter, defaultdict, deque
from pathlib import Path

from fastmcp.exceptions import ToolError

BOM = "\ufeff"
LINE_END = r"\r\n|\r|\n"
LINE = re.compile(rf"([^\r\n]*)({LINE_END})")


def plain(stored: str) -> str:
    return re.sub(LINE_END, "\n", stored.removeprefix(BOM))


def excerpt(text: str, start_line: int, end_line: int | None) -> str:
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    if start_line > max(len(lines), 1):
        raise ToolError(f"start_line is {start_line:,}, but the file has {len(lines):,} lines.")
    if end_line is not None and end_line < start_line:
        raise ToolError("end_line comes before start_line.")
    # Without its first line, nothing would tell a redactor that these lines are a private key.
    borders = [line for line in lines[: start_line - 1] if re.search(r"-----(BEGIN|END) [A-Z ]*PRIVATE KEY", line)]
    chosen = lines[start_line - 1 : end_line]
    if borders and "-----END" not in borders[-1] and re.search(r"[A-Za-z0-9+/]{16}|=\s*$", chosen[0]):
        raise ToolError(f"Line {start_line:,} is inside a private key. Start before or after it.")
    return "".join(chosen)


def in_the_style_of(stored: str, text: str) -> str:
    """`text` with the stored file's byte order mark and line ends. Text that has a \\r of its own keeps its ends."""
    if stored.startswith(BOM):
        text = BOM + text.removeprefix(BOM)
    if "\r" in text or "\r" not in stored:
        return text
    usual, ends = usual_line_end(stored), defaultdict[str, deque[str]](deque)
    for line, end in LINE.findall(stored):
        ends[line].append(end)
    *lines, last = text.split("\n")
    return "".join(line + (ends[line].popleft() if ends[line] else usual) for line in lines) + last


def usual_line_end(stored: str) -> str:
    return Counter(re.findall(LINE_END, stored) or ["\n"]).most_common(1)[0][0]


def edited(stored: str, old: str, new: str) -> str:
    """`stored` with its one `old` replaced. Every other character stays as it is."""
    wanted = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)".join(map(re.escape, re.split(LINE_END, old)))
    places = [match.span(1) for match in re.finditer(f"(?=({wanted}))", stored)]
    if not places:
        raise ToolError("old_text is not in the file. Copy it exactly from read_file, spaces included.")
    if len(places) > 1:
        raise ToolError(
            f"old_text is in the file {len(places):,} times. Add a line before or after it to single it out."
        )
    ((start, end),) = places
    return stored[:start] + re.sub(LINE_END, usual_line_end(stored), new) + stored[end:]


def replace(path: Path, data: bytes) -> None:
    """Write beside the file and swap, so that a power cut or a full disk leaves one text or the other whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
