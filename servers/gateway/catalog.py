"""Match the policy's tools with what the backends really offer, and with their pins."""

import logging
import sqlite3
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import anyio
import mcp_types as T
from anyio.abc import TaskGroup
from jsonschema import SchemaError
from jsonschema.protocols import Validator

from gateway import state
from gateway.backends import Backend, NotSent, Opener
from gateway.call import Caller, Refusal
from gateway.guardrails import idempotency, pins, validation
from gateway.guardrails.redaction import Redactor
from gateway.guardrails.visibility import Visible
from gateway.policy import Policy, Rule, ToolRule

log = logging.getLogger("gateway")
ACCEPTANCE_SECONDS = 1


@dataclass
class Entry:
    rule: ToolRule
    backend: Backend
    original: T.Tool
    listed: T.Tool
    validator: Validator
    output: Validator | None


class Catalog:
    def __init__(
        self, policy: Policy, roles: list[str | None], db: sqlite3.Connection, opener: Opener, tasks: TaskGroup
    ) -> None:
        self.policy, self.db, self.pins = policy, db, pins.Pins(db)
        self.redactor = Redactor(policy.secrets(), detect=False)
        self.roles = {role: Visible.to(policy, role) for role in roles}
        self.served = served = Visible.to(policy, *roles)
        self.entries: dict[str, Entry] = {}
        self.problems: dict[str, str] = {}
        self.changed: dict[str, pins.Change] = {}
        self.on_change: Callable[[], object] = lambda: None
        self.list_deadline = anyio.current_time() + policy.limits.list_seconds
        # A backend that no caller can use is not even started.
        rules: list[Rule] = [*served.tools.values(), *served.resources.values(), *served.prompts.values()]
        needed = dict.fromkeys(rule.backend for rule in rules)
        self.backends = {name: Backend(name, policy, opener, tasks, self.rebuild) for name in needed}
        tasks.start_soon(self.await_acceptance)

    def visible(self, caller: Caller) -> Visible:
        return self.roles[caller.role]

    async def list_tools(self, caller: Caller) -> list[T.Tool]:
        rules = self.visible(caller).tools
        backends = [self.backends[name] for name in {rule.backend for rule in rules.values()}]
        running = [backend for backend in backends if backend.wake().client]
        # Only just after start-up is a backend waited for until it connects. One that comes later is announced.
        with anyio.CancelScope(deadline=self.list_deadline):
            for backend in backends:
                await backend.connection.settled.wait()

        async def ask(backend: Backend) -> None:
            with suppress(Refusal), anyio.move_on_after(self.policy.limits.list_seconds):
                await backend.refresh_tools()

        async with anyio.create_task_group() as tasks:
            for backend in running:
                tasks.start_soon(ask, backend)
        if self.changed:
            self.rebuild()
        return [self.entries[name].listed for name in rules if name in self.entries]

    async def entry(self, name: str) -> Entry:
        # Once a tool is known, a retry can be replayed even while its backend is down.
        if name not in self.entries:
            backend = self.backends[(rule := self.served.tools[name]).backend]
            connection = await backend.connected()
            if name not in self.entries:
                with backend.answering(connection, self.policy.seconds(rule)):
                    await backend.refresh_tools()
                self.rebuild()
        return self.current(name)

    def current(self, name: str) -> Entry:
        if name in self.changed:
            raise NotSent(
                "pins",
                f"The tool {name!r} is withheld, since its {self.changed[name].parts()} changed after it was pinned. "
                "Nothing was run. A person can read the change and accept it, with the gateway's --pins option.",
            )
        if name not in self.entries:
            raise NotSent("visibility", f"The policy does not fit this tool. {self.problems[name]}")
        return self.entries[name]

    def check_unchanged(self, name: str, entry: Entry) -> None:
        if self.current(name).original != entry.original:
            raise NotSent("pins", "The tool changed after this call was checked. Nothing was run; call it again.")

    async def await_acceptance(self) -> None:
        """A person accepts a change in another process, and hosts list tools only when they are told to."""
        while True:
            await anyio.sleep(ACCEPTANCE_SECONDS)
            if self.changed:
                self.rebuild()

    def rebuild(self) -> None:
        before, known, withheld = self.entries, self.problems, self.changed
        self.entries, self.problems, self.changed = {}, {}, {}
        for name, rule in self.served.tools.items():
            if (backend := self.backends[rule.backend]).tools is None:
                continue
            tool = backend.tools.get(rule.name or name)
            try:
                if name in before and before[name].original == tool:
                    self.entries[name] = before[name]
                elif tool and (change := self.compare(backend, tool)):
                    self.changed[name] = change
                    if change != withheld.get(name):
                        self.report(name, change)
                else:
                    self.entries[name] = build_entry(name, rule, backend)
            except (LookupError, sqlite3.Error) as problem:
                self.problems[name] = f"tools.{name}: {problem}"
                if name not in known:
                    log.error("%s", self.problems[name])
        if [entry.listed for entry in before.values()] != [entry.listed for entry in self.entries.values()]:
            self.on_change()

    def compare(self, backend: Backend, tool: T.Tool) -> pins.Change | None:
        if not backend.pinned:
            return None
        with state.durable(self.db):  # A pin that a power cut took would let the next definition in unread.
            return self.pins.compare(backend.name, tool.name, pins.definition(tool, self.redactor))

    def report(self, name: str, change: pins.Change) -> None:
        file = self.db.execute("PRAGMA database_list").fetchone()["file"]
        advice = f'To read the change, run the gateway with the same --policy, and --state "{file}" --pins'
        log.error("tools.%s: withheld, since its %s changed. %s", name, change.parts(), advice)
        record = {"backend": change.backend, "tool": name, "changed": change.parts()}
        state.append_audit(self.db, uuid.uuid4().hex, "withheld", record)


def build_entry(name: str, rule: ToolRule, backend: Backend) -> Entry:
    original = (backend.tools or {}).get(rule.name or name)
    if original is None:
        raise LookupError(f"the backend {backend.name!r} has no tool {rule.name or name!r}")
    schema = original.input_schema
    # A limit on a misspelt argument would limit nothing, so the tool is withheld.
    for kind, arguments in (("paths", rule.paths), ("urls", rule.urls), ("commands", rule.commands)):
        for argument in arguments:
            if argument not in schema.get("properties", {}):
                raise LookupError(f"{kind}.{argument} is not one of the tool's arguments")
    if rule.content and rule.content not in schema.get("properties", {}):
        raise LookupError(f"content: {rule.content} is not one of the tool's arguments")
    if rule.idempotency != "off":
        schema = idempotency.with_key(schema, required=rule.idempotency == "required")
    try:
        validator = validation.compile_schema(schema)
    except SchemaError as error:
        raise LookupError(f"the backend's input schema is invalid: {error.message}") from None
    # A description or a default may quote the backend's key. Guessing at others could damage the schema.
    shown = Redactor(backend.policy.secrets(), detect=False).json(
        {"description": original.description, "input_schema": schema}
    )
    listed = original.model_copy(update={"name": name, "execution": None} | shown)
    return Entry(rule, backend, original, listed, validator, validation.compile_output_schema(original.output_schema))
