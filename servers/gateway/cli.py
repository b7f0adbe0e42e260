"""The gateway's command line."""

import glob
import json
import logging
import socket
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

import anyio.to_thread
import click

from gateway import state
from gateway.guardrails import secret_patterns
from gateway.guardrails.redaction import Redactor
from gateway.http_token import Token
from gateway.listeners import serve_http, serve_stdio
from gateway.policy import DEFAULT_POLICY, Policy, PolicyError, load
from gateway.reports import compare, review_pins
from gateway.server import running

FILE = click.Path(dir_okay=False, path_type=Path)


class CannotStart(click.ClickException):
    exit_code = 2


@click.command()
@click.option("--policy", "policy_file", type=FILE, default=DEFAULT_POLICY, help="The TOML policy to enforce.")
@click.option("--http", "port", type=click.IntRange(0, 65535), metavar="PORT", help="Serve HTTP, not stdio.")
@click.option("--role", help="Your role, in place of the one that the policy gives you.")
@click.option(
    "--state", "state_file", type=FILE, envvar="GATEWAY_STATE", help="The SQLite file of keys, pins and audit."
)
@click.option("--confirm-files", is_flag=True, help="Ask before every use of a tool that takes a path or a command.")
@click.option("--check", is_flag=True, help="Connect to the backends, compare them with the policy, exit.")
@click.option("--audit", is_flag=True, help="Print the audit log as JSON lines and exit.")
@click.option("--pins", is_flag=True, help="Show how each withheld tool changed, and ask whether to accept that.")
def main(
    policy_file: Path,
    port: int | None,
    role: str | None,
    state_file: Path | None,
    confirm_files: bool,
    check: bool,
    audit: bool,
    pins: bool,
) -> None:
    """An MCP proxy that decides which requests reach its backends."""
    try:
        policy = load(policy_file, role)
        token = Token.choose("GATEWAY_TOKEN", policy.http_token)
        policy.http_token = token.value  # So that it is redacted like the other secrets.
        if port is not None:
            policy.check_tokens()
    except (PolicyError, ValueError) as error:
        raise CannotStart(str(error)) from None
    if confirm_files:
        for name, rule in policy.tools.items():
            if rule.paths or rule.commands:
                policy.tools[name] = rule.model_copy(update={"confirm": True})
    log_without_secrets(policy)
    state_file = state_file or state.default_file(policy_file, policy)
    protect_own_files(policy, policy_file, state_file)
    try:
        db = state.connect(None if (check or pins) and not state_file.exists() else state_file, policy.fsync)
    except (OSError, sqlite3.Error) as error:
        raise CannotStart(f"{state_file}: {error}. Choose another file with --state.") from None
    with closing(db), suppress(KeyboardInterrupt):
        if check:
            sys.exit(0 if anyio.run(compare, policy, db) else 1)
        elif pins:
            sys.exit(0 if review_pins(policy, db, state_file) else 1)
        elif audit:
            for record in state.read_audit(db):
                click.echo(json.dumps(record))
        else:
            anyio.run(serve, policy, db, None if port is None else listen(port, token))


def listen(port: int, token: Token) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as error:
        raise CannotStart(f"Cannot listen on port {port}: {error.strerror}") from None
    # Accepted sockets inherit this. Without it, each reply waits for the client's delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    click.echo(f"Serving {token.address(url)}", err=True)
    return listener


async def serve(policy: Policy, db: sqlite3.Connection, listener: socket.socket | None) -> None:
    async with running(policy, db, http=listener is not None) as front:
        await anyio.to_thread.run_sync(secret_patterns.scanner)  # While the backends start, and not in the first call.
        await (serve_http(front, listener) if listener else serve_stdio(front))


def protect_own_files(policy: Policy, policy_file: Path, state_file: Path) -> None:
    """A model that could edit the policy or the audit log would be in charge of both."""
    for folder in policy.folders.values():
        for file, suffix in (
            (policy_file.resolve(), ""),
            (state_file.resolve(), "*"),
        ):  # * covers -wal and -shm
            if file.is_relative_to(folder.root):
                folder.protected.append(glob.escape(file.relative_to(folder.root).as_posix()) + suffix)


def log_without_secrets(policy: Policy) -> None:
    redactor = Redactor(policy.secrets(), policy.redact.patterns)

    class Formatter(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return redactor.text(super().format(record))

    handler = logging.StreamHandler()
    handler.setFormatter(Formatter("%(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
