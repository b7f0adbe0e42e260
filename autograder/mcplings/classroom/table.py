"""Reads a table that a spreadsheet or an LMS saved as text, and writes one that a spreadsheet can safely open."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from mcplings.base.errors import UsageError

MAX_TABLE_BYTES = 20_000_000
TITLE_ROWS = 20
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
"""A list of names is too little text to tell other code pages from these."""
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Table:
    encoding: str
    headings: list[str]
    """As they are written."""
    columns: list[str]
    rows: dict[int, dict[str, str]]
    """By the line on which each starts. Each is keyed by `heading` of its columns."""


def heading(text: str) -> str:
    """`Student ID`, `student_id` and `StudentId` are one column."""
    return re.sub(r"[\W_]", "", text.casefold())


def read_table(path: Path, known: Collection[str], encoding: str | None = None) -> Table:
    """The header is the early row with the most `known` headings, or else the widest. It settles the delimiter."""
    decoded = from_bytes(_read(path), cp_isolation=[encoding] if encoding else ENCODINGS, threshold=math.inf).best()
    if decoded is None:
        raise UsageError(f"{path} is not text in {encoding or 'Unicode or Windows-1252'}. Name its --encoding.")
    text = unicodedata.normalize("NFC", str(decoded))

    def recognised(row: list[str]) -> int:
        return len({heading(cell) for cell in row} & set(known))

    try:
        readings = [_rows(text, delimiter) for delimiter in ",;\t|"]
    except csv.Error as error:
        raise UsageError(f"{path} is not a CSV file: {error}.") from None
    if not (candidates := [(rows, line) for rows in readings for line in list(rows)[:TITLE_ROWS]]):
        return Table(decoded.encoding, [], [], {})
    rows, start = max(candidates, key=lambda each: (recognised(each[0][each[1]]), sum(map(bool, each[0][each[1]]))))
    if text.count('"') % 2 and max(rows) < len(text.rstrip().splitlines()):
        raise UsageError(f"{path}, line {max(rows)} opens a quotation mark that nothing closes.")
    columns, body = [heading(cell) for cell in rows[start]], {}
    for line, row in rows.items():
        if line > start and row != rows[start]:
            if any(row[len(columns) :]):
                raise UsageError(f"{path}, line {line} has more cells than the header. Is a comma left unquoted?")
            body[line] = dict(reversed(list(zip(columns, row, strict=False))))
    return Table(decoded.encoding, rows[start], columns, body)


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise UsageError(f"{path} is over the limit of {MAX_TABLE_BYTES:,} bytes.")
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if data.startswith(WORKBOOKS):
        raise UsageError(f"{path} is a workbook. Save it as CSV first.")
    return data


def _rows(text: str, delimiter: str) -> dict[int, list[str]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows, line = {}, 1
    for row in reader:
        if any(cells := [_cell(cell) for cell in row]):
            rows[line] = cells
        line = reader.line_num + 1
    return rows


def _cell(text: str) -> str:
    """Without stray spaces, or the ="007" by which exports keep a spreadsheet from dropping zeros."""
    return re.sub(r'^="(.*)"$', r"\1", " ".join(re.sub("[\0\u200b\ufeff]", "", text).split()))


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(value: object) -> object:
    """A spreadsheet would run a name such as =HYPERLINK(...) as a formula."""
    is_formula = isinstance(value, str) and value != "-" and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
