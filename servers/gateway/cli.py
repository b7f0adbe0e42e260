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
from gateway.server import running

FILE = click.Path(dir_okay=False, path_type=Path)


class CannotStart(click.ClickException):
    exit_code = 2


@click.command()
@click.option("--policy", "policy_file", type=FILE, default=DEFAULT_POLICY, help="The TOML policy to enforce.")
@click.option("--http", "port", type=click.IntRange(0, 65535), metavar="PORT", help="Serve HTTP, not stdio.")
@click.option("--role", help="Serve this role instead of the policy's own.")
@click.option("--state", "state_file", type=FILE, envvar="GATEWAY_STATE", help="The SQLite file of keys and audit.")
@click.option("--confirm-files", is_flag=True, help="Ask before every use of a tool that takes a path or a command.")
@click.option("--check", is_flag=True, help="Connect to the backends, compare their tools with the policy, exit.")
@click.option("--audit", is_flag=True, help="Print the audit log as JSON lines and exit.")
def main(
    policy_file: Path,
    port: int | None,
    role: str | None,
    state_file: Path | None,
    confirm_files: bool,
    check: bool,
    audit: bool,
) -> None:
    """An MCP proxy that decides which tool calls reach its backends."""
    try:
        policy = load(policy_file, role)
        token = Token.choose("GATEWAY_TOKEN", policy.http_token)
    except (PolicyError, ValueError) as error:
        raise CannotStart(str(error)) from None
    policy.http_token = token.value  # So that it is redacted like the other secrets.
    if confirm_files:
        for name, rule in policy.tools.items():
            if rule.paths or rule.commands:
                policy.tools[name] = rule.model_copy(update={"confirm": True})
    log_without_secrets(policy)
    if check:
        sys.exit(0 if anyio.run(compare, policy) else 1)

    state_file = state_file or state.default_file(policy_file, policy)
    protect_own_files(policy, policy_file, state_file)
    try:
        db = state.connect(state_file, policy.fsync)
    except (OSError, sqlite3.Error) as error:
        raise CannotStart(f"{state_file}: {error}. Choose another file with --state.") from None
    with closing(db), suppress(KeyboardInterrupt):
        if audit:
            for record in state.read_audit(db):
                click.echo(json.dumps(record))
        else:
            anyio.run(serve, policy, db, None if port is None else listen(port, token), token)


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


async def serve(policy: Policy, db: sqlite3.Connection, listener: socket.socket | None, token: Token) -> None:
    async with running(policy, db) as front:
        await anyio.to_thread.run_sync(secret_patterns.scanner)  # While the backends start, and not in the first call.
        await (serve_http(front, listener, token) if listener else serve_stdio(front))


async def compare(policy: Policy) -> bool:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(state.TABLES)
        async with running(policy, db) as front:
            catalog = front.gateway.catalog
            for backend in catalog.backends.values():
                await backend.connection.settled.wait()
                for name in sorted(set(backend.tools or ()) - {e.original.name for e in catalog.entries.values()}):
                    click.echo(f"hidden   {name} ({backend.name})")
            for name, rule in catalog.rules.items():
                click.echo(f"{'served ' if name in catalog.entries else 'MISSING'}  {name} ({rule.backend})")
    return len(catalog.entries) == len(catalog.rules)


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
