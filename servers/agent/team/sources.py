"""Flags the claims whose numbers came from nowhere."""

import re
from collections.abc import Iterable

FLAG = " [UNSOURCED]"
# The hyphen in "3-5" is not a minus sign.
NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")
LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)]\s")


def flag_unsourced(answer: str, sources: Iterable[str]) -> str:
    """Each line is a claim. It is sourced if every number in it stands in some source, whatever it meant there."""
    known = {number for source in sources for number in _numbers(source)}
    return "\n".join(line + FLAG * bool(_numbers(LIST_NUMBER.sub("", line)) - known) for line in answer.splitlines())


def _numbers(text: str) -> set[float]:
    return set(map(float, NUMBER.findall(text.replace("\N{MINUS SIGN}", "-"))))
