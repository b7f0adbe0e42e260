"""What `--check` and `--pins` show to the person who runs the gateway."""

import sqlite3
import uuid
from pathlib import Path

import click

from gateway import state
from gateway.backends import Backend
from gateway.call import Refusal
from gateway.guardrails import uris
from gateway.guardrails.pins import Pins
from gateway.policy import Policy
from gateway.reads import fitting
from gateway.server import Front, running


async def compare(policy: Policy, db: sqlite3.Connection) -> bool:
    async with running(policy, db, http=True) as front:
        catalog = front.gateway.catalog
        wanted = {(rule.backend, rule.name or name) for name, rule in catalog.served.tools.items()}
        for backend in catalog.backends.values():
            await backend.connection.settled.wait()
            for name in sorted(name for name in backend.tools or () if (backend.name, name) not in wanted):
                click.echo(f"hidden   {name} ({backend.name})")
        rows = [
            (
                "served" if name in catalog.entries else "CHANGED" if name in catalog.changed else "MISSING",
                name,
                rule.backend,
            )
            for name, rule in catalog.served.tools.items()
        ] + await compare_reads(front)
    for verdict, name, source in rows:
        click.echo(f"{verdict:9}{name} ({source})")
    return all(verdict == "served" for verdict, _, _ in rows)


async def compare_reads(front: Front) -> list[tuple[str, str, str]]:
    served, offered, rows = front.gateway.catalog.served, front.reads.offered, []
    listed = [(source, each.uri) for source, each in await offered(served.resources.values(), Backend.resources)]
    listed += [
        (source, each.uri_template) for source, each in await offered(served.resources.values(), Backend.templates)
    ]
    for name, rule in served.resources.items():
        own = [uri for source, uri in listed if source == rule.backend]
        found = rule.uri in own or any(uris.variables(rule.uri, uri) is not None for uri in own)
        rows.append(("served" if found else "MISSING", f"resource:{name}", rule.backend))
    prompts = await offered(served.prompts.values(), Backend.prompts)
    for name, prompt in served.prompts.items():
        try:
            fitting(name, prompt, [each for source, each in prompts if source == prompt.backend])
            rows.append(("served", f"prompt:{name}", prompt.backend))
        except Refusal:
            rows.append(("MISSING", f"prompt:{name}", prompt.backend))
    return rows


def review_pins(policy: Policy, db: sqlite3.Connection, state_file: Path) -> bool:
    """Return whether every change was accepted."""
    pins, declined = Pins(db), False
    if not (changes := pins.changes()):
        click.echo(f"No changed tool is recorded in {state_file}.")
    for change in changes:
        click.echo(f"{change.tool} ({change.backend}) has another {change.parts()}:\n{change.difference()}")
        if not click.confirm("Accept this change?"):
            declined = True
            continue
        record = {"caller": policy.local_caller().id, "backend": change.backend, "tool": change.tool}
        with state.durable(db), db:
            db.execute("BEGIN")
            pins.accept(change)
            state.append_audit(db, uuid.uuid4().hex, "accepted", record | {"difference": change.difference()})
    return not declined
