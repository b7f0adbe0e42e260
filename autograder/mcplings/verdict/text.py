"""A Report as plain text."""

import unicodedata

from mcplings.verdict.report import MARKS, Report

INDENT = " " * 12


def printable(text: str) -> str:
    """Text from an answer, with the characters that would steer a terminal or reorder a page spelled out."""
    return "".join(
        ascii(letter)[1:-1] if letter != "\n" and unicodedata.category(letter) in ("Cc", "Cf", "Cs") else letter
        for letter in text
    )


def waiting_line(report: Report) -> str:
    """One line for all the checks that a failure kept from running."""
    count = sum(check.status == "skipped" and "Skipped" not in check.parts for check in report.checks)
    if not count:
        return ""
    return f"{count} more {'check runs' if count == 1 else 'checks run'} once that is mended"


def as_text(report: Report, first_line: int = 1) -> str:
    lines = []
    for check in report.checks:
        if check.status != "skipped" or "Skipped" in check.parts:
            lines.append(f"{MARKS[check.status]} {check.title}")
            for label, text in check.rows(first_line).items():
                lines.append(f"  {label:<9} " + text.replace("\n", f"\n{INDENT}"))
    if waiting := waiting_line(report):
        lines.append(f"{MARKS['skipped']} {waiting}")
    return printable("\n".join([*lines, "", f"{report.headline} (seed {report.seed})"]))
