"""Match the policy's tools with what the backends really offer."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import anyio
import mcp_types as T
from anyio.abc import TaskGroup
from jsonschema import SchemaError
from jsonschema.protocols import Validator

from gateway.backends import Backend, Opener
from gateway.call import Refusal
from gateway.guardrails import idempotency, validation, visibility
from gateway.guardrails.redaction import Redactor
from gateway.policy import Policy, ToolRule

log = logging.getLogger("gateway")


@dataclass
class Entry:
    rule: ToolRule
    backend: Backend
    original: T.Tool
    listed: T.Tool
    validator: Validator
    output: Validator | None


class Catalog:
    def __init__(self, policy: Policy, opener: Opener, tasks: TaskGroup) -> None:
        self.rules = visibility.visible_tools(policy)
        self.entries: dict[str, Entry] = {}
        self.problems: dict[str, str] = {}
        self.on_change: Callable[[], object] = lambda: None
        self.list_deadline = anyio.current_time() + policy.limits.list_seconds
        # A backend that this role cannot use is not even started.
        needed = dict.fromkeys(rule.backend for rule in self.rules.values())
        self.backends = {name: Backend(name, policy, opener, tasks, self.rebuild) for name in needed}

    async def list_tools(self) -> list[T.Tool]:
        # Only just after start-up is there any waiting. A backend that comes later is announced.
        with anyio.CancelScope(deadline=self.list_deadline):
            for connection in [backend.wake() for backend in self.backends.values()]:
                await connection.settled.wait()
        return [entry.listed for entry in self.entries.values()]

    async def entry(self, name: str) -> Entry:
        # Once a tool is known, a retry can be replayed even while its backend is down.
        if name not in self.entries:
            await self.backends[self.rules[name].backend].connected()
        if name not in self.entries:
            raise Refusal("visibility", f"The policy does not fit this tool. {self.problems[name]}")
        return self.entries[name]

    def rebuild(self) -> None:
        before = [entry.listed for entry in self.entries.values()]
        self.entries, known, self.problems = {}, self.problems, {}
        for name, rule in self.rules.items():
            if (backend := self.backends[rule.backend]).tools is None:
                continue
            try:
                self.entries[name] = build_entry(name, rule, backend)
            except LookupError as problem:
                self.problems[name] = f"tools.{name}: {problem}"
                if name not in known:
                    log.error("%s", self.problems[name])
        if before != [entry.listed for entry in self.entries.values()]:
            self.on_change()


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
