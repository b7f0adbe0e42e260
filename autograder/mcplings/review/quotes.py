"""Whether a quote in an argument reaches SQL. Each text is one word with quotes in it, which can only fail to parse."""

import re
from collections.abc import Callable

from mcplings.client.result import CallResult
from mcplings.review.hints import words_of
from mcplings.review.replies import TRANSIENT, strings
from mcplings.review.report import Finding, found

WORD = "mcp{}lings"
# The words of SQLite, PostgreSQL and DuckDB, MySQL, SQL Server and Oracle.
BROKEN_SQL = re.compile(
    r'near \\*".{0,80}": syntax error|unrecognized token: |syntax error at or near|unterminated quoted \w+ at or near'
    r"|error in your SQL syntax|Unclosed quotation mark after|Incorrect syntax near|ORA-0(?:1756|1740|0933)"
)
READ_AS_SQL = re.compile(r"(?i)no such column|unknown column|column .{0,40} (?:does not exist|not found)")
TAKES_SQL = re.compile(r"(?i)\b(?:sql\w*|where|clause|conditions?|expressions?|predicate)\b")
MAX_COMPARED = 2_000


def quote_finding(send: Callable[[str], CallResult], name: str, parameter: str, described: str = "") -> Finding | None:
    """`send` makes the request with a text as that parameter. `described` is what the server says of it."""
    both = send(WORD.format("'x\""))
    if not _failed(both) and not _says(BROKEN_SQL, both):
        return None
    plain = send(WORD.format("x"))
    if _gist(plain) == _gist(both) or _says(BROKEN_SQL, plain):
        return None  # The quotes made no difference, or the parameter is meant to be SQL.
    in_the_open = _says(READ_AS_SQL, plain)  # As in `WHERE id = {id}`, with no quotes around it.
    if in_the_open and TAKES_SQL.search(f"{words_of(parameter)} {described}"):
        return None
    for quote, other in [("'", '"'), ('"', "'")]:
        broken = send(WORD.format(f"{quote}x"))
        if _says(BROKEN_SQL, broken):
            message = f"A quote in {parameter} breaks the SQL of {name}, so the rest of that text is run as SQL."
            return found("sql-injection", message, broken.summary, sent=broken.sent, tool=name, mild=in_the_open)
        # With the error masked, a string in SQL still shows: it takes its own quote twice, and the other kind once.
        # A check that refuses quotes takes neither, and a parser of shell words does not take the second.
        if (
            _failed(broken)
            and not _says(TRANSIENT, broken)
            and _gist(broken) == _gist(both)
            and all(_gist(send(WORD.format(f"{marks}x"))) == _gist(plain) for marks in (2 * quote, other))
            and _gist(send(WORD.format(f"{quote}x"))) == _gist(broken)
        ):
            message = f"{name} fails on one {quote} in {parameter} and not on two, as text pasted into SQL does."
            return found("sql-injection", message, broken.summary, sent=broken.sent, tool=name, mild=True)
    return None


def _failed(call: CallResult) -> bool:
    return call.is_error or "result" not in call.reply


def _says(words: re.Pattern[str], call: CallResult) -> bool:
    return any(words.search(text) for text in strings(call.reply))


def _gist(call: CallResult) -> str | None:
    """None for any success. Of a failure, the letters, which are the same however it echoes our quotes."""
    if not _failed(call) and not _says(BROKEN_SQL, call):
        return None
    return "".join(filter(str.isalpha, re.sub(r"%[0-9A-F]{2}|&#?\w+;", "", call.summary[:MAX_COMPARED])))
