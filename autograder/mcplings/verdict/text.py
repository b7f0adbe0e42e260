"""A Report as plain text."""

from mcplings.base.text import printable
from mcplings.verdict.report import MARKS, Report

INDENT = " " * 12


def waiting_line(report: Report) -> str:
    """One line for all the checks that a failure kept from running."""
    count = sum(check.kind == "blocked" for check in report.checks)
    if not count:
        return ""
    return f"{count} more {'check runs' if count == 1 else 'checks run'} once that is fixed"


def as_text(report: Report, first_line: int = 1) -> str:
    last = printable(f"{report.headline} (seed {report.seed})")
    return f"{checks_as_text(report, first_line)}\n\n{last}" if report.checks else f"\n{last}"


def checks_as_text(report: Report, first_line: int = 1) -> str:
    """Without the score and the seed."""
    lines = []
    for check in report.checks:
        if check.kind != "blocked":
            lines.append(f"{MARKS[check.status]} {check.title}")
            for label, text in check.rows(first_line).items():
                lines.append(f"  {label:<9} " + text.replace("\n", f"\n{INDENT}"))
    if waiting := waiting_line(report):
        lines.append(f"{MARKS['skipped']} {waiting}")
    return printable("\n".join(lines))
