"""Take one call through the guardrails, in order. Whatever goes wrong, the answer is a refusal."""

import json
import logging
import sqlite3
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import anyio.to_thread
import mcp_types as T
from jsonschema.protocols import Validator
from mcp import Client, MCPError
from mcp.shared.dispatcher import ProgressFnT

from gateway import state
from gateway.backends import NotSent
from gateway.call import Call, Refusal
from gateway.catalog import Catalog, Entry
from gateway.guardrails import (
    commands,
    domains,
    evidence,
    idempotency,
    normalize,
    paths,
    timeouts,
    truncation,
    validation,
    visibility,
    write_back,
)
from gateway.guardrails.confirmation import Confirmations, Host
from gateway.guardrails.normalize import Result
from gateway.guardrails.rate_limit import RateLimit
from gateway.guardrails.redaction import Redactor
from gateway.policy import Policy

log = logging.getLogger("gateway")
AUDIT_STRING_CHARS = 1000
AUDIT_RECORD_CHARS = 20_000
Outcome = TypeVar("Outcome", bound=Result | T.InputRequiredResult)


class Gateway:
    def __init__(self, policy: Policy, catalog: Catalog, db: sqlite3.Connection) -> None:
        self.policy, self.limits, self.catalog, self.db = policy, policy.limits, catalog, db
        self.keys = idempotency.Keys(db, policy.limits.key_days)
        self.confirmations = Confirmations(policy.limits.approval_seconds)
        self.rate_limit = RateLimit()
        self.redactor = Redactor(policy.secrets(), policy.redact.patterns)
        self.write_back = write_back.Guard(db, self.redactor, policy.limits.text_chars)

    async def handle(self, call: Call, decide: Callable[[Call], Awaitable[Outcome]]) -> Result | Outcome:
        """What every request has, whether for a tool, a resource or a prompt: limits, an answer and an audit record."""
        event = "cancelled"
        try:
            self.admit(call)
            result: Any = await decide(call)
            if isinstance(result, T.InputRequiredResult):
                event = "asked"
                return cast(Outcome, result)
            event = ("failed" if result.get("isError") else "succeeded") if call.started else "replayed"
        except Refusal as refusal:
            result = self.refuse(call, refusal)
            event = "unknown" if call.started else "refused"
        except Exception:
            log.exception("Call %s failed inside the gateway", call.id)
            effect = "Check whether it took effect." if call.started else "Nothing was run."
            result = self.refuse(call, Refusal("gateway", f"The gateway failed on this call. {effect}"))
            event = "unknown" if call.started else "refused"
        finally:
            try:
                self.audit(call, event)
            except sqlite3.Error:  # What has run has run: withholding its result would not undo it.
                log.exception("Call %s has no closing audit record", call.id)
        trace = {"gateway/call_id": call.id, "gateway/decisions": call.decisions}
        return {**result, "_meta": result.get("_meta", {}) | trace}

    def admit(self, call: Call) -> None:
        # These come first, so that nothing else, the audit log included, has to read a huge call or a flood of them.
        arguments, call.arguments = call.arguments, {}
        self.rate_limit.take(call.caller)
        validation.check_size(arguments, self.limits.argument_bytes)
        validation.check_no_token(arguments | {"_meta": call.key}, call.caller)
        call.arguments = arguments

    async def call_tool(self, call: Call, host: Host, progress: ProgressFnT) -> Result | T.InputRequiredResult:
        rule = visibility.find(call.tool, self.catalog.visible(call.caller).tools)
        call.note("visibility")
        entry = await self.catalog.entry(call.tool)

        self.validate(call, entry)
        reason = await self.restrict(call, entry) or ("the policy asks before every use" if rule.confirm else None)

        # A retry needs no second approval, since nothing will run.
        if call.key and (first := await self.replay(call, call.key)):
            return first
        if warning := self.check_write_back(call, entry):
            reason = f"{warning}; {reason}" if reason else warning
        if reason:
            if question := await self.confirmations.ask(call, reason, host):
                call.note("confirmation", "asked", self.redactor.text(reason))
                return question
            # A person takes a while, and a folder may have become a link meanwhile.
            approved = Call(call.tool, dict(call.arguments))
            await self.restrict(approved, entry)
            self.check_write_back(approved, entry)
            if approved.arguments != call.arguments:
                raise Refusal("paths", "A path changed while the call was waiting for approval.")
            call.approved = True
            call.note("confirmation", detail="approved by a person")
        if call.key:
            return await self.run_once(call, call.key, entry, progress)
        return await self.run(call, entry, progress)

    def validate(self, call: Call, entry: Entry) -> None:
        if call.key is not None and entry.rule.idempotency != "off":  # The host sent the key in _meta.
            call.arguments = call.arguments | {idempotency.ARGUMENT: call.key}
        call.key = None
        validation.check(call.arguments, entry.validator)
        if entry.rule.idempotency != "off" and (key := call.arguments.get(idempotency.ARGUMENT)) is not None:
            call.key = f"{call.caller.role or ''}/{key}"
            if idempotency.ARGUMENT not in entry.original.input_schema.get("properties", {}):
                del call.arguments[idempotency.ARGUMENT]
        call.note("validation")

    async def restrict(self, call: Call, entry: Entry) -> str | None:
        """Apply the path, domain and command limits. Return why a person must be asked, if one must."""
        rule, reasons = entry.rule, []
        for argument, folder in rule.paths.items():
            # The backend gets the path that was checked, so it cannot read the spelling another way.
            real = [str(paths.resolve(p, self.policy.folders[folder])) for p in strings(call, entry, argument)]
            if real:
                call.arguments[argument] = real if isinstance(call.arguments[argument], list) else real[0]
            call.note("paths", detail=argument)
        for argument, sites in rule.urls.items():
            for url in strings(call, entry, argument):
                domains.check(url, self.policy.sites[sites])
            call.note("domains", detail=argument)
        for argument, folder in rule.commands.items():
            if isinstance(call.arguments.get(argument), list):
                raise Refusal("commands", f"{argument} must be one line of bash, not a list.")
            for command in strings(call, entry, argument):
                classify = partial(commands.classify, command, self.policy.commands, self.policy.folders[folder])
                # Asking git what it would show must not hold up other calls.
                decision, reason = await anyio.to_thread.run_sync(classify) if "git" in command else classify()
                if decision == "deny":
                    raise Refusal("commands", f"Denied: {reason}.")
                if decision == "ask":
                    reasons.append(reason)
                call.note("commands", detail=self.redactor.text(f"{decision}: {reason}"))
        return "; ".join(reasons) or None

    def check_write_back(self, call: Call, entry: Entry) -> str | None:
        """Refuse a call that would put altered text in place of the original. Return a warning if it only might."""
        rule, hints = entry.rule, entry.original.annotations
        lines = [line for argument in rule.commands for line in strings(call, entry, argument)]
        if (
            lines
            and not any(">" in line or "tee" in line for line in lines)
            and not write_back.has_mark(call.arguments)
        ):
            return None  # As for most commands, which need not be parsed again.
        # What only looks may well look for a mark.
        if all(map(commands.only_looks, lines)) if lines else hints and hints.read_only_hint and not rule.content:
            return None
        named = [Path(path) for argument in rule.paths for path in strings(call, entry, argument)]
        content = call.arguments.get(rule.content or "content")
        replaces = isinstance(content, str) and (rule.content or entry.original.name == "write_file")
        replaced = dict.fromkeys(named, str(content)) if replaces else {}
        for argument, folder in rule.commands.items():
            for command in strings(call, entry, argument):
                mentioned, overwritten = commands.files_in(command, self.policy.folders[folder])
                named += mentioned
                replaced |= dict.fromkeys(overwritten, command)
        return self.write_back.check(call.arguments, named, replaced)

    async def replay(self, call: Call, key: str) -> Result | None:
        if (stored := await self.keys.replay(call.caller, key, call.fingerprint())) is None:
            return None
        result: Result = json.loads(stored)
        call.note("idempotency", "replayed", f"the result of call {result['_meta']['gateway/call_id']}")
        return result

    async def run_once(self, call: Call, key: str, entry: Entry, progress: ProgressFnT) -> Result:
        seconds = self.limits.connect_seconds + 2 * self.policy.seconds(entry.rule)  # A list, then the call.
        while not self.keys.reserve(call.caller, key, call.fingerprint(), seconds):
            if first := await self.replay(call, key):
                return first
        call.note("idempotency", detail="first use of this key")
        try:
            result = await self.run(call, entry, progress)
        except BaseException:
            (self.keys.abandon if call.started else self.keys.release)(call.caller, key)
            raise
        self.keys.complete(call.caller, key, json.dumps(result))
        return result

    async def run(self, call: Call, entry: Entry, progress: ProgressFnT) -> Result:
        rule, backend = entry.rule, entry.backend
        files = [Path(path) for argument in rule.evidence.files for path in strings(call, entry, argument)]
        seconds = self.policy.seconds(rule)
        connection = await backend.connected()
        if backend.is_stale():
            with backend.answering(connection, seconds):
                await backend.refresh_tools()
        before = await measure(files)
        connection = await backend.connected()
        self.catalog.check_unchanged(call.tool, entry)

        async def request(client: Client) -> T.CallToolResult:
            self.catalog.check_unchanged(call.tool, entry)  # It may be a second try, on a new connection.
            return await client.call_tool(entry.original.name, call.arguments, progress_callback=progress)

        self.audit(call, "started")  # If this cannot be written, the call is not sent.
        call.started, start = True, time.perf_counter()
        try:
            with timeouts.deadline(seconds, lambda: backend.stop_work(connection)):
                answer = await backend.send(connection, request)
        except MCPError as error:
            text = f"The backend answered with error {error.code}: {error.message}"
            answer = T.CallToolResult(content=[T.TextContent(text=text)], is_error=True)
        except NotSent:
            call.started = False
            raise
        call.note("timeout", detail=f"{(time.perf_counter() - start) * 1000:.0f} ms")

        if files:
            pairs = zip(files, before, await measure(files), strict=True)
            call.evidence["files"] = [{"path": str(path), "before": old, "after": new} for path, old, new in pairs]
        try:
            result = self.examine(call, entry, answer)
        except Refusal as refusal:  # The call did run, so this is its result, and a retry gets it too.
            result = self.refuse(call, refusal)
        ours = {"gateway/call_id": call.id} | ({"gateway/evidence": call.evidence} if call.evidence else {})
        return result | {"_meta": result.get("_meta", {}) | ours}

    def examine(self, call: Call, entry: Entry, answer: T.CallToolResult) -> Result:
        wire = answer.model_dump_json(by_alias=True, exclude_none=True).encode()
        normalize.check_size(len(wire), self.limits.result_bytes)
        result: Result = json.loads(wire)
        if fields := evidence.reported(result, entry.rule.evidence.fields):
            call.evidence["fields"] = self.for_audit(fields)
        if call.evidence:
            call.note("evidence", detail=", ".join([*entry.rule.evidence.files, *fields]))
        return self.normalize(call, result, entry.output)

    def normalize(self, call: Call, result: Result, schema: Validator | None = None) -> Result:
        # A backend must not speak for the gateway, or for the gateway's connection to the host.
        reserved = ("gateway/", "io.modelcontextprotocol/")
        result["_meta"] = {k: v for k, v in result.get("_meta", {}).items() if not k.startswith(reserved)}
        clean = normalize.redact(result, self.redactor)
        short = normalize.truncate(clean, self.limits.text_chars)
        changes = [what for what, done in (("redacted", clean != result), ("truncated", short != clean)) if done]
        altered = short.get("structuredContent") != result.get("structuredContent")
        if (fitting := normalize.fit_schema(short, schema, altered)) is not short:
            changes.append("structured content left out")
        if "redacted" in changes:
            self.write_back.remember(clean)
        call.note("normalize", "changed" if changes else "passed", ", ".join(changes))
        return fitting

    def refuse(self, call: Call, refusal: Refusal) -> Result:
        message = truncation.cut(self.redactor.text(str(refusal)), self.limits.text_chars)
        call.note(refusal.guardrail, "refused", message)
        return {"content": [{"type": "text", "text": message}], "isError": True}

    def audit(self, call: Call, event: str) -> None:
        record: dict[str, Any] = {"decisions": call.decisions, "evidence": call.evidence}
        if not call.audited:
            request = self.for_audit({call.kind: call.tool, "key": call.key, "arguments": call.arguments})
            call.audited = {"caller": call.caller.id, "role": call.caller.role} | request
        # A key is stored just before each of its call's two records, and reaches the disk with that record.
        with state.durable(self.db) if call.key or call.approved else nullcontext():
            state.append_audit(self.db, call.id, event, call.audited | record)

    def for_audit(self, fields: dict[str, Any]) -> dict[str, Any]:
        short = truncation.cut_strings(self.redactor.json(fields), AUDIT_STRING_CHARS)
        return {name: truncation.shrink(value, AUDIT_RECORD_CHARS, [], name) for name, value in short.items()}


def strings(call: Call, entry: Entry, argument: str) -> list[str]:
    """The text in a limited argument. If it is left out, the backend would use its default: check that."""
    declared = entry.original.input_schema["properties"][argument]
    if argument not in call.arguments and isinstance(declared, dict) and declared.get("default") is not None:
        call.arguments[argument] = declared["default"]
    value = call.arguments.get(argument)
    values = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise Refusal("validation", f"{argument}: must be text, or a list of texts.")
    return values


async def measure(files: list[Path]) -> list[dict[str, Any] | None]:
    # Hashing a large file must not hold up other calls. For a small one, a thread costs more than the hash.
    with suppress(OSError):
        if sum(file.stat().st_size for file in files if file.exists()) < 100_000:
            return [evidence.measure(file) for file in files]
    return [await anyio.to_thread.run_sync(evidence.measure, file) for file in files]
