"""`mcplings doctor`."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import click

from mcplings.base.errors import McplingsError
from mcplings.commands import echo_json, json_option
from mcplings.doctor import settings, software
from mcplings.doctor.finding import Finding

TOPICS: dict[str, Callable[[], Finding]] = {
    "system": software.system,
    "versions": software.versions,
    "kernel": software.kernel,
    "grader": software.grader,
    "proxy": settings.proxy,
    "ports": settings.ports,
    "git": software.git,
    "sandbox": software.sandbox,
    "workspace": settings.workspace,
    ".env": settings.dotenv,
}


@click.command()
@json_option
def command(as_json: bool) -> int:
    """Say what is wrong with this machine, and how to fix it.

    The report holds no key or password, so you can paste it into a bug report.
    """
    with ThreadPoolExecutor(len(TOPICS)) as pool:
        findings = dict(zip(TOPICS, pool.map(examine, TOPICS.values()), strict=True))
    if as_json:
        echo_json({topic: asdict(finding) for topic, finding in findings.items()})
    else:
        for topic, finding in findings.items():
            click.echo(f"{finding.status:8}{topic:10}{finding.text}" + f"\n{'':18}{finding.fix}" * bool(finding.fix))
    return int(any(finding.status == "problem" for finding in findings.values()))


def examine(look: Callable[[], Finding]) -> Finding:
    try:
        finding = look()
    except McplingsError as error:
        finding = Finding("problem", str(error))
    except Exception as error:  # On a broken machine anything may fail, and the rest of the report is still wanted.
        finding = Finding("problem", f"{type(error).__name__}: {error}", software.REINSTALL)
    home = Path.home()
    text, fix = (each.replace(str(home), "~") if home.name else each for each in (finding.text, finding.fix))
    return Finding(finding.status, text, fix)
