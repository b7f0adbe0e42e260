"""Runs the applicable scenarios of the official conformance suite against servers/weather_http.py. Needs Node 22+."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from mcplings.checking.listening import free_port
from mcplings.course.catalog import KIT
from mcplings.standins import Services

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
# The others need the suite's own test tools, prompts and resources, or a feature that this server does not offer.
IN_BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"]
SCENARIOS = {
    "2026-07-28": [
        *IN_BOTH,
        "server-stateless",
        "http-header-validation",
        "caching",
        "sep-2164-resource-not-found",
        "server-sse-multiple-streams",
        "input-required-result-unsupported-methods",
    ],
    "2025-11-25": [*IN_BOTH, "server-initialize", "ping", "logging-set-level"],
}
# Checks within those scenarios that call a test tool. Without it the first three pass, but show nothing.
NEEDS_A_TEST_TOOL = {
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
    "sep-2575-server-honors-notification-filter",
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-server-sends-prompts-list-changed-on-subscription",
    "sep-2575-server-sends-tools-list-changed-on-subscription",
}
OUTCOMES = {"SUCCESS": "passed", "SKIPPED": "not applicable", "WARNING": "warned", "FAILURE": "failed"}


@click.command(help=__doc__)
def main() -> None:
    if not (npx := shutil.which("npx")):
        raise click.ClickException("There is no npx. Install Node 22 or later.")
    total: Counter[str] = Counter()
    with serving() as url:
        for version, scenarios in SCENARIOS.items():
            for scenario in scenarios:
                options = ["--url", url, "--spec-version", version, "--scenario", scenario]
                count = run([npx, "--yes", SUITE, "server", *options])
                click.echo(f"{version}  {scenario}: {_tally(count)}")
                total += count
    click.echo(f"In all: {_tally(total)}")
    sys.exit(bool(total["failed"]))


@contextmanager
def serving() -> Iterator[str]:
    """With no tokens, since the suite's server scenarios cannot sign in."""
    port = free_port()
    command = [sys.executable, str(KIT / "servers" / "weather_http.py"), "--no-auth", f"--port={port}"]
    with Services() as services:
        env = os.environ | services.env
        with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
            try:
                if not any("Uvicorn running" in line for line in server.stderr or []):
                    raise click.ClickException("The server did not start.")
                threading.Thread(target=list, args=[server.stderr], daemon=True).start()  # A full pipe would stop it.
                yield f"http://127.0.0.1:{port}/mcp"
            finally:
                server.kill()


def run(command: list[str]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([*command, "--output-dir", folder], capture_output=True, encoding="utf-8")
        checks = [check for path in Path(folder).glob("*/checks.json") for check in json.loads(path.read_bytes())]
    if not checks:
        raise click.ClickException(f"The suite made no check.\n{done.stdout}{done.stderr}")
    count: Counter[str] = Counter()
    for check in checks:
        if outcome := "not applicable" if check["id"] in NEEDS_A_TEST_TOOL else OUTCOMES.get(check["status"]):
            count[outcome] += 1
        if outcome in ("warned", "failed"):
            click.echo(f"  {check['id']} {outcome}: {check.get('errorMessage')}")
    return count


def _tally(count: Counter[str]) -> str:
    return ", ".join(f"{count[outcome]} {outcome}" for outcome in OUTCOMES.values())


if __name__ == "__main__":
    main()
